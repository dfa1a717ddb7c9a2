#include "lua/observe/expression.h"
#include "lua/observe/scope.h"
#include "lua/show.h"
#include "lua/state.h"

#define LABEL "input"

struct evaluation {
    const char *code;
    struct live_frame *frame;
    struct arena *arena;
    struct slice text;
};

static void evaluate_aside(lua_State *L, void *context) {
    struct evaluation *evaluation = context;
    expression_push_or_statements(L, evaluation->code, LABEL);
    scope_bind(L);
    lua_pushvalue(L, 1);
    scope_call(L, evaluation->frame);
    scope_leave_copies(L, 1, evaluation->frame);
    show_push_all(L, 2, SHOW_PAGE);
    evaluation->text = arena_copy(evaluation->arena, stack_slice(L, -1));
}

static void evaluate(struct host *host, const struct probe *probe, struct arena *arena,
                     struct sight *sight) {
    struct live_frame frame;
    struct evaluation evaluation = {.code = probe->text, .arena = arena};
    if (live_frame_find(host->capture.trace.places[probe->frame], &frame)) {
        evaluation.frame = &frame;
    }
    if (aside_run(host, evaluate_aside, &evaluation)) {
        sight->text = evaluation.text;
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
        evaluate(host, probe, arena, sight);
    }
}
