/* A replay's standpoint as text. */
#include "core/base/text.h"
#include "debugger/repl/debug/private.h"

#include <inttypes.h>

enum { RECORD_EXCERPT_BYTES = 200, SOURCE_EXCERPT_BYTES = 300 };

uint32_t debug_show_source(struct debugger *debugger, const struct source_file *file,
                           uint32_t first, uint32_t count, uint32_t current) {
    struct buffer *out = &debugger->session->report;
    struct slice rest = file->text;
    uint32_t number = 1;
    for (; rest.size > 0 && number < first + count; number++) {
        struct slice line = slice_take_line(&rest);
        if (number < first) continue;
        if (line.size > 0 && line.data[line.size - 1] == '\r') line.size--;
        buffer_format(out, "%c%4" PRIu32 "%s", number == current ? '>' : ' ', number,
                      line.size ? "  " : "");
        buffer_append_slice(out, slice_at_most(line, SOURCE_EXCERPT_BYTES));
        buffer_append_text(out, line.size > SOURCE_EXCERPT_BYTES ? "...\n" : "\n");
    }
    return number;
}

void debug_show_frame_heading(struct debugger *debugger, const struct stack_frame_list *stack,
                              uint32_t index) {
    struct buffer *out = &debugger->session->report;
    const struct stack_frame *frame = &stack->items[index];
    buffer_format(out, "#%" PRIu32 " %s", index, *frame->file ? frame->file : "[C]");
    if (*frame->file && frame->line) buffer_format(out, ":%" PRIu32, frame->line);
    buffer_format(out, " in %s\n", frame->function);
}

void debug_show_frame(struct debugger *debugger, uint32_t index) {
    const struct stack_frame_list *stack = &replay_standpoint(debugger->replay)->halt.stack;
    const struct stack_frame *frame = &stack->items[index];
    debugger->frame = index;
    debugger->next_listed_line = 0;
    debug_show_frame_heading(debugger, stack, index);
    const struct source_file *file =
        version_file_named(replay_version(debugger->replay), frame->file);
    if (file && frame->line) debug_show_source(debugger, file, frame->line, 1, frame->line);
}

size_t debug_show_variables(struct debugger *debugger, const struct variable_list *variables,
                            uint32_t frame, int indent) {
    struct buffer *out = &debugger->session->report;
    size_t count = 0;
    LIST_EACH (variable, variables) {
        if (variable->frame != frame) continue;
        buffer_format(out, "%*s%s%s = ", indent, "", variable->is_upvalue ? "upvalue " : "",
                      variable->name);
        buffer_append_slice(out, variable->value);
        buffer_append_byte(out, '\n');
        count++;
    }
    return count;
}

void debug_show_snapshot(struct debugger *debugger) {
    struct buffer *out = &debugger->session->report;
    const struct halt *halt = &replay_incident(debugger->replay)->halt;
    buffer_append_text(out, "the run's snapshot: ");
    buffer_append_slice(out, halt->message);
    buffer_append_byte(out, '\n');
    for (uint32_t frame = 0; frame < halt->stack.count; frame++) {
        buffer_append_text(out, "  ");
        debug_show_frame_heading(debugger, &halt->stack, frame);
        debug_show_variables(debugger, &halt->variables, frame, 5);
    }
    if (halt->variables.count > 0) return;
    buffer_append_text(out, halt->stack.count ? "  the run kept no variables for this record\n"
                                              : "  such a halt leaves no stack\n");
}

static void append_record(struct buffer *out, const struct debugger *debugger) {
    const struct standpoint *standpoint = replay_standpoint(debugger->replay);
    const struct event_record *record = &standpoint->record;
    if (standpoint->number > 0) {
        buffer_format(out, "E%" PRIu32 ", %s of %s%s", debugger->plan.event,
                      text_count(standpoint->number).text,
                      text_count(replay_summary(debugger->replay).incident_total).text,
                      standpoint->has_record ? ": " : "\n");
    }
    if (!standpoint->has_record) return;
    uint32_t phase = replay_incident(debugger->replay)->phase;
    if (*record->file) {
        text_append_printable(out, slice_of_text(record->file), false);
        buffer_format(out, record->line ? ":%" PRIu64 "  " : "  ", record->line);
    } else if (phase_kind(phase) == PHASE_MAP) {
        buffer_format(out, "item %" PRIu64 "  ", record->line);
    } else if (strcmp(shape_unit(&replay_version(debugger->replay)->shape, phase), "key") == 0) {
        buffer_append_text(out, "key ");
    }
    text_append_excerpt(out, record->text, RECORD_EXCERPT_BYTES);
    buffer_append_byte(out, '\n');
}

/* Steps within one record do not repeat it. */
static void show_record(struct debugger *debugger, bool is_news) {
    struct buffer text = {0};
    append_record(&text, debugger);
    if (is_news || !slice_equal(buffer_slice(&text), buffer_slice(&debugger->shown_record))) {
        buffer_append_slice(&debugger->session->report, buffer_slice(&text));
    }
    buffer_free(&debugger->shown_record);
    debugger->shown_record = text;
}

static void show_tally(struct debugger *debugger) {
    struct buffer *out = &debugger->session->report;
    struct replay_summary summary = replay_summary(debugger->replay);
    const struct replay_tally *tally = &summary.tally;
    buffer_format(out, "%s done, %s halted", text_counted(tally->done, "record").text,
                  text_count(tally->halted).text);
    if (tally->mended > 0) {
        buffer_format(out, "; mended %s of %s in E%" PRIu32, text_count(tally->mended).text,
                      text_count(summary.incident_total).text, debugger->plan.event);
    }
    buffer_append_byte(out, '\n');
}

void debug_show_c_modules(struct debugger *debugger) {
    struct buffer *out = &debugger->session->report;
    LIST_EACH (name, &replay_standpoint(debugger->replay)->c_modules) {
        buffer_format(out, "the job loads the C module %s\n", *name);
    }
    buffer_append_text(out, "darn cannot vouch for a C module's effects: in a replay they are "
                            "real, on this machine\n");
}

static void show_message(struct debugger *debugger, const char *lead, struct slice message) {
    struct buffer *out = &debugger->session->report;
    buffer_append_text(out, lead);
    buffer_append_slice(out, message);
    buffer_append_byte(out, '\n');
}

static void show_halt(struct debugger *debugger, const struct standpoint *standpoint) {
    const struct halt *halt = &standpoint->halt;
    bool knows_site = !replay_summary(debugger->replay).is_in_place;
    const char *site =
        knows_site ? arena_format(&debugger->arena, " in %s", site_name(halt->site)) : "";
    if (halt->kind == HALT_BREAKPOINT || standpoint->standing == AT_HIT) {
        buffer_format(&debugger->session->report, "at the run's breakpoint%s\n", site);
    } else {
        show_message(debugger, arena_format(&debugger->arena, "halted%s: ", site), halt->message);
    }
}

static void show_end(struct debugger *debugger, const struct standpoint *standpoint) {
    struct buffer *out = &debugger->session->report;
    struct replay_summary summary = replay_summary(debugger->replay);
    buffer_append_text(out, "end of the scope: ");
    show_tally(debugger);
    if (standpoint->halt.message.size > 0) {
        show_message(debugger, "last halt: ", standpoint->halt.message);
    } else if (summary.is_edited &&
               replay_incident(debugger->replay)->halt.kind != HALT_BREAKPOINT) {
        buffer_append_text(out, "'commit --retry' ships the edit, and runs what is parked again\n");
    }
}

static void show_standing(struct debugger *debugger, const struct standpoint *standpoint) {
    struct buffer *out = &debugger->session->report;
    switch (standpoint->standing) {
    case AT_HALT:
    case AT_HIT:
    case AT_SNAPSHOT: show_halt(debugger, standpoint); break;
    case AT_BREAKPOINT:
        buffer_format(
            out, standpoint->breakpoint ? "at breakpoint %" PRIu32 "\n" : "at darn.breakpoint()\n",
            standpoint->breakpoint);
        break;
    case AT_STEP: break;
    case AT_INTERRUPT: buffer_append_text(out, "interrupted\n"); break;
    case AT_STALL: buffer_append_text(out, "timed out in the run, and stopped here\n"); break;
    case AT_DEATH:
        buffer_format(out, "%s; 'restart' steps into the record, and 'continue' passes it\n",
                      standpoint->reason);
        break;
    case AT_OBSTACLE:
        buffer_append_text(out, "so far: ");
        show_tally(debugger);
        buffer_format(out, "cannot go on: %s\n", standpoint->reason);
        break;
    case AT_END: show_end(debugger, standpoint); break;
    case AT_LARGE: buffer_append_text(out, "the task runs on\n"); break;
    }
}

void debug_show_standpoint(struct debugger *debugger) {
    struct buffer *out = &debugger->session->report;
    const struct standpoint *standpoint = replay_standpoint(debugger->replay);
    const struct stack_frame_list *stack = &standpoint->halt.stack;
    show_record(debugger, standpoint->fidelity != FIDELITY_UNJUDGED);
    show_standing(debugger, standpoint);
    if (standpoint->fidelity != FIDELITY_UNJUDGED) {
        buffer_format(out, "%s: %s\n", fidelity_name(standpoint->fidelity), standpoint->reason);
    }
    if (standpoint->c_modules.count > 0) {
        debug_show_c_modules(debugger);
        buffer_append_text(out, "'allow' replays the job all the same\n");
    }
    debugger->frame = debugger->next_listed_line = 0;
    if (stack->count == 0) return;
    debug_show_frame(debugger, 0);
    if (standpoint->standing == AT_SNAPSHOT) debug_show_snapshot(debugger);
}

void debug_show_hint(struct debugger *debugger) {
    bool is_in_place = replay_summary(debugger->replay).is_in_place;
    buffer_format(&debugger->session->report, "try: locals, bt, %s, help\n",
                  is_in_place ? "next, continue"
                              : "restart (to step from the top), reload (after an edit)");
}
