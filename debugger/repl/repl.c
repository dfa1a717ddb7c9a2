#include "debugger/repl/repl.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/dispatch.h"
#include "core/client/state.h"
#include "debugger/repl/completion.h"
#include "debugger/repl/entry.h"
#include "debugger/repl/interpreter.h"
#include "debugger/repl/prompt.h"

#include <fcntl.h>
#include <unistd.h>

#define GREETING "Type Lua or a command; 'help' lists what you can do, and Ctrl-D leaves."

struct repl {
    struct interpreter interpreter;
    struct prompt *prompt;
    struct buffer entry;
};

static void complete(void *context, struct slice line, size_t word_bytes, struct arena *arena,
                     struct text_list *words) {
    const struct interpreter *interpreter = context;
    completion_gather(interpreter->session, interpreter->nodes, line, word_bytes, arena, words);
}

static void open_prompt(struct repl *repl) {
    repl->prompt = prompt_open(&(struct prompt_settings){"repl", complete, &repl->interpreter});
    if (prompt_is_interactive(repl->prompt)) console_say(GREETING);
}

static void close_repl(struct repl *repl) {
    prompt_close(repl->prompt);
    interpreter_free(&repl->interpreter);
    buffer_free(&repl->entry);
}

static enum prompt_outcome read_line(struct repl *repl, const char **line) {
    char *label = memory_format("darn %s> ", repl->interpreter.nodes);
    if (repl->entry.size > 0) {
        size_t width = strlen(label) - strlen("> ");
        memset(label, ' ', width);
        memset(label + width - strlen("..."), '.', strlen("..."));
    }
    enum prompt_outcome outcome = prompt_read(repl->prompt, label, line);
    free(label);
    return outcome;
}

/* False at the end of the input. An entry that this cuts short is still given, to have its error.
 */
static bool read_entry(struct repl *repl) {
    struct buffer *entry = &repl->entry;
    entry->size = 0;
    do {
        const char *line;
        enum prompt_outcome outcome = read_line(repl, &line);
        if (outcome == PROMPT_END) return entry->size > 0 && !interrupt_is_requested();
        if (entry->size > 0) buffer_append_byte(entry, '\n');
        buffer_append_text(entry, line);
        if (outcome == PROMPT_INTERRUPTED) entry->size = 0;
    } while (entry_is_unfinished(buffer_text(entry)));
    prompt_remember(repl->prompt, buffer_text(entry));
    return true;
}

static enum exit_status carry_out_entry(struct repl *repl) {
    enum exit_status status = interpreter_carry_out(&repl->interpreter, buffer_text(&repl->entry));
    if (prompt_is_interactive(repl->prompt)) interrupt_clear();
    return status;
}

/* A script that is fed to the REPL runs to its end, and fails if any of its entries did. */
static enum exit_status converse(struct repl *repl) {
    enum exit_status ending = EXIT_DONE;
    while (!repl->interpreter.wants_to_quit && read_entry(repl)) {
        enum exit_status status = carry_out_entry(repl);
        if (prompt_is_interactive(repl->prompt)) continue;
        if (status == EXIT_INTERRUPTED) return status;
        if (status == EXIT_FAILED || status == EXIT_REFUSED) ending = EXIT_FAILED;
    }
    return interrupt_is_requested() ? EXIT_INTERRUPTED : ending;
}

enum exit_status repl_main(struct session *session, const struct arguments *arguments) {
    struct repl repl = {.interpreter.session = session};
    enum exit_status status =
        interpreter_choose_nodes(&repl.interpreter, arguments_text(arguments, OPTION_ON) ?: "");
    if (status == EXIT_DONE) {
        open_prompt(&repl);
        status = converse(&repl);
    }
    close_repl(&repl);
    return status;
}

bool repl_should_attend(const struct text_list *words) {
    /* A command in the background would be stopped as soon as it touched the terminal. */
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp()) return false;
    struct arena arena = {0};
    struct arguments arguments;
    bool follows = arguments_parse(words, &arena, &arguments, &(struct error){0}) &&
                   arguments.command && command_takes(arguments.command, OPTION_DETACH) &&
                   !arguments_has(&arguments, OPTION_JSON);
    arena_free(&arena);
    return follows;
}

/* How a command would end on leaving the session's run as it is. `*is_over` if that is for good. */
static enum exit_status standing(struct session *session, bool *is_over) {
    struct run_status status;
    enum exit_status ending = EXIT_HELD;
    *is_over = false;
    if (!ask_status(session, &status)) {
        ending = session_complain(session);
    } else if (state_is_final(&status) || state_is(&status, STATE_FAILED)) {
        *is_over = state_is_final(&status);
        ending = state_is(&status, STATE_DONE) ? EXIT_DONE : EXIT_FAILED;
    }
    session_end_command(session);
    return ending;
}

static enum exit_status take_leave(struct session *session) {
    session_switch(session, session->awaited.run);
    bool is_over;
    enum exit_status ending = standing(session, &is_over);
    if (ending == EXIT_HELD) {
        console_say("the run is kept; 'darn repl%s' comes back to it", session_run_option(session));
    }
    if (ending != EXIT_DONE || session->awaited.is_delivered) return ending;
    return dispatch_command(session, &(struct text_list){(const char *[]){"wait"}, 1, 1});
}

static void reserve_standard_output(struct session *session) {
    session->awaited = (struct awaited_result){
        .run = session->run,
        .descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
    };
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void restore_standard_output(struct session *session) {
    dup2(session->awaited.descriptor, STDOUT_FILENO);
    close(session->awaited.descriptor);
    session->awaited = (struct awaited_result){0};
}

enum exit_status repl_attend(struct session *session) {
    struct repl repl = {.interpreter = {.session = session, .nodes = memory_copy_text("master")}};
    reserve_standard_output(session);
    console_say("%s", "");
    open_prompt(&repl);
    bool is_over = false;
    while (!is_over && !repl.interpreter.wants_to_quit && read_entry(&repl)) {
        carry_out_entry(&repl);
        if (session->run == session->awaited.run) standing(session, &is_over);
    }
    enum exit_status status = interrupt_is_requested() ? EXIT_INTERRUPTED : take_leave(session);
    close_repl(&repl);
    restore_standard_output(session);
    return status;
}
