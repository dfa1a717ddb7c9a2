/* What a gateway, an agent and a guest share: each runs until it is told to stop, and has a folder
 * to itself. */
#pragma once

#include "core/base/token.h"
#include "storage/stores/run_folder.h"

#include <uv.h>

enum { SERVICE_SILENCE_MS = 15000 }; /* After which each takes the other to have gone. */

struct service {
    uv_loop_t loop;
    uv_signal_t signals[3];
    void (*on_stop)(void *owner);
    void *owner;
    bool is_stopping;
};

/* A node may be connected to every other, and the usual limit is there only for select(). */
void service_allow_descriptors(void);

/* Makes the loop. SIGTERM, SIGINT and SIGHUP lead to service_stop(). */
void service_open(struct service *service, void (*on_stop)(void *owner), void *owner);
/* Calls on_stop(), the first time. */
void service_stop(struct service *service);
/* Runs the loop until nothing is left on it, and closes it. */
void service_run(struct service *service);

/* Locks the file until `*lock` is closed, and reads the token in it, which is made on first use. */
enum lock_outcome service_claim(const char *path, int *lock, struct token *token,
                                struct error *err);
