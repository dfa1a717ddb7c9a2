#include "lua/observe/traps.h"

#include "lua/halts/show.h"
#include "lua/host/call.h"
#include "lua/observe/clue.h"
#include "lua/observe/code_lines.h"
#include "lua/observe/expression.h"
#include "lua/observe/scope.h"

#include <stdio.h>

/* One of a trap's expressions, on its way through aside_run(). */
struct trial {
    void (*body)(lua_State *L, struct trial *trial);
    struct trap *trap;
    struct live_frame frame;
    bool has_frame;
    bool holds;
};

void traps_free(struct traps *traps) {
    arena_free(&traps->arena);
}

static void write_line(const struct host *host, const struct trap *trap, const char *lead,
                       struct slice text) {
    struct arena arena = {0};
    text = secrets_mask(&host->settings->secrets, text, &arena);
    fflush(stdout); /* Both streams go to one log, which should keep their order. */
    fprintf(stderr, "%s:%u: %s%.*s\n", trap->breakpoint.file, trap->breakpoint.line, lead,
            (int)text.size, text.data);
    arena_free(&arena);
}

static void complain(const struct host *host, struct trap *trap, struct slice error) {
    if (trap->has_complained) return;
    trap->has_complained = true;
    write_line(host, trap, "a breakpoint's condition failed, so it counts as false: ", error);
}

__attribute__((noinline)) static bool call_record_test(lua_State *L, struct trap *trap) {
    struct host *host = host_of(L);
    enum emit_rule emit_rule = host->emit_rule;
    bool was_busy = host->observation.is_busy;
    host->emit_rule = EMIT_NOTHING;
    host->observation.is_busy = true;
    lua_rawgeti(L, LUA_REGISTRYINDEX, trap->record_test);
    lua_pushvalue(L, -2);
    int status = lua_pcall(L, 1, 1, 0);
    host->observation.is_busy = was_busy;
    host->emit_rule = emit_rule;
    bool passes = status == LUA_OK && lua_toboolean(L, -1);
    if (status != LUA_OK && host->hook.doom == DOOM_NONE) {
        bool is_text = lua_type(L, -1) == LUA_TSTRING;
        complain(host, trap, is_text ? stack_slice(L, -1) : slice_of_text(stack_kind(L, -1)));
    }
    lua_pop(L, 1);
    return passes;
}

bool trap_record_passes(lua_State *L, struct trap *trap) {
    const struct record *record = &host_of(L)->current;
    bool can_sift = trap->clue.size > 0 && record->kind == RECORD_TEXT && formats_is_plain(record);
    return (!can_sift || clue_is_in(trap->clue, record->bytes)) && call_record_test(L, trap);
}

static void enter_unattended(lua_State *L, void *context) {
    struct host *host = host_of(L);
    struct trial *trial = context;
    host->emit_rule = EMIT_NOTHING;
    if (host->aside.held_interruption) host_interrupt(host, host->aside.held_interruption);
    trial->body(L, trial);
}

static bool run_passing_interruption_on(struct host *host, call_body *body, void *context) {
    bool has_run = aside_run(host, body, context);
    if (host->aside.interruption) host_interrupt(host, host->aside.interruption);
    return has_run;
}

/* Nobody waits at a prompt for this code, so an interruption ends both it and the call. */
static bool run_unattended(struct host *host, struct trial *trial, struct frame_place place) {
    formats_widen(host);
    trial->has_frame = live_frame_find(place, &trial->frame);
    return run_passing_interruption_on(host, enter_unattended, trial);
}

/* [-0, +results, e] */
static void call_in_frame(lua_State *L, struct trial *trial, int reference) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, reference);
    scope_call(L, trial->has_frame ? &trial->frame : NULL);
}

static void try_condition(lua_State *L, struct trial *trial) {
    call_in_frame(L, trial, trial->trap->condition);
    trial->holds = lua_toboolean(L, 1);
}

bool trap_condition_holds(struct host *host, struct trap *trap, struct frame_place place) {
    if (trap->condition == LUA_NOREF) return true;
    struct trial trial = {.body = try_condition, .trap = trap};
    if (run_unattended(host, &trial, place)) return trial.holds;
    if (!host->aside.interruption) complain(host, trap, buffer_slice(&host->aside.failure));
    return false;
}

static void try_log(lua_State *L, struct trial *trial) {
    call_in_frame(L, trial, trial->trap->log);
    show_push_all(L, 1, SHOW_LINE);
    write_line(host_of(L), trial->trap, "", stack_slice(L, -1));
}

void trap_write_log(struct host *host, struct trap *trap, struct frame_place place) {
    if (run_unattended(host, &(struct trial){.body = try_log, .trap = trap}, place)) return;
    write_line(host, trap, "a log point failed: ", buffer_slice(&host->aside.failure));
}

/* [-0, +0, v] */
static int keep_expression(lua_State *L, const char *text, const char *label) {
    if (!*text) return LUA_NOREF;
    expression_push(L, text, label);
    scope_bind(L);
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

static void compile(lua_State *L, void *context) {
    struct trap *trap = context;
    trap->condition = keep_expression(L, trap->breakpoint.condition, EXPRESSION_CONDITION);
    trap->log = keep_expression(L, trap->breakpoint.log, EXPRESSION_LOG);
    if (!*trap->breakpoint.record_condition) return;
    expression_push_record_test(L, trap->breakpoint.record_condition);
    trap->record_test = luaL_ref(L, LUA_REGISTRYINDEX);
    trap->clue = clue_of(trap->breakpoint.record_condition);
    trap->wants_call = false;
}

static void try_current_record(lua_State *L, struct trial *trial) {
    trial->trap->wants_call =
        call_push_record(L, &host_of(L)->current) && trap_record_passes(L, trial->trap);
}

static struct trap plain_trap(const struct breakpoint *breakpoint, struct arena *arena) {
    struct trap trap = {
        .condition = LUA_NOREF, .record_test = LUA_NOREF, .log = LUA_NOREF, .wants_call = true};
    schema_copy(&breakpoint_schema, breakpoint, arena, &trap.breakpoint);
    return trap;
}

/* A line of a file that the version lacks, such as an installed module, is taken as it is. */
static void move_to_code(const struct host *host, struct trap *trap) {
    const struct source_file *file = version_file_named(host->version, trap->breakpoint.file);
    struct code_line line;
    struct error ignored;
    if (file && code_lines_find(file, trap->breakpoint.line, &line, &ignored) && line.number) {
        trap->breakpoint.line = line.number;
        trap->spares_top_level = line.is_in_function;
    }
}

static bool is_at(const struct trap *trap, const char *file, uint32_t line) {
    return trap->breakpoint.line == line && strcmp(trap->breakpoint.file, file) == 0;
}

static void carry_over(const struct traps *former, struct trap *trap) {
    LIST_EACH (old, &former->list) {
        if (old->breakpoint.id != trap->breakpoint.id) continue;
        if (!is_at(old, trap->breakpoint.file, trap->breakpoint.line)) continue;
        trap->has_complained = old->has_complained;
        trap->is_due = old->is_due;
        trap->counted_call = old->counted_call;
        trap->passes = old->passes;
    }
}

static bool prepare(struct host *host, const struct traps *former, struct trap *trap) {
    if (!trap->breakpoint.is_in_code) move_to_code(host, trap);
    carry_over(former, trap);
    while (!run_passing_interruption_on(host, compile, trap)) {
        if (host->aside.interruption) continue;
        complain(host, trap, buffer_slice(&host->aside.failure));
        return false;
    }
    if (host->record && trap->record_test != LUA_NOREF) {
        struct trial trial = {.body = try_current_record, .trap = trap};
        run_unattended(host, &trial, (struct frame_place){0});
    }
    return true;
}

static void release_expressions(lua_State *L, const struct trap *trap) {
    luaL_unref(L, LUA_REGISTRYINDEX, trap->condition);
    luaL_unref(L, LUA_REGISTRYINDEX, trap->record_test);
    luaL_unref(L, LUA_REGISTRYINDEX, trap->log);
}

void traps_replace(struct host *host, const struct breakpoint_list *breakpoints) {
    struct traps *former = &host->observation.traps;
    struct traps traps = {0};
    LIST_EACH (breakpoint, breakpoints) {
        /* One in the code stays when retired, or it would be added again as a new one. */
        if (breakpoint_is_retired(breakpoint) && !breakpoint->is_in_code) continue;
        struct trap trap = plain_trap(breakpoint, &traps.arena);
        if (prepare(host, former, &trap)) {
            LIST_PUSH_IN(&traps.arena, &traps.list, trap);
        } else {
            release_expressions(host->aside.thread, &trap);
        }
    }
    LIST_EACH (trap, &former->list) release_expressions(host->aside.thread, trap);
    traps_free(former);
    *former = traps;
}

struct trap *traps_in_code(struct traps *traps, const char *file, uint32_t line) {
    LIST_EACH (trap, &traps->list) {
        if (trap->breakpoint.is_in_code && is_at(trap, file, line)) return trap;
    }
    struct breakpoint breakpoint = {
        .file = file,
        .line = line,
        .condition = "",
        .record_condition = "",
        .log = "",
        .hit_limit = BREAKPOINT_DEFAULT_HITS,
        .is_in_code = true,
    };
    struct trap trap = plain_trap(&breakpoint, &traps->arena);
    LIST_PUSH_IN(&traps->arena, &traps->list, trap);
    return &traps->list.items[traps->list.count - 1];
}
