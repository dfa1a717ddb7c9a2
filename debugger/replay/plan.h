/* What a front asks of a replay when it opens one. */
#pragma once

#include "core/base/slice.h"

#include <stdint.h>

enum replay_scope {
    SCOPE_RECORD,     /* One halted record, and then the rest of its partition. */
    SCOPE_HALTED,     /* The event's records, as if they were one partition. */
    SCOPE_PARTITIONS, /* All of each partition that has one of them. */
};

/* The wider scopes are made from an event's first incidents, up to this many. */
enum { SCOPE_INCIDENT_LIMIT = 100000 };

/* The engine calls these while it waits for job code. The text is the job's, and is not escaped. */
struct replay_listener {
    void (*on_print)(struct replay_listener *listener, struct slice text);
    /* The code has come to rest. `withheld` has a line for each deed that it was kept from on the
     * way. */
    void (*on_rest)(struct replay_listener *listener, struct slice withheld);
    /* Asked several times a second. True stops the code that is running. */
    bool (*wants_stop)(struct replay_listener *listener);
};

struct replay_plan {
    const char *master_address;
    uint32_t event;
    enum replay_scope scope;
    uint64_t record; /* For SCOPE_RECORD, from 1. */
    bool is_live;    /* Reads that the journal lacks go to a node. */
    struct replay_listener *listener;
};
