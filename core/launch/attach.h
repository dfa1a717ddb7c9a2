/* Reaches the master of a run whose folder is at hand, starting it if need be. */
#pragma once

#include "core/net/channel.h"
#include "storage/stores/run_folder.h"

#include <sys/types.h>

/* What one effort to reach a master has used up. Zeroed at first. */
struct attach_tries {
    uint64_t deadline_ms;
    unsigned starts;
};

struct attachment {
    struct channel *channel;
    char *address;
    pid_t child; /* The master, if this process started it; otherwise 0. */
};

/* `folder` is absolute. A master started here runs `darn node master FOLDER`, and does no work
 * until it is followed. */
bool attach_to_run(const char *folder, struct attachment *attachment, struct error *err);
/* Starts the master unless another process has the run's lock, and does not wait. LOCK_TAKEN says
 * that it has been started, and that its socket takes connections. It fails once `tries` are used
 * up. */
enum lock_outcome attach_start_master(const char *folder, struct attach_tries *tries, pid_t *child,
                                      struct error *err);
/* Takes the lock and the socket for this very process, waiting for a master that has them. */
bool attach_become_master(const char *folder, int *lock, int *listener, struct error *err);
/* Leaves, and if that ends the run's processes, waits until they have gone. Safe after the master
 * has died. */
void attach_leave(struct attachment *attachment);
