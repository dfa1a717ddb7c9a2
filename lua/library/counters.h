/* darn.count(): named totals that a failed record leaves as it found them. */
#pragma once

#include "core/model/halt.h"

#include <lua.h>

enum { COUNTER_LIMIT = 1000, COUNTER_NAME_LIMIT_BYTES = 200, COUNTER_SLOTS = 2048 };

/* Zeroed counters are empty and ready. */
struct counters {
    DEFINE_LIST(tally_list, struct tally) tallies;
    size_t kept_count; /* Later tallies were named by the open record. */
    size_t latest;     /* The tally that was last added to. It may have been rolled back. */
    struct number_list touched;    /* The tallies that the open record has added to. */
    uint16_t slots[COUNTER_SLOTS]; /* A hash table of tally numbers from 1. */
};

void counters_free(struct counters *counters);

/* In a record. `name` must end in NUL. [-0, +0, v] */
void counters_add(lua_State *L, struct slice name, lua_Integer amount);

/* darn.count(name[, n]) */
int counters_count(lua_State *L);

/* One of these ends each record that has touched a counter. */
void counters_commit(struct counters *counters);
void counters_roll_back(struct counters *counters);

/* Appends the committed totals, with their names in `arena`. */
void counters_report(const struct counters *counters, struct arena *arena,
                     struct counter_list *out);
