/* One round of business with a manager, done on a thread so that a slow manager holds up nothing
 * else. Its steps come in the order of the fields. */
#pragma once

#include "core/launch/manager.h"

#include <uv.h>

struct errand {
    struct arena arena; /* For the lists and text here. */
    bool gives_all_back;
    const char *run_state;       /* For that. */
    struct number_list returned; /* Ids. */
    struct number_list wanted;   /* Slots. */
    struct lease_list known;     /* The caller's live leases. Those granted are added. */

    /* All that are live, and those of `known` that have ended, with their last words as reasons. */
    struct lease_list leases;
    const char *refusal; /* Why not all that were wanted were granted, or NULL. */
    const char *failure; /* Why `leases` could not be had, or NULL. */

    struct manager *manager;
    void (*on_done)(struct errand *errand);
    uv_work_t work;
};

/* Neither the errand nor its manager may be touched until on_done(). */
void errand_start(uv_loop_t *loop, struct errand *errand);
/* The same, on this thread and without on_done(). */
void errand_perform(struct errand *errand);
