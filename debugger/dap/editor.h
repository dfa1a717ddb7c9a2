/* The connection to the editor. A message is a Content-Length header, an empty line and JSON. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/encoding/json/tape.h"
#include "core/base/error.h"

enum { EDITOR_HEADER_LIMIT_BYTES = 4096, EDITOR_MESSAGE_LIMIT_BYTES = 16 << 20 };

struct editor {
    int input, output;
    struct buffer received;
    struct tape tape; /* Of the request that was taken last. */
    uint64_t sent_count;
    bool is_gone;
    struct arena quotes;
};

struct request {
    uint64_t number;
    const char *command;
    const struct tape *tape;
    const uint64_t *arguments; /* May be NULL. */
    bool is_answered;
};

/* Takes over standard input and output, so that nothing else reads or writes the protocol's. */
void editor_open(struct editor *editor);
void editor_close(struct editor *editor);

/* Reads what has come, without waiting. */
void editor_listen(struct editor *editor);

enum taking { TAKEN_REQUEST, TAKEN_NOTHING, TAKEN_GARBAGE };

/* The request lasts until the next is taken. Nothing can be read after garbage. */
enum taking editor_take(struct editor *editor, struct request *request, struct error *err);
/* Whether a request that has not been taken needs running code to stop first. */
bool editor_wants_stop(struct editor *editor);

/* `body` is a format for the members of a JSON object. */
__attribute__((format(printf, 3, 4))) void
editor_answer(struct editor *editor, struct request *request, const char *body, ...);
__attribute__((format(printf, 3, 4))) void editor_tell(struct editor *editor, const char *event,
                                                       const char *body, ...);
void editor_refuse(struct editor *editor, struct request *request, const char *reason);
/* For the debug console. `category` is "console", "stdout" or "stderr". */
void editor_print(struct editor *editor, const char *category, struct slice text);
__attribute__((format(printf, 2, 3))) void editor_say(struct editor *editor, const char *line, ...);

/* A JSON string, which lasts until the next message has been sent. */
const char *editor_quote(struct editor *editor, struct slice text);

static inline const char *editor_quote_text(struct editor *editor, const char *text) {
    return editor_quote(editor, slice_of_text(text));
}

/* Starts the next element of a JSON array that is being gathered, without its brackets. */
static inline struct buffer *next_element(struct buffer *elements) {
    if (elements->size > 0) buffer_append_byte(elements, ',');
    return elements;
}

/* An argument that is absent reads as "", or as 0. */

static inline const char *request_text(const struct request *request, const char *name) {
    return tape_member_text(request->tape, request->arguments, name).data;
}

static inline uint64_t request_number(const struct request *request, const char *name) {
    return tape_member_number(request->tape, request->arguments, name);
}

static inline const uint64_t *request_member(const struct request *request, const char *name) {
    return tape_member(request->tape, request->arguments, name);
}
