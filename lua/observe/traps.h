/* A *trap* is a breakpoint as one Lua state holds it, with its expressions compiled. */
#pragma once

#include "core/model/breakpoint.h"
#include "lua/halts/variables.h"

struct trap {
    struct breakpoint breakpoint;
    bool spares_top_level;           /* See struct code_line. */
    int condition, record_test, log; /* In the registry, or LUA_NOREF. */
    struct slice clue;               /* Of its record condition. */
    bool has_complained;
    bool wants_call; /* Its record condition, if it has one, holds for the call under way. */
    bool is_due;     /* The code is at its line, and it has not had its turn. */
    uint64_t counted_call;
    uint32_t passes; /* In that call. */
};

struct traps {
    DEFINE_LIST(trap_list, struct trap) list;
    struct arena arena;
};

void traps_free(struct traps *traps);
/* What is known of the call under way carries over to a breakpoint that stays. */
void traps_replace(struct host *host, const struct breakpoint_list *breakpoints);
/* The trap for a darn.breakpoint() there, which is added if there is none. */
struct trap *traps_in_code(struct traps *traps, const char *file, uint32_t line);

static inline bool trap_is_armed(const struct trap *trap) {
    return trap->wants_call && !breakpoint_is_retired(&trap->breakpoint);
}

/* Of the record that is under way, whose value is on top. [-0, +0, -] */
bool trap_record_passes(lua_State *L, struct trap *trap);
bool trap_condition_holds(struct host *host, struct trap *trap, struct frame_place place);
void trap_write_log(struct host *host, struct trap *trap, struct frame_place place);
