/* Measures an executor's attempts: its time on and off a core, and all that passes through its
 * depot. */
#pragma once

#include "core/net/channel.h"
#include "core/task/shuffle/depot.h"

struct meter_times {
    uint64_t user_ns, system_ns, queued_ns;
};

struct meter {
    struct depot depot;
    struct depot *other; /* Borrowed. It does the work. */
    const struct assignment *assignment;
    struct arena *arena;
    bool is_on;               /* Read before job code can change the environment. */
    struct meter_times times; /* The process's, when its last attempt ended. */
    struct measures measures;
    struct number_list fetch_of_holder; /* From 1, or 0 if it has not been read yet. */
};

void meter_init(struct meter *meter, struct depot *other);
/* Both are borrowed for the attempt. */
void meter_start(struct meter *meter, const struct assignment *assignment, struct arena *arena);
/* Ends the attempt, and queues its MEASURES unless recording is off. */
void meter_finish(struct meter *meter, struct channel *worker);
