/* Where a task's emits go: to be shuffled, or kept in order as results. Each record is all or
 * nothing. A false return is the depot's failure, and loses the whole output. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/shuffle/collector.h"
#include "core/task/shuffle/results.h"

#include "core/base/encoding/key.h"

/* Exactly one of the two is set. */
struct sink {
    struct collector *collector; /* Borrowed. */
    struct results *results;
    struct buffer key;
};

/* `settings` gives the depot, the budget and any fold; the rest follows from the assignment. */
void sink_open(struct sink *sink, const struct assignment *assignment, struct collector *collector,
               struct collector_settings settings);
void sink_close(struct sink *sink);

/* `group` is the key being reduced, or empty. */
static inline void sink_begin(struct sink *sink, struct slice group, uint64_t position) {
    if (sink->collector) {
        collector_begin(sink->collector, position);
    } else {
        results_begin(sink->results, group, position);
    }
}

static inline bool sink_add(struct sink *sink, struct slice key, const struct datum *value,
                            struct error *err) {
    return sink->collector ? collector_add(sink->collector, key, value, err)
                           : results_add(sink->results, key, value, err);
}

bool sink_add_strings(struct sink *sink, const struct slice *strings, size_t count,
                      const struct datum *value, struct error *err);

static inline bool sink_commit(struct sink *sink, struct error *err) {
    return sink->collector ? collector_commit(sink->collector, err)
                           : results_commit(sink->results, err);
}

void sink_rollback(struct sink *sink);
/* Says that a record is being left out without having begun. */
void sink_leave_gap(struct sink *sink);
bool sink_finish(struct sink *sink, struct written *written, struct error *err);
