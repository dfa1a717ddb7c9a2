#include "lua/halts/show.h"
#include "lua/host/state.h"
#include "lua/observe/branches.h"
#include "lua/observe/expression.h"
#include "lua/observe/scope.h"

#define LABEL "input"

struct inquiry {
    const struct probe *probe;
    struct live_frame *frame; /* NULL for a C function's. */
    struct branching into;
    struct slice text;
};

/* The stack must be empty. It then has the chunk, and its results. [-0, +?, e] */
static void run_text(lua_State *L, const struct inquiry *inquiry,
                     void (*compile)(lua_State *L, const char *text, const char *label)) {
    compile(L, inquiry->probe->text, LABEL);
    scope_bind(L);
    lua_pushvalue(L, 1);
    scope_call(L, inquiry->frame);
    scope_leave_copies(L, 1, inquiry->frame);
}

static void evaluate(lua_State *L, void *context) {
    struct inquiry *inquiry = context;
    run_text(L, inquiry, expression_push_or_statements);
    for (int i = 2; i <= lua_gettop(L) && i <= BRANCH_PAGE; i++) {
        lua_pushvalue(L, i);
        branches_add(L, &inquiry->into, (struct slice){0});
    }
    show_push_all(L, 2, SHOW_PAGE);
    inquiry->text = arena_copy(inquiry->into.arena, stack_slice(L, -1));
}

static void assign(lua_State *L, void *context) {
    struct inquiry *inquiry = context;
    run_text(L, inquiry, expression_push);
    lua_settop(L, 2);
    branches_assign(L, inquiry->probe->table, inquiry->probe->first);
    branches_add(L, &inquiry->into, (struct slice){0});
}

static void open_branch(lua_State *L, void *context) {
    struct inquiry *inquiry = context;
    if (inquiry->probe->table) {
        branches_add_entries(L, &inquiry->into, inquiry->probe->table, inquiry->probe->first);
    } else if (inquiry->frame) {
        branches_add_variables(L, &inquiry->into, inquiry->frame);
    }
}

static void inquire(struct host *host, const struct probe *probe, struct arena *arena,
                    struct sight *sight) {
    static void (*const BODIES[])(lua_State * L, void *context) = {
        [PROBE_EVALUATE] = evaluate, [PROBE_BRANCHES] = open_branch, [PROBE_ASSIGN] = assign};
    struct live_frame frame;
    struct inquiry inquiry = {.probe = probe, .into = {arena, &sight->branches}};
    if (live_frame_find(host->capture.trace.places[probe->frame], &frame)) inquiry.frame = &frame;
    if (aside_run(host, BODIES[probe->verb], &inquiry)) {
        sight->text = inquiry.text;
        return;
    }
    struct slice failure = buffer_slice(&host->aside.failure);
    struct slice position = slice_of_text(LABEL ":1: ");
    if (slice_starts_with(failure, position)) failure = slice_after(failure, position.size);
    sight->text = arena_copy(arena, secrets_mask(&host->settings->secrets, failure, arena));
    sight->failed = true;
}

void host_probe(struct host *host, const struct probe *probe, struct arena *arena,
                struct sight *sight) {
    const struct trace *trace = &host->capture.trace;
    *sight = (struct sight){.is_stopped = true, .version = host->version->number};
    if (probe->verb == PROBE_STACK) {
        for (size_t i = 0; i < trace->count; i++) {
            struct stack_frame frame;
            schema_copy(&stack_frame_schema, &trace->frames[i], arena, &frame);
            LIST_PUSH_IN(arena, &sight->stack, frame);
        }
        variables_list(host, trace, 0, trace->count, arena, &sight->variables);
    } else if (probe->frame >= trace->count) {
        sight->failed = true;
        sight->text = slice_of_text(arena_format(
            arena, "there is no frame %u; the outermost is %zu", probe->frame, trace->count - 1));
    } else if (probe->verb == PROBE_VARIABLES) {
        variables_list(host, trace, probe->frame, probe->frame + 1, arena, &sight->variables);
    } else {
        inquire(host, probe, arena, sight);
    }
}
