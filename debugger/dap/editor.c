#include "debugger/dap/editor.h"

#include "core/base/encoding/json.h"
#include "core/base/encoding/json/flaw.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LENGTH_HEADER "Content-Length:"
#define HEADER_END "\r\n\r\n"

enum { READ_BYTES = 64 << 10 };

void editor_open(struct editor *editor) {
    *editor = (struct editor){.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                              .output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

void editor_close(struct editor *editor) {
    close(editor->input);
    close(editor->output);
    buffer_free(&editor->received);
    tape_free(&editor->tape);
    arena_free(&editor->quotes);
}

void editor_listen(struct editor *editor) {
    struct buffer *received = &editor->received;
    if (received->size > EDITOR_HEADER_LIMIT_BYTES + EDITOR_MESSAGE_LIMIT_BYTES ||
        poll(&(struct pollfd){.fd = editor->input, .events = POLLIN}, 1, 0) <= 0) {
        return;
    }
    ssize_t size = read(editor->input, buffer_reserve(received, READ_BYTES), READ_BYTES);
    if (size > 0) received->size += (size_t)size;
    editor->is_gone |= size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
}

/* 0 if there is none. strtoull() alone would take a sign, and look for digits past the header. */
static uint64_t read_length(const char *text) {
    while (isblank((uint8_t)*text)) text++;
    return isdigit((uint8_t)*text) ? strtoull(text, NULL, 10) : 0;
}

/* Takes a message off the front of `rest`, and parses it onto the tape. */
static enum taking cut_message(struct slice *rest, struct tape *tape, struct error *err) {
    struct slice head = slice_at_most(*rest, EDITOR_HEADER_LIMIT_BYTES);
    const char *end =
        head.size ? memmem(head.data, head.size, HEADER_END, strlen(HEADER_END)) : NULL;
    if (!end && head.size < EDITOR_HEADER_LIMIT_BYTES) return TAKEN_NOTHING;
    const char *field =
        end ? memmem(head.data, (size_t)(end - head.data), LENGTH_HEADER, strlen(LENGTH_HEADER))
            : NULL;
    uint64_t size = field ? read_length(field + strlen(LENGTH_HEADER)) : 0;
    if (size == 0 || size > EDITOR_MESSAGE_LIMIT_BYTES) {
        error_format(err, "a message must begin with a " LENGTH_HEADER " of at most %s",
                     text_bytes(EDITOR_MESSAGE_LIMIT_BYTES).text);
        return TAKEN_GARBAGE;
    }
    struct slice body = slice_after(*rest, (size_t)(end - head.data) + strlen(HEADER_END));
    if (body.size < size) return TAKEN_NOTHING;
    *rest = slice_after(body, size);
    if (tape_parse(tape, body.data, size)) return TAKEN_REQUEST;
    json_explain_flaw(slice_at_most(body, size), err);
    return TAKEN_GARBAGE;
}

enum taking editor_take(struct editor *editor, struct request *request, struct error *err) {
    struct tape *tape = &editor->tape;
    struct slice rest = buffer_slice(&editor->received);
    enum taking taking = cut_message(&rest, tape, err);
    if (taking != TAKEN_REQUEST) return taking;
    buffer_consume(&editor->received, editor->received.size - rest.size);
    *request = (struct request){
        .number = tape_member_number(tape, tape_root(tape), "seq"),
        .command = tape_member_text(tape, tape_root(tape), "command").data,
        .tape = tape,
        .arguments = tape_member(tape, tape_root(tape), "arguments"),
    };
    return taking;
}

bool editor_wants_stop(struct editor *editor) {
    static const char *const STOPPING[] = {"pause", "restart", "disconnect"};
    editor_listen(editor);
    struct slice rest = buffer_slice(&editor->received);
    struct tape tape = {0};
    struct error ignored;
    bool is_wanted = editor->is_gone;
    while (!is_wanted && cut_message(&rest, &tape, &ignored) == TAKEN_REQUEST) {
        const char *command = tape_member_text(&tape, tape_root(&tape), "command").data;
        for (size_t i = 0; i < COUNT_OF(STOPPING); i++) {
            is_wanted |= strcmp(command, STOPPING[i]) == 0;
        }
    }
    tape_free(&tape);
    return is_wanted;
}

const char *editor_quote(struct editor *editor, struct slice text) {
    struct buffer json = {0};
    json_append_string(&json, text, JSON_REPLACE_INVALID);
    const char *quote = arena_copy(&editor->quotes, buffer_slice(&json)).data;
    buffer_free(&json);
    return quote;
}

static void send_message(struct editor *editor, const char *head, const char *body) {
    struct arena *arena = &editor->quotes;
    const char *json = arena_format(arena, "{\"seq\":%" PRIu64 ",%s,\"body\":{%s}}",
                                    ++editor->sent_count, head, body);
    const char *whole =
        arena_format(arena, LENGTH_HEADER " %zu" HEADER_END "%s", strlen(json), json);
    editor->is_gone |= !file_write_all(editor->output, slice_of_text(whole));
    arena_reset(arena);
}

static void respond(struct editor *editor, struct request *request, const char *outcome,
                    const char *body) {
    request->is_answered = true;
    send_message(editor,
                 arena_format(&editor->quotes,
                              "\"type\":\"response\",\"request_seq\":%" PRIu64 ",\"command\":%s,%s",
                              request->number, editor_quote_text(editor, request->command),
                              outcome),
                 body);
}

void editor_answer(struct editor *editor, struct request *request, const char *body, ...) {
    va_list values;
    va_start(values, body);
    char *text = memory_format_list(body, values);
    va_end(values);
    respond(editor, request, "\"success\":true", text);
    free(text);
}

void editor_refuse(struct editor *editor, struct request *request, const char *reason) {
    const char *quote = editor_quote_text(editor, reason);
    respond(editor, request,
            arena_format(&editor->quotes, "\"success\":false,\"message\":%s", quote), "");
}

void editor_tell(struct editor *editor, const char *event, const char *body, ...) {
    va_list values;
    va_start(values, body);
    char *text = memory_format_list(body, values);
    va_end(values);
    send_message(editor,
                 arena_format(&editor->quotes, "\"type\":\"event\",\"event\":\"%s\"", event), text);
    free(text);
}

/* Debug consoles obey escape sequences, as terminals do. */
void editor_print(struct editor *editor, const char *category, struct slice text) {
    struct buffer printable = {0};
    text_append_printable(&printable, text, true);
    if (printable.size > 0) {
        editor_tell(editor, "output", "\"category\":\"%s\",\"output\":%s", category,
                    editor_quote(editor, buffer_slice(&printable)));
    }
    buffer_free(&printable);
}

void editor_say(struct editor *editor, const char *line, ...) {
    va_list values;
    va_start(values, line);
    char *text = memory_format_list(line, values);
    va_end(values);
    editor_print(editor, "console", slice_of_text(arena_format(&editor->quotes, "%s\n", text)));
    free(text);
}
