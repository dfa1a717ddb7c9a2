#include "lua/observe/observation.h"

#include "lua/host/state.h"
#include "lua/observe/branches.h"

static bool is_stepping(const struct observation *observation) {
    return observation->step.kind != RESUME_RUNNING;
}

/* Brings the hook in line with what there is to stop for. */
static void reconsider(struct host *host) {
    struct observation *observation = &host->observation;
    bool wants_lines = is_stepping(observation) || observation->tracks_lines;
    bool follows_calls = is_stepping(observation) || observation->stops_at_entry;
    LIST_EACH (trap, &observation->traps.list) {
        if (breakpoint_is_retired(&trap->breakpoint)) continue;
        wants_lines |= trap->wants_call && !trap->breakpoint.is_in_code;
        follows_calls |= trap->record_test != LUA_NOREF;
    }
    observation->follows_calls = follows_calls && observation->observer;
    hook_want_lines(host, wants_lines && observation->observer);
}

/* Code that runs while a call fails, in a __close handler for one, is past looking at. */
static bool may_stop(const struct host *host) {
    return host->observation.observer && !host->observation.is_busy && !host->aside.is_running &&
           host->hook.is_in_job_code && host->hook.doom == DOOM_NONE && !host->capture.is_taken;
}

/* The halt has been captured. False if the observer abandons the call. */
static bool notify(struct host *host, struct stop stop) {
    struct observation *observation = &host->observation;
    stop.halt = &host->capture.halt;
    observation->is_busy = true;
    enum resumption resumption = observation->observer->on_stop(observation->observer, &stop);
    observation->is_busy = false;
    branches_forget(host);
    bool is_abandoned = resumption == RESUME_ABANDONING;
    bool is_in_passing = stop.reason == STOPPED_AT_LOG_POINT || stop.reason == STOPPED_TO_PEEK;
    if (resumption != RESUME_RUNNING || !is_in_passing) {
        observation->step =
            step_from(host->capture.trace.places[0], is_abandoned ? RESUME_RUNNING : resumption);
    }
    reconsider(host);
    return !is_abandoned;
}

static bool pause_for(struct host *host, enum stop_reason reason) {
    capture_stop(host, "stopped");
    return notify(host, (struct stop){.reason = reason});
}

enum turn { TURN_PASSED, TURN_STOPPED, TURN_ABANDONED };

static enum turn give_turn(struct host *host, struct trap *trap, struct frame_place place) {
    uint64_t call = host->records_begun + host->other_calls_begun;
    trap->passes = trap->counted_call == call ? trap->passes + 1 : 1;
    trap->counted_call = call;
    if (!trap_is_armed(trap) || !trap_condition_holds(host, trap, place)) return TURN_PASSED;
    trap->breakpoint.hits++;
    bool logs = trap->log != LUA_NOREF;
    if (logs) trap_write_log(host, trap, place);

    /* The observer may replace the traps. */
    struct arena arena = {0};
    struct breakpoint breakpoint;
    schema_copy(&breakpoint_schema, &trap->breakpoint, &arena, &breakpoint);
    capture_stop(host, logs ? "log point" : "breakpoint");
    bool goes_on = notify(host, (struct stop){
                                    .reason = logs ? STOPPED_AT_LOG_POINT : STOPPED_AT_BREAKPOINT,
                                    .breakpoint = &breakpoint,
                                    .pass = trap->passes,
                                });
    arena_free(&arena);
    if (!goes_on) return TURN_ABANDONED;
    return logs ? TURN_PASSED : TURN_STOPPED;
}

static bool mark_due_traps(const struct traps *traps, lua_State *L, lua_Debug *event) {
    bool has_any = false;
    LIST_EACH (trap, &traps->list) {
        const struct breakpoint *breakpoint = &trap->breakpoint;
        trap->is_due = false;
        if (breakpoint->line != (uint32_t)event->currentline || breakpoint->is_in_code) continue;
        lua_getinfo(L, "S", event);
        if (trap->spares_top_level && *event->what == 'm') continue;
        trap->is_due = *event->source == '@' && strcmp(event->source + 1, breakpoint->file) == 0;
        has_any |= trap->is_due;
    }
    return has_any;
}

static struct trap *take_due_trap(const struct traps *traps) {
    LIST_EACH (trap, &traps->list) {
        if (!trap->is_due) continue;
        trap->is_due = false;
        return trap;
    }
    return NULL;
}

/* Returns the weightiest of the turns. */
static enum turn visit_due_traps(struct host *host, lua_State *L) {
    enum turn outcome = TURN_PASSED;
    struct trap *trap;
    while (outcome != TURN_ABANDONED && host->observation.observer &&
           (trap = take_due_trap(&host->observation.traps))) {
        enum turn turn = give_turn(host, trap, (struct frame_place){L, 0});
        if (turn > outcome) outcome = turn;
    }
    return outcome;
}

void observation_on_line(lua_State *L, lua_Debug *event) {
    struct host *host = host_of(L);
    struct observation *observation = &host->observation;
    if (!may_stop(host)) return;
    bool ends_step =
        is_stepping(observation) && step_ends_at(&observation->step, &host->hook, L, event);
    enum turn turn = TURN_PASSED;
    if (mark_due_traps(&observation->traps, L, event)) turn = visit_due_traps(host, L);
    if (turn == TURN_PASSED && ends_step && observation->observer &&
        !pause_for(host, STOPPED_AFTER_STEP)) {
        turn = TURN_ABANDONED;
    }
    if (turn == TURN_ABANDONED) hook_doom(L, DOOM_SILENT);
}

int observation_break(lua_State *L) {
    struct host *host = host_of(L);
    if (!may_stop(host)) return 0;
    lua_Debug frame;
    int level = 0;
    do {
        if (!lua_getstack(L, ++level, &frame)) return 0;
        lua_getinfo(L, "Sl", &frame);
    } while (*frame.what == 'C');
    struct trap *trap =
        traps_in_code(&host->observation.traps, trace_file_of(&frame), (uint32_t)frame.currentline);
    enum turn turn = give_turn(host, trap, (struct frame_place){L, level});
    return turn == TURN_ABANDONED ? hook_doom(L, DOOM_SILENT) : 0;
}

void observation_offer_peek(lua_State *L) {
    struct host *host = host_of(L);
    if (!host->observation.wants_peek || !may_stop(host)) return;
    host->observation.wants_peek = false;
    if (!pause_for(host, STOPPED_TO_PEEK)) hook_doom(L, DOOM_SILENT);
}

bool observation_stops_at_halts(const struct observation *observation) {
    return observation->observer && observation->observer->stops_at_halts && !observation->is_busy;
}

void observation_on_halt(struct host *host) {
    notify(host, (struct stop){.reason = STOPPED_AT_HALT});
}

void observation_begin_call(lua_State *L, bool has_record) {
    struct host *host = host_of(L);
    struct observation *observation = &host->observation;
    bool has_changed = observation->stops_at_entry || is_stepping(observation);
    if (has_changed) {
        observation->step = (struct stepping){.kind = RESUME_STEP};
        observation->stops_at_entry = false;
    }
    LIST_EACH (trap, &observation->traps.list) {
        if (trap->record_test == LUA_NOREF || breakpoint_is_retired(&trap->breakpoint)) continue;
        bool wants_call = has_record && trap_record_passes(L, trap);
        has_changed |= trap->wants_call != wants_call;
        trap->wants_call = wants_call;
    }
    if (has_changed) reconsider(host);
}

void host_observe(struct host *host, struct observer *observer) {
    host->observation.observer = observer;
    if (!observer) host->observation.wants_peek = false;
    reconsider(host);
}

void host_set_breakpoints(struct host *host, const struct breakpoint_list *breakpoints) {
    traps_replace(host, breakpoints);
    reconsider(host);
}

void host_stop_at_entry(struct host *host, bool stops) {
    host->observation.stops_at_entry = stops;
    if (!stops) host->observation.step = (struct stepping){0};
    reconsider(host);
}

void host_track_lines(struct host *host, bool tracks) {
    host->observation.tracks_lines = tracks;
    reconsider(host);
}

void host_peek(struct host *host) {
    if (!host->observation.observer) return;
    host->observation.wants_peek = true;
    hook_arm(host);
}
