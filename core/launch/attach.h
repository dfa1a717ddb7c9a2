/* Reaches the master of a local run, starting it if need be. */
#pragma once

#include "core/net/channel.h"

#include <sys/types.h>

struct attachment {
    struct channel *channel;
    char *address;
    pid_t child; /* The master, if this process started it; otherwise 0. */
};

/* `folder` is absolute. A master started here runs `darn node master FOLDER`, and does no work
 * until it is followed. */
bool attach_to_run(const char *folder, struct attachment *attachment, struct error *err);
/* Leaves, and if that ends the run's processes, waits until they have gone. Safe after the master
 * has died. */
void attach_leave(struct attachment *attachment);
