/* Where an executor or evaluator is. A process has one station, set once. */
#pragma once

#include "core/model/run.h"

/* In a guest's folder. */
#define STATION_WORK "work"   /* Job code runs here if the host lacks the run's directory. */
#define STATION_CACHE "cache" /* For what can be fetched again. It goes when the partitions do. */

struct station {
    uint32_t worker;
    /* Both are NULL unless the worker is a guest. */
    const char *master_address; /* As this host reaches it. */
    const char *folder;
};

/* Its text is borrowed for the process's life. */
void station_set(struct station station);
const struct station *station_get(void);

/* Sets the environment for the code of `version`, fetches its files and enters its directory. It
 * may change the folders in `settings`. A guest's process becomes an outpost; see outpost.h. */
bool station_enter(const struct version *version, struct settings *settings, const char *node,
                   struct arena *arena, struct error *err);
/* The address by which this host reaches worker `number`, which the master knows as `address`. */
const char *station_route(uint32_t number, const char *address, struct arena *arena);
