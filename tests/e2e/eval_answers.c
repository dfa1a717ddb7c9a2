#include "tests/e2e/engine_rig.h"

#include <signal.h>

TestSuite(eval_answers, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static void hold_a_run(void) {
    write_job("job.input = darn.range(1, 4) function job.map(n, emit) assert(n ~= 3) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 2");
}

Test(eval_answers, values_and_prints_come_back_and_equal_answers_fold) {
    hold_a_run();
    expect_text(darn(EXIT_DONE, "eval 'print(\"hi\") return 1 + 1, nil, \"a b\", {x = {1}}'").out,
                "hi\n2\tnil\ta b\t{x = {1}}\n");
    expect_text(darn(EXIT_DONE, "eval --on all 'darn.node() == \"w1\"'").out,
                "master, w2: false\nw1: true\n");
    expect_text(darn_fed("os.execute('echo one')\nio.write(io.popen('echo two'):read())", EXIT_DONE,
                         "eval --on workers -")
                    .out,
                "w1, w2:\n  one\n  two\n");
    expect_text(darn_json("eval 'print(1) return {a = 2}, nil'",
                          ".[0] | [.node, .failed, .values, .printed]"),
                "[\"master\",false,[{\"a\":2},null],\"1\\n\"]");
    expect_state("held");
    expect_idle();
}

Test(eval_answers, a_failure_on_one_node_is_named_and_fails_the_command) {
    hold_a_run();
    struct ending ending = darn(
        EXIT_FAILED, "eval --on all 'assert(darn.node() ~= \"w2\", \"bad \\27[2J\") return 1'");
    expect_text(ending.out, "master, w1: 1\n");
    expect_text(ending.err, "w2: eval:1: bad \\x1b[2J\n");
    expect_in(darn(EXIT_FAILED, "eval '1 + * 2'").err, "eval:1: unexpected symbol near '*'");
    expect_in(darn(EXIT_REFUSED, "eval --on w9 1").err, "w9");
}

Test(eval_answers, plain_globals_outlast_the_nodes_and_their_crashes) {
    hold_a_run();
    struct ending ending = darn(EXIT_DONE, "eval --on w1 'seen = {n = 1} handle = print'");
    expect_in(ending.err, "the change to seen will not reach tasks");
    expect_in(ending.err, "the change to handle will not reach tasks; as it is not small plain");
    darn(EXIT_DONE, "eval --on w1 'seen.n = seen.n + 1'");
    expect_in(darn(EXIT_FAILED, "eval --on w1 'os.execute(\"kill -9 $PPID\")'").err,
              "ended the process");
    expect_text(darn(EXIT_DONE, "eval --on workers 'seen, handle'").out,
                "w1: {n = 2}\tnil\nw2: nil\tnil\n");
}

Test(eval_answers, running_out_of_memory_or_breaking_the_library_keeps_the_repl_usable) {
    hold_a_run();
    darn(EXIT_DONE, "eval 'darn.config.memory = \"16M\"'");
    struct ending ending = darn_fed("kept = 7\n"
                                    "local t = {} while true do t[#t + 1] = {} end\n"
                                    "table.concat, string.format = nil, nil\n"
                                    "kept, {1}\n",
                                    EXIT_FAILED, "repl");
    expect_in(ending.err, "out of memory");
    expect_in(ending.err, "the change to string.format, table.concat will not reach tasks");
    expect_text(ending.out, "7\t{1}\n");
}

Test(eval_answers, the_job_loads_without_its_effects_and_again_after_a_patch) {
    scratch_write("rules.lua", "return { limit = 3 }");
    write_job(
        "job.input = darn.range(1, 4)\nlocal rules = require('rules')\n"
        "local function twice(n) return 2 * n end\n"
        "local open = io.open open('loads', 'a'):write('x'):close() os.execute('echo >>loads')\n"
        "function job.setup() open('loads', 'a'):write('s'):close() end print('loading')\n"
        "function job.map(n, emit) assert(n ~= rules.limit) darn.count('n') emit(twice(n)) end");
    darn(EXIT_HELD, "run job.lua -w 1");
    const char *loads = scratch_read("loads");
    edit_file("rules.lua", "3", "30");
    struct ending ending = darn_fed("job.map(2, print)\n"
                                    "twice(require('rules').limit)\n"
                                    "function mine() return rules.limit end\n"
                                    "rules.limit = 5 job.extra = 1\n"
                                    "patch\n"
                                    "mine(), job.extra\n",
                                    EXIT_DONE, "repl");
    expect_text(ending.out, "4\n6\n30\tnil\n");
    expect_in(ending.err, "the change to job.extra, rules.limit will not reach tasks");
    expect_text(scratch_read("loads"), loads);
    darn(EXIT_DONE, "eval 'job.setup()'");
    cr_assert_eq(strlen(scratch_read("loads")), strlen(loads) + 1);
}

Test(eval_answers, code_runs_even_where_the_job_does_not_load) {
    scratch_write("side", "");
    write_job("assert(exists('side'), 'no side file') job.input = darn.range(1, 1) "
              "function job.map() error('no') end");
    darn(EXIT_HELD, "run job.lua -w 1");
    shell("rm side");
    struct ending ending = darn_fed("job\n!touch side\ntype(job.map)\n", EXIT_FAILED, "repl");
    expect_in(ending.err, "the job does not load here: job.lua:1: no side file");
    expect_text(ending.out, "function\n");
}

Test(eval_answers, nodes_answer_while_their_tasks_run_and_show_their_stacks) {
    write_job("job.input = darn.range(41, 41)\n"
              "function job.map(n, emit) local next_n = n + 1 gate('map') emit(next_n) end");
    struct background *run = darn_start("run job.lua -w 1");
    gate_await("map");
    expect_text(darn(EXIT_DONE, "eval --on all 'darn.status().state'").out,
                "master, w1: running\n");
    const char *stack = darn(EXIT_DONE, "eval 'darn.stack(\"w1\")'").out;
    expect_in(stack, "job.map at job.lua:2\n");
    expect_in(stack, "    next_n = 42\n");
    gate_open("map");
    expect_text(darn_finish(run, EXIT_DONE).out, "42\n");
}

Test(eval_answers, events_and_partitions_can_be_read) {
    scratch_write("in.txt", "a\nb\na\nc\n");
    write_job("function job.map(line, emit) emit(line, #line) end "
              "function job.reduce(key) assert(key ~= 'b', 'not b') end");
    darn(EXIT_HELD, "run job.lua in.txt -w 2 --partitions 1");
    struct ending ending = darn_fed("darn.events()[1].id, darn.events('E1').records[1].text\n"
                                    "darn.partition('map', 1, 2, 1)\n"
                                    "darn.partition('reduce', 1, 2, 1)\n"
                                    "darn.partition('reduce', 2)\n"
                                    "darn.stack('w1')\n",
                                    EXIT_FAILED, "repl");
    expect_text(ending.out, "E1\tb\n{\"b\", \"a\"}\n"
                            "{{key = \"a\", value = 1}, {key = \"b\", value = 1}}\n");
    expect_in(ending.err, "the partition must be a whole number from 1 to 1\nw1 ");
}

Test(eval_answers, ctrl_c_ends_code_that_catches_errors_or_waits_for_a_command) {
    hold_a_run();
    static const char *const RUNAWAYS[] = {
        "n = 1 print(\"going\") while true do pcall(function() while true do end end) end",
        "n = n + 1 os.execute(\"echo going; exec sleep 600\") error()",
    };
    for (size_t index = 0; index < 2; index++) {
        struct background *eval = darn_start("eval '%s'", RUNAWAYS[index]);
        WAIT_UNTIL(strstr(darn_out(eval), "going"));
        darn_signal(eval, SIGINT);
        expect_in(darn_finish(eval, EXIT_INTERRUPTED).err, "interrupted\n");
    }
    expect_text(darn(EXIT_DONE, "eval n").out, "2\n");
}

Test(eval_answers, a_secret_that_only_the_code_names_is_masked_and_never_stored) {
    hold_a_run();
    setenv("TOKEN", "quote\"swordfish", true);
    struct ending ending = darn_fed("t = darn.secret('TOKEN') print(t) return #t, t, {t}\n"
                                    "eval --json '{t}'\n"
                                    "error(t)\n"
                                    "darn.setenv('COPY', t)\n"
                                    "darn.config.module_path = t .. '/?.lua'\n",
                                    EXIT_FAILED, "repl");
    expect_in(ending.out, "<secret TOKEN>\n15\t<secret TOKEN>\t{\"<secret TOKEN>\"}\n");
    expect_in(ending.out, "\"values\":[[\"<secret TOKEN>\"]]");
    expect_in(ending.err, "eval:1: <secret TOKEN>\n");
    expect_not_in(ending.err, "swordfish");
    expect_text(shell("grep -rl swordfish . || true"), "");
}
