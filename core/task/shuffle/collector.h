/* Takes the pairs that map emits, and leaves them partitioned and sorted by key and position, as
 * runs in a depot. It combines what it can and spills to stay within its memory budget.
 *
 * Pairs arrive in records, between collector_begin() and either collector_commit() or
 * collector_rollback(). A rolled-back record leaves nothing, however much it emitted. */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/model/combiner.h"
#include "core/task/shuffle/depot.h"

struct collector_settings {
    struct depot *depot;
    uint64_t output;
    uint32_t partition_count;
    uint32_t keyless_partition; /* Takes the values whose key is KEY_ABSENT. */
    size_t budget_bytes;        /* For all that the collector holds, while sorting too. */
    enum combiner combiner;
    bool has_sorting_keys; /* They are partitioned by group. There is then no combiner. */
    uint64_t top;          /* If not 0, a run holds only this many values of each group. */

    /* For COMBINE_FUNCTION, and may be NULL. Folds `count` (2 or more) values of one key from the
     * left into `out`, or returns false to have them pass as they are. It is called outside any
     * record, once a key at most, with the values that came before the first spill, the first
     * rollback and collector_stop_folding(). A function need not be exactly associative, so only
     * folding a prefix of the split gives the same result wherever the split is cut. The folded
     * value takes the position of the first. */
    bool (*fold)(void *context, const struct slice *values, size_t count, struct buffer *out);
    void *fold_context;
};

/* One collector serves many attempts, keeping its memory warm between them. */
struct collector *collector_create(void);
void collector_free(struct collector *collector);
/* Starts an output, forgetting any unfinished one. */
void collector_start(struct collector *collector, const struct collector_settings *settings);

/* Positions must rise. */
void collector_begin(struct collector *collector, uint64_t position);
/* Under COMBINE_SUM, _MIN and _MAX the value must be a number other than NaN. After a failure,
 * which is the depot's, the output is lost. */
bool collector_add(struct collector *collector, struct slice key, const struct datum *value,
                   struct error *err);
/* The same for each of `count` keys that are plain strings, given without KEY_STRING_TAG and
 * followed by KEY_STRING_PADDING_BYTES. */
bool collector_add_strings(struct collector *collector, const struct slice *strings, size_t count,
                           const struct datum *value, struct error *err);
bool collector_commit(struct collector *collector, struct error *err);
void collector_rollback(struct collector *collector);
/* Says that a record is being left out here. */
void collector_stop_folding(struct collector *collector);

bool collector_finish(struct collector *collector, struct written *written, struct error *err);
/* Gives its memory back to the system, before work of another kind. */
void collector_release(struct collector *collector);
