/* An *excerpt* is some of the records that one stretch finished, to be replayed in one Lua state.
 * Its *steps* are that state's start, each record, and the state's end. */
#pragma once

#include "core/net/messages/debugging.h"
#include "core/task/parked.h"

struct excerpt {
    const struct sample *sample;
    struct slice records; /* As parked.h writes them, in order of ordinal. */
    size_t record_count;
    size_t first_step; /* Among those of all the excerpts. */

    /* For the caller to fetch. */
    const struct version *version;
    struct slice journal;
};
DEFINE_LIST(excerpt_list, struct excerpt);

static inline size_t excerpt_last_step(const struct excerpt *excerpt) {
    return excerpt->first_step + excerpt->record_count + 1;
}

/* Picks at most `limit` records, spread evenly over the samples, and in each over the records that
 * emitted and those that did not. The result belongs to `arena`, and points into `samples`. */
struct excerpt_list excerpts_choose(const struct sample_list *samples, size_t limit,
                                    struct arena *arena);

/* The record of a step, as parked.h writes it; empty for the first and the last. */
struct slice excerpt_record(const struct excerpt *excerpt, size_t step);
