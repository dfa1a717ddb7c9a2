#include "debugger/web/calls.h"

#include "core/base/encoding/json/tape.h"
#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/quantity.h"
#include "core/client/ask.h"
#include "core/client/dispatch.h"
#include "debugger/web/verbs.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { BURST_MS = 50 }; /* Calls that come closer together than this share a visit to the master. */

DEFINE_LIST(word_list, struct slice);

static const struct verb {
    const char *name;
    size_t operand_count;
    verb_function *function;
} VERBS[] = {
    {"status", 0, verb_status},     {"workers", 0, verb_workers},   {"records", 3, verb_records},
    {"log", 1, verb_log},           {"result", 1, verb_result},     {"source", 1, verb_source},
    {"glance", 0, verb_glance},     {"release", 0, verb_release},   {"working", 1, verb_working},
    {"write", 3, verb_write},       {"check", 0, verb_check},       {"queries", 0, verb_queries},
    {"query", 2, verb_query},       {"open", 3, verb_open},         {"move", 1, verb_move},
    {"stand", 0, verb_stand},       {"break", 3, verb_break},       {"unbreak", 1, verb_unbreak},
    {"branches", 3, verb_branches}, {"evaluate", 2, verb_evaluate},
};

bool verb_read_number(struct session *session, struct slice operand, uint64_t most,
                      uint64_t *number) {
    return (quantity_read_count(operand.data, number) && *number <= most) ||
           error_set(&session->err, "'%s' is not a number that fits here", operand.data);
}

bool verb_read_version(struct session *session, struct slice operand, struct version *version) {
    uint64_t number;
    return verb_read_number(session, operand, UINT32_MAX, &number) &&
           ask_version(session, (uint32_t)number, version);
}

static bool read_words(struct slice call, struct arena *arena, struct word_list *words) {
    struct tape tape = {0};
    bool ok =
        tape_parse(&tape, call.data, call.size) && tape_kind_of(tape_root(&tape)) == TAPE_ARRAY;
    for (int index = 0; ok && index < tape_count(tape_root(&tape)); index++) {
        const uint64_t *word = tape_root(&tape) + 1 + index;
        ok = tape_kind_of(word) == TAPE_STRING;
        if (ok) LIST_PUSH_IN(arena, words, arena_copy(arena, tape_string(&tape, word)));
    }
    tape_free(&tape);
    return ok && words->count >= 2;
}

static enum exit_status run_command(struct session *session, const struct slice *operands,
                                    size_t count, struct arena *arena) {
    struct text_list line = {0};
    for (size_t index = 0; index < count; index++) LIST_PUSH_IN(arena, &line, operands[index].data);
    return dispatch_command(session, &line);
}

/* The operands are the nodes, and what was typed. */
static enum exit_status run_entry(struct desk *desk, const struct slice *operands) {
    desk->has_used_repl = true;
    enum exit_status status = interpreter_choose_nodes(&desk->interpreter, operands[0].data);
    return status == EXIT_DONE ? interpreter_carry_out(&desk->interpreter, operands[1].data)
                               : status;
}

/* A master may have ended since the last call. This one then reaches its successor. */
static void drop_lost_master(struct desk *desk) {
    if (!desk->session->attachment.channel) return;
    struct run_status ignored;
    verb_ask_status(desk->session, &ignored);
    session_end_command(desk->session);
}

/* A master lives while it has a client, keeps the environment that it started with, and bars
 * `darn clean`. */
static void leave_idle_master(struct desk *desk, int descriptor) {
    if (desk->replay || desk->has_used_repl || desk->watches_from_afar) return;
    if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, BURST_MS) <= 0)
        session_leave(desk->session);
}

static enum exit_status carry_out(struct desk *desk, struct slice call, struct arena *arena) {
    struct session *session = desk->session;
    struct word_list words = {0};
    uint64_t run;
    if (!read_words(call, arena, &words) || !quantity_read_count(words.items[0].data, &run)) {
        error_format(&session->err, "a call is a JSON array of strings: a run, a verb, operands");
        return session_complain(session);
    }
    session_switch(session, run);
    drop_lost_master(desk);
    const char *name = words.items[1].data;
    const struct slice *operands = words.items + 2;
    size_t count = words.count - 2;
    if (strcmp(name, "darn") == 0) return run_command(session, operands, count, arena);
    if (strcmp(name, "enter") == 0 && count == 2) return run_entry(desk, operands);
    for (const struct verb *verb = VERBS; verb < VERBS + COUNT_OF(VERBS); verb++) {
        if (strcmp(verb->name, name) != 0 || verb->operand_count != count) continue;
        return verb->function(desk, operands) ? session_conclude(session)
                                              : session_complain(session);
    }
    error_format(&session->err, "no verb '%s' takes %zu operands", name, count);
    return session_complain(session);
}

void calls_send(int descriptor, struct slice call) {
    if (file_write_all(descriptor, (struct slice){(const char *)&call.size, sizeof call.size}))
        file_write_all(descriptor, call);
}

static bool receive(int descriptor, void *bytes, size_t size) {
    for (size_t received = 0; received < size;) {
        ssize_t count = read(descriptor, (char *)bytes + received, size - received);
        if (count == 0 || (count < 0 && errno != EINTR) || interrupt_is_lasting()) return false;
        if (count > 0) received += (size_t)count;
    }
    return true;
}

static bool serve_one(struct desk *desk, int descriptor, struct arena *arena) {
    size_t size;
    if (!receive(descriptor, &size, sizeof size)) return false;
    char *call = arena_allocate(arena, size);
    if (!receive(descriptor, call, size)) return false;
    interrupt_clear(); /* One that came too late for the last call. */
    char status = (char)carry_out(desk, (struct slice){call, size}, arena);
    session_end_command(desk->session);
    interrupt_clear();
    return file_write_all(descriptor, (struct slice){&status, 1});
}

void calls_serve(struct session *session, int descriptor) {
    struct desk desk = {session, .interpreter = {.session = session}};
    struct arena arena = {0};
    while (serve_one(&desk, descriptor, &arena)) {
        arena_free(&arena);
        leave_idle_master(&desk, descriptor);
    }
    arena_free(&arena);
    arena_free(&desk.working.arena);
    desk_close_replay(&desk);
    interpreter_free(&desk.interpreter);
    session_close(session);
}
