/* A *guest* is a worker that no master has started. It finds its run's master by address, and when
 * that goes away it keeps its partitions and its attempt, and looks for it again. */
#pragma once

#include "core/base/list.h"

/* How long it waits, at SIGTERM, for its master to take its partitions. */
enum { GUEST_LEAVING_MS = 20000 };

struct guest_plan {
    const char *master_address; /* HOST:PORT/RUN[/TOKEN] */
    const char *name;
    struct text_list labels;
    /* Absolute; the parent must exist. Guests of any runs and names may share it, since each makes
     * a folder of its own there. */
    const char *folder;
    const char *agent_folder; /* Unless NULL, its traces are kept there, and outlast the run. */
    /* The host at which peers reach it; NULL for the one that the master does. */
    const char *advertise;
};

/* The process must have its secret. Its exit status is 0 once it is dismissed or has left at a
 * signal, 1 if it cannot work or has found no master for too long, and 2 if it is refused. */
int guest_main(const struct guest_plan *plan);
