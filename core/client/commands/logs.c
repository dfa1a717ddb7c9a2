#include "core/base/encoding/json.h"
#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/state.h"

enum log_format { LOG_TEXT, LOG_JSON_LIST, LOG_JSON_LINES };

struct log_printer {
    enum log_format format;
    struct read_request position;
    bool has_begun;
};

static void append_as_json(struct buffer *out, struct log_printer *printer, struct slice lines) {
    while (lines.size) {
        if (printer->format == LOG_JSON_LIST && printer->has_begun) buffer_append_byte(out, ',');
        json_append_string(out, slice_take_line(&lines), JSON_REPLACE_INVALID);
        if (printer->format == LOG_JSON_LINES) buffer_append_byte(out, '\n');
        printer->has_begun = true;
    }
}

static bool print_new_lines(struct session *session, struct log_printer *printer) {
    while (!interrupt_is_requested()) {
        struct slice lines;
        if (!ask_lines(session, &printer->position, &lines)) return false;
        if (lines.size == 0) return true;
        if (printer->format == LOG_TEXT) {
            buffer_append_slice(&session->report, lines);
        } else {
            append_as_json(&session->report, printer, lines);
        }
        if (!session_print(session)) return false;
    }
    return error_set(&session->err, "interrupted");
}

static bool follow_log(struct session *session, struct log_printer *printer) {
    struct arena arena = {0};
    struct run_status status;
    bool ok = ask_status(session, &status) && print_new_lines(session, printer);
    while (ok && state_is_underway(&status)) {
        ok = ask_next_status(session, &arena, &status) && print_new_lines(session, printer);
    }
    arena_free(&arena);
    return ok;
}

enum exit_status command_logs(struct session *session, const struct arguments *arguments) {
    bool follows = arguments_has(arguments, OPTION_FOLLOW);
    struct log_printer printer = {.position = {.file = RUN_FILE_LOG}};
    if (session->wants_json) printer.format = follows ? LOG_JSON_LINES : LOG_JSON_LIST;

    if (printer.format == LOG_JSON_LIST) buffer_append_byte(&session->report, '[');
    if (!(follows ? follow_log(session, &printer) : print_new_lines(session, &printer))) {
        return session_complain(session);
    }
    if (printer.format == LOG_JSON_LIST) buffer_append_text(&session->report, "]\n");
    return session_conclude(session);
}
