/* Decides, from looks at an executor's cursor, when its stretch should end and when its job code
 * must be stopped. The executor itself never reads a clock. */
#pragma once

#include "core/task/cursor.h"
#include "lua/host/host.h"

enum {
    WATCH_STRETCH_MS = 30000,
    /* Failures reach the user, and rows are unlocked, only when their stretch ends. */
    WATCH_SHORT_STRETCH_MS = 2000,
    WATCH_STUCK_MS = 1000, /* Before a record that is in the way is abandoned. */
    WATCH_GRACE_MS = 1000, /* Before an interrupt that had no effect becomes a kill. */
};

/* The caller sets the first four. */
struct watch {
    uint64_t started_ms;
    uint64_t timeout_ms;
    bool may_end_early;
    bool is_in_the_way; /* The attempt was told to stop, even within a record. */

    uint64_t looked_ms;
    uint64_t under_way_ms;
    uint64_t activity, activity_since_ms;
    uint64_t interrupted_ms;
};

struct watch_verdict {
    bool ends_stretch;
    enum interruption interruption; /* 0 for none. It is meant for `watch->activity`. */
    bool kills;                     /* For that interruption. */
};

struct watch_verdict watch_look(struct watch *watch, const struct cursor *cursor, uint64_t now_ms);
/* Instead of a look, while the task waits for the user or for its turn. That time counts towards no
 * limit. */
void watch_postpone(struct watch *watch, uint64_t now_ms);
