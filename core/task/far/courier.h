/* Fetches files from the machine of a run's master, over a connection of its own. */
#pragma once

#include "core/net/channel.h"

#include <sys/types.h>

/* The caller sets the first two, and zeroes the rest. A forked child can go on using it. */
struct courier {
    const char *address;  /* Borrowed. */
    uint64_t patience_ms; /* How long to keep trying a master that is away. */
    struct channel *channel;
    pid_t owner;
    struct arena arena;
};

/* The piece lasts until the courier is next used. */
bool courier_fetch(struct courier *courier, const struct piece_request *request,
                   struct file_piece *piece, struct error *err);
/* Writes all of a file to `descriptor`, which errors call `name`. Fails if the file changes
 * meanwhile, and at an interrupt. */
bool courier_copy(struct courier *courier, const char *path, int descriptor, const char *name,
                  struct error *err);
void courier_close(struct courier *courier);
