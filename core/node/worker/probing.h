/* Passes the master's probes to the executor of one attempt, and sees that each gets one SIGHT. An
 * executor reads a probe only while it waits at a stop; one that runs is signalled instead. */
#pragma once

#include "core/node/worker/child.h"

/* The caller sets `master`, and `child` for the length of each attempt. */
struct probing {
    struct link *master;
    struct child *child;

    bool is_stopped;
    bool is_stepping;
    bool wants_release;
    bool owes_sight;
    enum probe_verb verb; /* Of the probe for which it is owed. */
    uint64_t asked_ms;
};

void probing_ask(struct probing *probing, const struct probe *probe);
void probing_take_sight(struct probing *probing, const struct sight *sight);
/* Lets a stopped task go on, as soon as it has answered. */
void probing_release(struct probing *probing);
/* Called every so often during the attempt. */
void probing_look(struct probing *probing);
void probing_end(struct probing *probing);
