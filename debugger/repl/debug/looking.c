/* The debugger's commands that look at what stands still. */
#include "core/base/text.h"
#include "core/client/breakpoint.h"
#include "debugger/repl/debug/private.h"

#include <inttypes.h>
#include <sys/param.h>

enum { LISTED_LINES = 11, USUAL_EMITS = 20 };

static const struct stack_frame_list *find_stack(struct debugger *debugger) {
    const struct standpoint *standpoint = replay_standpoint(debugger->replay);
    if (standpoint->halt.stack.count > 0) return &standpoint->halt.stack;
    error_format(&debugger->session->err, "there is no stack here%s",
                 standpoint->standing == AT_LARGE ? "" : "; 'restart' makes one");
    return NULL;
}

bool debug_backtrace(struct debugger *debugger, const char *operand) {
    (void)operand;
    const struct stack_frame_list *stack = find_stack(debugger);
    if (!stack) return false;
    for (uint32_t index = 0; index < stack->count; index++) {
        buffer_append_text(&debugger->session->report, index == debugger->frame ? "> " : "  ");
        debug_show_frame_heading(debugger, stack, index);
    }
    return true;
}

static bool climb(struct debugger *debugger, const char *operand, int direction) {
    const struct stack_frame_list *stack = find_stack(debugger);
    uint32_t count = 1;
    if (!stack || (*operand && !debug_read_number(debugger, operand, "a number", &count))) {
        return false;
    }
    uint32_t room = direction > 0 ? (uint32_t)stack->count - 1 - debugger->frame : debugger->frame;
    if (room == 0) {
        return error_set(&debugger->session->err, "this is the %s frame",
                         direction > 0 ? "outermost" : "innermost");
    }
    debug_show_frame(debugger, debugger->frame + direction * (int)MIN(count, room));
    return true;
}

bool debug_up(struct debugger *debugger, const char *operand) {
    return climb(debugger, operand, 1);
}

bool debug_down(struct debugger *debugger, const char *operand) {
    return climb(debugger, operand, -1);
}

bool debug_frame(struct debugger *debugger, const char *operand) {
    const struct stack_frame_list *stack = find_stack(debugger);
    uint32_t index = debugger->frame;
    if (!stack || (*operand && !debug_read_number(debugger, operand, "a frame's number", &index))) {
        return false;
    }
    if (index >= stack->count) {
        return error_set(&debugger->session->err, "the outermost frame is %zu", stack->count - 1);
    }
    debug_show_frame(debugger, index);
    return true;
}

const char *debug_present_file(const struct debugger *debugger) {
    const struct stack_frame_list *stack = &replay_standpoint(debugger->replay)->halt.stack;
    const struct version *version = replay_version(debugger->replay);
    const char *file = debugger->frame < stack->count ? stack->items[debugger->frame].file : "";
    return *file || version->files.count == 0 ? file : version->files.items[0].name;
}

bool debug_list(struct debugger *debugger, const char *operand) {
    struct error *err = &debugger->session->err;
    const struct stack_frame_list *stack = &replay_standpoint(debugger->replay)->halt.stack;
    const struct version *version = replay_version(debugger->replay);
    const char *name = debug_present_file(debugger);
    const struct code_place here = {version_file_named(version, name),
                                    stack->count > 0 ? stack->items[debugger->frame].line : 0};
    struct code_place place = here;
    if (*operand && !code_place_read(operand, name, version, &place, err)) return false;
    uint32_t first = place.line > LISTED_LINES / 2 ? place.line - LISTED_LINES / 2 : 1;
    if (!*operand && debugger->next_listed_line) {
        place.file = &version->files.items[debugger->listed_file];
        first = debugger->next_listed_line;
    }
    if (!place.file) return error_set(err, "the run does not hold the source of %s", name);
    uint32_t after = debug_show_source(debugger, place.file, first, LISTED_LINES,
                                       place.file == here.file ? here.line : 0);
    debugger->listed_file = (size_t)(place.file - version->files.items);
    debugger->next_listed_line = after > first ? after : 0;
    return after > first || error_set(err, "%s ends at line %" PRIu32, place.file->name, after - 1);
}

/* Evaluated code can kill the replay, and the user should then hear where that leaves them. */
static bool probe(struct debugger *debugger, enum probe_verb verb, const char *text,
                  struct sight *sight) {
    struct error *err = &debugger->session->err;
    enum standing before = replay_standpoint(debugger->replay)->standing;
    if (before != AT_SNAPSHOT && !find_stack(debugger)) return false;
    if (replay_probe(debugger->replay, &(struct probe){verb, debugger->frame, .text = text},
                     &debugger->arena, sight, err)) {
        return !sight->failed ||
               error_set(err, "%s", arena_copy(&debugger->arena, sight->text).data);
    }
    if (replay_standpoint(debugger->replay)->standing == before) return false;
    debug_show_standpoint(debugger);
    return error_set(err, "%s", "");
}

bool debug_locals(struct debugger *debugger, const char *operand) {
    (void)operand;
    struct sight sight;
    if (!find_stack(debugger) || !probe(debugger, PROBE_VARIABLES, "", &sight)) return false;
    if (debug_show_variables(debugger, &sight.variables, debugger->frame, 0) == 0) {
        buffer_append_text(&debugger->session->report, "no variables to show\n");
    }
    return true;
}

bool debug_print(struct debugger *debugger, const char *operand) {
    struct sight sight;
    if (!*operand) return error_set(&debugger->session->err, "write: print EXPR");
    if (!probe(debugger, PROBE_EVALUATE, operand, &sight)) return false;
    if (sight.text.size == 0) return true;
    buffer_append_slice(&debugger->session->report, sight.text);
    buffer_append_byte(&debugger->session->report, '\n');
    return true;
}

bool debug_snapshot(struct debugger *debugger, const char *operand) {
    (void)operand;
    debug_show_snapshot(debugger);
    return true;
}

/* Returns the end of `rows` that holds the last `*count` of them, and says how many that is. */
static struct slice last_rows(struct slice rows, uint32_t *count) {
    size_t start = rows.size;
    uint32_t found = 0;
    for (; start > 0 && found < *count; found++) {
        const char *newline = memrchr(rows.data, '\n', start - 1);
        start = newline ? (size_t)(newline + 1 - rows.data) : 0;
    }
    *count = found;
    return slice_after(rows, start);
}

bool debug_emits(struct debugger *debugger, const char *operand) {
    struct buffer *out = &debugger->session->report;
    struct replay_summary summary = replay_summary(debugger->replay);
    if (summary.is_in_place) {
        return error_set(&debugger->session->err, "a paused task's output stays on its worker");
    }
    uint32_t limit = USUAL_EMITS;
    if (strcmp(operand, "all") == 0) {
        limit = UINT32_MAX;
    } else if (*operand && !debug_read_number(debugger, operand, "a number or 'all'", &limit)) {
        return false;
    }
    struct replay_output output = replay_output(debugger->replay);
    uint32_t shown = limit, pending = limit;
    struct slice rows = last_rows(output.rows, &shown);
    buffer_format(out, "%s from %s", text_counted(output.count, "emit").text,
                  text_counted(summary.tally.done, "finished record").text);
    if (shown < output.count) {
        buffer_format(out, "; the last %s%s", text_count(shown).text,
                      output.is_cut_short ? " that were kept" : "");
    }
    buffer_append_byte(out, '\n');
    buffer_append_slice(out, rows);
    rows = last_rows(output.pending, &pending);
    if (pending == 0) return true;
    buffer_format(out, "%s this record, which count only if it finishes\n",
                  rows.size < output.pending.size ? "the last from" : "from");
    buffer_append_slice(out, rows);
    return true;
}
