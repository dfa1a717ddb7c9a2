/* What a gateway, its agents and the masters of its runs say to each other. */
#pragma once

#include "core/base/encoding/schema.h"

/* Agents and queries connect to HOST:PORT/pool, and a run's master to this socket in the home. */
#define POOL_ROUTE "pool"
#define POOL_SOCKET "pool"

struct enlistment {
    const char *name;
    const char *instance;     /* Tells an agent that comes back from another with its name. */
    struct text_list workers; /* The names under which it joins runs. */
    struct text_list labels;  /* Each is KEY=VALUE. */
    bool has_logs;
};
extern const struct schema enlistment_schema;

struct demand {
    const char *run, *token;
    bool wants_workers;
    bool is_working; /* If its master dies now, the run is to be revived. */
};
DEFINE_LIST(demand_list, struct demand);
extern const struct schema demand_schema;

struct roster {
    const char *home;          /* A token that no other home has. */
    struct demand_list runs;   /* Every run whose partitions may yet be needed. */
    struct text_list finished; /* The tokens of the others, until they are removed. */
};
extern const struct schema roster_schema;
