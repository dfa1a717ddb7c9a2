#include "tests/e2e/engine_rig.h"

TestSuite(repl_prompt, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static void write_failing_job(void) {
    write_job("job.input = darn.range(1, 3) "
              "function job.map(n, emit) assert(n ~= 2 or os.getenv('FIXED')) emit(n) end");
}

Test(repl_prompt, a_pipe_mixes_lua_commands_and_the_shell) {
    write_failing_job();
    darn(EXIT_HELD, "run job.lua -w 2");
    struct ending ending = darn_fed("status = {\n  'a table',\n}\n\n"
                                    "status [1]\r\n"
                                    "on w1 w2\n"
                                    "!printf '%s\\n' \"it's ]] \\\\ here\"\n"
                                    "on w3\n"
                                    "eval 'darn.node() ..\n  \"!\"'\n"
                                    "darn eval --on master \"#'a b'\"\n"
                                    "!exit 4\n"
                                    "pach --retry\n"
                                    "local brief = 1\n"
                                    "quit\n"
                                    "'unreached'\n",
                                    EXIT_FAILED, "repl");
    expect_text(ending.out, "a table\nw1, w2: it's ]] \\ here\nw1: w1!\nw2: w2!\n3\n");
    expect_in(ending.err, "there is no node w3");
    expect_in(ending.err, "'patch'");
    expect_in(ending.err, "the local brief ends with this code");
    expect_in(ending.err, "w1, w2: the command ended with status 4");
    expect_in(darn_fed("help\nstatus\n", EXIT_DONE, "repl").out, "on [NODES]");
    expect_in(darn_fed("if true then", EXIT_FAILED, "repl").err, "'end' expected");
    cr_assert_not(scratch_exists(".darn/repl.history"));
}

/* A command on a terminal of its own, and how much of its screen the test has read. */
struct terminal {
    struct background *command;
    size_t seen_bytes;
};

static void await(struct terminal *terminal, const char *text) {
    const char *screen, *found;
    WAIT_UNTIL(
        (found = strstr((screen = darn_out(terminal->command)) + terminal->seen_bytes, text)));
    terminal->seen_bytes = (size_t)(found - screen) + strlen(text);
}

static struct terminal open_terminal(const char *arguments) {
    setenv("TERM", "xterm", true);
    setenv("SHELL", "/bin/sh", true);
    struct terminal terminal = {shell_start("script -qec 'exec darn %s' /dev/null", arguments), 0};
    await(&terminal, "darn master> ");
    return terminal;
}

/* Types, and waits for the answer and the next prompt. */
static void converse(struct terminal *terminal, const char *keys, const char *answer) {
    darn_type(terminal->command, keys);
    await(terminal, answer);
    await(terminal, "> ");
}

Test(repl_prompt, a_terminal_has_completion_history_and_ctrl_c) {
    write_failing_job();
    darn(EXIT_HELD, "run job.lua -w 1");
    struct terminal terminal = open_terminal("repl");
    converse(&terminal, "function triple(n)\r", "...");
    converse(&terminal, "return 3 * n end\r", "will not reach tasks");
    converse(&terminal, "trip\t(darn.config.wor\t + 110)\r", "333\r\n");
    converse(&terminal, "even\tE\t --js\t\r", "\"id\":\"E1\"");
    converse(&terminal,
             "#'né\x7f"
             "é' * 100\r",
             "300\r\n");
    converse(&terminal, "'\\27[2J'\r", "\\x1b[2J\r\n");
    converse(&terminal, "if true then\r", "...");
    converse(&terminal, "\x03", "darn master");
    darn_type(terminal.command, "print(('go'):upper()) while true do end\r");
    await(&terminal, "GO");
    converse(&terminal, "\x03", "interrupted\r\n");
    converse(&terminal, "triple(222)\r", "666\r\n");
    converse(&terminal, "6 * 707\r", "4242\r\n");
    darn_type(terminal.command, "\x04");
    darn_finish(terminal.command, EXIT_DONE);

    expect_text(shell("stat -c %%a .darn/repl.history"), "600");
    terminal = open_terminal("repl");
    converse(&terminal, "\x10\r", "4242\r\n");
    darn_type(terminal.command, "quit\r");
    darn_finish(terminal.command, EXIT_DONE);
}

Test(repl_prompt, a_held_run_opens_the_repl_and_only_its_result_goes_to_standard_output) {
    write_failing_job();
    struct terminal terminal = open_terminal("run job.lua -w 1 >out.txt");
    converse(&terminal, "status\r", "held");
    darn_type(terminal.command, "\x04");
    darn_finish(terminal.command, EXIT_HELD);
    expect_text(scratch_read("out.txt"), "");

    terminal = open_terminal("retry >out.txt");
    converse(&terminal, "retry\r", "1 parked");
    converse(&terminal, "darn.setenv('FIXED', 1) return 6 * 7\r", "42\r\n");
    darn_type(terminal.command, "retry\r");
    darn_finish(terminal.command, EXIT_DONE);
    expect_text(scratch_read("out.txt"), "1\n2\n3\n");
    expect_idle();
}

Test(repl_prompt, a_result_that_another_command_brought_about_is_still_delivered) {
    write_failing_job();
    struct terminal terminal = open_terminal("run job.lua -w 1 >out.txt");
    darn(EXIT_DONE, "skip E1");
    darn_type(terminal.command, "\x04");
    darn_finish(terminal.command, EXIT_DONE);
    expect_text(scratch_read("out.txt"), "1\n3\n");
}

Test(repl_prompt, a_result_that_the_debugger_brought_about_is_delivered_once) {
    write_job("job.input = darn.range(1, 3) function job.map(n, emit) "
              "assert(n ~= 2) emit(1001 * n) end");
    struct terminal terminal = open_terminal("run job.lua -w 1 >out.txt");
    edit_file("job.lua", "n ~= 2", "n");
    darn_type(terminal.command, "debug E1\r");
    await(&terminal, "(debug) ");
    darn_type(terminal.command, "commit --retry\r");
    expect_not_in(darn_finish(terminal.command, EXIT_DONE).out, "3003");
    expect_text(scratch_read("out.txt"), "1001\n2002\n3003\n");
}
