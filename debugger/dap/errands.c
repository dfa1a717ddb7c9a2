#include "debugger/dap/errands.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/arguments.h"
#include "core/launch/bundle.h"
#include "core/launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

static bool make_command_line(struct session *session, const struct text_list *words,
                              struct text_list *line) {
    struct arena *arena = &session->arena;
    const struct venue *venue = &session->venue;
    const struct command *command = arguments_find_command(words->items[0], &session->err);
    if (!command) return false;
    if (command->is_service || strcmp(command->name, "repl") == 0 ||
        strcmp(command->name, "debug") == 0) {
        return error_set(&session->err, "darn %s needs a terminal of its own", command->name);
    }
    LIST_PUSH_IN(arena, line, "darn");
    LIST_PUSH_IN(arena, line, command->name);
    if (command_takes(command, OPTION_RUN)) {
        LIST_PUSH_IN(arena, line, arena_format(arena, "--run=%s", session_run_for_child(session)));
    }
    if (venue->master && command_takes(command, OPTION_MASTER)) {
        LIST_PUSH_IN(arena, line, arena_format(arena, "--master=%s", venue->master));
        if (venue->secret_file)
            LIST_PUSH_IN(arena, line, arena_format(arena, "--secret-file=%s", venue->secret_file));
    }
    for (size_t i = 1; i < words->count; i++) LIST_PUSH_IN(arena, line, words->items[i]);
    LIST_PUSH_IN(arena, line, NULL);
    return true;
}

static _Noreturn void become_errand(const char *const *line, int output, int remarks) {
    /* A request that our handler took would be forgotten in exec. */
    signal(SIGTERM, SIG_DFL);
    if (interrupt_is_requested()) _exit(EXIT_INTERRUPTED);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    dup2(remarks, STDERR_FILENO);
    execv(OWN_PROGRAM, (char *const *)line);
    _exit(EXIT_FAILED);
}

bool errands_start(struct errands *errands, struct session *session,
                   const struct text_list *words) {
    struct text_list line = {0};
    if (errands->count == ERRAND_LIMIT) {
        return error_set(&session->err, "%d commands are under way; wait for one", ERRAND_LIMIT);
    }
    if (!make_command_line(session, words, &line)) return false;
    int output[2] = {-1, -1}, remarks[2] = {-1, -1};
    pid_t pid = pipe2(output, O_CLOEXEC) == 0 && pipe2(remarks, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0)
        become_errand(bundle_own_arguments(line.items, &session->arena), output[1], remarks[1]);
    if (pid < 0) {
        error_format_errno(&session->err, "cannot start darn %s", words->items[0]);
        close(output[0]);
        close(remarks[0]);
    } else {
        errands->all[errands->count++] =
            (struct errand){pid, {{.descriptor = output[0]}, {.descriptor = remarks[0]}}};
    }
    close(output[1]);
    close(remarks[1]);
    return pid > 0;
}

size_t errands_watch(const struct errands *errands, struct pollfd *watched) {
    for (size_t i = 0; i < 2 * errands->count; i++) {
        watched[i] =
            (struct pollfd){.fd = errands->all[i / 2].streams[i % 2].descriptor, .events = POLLIN};
    }
    return 2 * errands->count;
}

/* A result can be gigabytes, which no console could hold. */
static void show(struct errand_stream *stream, size_t size, const char *category,
                 struct editor *editor) {
    bool had_room = stream->shown_bytes < ERRAND_OUTPUT_LIMIT_BYTES;
    if (had_room)
        editor_print(editor, category, (struct slice){stream->unfinished_line.data, size});
    stream->shown_bytes += size;
    if (had_room && stream->shown_bytes >= ERRAND_OUTPUT_LIMIT_BYTES) {
        editor_say(editor,
                   "only the first %s is shown; 'darn fetch result -o FILE' copies a result",
                   text_bytes(ERRAND_OUTPUT_LIMIT_BYTES).text);
    }
    buffer_consume(&stream->unfinished_line, size);
}

static void end_stream(struct errand_stream *stream) {
    close(stream->descriptor);
    stream->descriptor = -1;
    buffer_free(&stream->unfinished_line);
}

/* Whole lines keep characters from being cut in two. False if there was nothing to read. */
static bool pass_on(struct errand_stream *stream, const char *category, struct editor *editor) {
    struct buffer *line = &stream->unfinished_line;
    if (poll(&(struct pollfd){.fd = stream->descriptor, .events = POLLIN}, 1, 0) <= 0) return false;
    ssize_t got =
        TEMP_FAILURE_RETRY(read(stream->descriptor, buffer_reserve(line, READ_BYTES), READ_BYTES));
    if (got > 0) line->size += (size_t)got;
    const char *newline = memrchr(line->data, '\n', line->size);
    size_t whole_bytes = newline ? (size_t)(newline + 1 - line->data) : 0;
    bool is_due = got <= 0 || (!newline && line->size > READ_BYTES);
    show(stream, is_due ? line->size : whole_bytes, category, editor);
    if (got <= 0) end_stream(stream);
    return true;
}

void errands_tend(struct errands *errands, struct editor *editor) {
    for (size_t i = errands->count; i-- > 0;) {
        struct errand *errand = &errands->all[i];
        /* A summary comes after the result that it sums up. */
        if (!pass_on(&errand->streams[0], "stdout", editor)) {
            pass_on(&errand->streams[1], "console", editor);
        }
        if (errand->streams[0].descriptor >= 0 || errand->streams[1].descriptor >= 0) continue;
        TEMP_FAILURE_RETRY(waitpid(errand->pid, NULL, 0));
        *errand = errands->all[--errands->count];
    }
}

void errands_end(struct errands *errands) {
    while (errands->count > 0) {
        struct errand *errand = &errands->all[--errands->count];
        kill(errand->pid, SIGTERM);
        for (size_t i = 0; i < COUNT_OF(errand->streams); i++) end_stream(&errand->streams[i]);
        TEMP_FAILURE_RETRY(waitpid(errand->pid, NULL, 0));
    }
}
