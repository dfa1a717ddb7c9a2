#pragma once

#include "core/base/encoding/schema.h"

enum { BREAKPOINT_DEFAULT_HITS = 10 };

struct breakpoint {
    uint32_t id;      /* From 1. */
    const char *file; /* A name among a version's files. */
    uint32_t line;
    /* Each is a Lua expression, or "". */
    const char *condition;        /* Over the variables at the line. */
    const char *record_condition; /* Over `record`, before it runs; other records pay no hook. */
    const char *log;              /* Makes it a log point, which writes this value and goes on. */
    uint32_t hit_limit;           /* It retires after so many; 0 for never. */
    uint32_t hits;
    bool pauses;
    bool is_in_code; /* A call of darn.breakpoint(), which needs no hook. */
};
DEFINE_LIST(breakpoint_list, struct breakpoint);
extern const struct schema breakpoint_schema;

static inline bool breakpoint_is_retired(const struct breakpoint *breakpoint) {
    return breakpoint->hit_limit > 0 && breakpoint->hits >= breakpoint->hit_limit;
}
