/* Running totals over a run's stored stretches. A zeroed tally is empty. */
#pragma once

#include "core/model/run.h"
#include "core/model/status.h"
#include "core/sched/sched.h"

struct total_count {
    char *name;
    uint64_t value; /* Wraps as Lua's integers do, so that taking a stretch away is exact. */
    uint64_t stretches;
};
DEFINE_LIST(total_count_list, struct total_count);

struct tally {
    struct total_count_list counters;     /* In order of name. */
    struct number_list done[PHASE_LIMIT]; /* By version number. */
};

void tally_free(struct tally *tally);

/* `sign` is 1 for a stretch that is stored, and -1 for one that is dropped. */
void tally_apply(struct tally *tally, const struct stretch *stretch,
                 const struct counter_list *counters, int sign);

struct packed tally_pack_counters(const struct tally *tally, struct arena *arena);
struct version_share_list tally_shares(const struct tally *tally, uint32_t phase,
                                       struct arena *arena);
