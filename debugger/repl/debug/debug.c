#include "debugger/repl/debug/debug.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/console.h"
#include "debugger/repl/debug/private.h"
#include "debugger/repl/entry.h"

#include <ctype.h>

enum { PRINT_LINE_LIMIT_BYTES = 64 << 10 };

void debug_flush(struct debugger *debugger) {
    struct session *session = debugger->session;
    struct buffer text = session->report;
    struct error err = session->err;
    session->report = (struct buffer){0};
    text_append_printable(&session->report, buffer_slice(&text), true);
    buffer_free(&text);
    if (!session_print(session) && !interrupt_is_requested()) {
        debugger->status = session_complain(session);
        debugger->is_over = true;
    }
    session->err = err;
    session->has_failed = false;
}

bool debug_read_number(struct debugger *debugger, const char *text, const char *what,
                       uint32_t *number) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (uint32_t)value;
    return (isdigit((unsigned char)*text) && !*end && value <= INT32_MAX) ||
           error_set(&debugger->session->err, "'%s' is not %s", text, what);
}

/* The listener */

static struct debugger *debugger_of(struct replay_listener *listener) {
    return CONTAINER_OF(listener, struct debugger, listener);
}

/* Whole lines keep characters from being cut in two, and our own lines from joining the job's. */
static void on_print(struct replay_listener *listener, struct slice text) {
    struct debugger *debugger = debugger_of(listener);
    struct buffer *held = &debugger->unfinished_print;
    buffer_append_slice(held, text);
    const char *last = memrchr(held->data, '\n', held->size);
    size_t size = last ? (size_t)(last + 1 - held->data) : 0;
    if (held->size > PRINT_LINE_LIMIT_BYTES) size = held->size;
    buffer_append(&debugger->session->report, held->data, size);
    buffer_consume(held, size);
    debug_flush(debugger);
}

static void on_rest(struct replay_listener *listener, struct slice withheld) {
    struct debugger *debugger = debugger_of(listener);
    if (debugger->unfinished_print.size > 0) on_print(listener, slice_of_text("\n"));
    buffer_append_slice(&debugger->session->report, withheld);
}

static bool wants_stop(struct replay_listener *listener) {
    bool is_requested = interrupt_is_requested();
    interrupt_clear();
    return is_requested || debugger_of(listener)->is_over;
}

/* Opening */

static bool ask_to_allow(struct debugger *debugger) {
    const char *line;
    debug_flush(debugger);
    return prompt_read(debugger->prompt, "replay it anyway? [y/N] ", &line) == PROMPT_LINE &&
           (strcasecmp(line, "y") == 0 || strcasecmp(line, "yes") == 0);
}

bool debug_begin(struct debugger *debugger) {
    if (!replay_begin(debugger->replay, &debugger->session->err)) return false;
    if (replay_standpoint(debugger->replay)->c_modules.count > 0 &&
        prompt_is_interactive(debugger->prompt)) {
        debug_show_c_modules(debugger);
        if (ask_to_allow(debugger)) {
            replay_allow_c_modules(debugger->replay);
            return debug_begin(debugger);
        }
    }
    debug_show_standpoint(debugger);
    const struct standpoint *standpoint = replay_standpoint(debugger->replay);
    if (standpoint->fidelity == FIDELITY_DIVERGED) debug_show_snapshot(debugger);
    struct replay_summary summary = replay_summary(debugger->replay);
    if (debugger->plan.scope != SCOPE_RECORD &&
        summary.incidents_in_scope < summary.incident_total) {
        buffer_format(&debugger->session->report, "the scope is made from the first %s\n",
                      text_counted(summary.incidents_in_scope, "record").text);
    }
    return true;
}

static bool read_plan(struct session *session, const struct arguments *arguments,
                      struct replay_plan *plan) {
    struct error *err = &session->err;
    plan->record = 1;
    plan->is_live = arguments_has(arguments, OPTION_LIVE);
    if (arguments_has(arguments, OPTION_HALTED)) plan->scope = SCOPE_HALTED;
    if (arguments_has(arguments, OPTION_HALTED_PARTITIONS)) plan->scope = SCOPE_PARTITIONS;
    if (!arguments_event(arguments, &plan->event, err) ||
        !arguments_count(arguments, OPTION_RECORD, 1, INT64_MAX, &plan->record, err) ||
        !arguments_exclude(arguments, OPTION_RECORD, OPTION_HALTED, err) ||
        !arguments_exclude(arguments, OPTION_RECORD, OPTION_HALTED_PARTITIONS, err) ||
        !arguments_exclude(arguments, OPTION_HALTED, OPTION_HALTED_PARTITIONS, err) ||
        !session_open_outpost(session)) {
        return false;
    }
    plan->master_address = session_master_address(session);
    return true;
}

/* The prompt */

static void complete(void *context, struct slice line, size_t word_bytes, struct arena *arena,
                     struct text_list *words) {
    const struct debugger *debugger = context;
    for (const struct debug_command *command = DEBUG_COMMANDS; command->name; command++) {
        if (word_bytes == line.size) LIST_PUSH_IN(arena, words, command->name);
    }
    LIST_EACH (variable, &replay_standpoint(debugger->replay)->halt.variables) {
        if (variable->frame == debugger->frame) LIST_PUSH_IN(arena, words, variable->name);
    }
    LIST_EACH (file, &replay_version(debugger->replay)->files) {
        if (word_bytes < line.size) LIST_PUSH_IN(arena, words, file->name);
    }
}

static bool is_unfinished_lua(const char *text) {
    const char *operand;
    return !debug_find_command(text, &operand) && entry_is_unfinished(text);
}

/* Lua goes on over as many lines as it needs. */
static enum prompt_outcome read_entry(struct debugger *debugger, struct buffer *entry) {
    entry->size = 0;
    do {
        const char *line;
        enum prompt_outcome outcome =
            prompt_read(debugger->prompt, entry->size ? "    ... " : "(debug) ", &line);
        if (outcome == PROMPT_END && entry->size > 0) break;
        if (outcome != PROMPT_LINE) return outcome;
        if (entry->size > 0) buffer_append_byte(entry, '\n');
        buffer_append_text(entry, entry->size ? line : line + strspn(line, " \t"));
    } while (is_unfinished_lua(buffer_text(entry)));
    return PROMPT_LINE;
}

static void carry_out(struct debugger *debugger, const char *entry) {
    struct session *session = debugger->session;
    bool ok = debug_execute(debugger, entry);
    interrupt_clear();
    debug_flush(debugger);
    if (!ok && session->err.message[0]) console_say("%s", session->err.message);
    arena_reset(&debugger->arena);
}

static void converse(struct debugger *debugger) {
    struct buffer entry = {0};
    const char *repeated = ""; /* By an empty line on a terminal. */
    while (!debugger->is_over && !interrupt_is_requested()) {
        enum prompt_outcome outcome = read_entry(debugger, &entry);
        if (outcome == PROMPT_END) break;
        if (outcome == PROMPT_INTERRUPTED) continue;
        const char *text = buffer_text(&entry), *operand;
        if (*text && prompt_is_interactive(debugger->prompt)) {
            const struct debug_command *command = debug_find_command(text, &operand);
            bool is_step = command && !command->function && command->move <= MOVE_NEXT_RECORD;
            repeated = is_step || (command && command->function == debug_list) ? command->name : "";
            prompt_remember(debugger->prompt, text);
        }
        if (*text || *repeated) carry_out(debugger, *text ? text : repeated);
    }
    buffer_free(&entry);
}

static void take_leave(struct debugger *debugger) {
    bool is_paused = replay_summary(debugger->replay).is_in_place &&
                     standing_is_live(replay_standpoint(debugger->replay)->standing);
    if (is_paused) {
        console_say("the task stays paused; 'darn resume%s' lets it go on",
                    session_run_option(debugger->session));
    }
    if (interrupt_is_requested()) debugger->status = EXIT_INTERRUPTED;
}

static void hold_sitting(struct debugger *debugger) {
    if (!debug_begin(debugger)) {
        session_fail(debugger->session);
        debugger->status = session_complain(debugger->session);
        return;
    }
    if (prompt_is_interactive(debugger->prompt)) debug_show_hint(debugger);
    debug_flush(debugger);
    converse(debugger);
    take_leave(debugger);
}

enum exit_status debug_main(struct session *session, const struct arguments *arguments) {
    struct debugger debugger = {
        .session = session,
        .listener = {on_print, on_rest, wants_stop},
        .plan.listener = &debugger.listener,
    };
    if (!read_plan(session, arguments, &debugger.plan)) return session_complain(session);
    debugger.replay = replay_open(&debugger.plan, &session->err);
    if (!debugger.replay) return session_complain(session);

    debugger.prompt = prompt_open(&(struct prompt_settings){"debug", complete, &debugger});
    hold_sitting(&debugger);
    prompt_close(debugger.prompt);
    replay_close(debugger.replay);
    buffer_free(&debugger.shown_record);
    buffer_free(&debugger.unfinished_print);
    arena_free(&debugger.arena);
    return debugger.status;
}
