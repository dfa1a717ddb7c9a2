/* A replay's own breakpoints. The player gets them with each order to run. */
#include "debugger/replay/private.h"
#include "lua/observe/observer.h"

bool replay_add_breakpoint(struct replay *replay, struct breakpoint *breakpoint,
                           struct error *err) {
    if (!in_place_refuse(replay, "have breakpoints other than those of 'darn break'", err)) {
        return false;
    }
    const struct source_file *file = version_file_named(replay_version(replay), breakpoint->file);
    *breakpoint = (struct breakpoint){
        .id = replay->last_breakpoint_id + 1,
        .file = file->name,
        .line = breakpoint->line,
        .condition = breakpoint->condition,
        .log = breakpoint->log,
    };
    schema_copy(&breakpoint_schema, breakpoint, &replay->arena, breakpoint);
    if (!breakpoint_resolve(breakpoint, file, err)) return false;
    replay->last_breakpoint_id++;
    LIST_PUSH(&replay->breakpoints, *breakpoint);
    return true;
}

bool replay_remove_breakpoint(struct replay *replay, uint32_t id, struct error *err) {
    struct breakpoint_list *breakpoints = &replay->breakpoints;
    size_t count = breakpoints->count, kept = 0;
    LIST_EACH (breakpoint, breakpoints) {
        if (id != 0 && breakpoint->id != id) breakpoints->items[kept++] = *breakpoint;
    }
    breakpoints->count = kept;
    return id == 0 || kept < count || error_set(err, "there is no breakpoint %u", id);
}

const struct breakpoint_list *replay_breakpoints(const struct replay *replay) {
    return &replay->breakpoints;
}
