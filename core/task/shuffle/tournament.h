/* Merges runs in one pass, with a tree of losers. Entries that tie on key and position come in the
 * order of their runs. */
#pragma once

#include "core/task/shuffle/merge.h"

struct run_source {
    uint64_t output;
    uint32_t run;
    uint32_t holder;
};

/* `sources` are copied, and there is at least one. Reads nothing until tournament_next(). */
struct tournament *tournament_open(struct depot *depot, const struct run_source *sources,
                                   size_t count, uint32_t partition);
void tournament_close(struct tournament *tournament);

/* As merge_next(), but must not be called after a failure. */
enum merge_outcome tournament_next(struct tournament *tournament, struct entry *entry,
                                   struct error *err);
/* About how many entries there are in all, once the first has been returned. */
uint64_t tournament_entry_estimate(const struct tournament *tournament);
double tournament_fraction(const struct tournament *tournament);
