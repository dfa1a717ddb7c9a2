/* Looking at and steering a run, from a second terminal and after its processes have gone. */
#include "tests/e2e/engine_rig.h"

#include <signal.h>

/* Each record is a task. */
static void set_up(void) {
    darn_setup();
    write_job("job.input, job.combine = darn.range(1, 5), 'sum'\n"
              "function job.map(n, emit)\n"
              "  print('began ' .. n)\n"
              "  if n == 3 then gate('third') end\n"
              "  assert(n ~= 2 or not exists('broken'))\n"
              "  darn.count('seen') emit('total', n)\n"
              "end");
}

TestSuite(engine_commands, .init = set_up, .fini = darn_teardown, .timeout = 120);

#define RESULT "total\t15\n"

/* Of several commands, the last to leave may not be the master's parent, and so cannot wait for it.
 */
static void await_idle(void) {
    WAIT_UNTIL(darn_is_idle());
}

static struct background *start_to_third_record(void) {
    struct background *run = darn_start("run job.lua -w 1");
    gate_await("third");
    return run;
}

static void interrupt_at_third_record(void) {
    struct background *run = start_to_third_record();
    darn_signal(run, SIGINT);
    darn_finish(run, EXIT_INTERRUPTED);
    expect_idle();
}

Test(engine_commands, a_second_terminal_sees_a_running_job) {
    struct background *run = start_to_third_record();
    expect_text(darn_json("status", "[.state, .counters.seen, .phases[0].done, .workers[].name]"),
                "[\"running\",2,2,\"w1\"]");
    pid_t master = master_pid();
    pid_t worker = (pid_t)darn_number("status", ".workers[0].pid");
    cr_assert(master != worker && !process_has_ended(master) && !process_has_ended(worker));
    expect_in(darn(EXIT_DONE, "status").out, "run 1: running in map\n");
    expect_text(darn_json("runs", "map([.id, .state])"), "[[\"1\",\"running\"]]");
    expect_text(darn_json("events", "."), "[]");
    WAIT_UNTIL(count_logged("began") == 3);
    expect_in(darn(EXIT_REFUSED, "clean --force").err, "run 1 is in use");

    gate_open("third");
    expect_text(darn_finish(run, EXIT_DONE).out, RESULT);
    expect_idle();
}

Test(engine_commands, followers_stay_until_the_run_ends) {
    scratch_write("broken", "");
    struct background *run = start_to_third_record();
    struct background *logs = darn_start("logs --follow"), *events = darn_start("events --follow");
    WAIT_UNTIL(strstr(darn_out(logs), "began 3") && strstr(darn_out(events), "E1"));
    gate_open("third");
    darn_finish(run, EXIT_HELD);
    expect_in(darn_finish(logs, EXIT_DONE).out, "began 5");
    darn_finish(events, EXIT_DONE);
    await_idle();
}

Test(engine_commands, looking_starts_no_work_and_leaves_no_process) {
    interrupt_at_third_record();
    gate_open("third");
    const char *looks[] = {"status", "runs", "logs", "logs -f", "events", "events -f", "diff"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        darn(EXIT_DONE, "%s", looks[i]);
        expect_idle();
    }
    expect_text(darn_json("status", "[.state, .workers]"), "[\"interrupted\",[]]");
    expect_text(darn_json("runs", ".[0].state"), "interrupted");
    cr_assert_eq(count_logged("began"), 3);
    expect_text(darn(EXIT_DONE, "wait").out, RESULT);
    expect_idle();
}

Test(engine_commands, a_paused_run_starts_no_task_until_it_is_resumed) {
    struct background *run = start_to_third_record();
    struct background *pause = darn_start("pause");
    WAIT_UNTIL(strstr(darn_err(run), "paused; waiting for 'darn resume"));
    gate_open("third");
    darn_finish(pause, EXIT_DONE);
    darn_await_json("status", ".workers[0].task", "");
    expect_state("paused");
    cr_assert_eq(count_logged("began [45]"), 0);

    expect_text(darn(EXIT_DONE, "resume").out, RESULT);
    expect_text(darn_finish(run, EXIT_DONE).out, RESULT);
    await_idle();
}

Test(engine_commands, a_pause_outlasts_the_processes) {
    interrupt_at_third_record();
    darn(EXIT_DONE, "pause");
    expect_idle();
    expect_state("paused");
    gate_open("third");
    expect_text(darn(EXIT_DONE, "resume").out, RESULT);
    expect_in(darn(EXIT_REFUSED, "pause").err, "already done");
}

Test(engine_commands, cancel_ends_a_running_job_for_good) {
    struct background *run = start_to_third_record();
    darn(EXIT_DONE, "cancel");
    struct ending cancelled = darn_finish(run, EXIT_FAILED);
    expect_text(cancelled.out, "");
    expect_in(cancelled.err, "cancelled");
    await_idle();
    cr_assert_not(scratch_exists(".darn/1/workers"));
    expect_in(darn(EXIT_FAILED, "resume").err, "cancelled");
    expect_in(darn(EXIT_REFUSED, "retry --from-start").err, "was cancelled");
}

Test(engine_commands, partitions_last_until_a_run_is_done_or_cancelled) {
    gate_open("third");
    scratch_write("broken", "");
    darn(EXIT_HELD, "run job.lua -w 2");
    darn(EXIT_HELD, "run job.lua -w 2");
    cr_assert(scratch_exists(".darn/1/workers") && scratch_exists(".darn/2/workers"));
    darn(EXIT_DONE, "cancel --run 1");
    darn(EXIT_DONE, "skip E1");
    expect_idle();
    cr_assert(!scratch_exists(".darn/1/workers") && !scratch_exists(".darn/2/workers"));
    expect_text(darn_json("runs", "map(.state)"), "[\"cancelled\",\"done\"]");
}

Test(engine_commands, a_finished_run_can_be_run_again_from_its_start) {
    gate_open("third");
    darn(EXIT_DONE, "run job.lua -w 2");
    expect_text(darn(EXIT_DONE, "retry --from-start").out, RESULT);
    cr_assert_eq(count_logged("began"), 10);
    expect_text(darn_json("status", ".counters"), "{\"seen\":5}");
}

Test(engine_commands, clean_removes_an_unfinished_run_only_by_force_and_never_a_result) {
    gate_open("third");
    darn(EXIT_DONE, "run job.lua -w 1 -o result");
    scratch_write("broken", "");
    darn(EXIT_HELD, "run job.lua -w 1");
    expect_in(darn(EXIT_REFUSED, "clean --all").err, "run 2 is unfinished (held)");
    expect_text(darn_json("runs", "map(.id)"), "[\"2\"]");
    expect_text(darn_json("clean --force", ".removed"), "[\"2\"]");
    cr_assert(!scratch_exists(".darn/1") && !scratch_exists(".darn/2"));
    expect_text(scratch_read("result"), RESULT);
    expect_in(darn(EXIT_REFUSED, "status").err, "darn run");
}

Test(engine_commands, darn_home_holds_private_runs_that_any_folder_can_reach) {
    const char *home = scratch_path("a folder whose name alone is longer than the path of a Unix "
                                    "socket may be, which is about a hundred bytes in all");
    setenv("DARN_HOME", home, true);
    gate_open("third");
    scratch_write("broken", "");
    darn(EXIT_HELD, "run job.lua -w 2");
    expect_text(shell("stat -c %%a \"$DARN_HOME\""), "700");
    cr_assert_not(scratch_exists(".darn"));
    expect_text(shell("rm broken; cd /; darn retry"), "total\t15");
}

Test(engine_commands, commands_that_revive_a_run_at_once_share_one_master) {
    interrupt_at_third_record();
    shell("rm third.reached");
    struct background *revivers[] = {darn_start("resume"), darn_start("wait"),
                                     darn_start("resume")};
    gate_await("third");
    gate_open("third");
    for (size_t i = 0; i < COUNT_OF(revivers); i++) {
        expect_text(darn_finish(revivers[i], EXIT_DONE).out, RESULT);
    }
    await_idle();
    cr_assert_eq(count_logged("began"), 6);
}

Test(engine_commands, a_terminal_gets_a_progress_bar_and_a_pipe_gets_none) {
    struct background *run =
        shell_start("TERM=xterm exec script -qec 'stty cols 100; darn run job.lua -w 1' /dev/null");
    WAIT_UNTIL(strstr(darn_out(run), "40%"));
    struct background *wait = darn_start("wait");
    gate_open("third");
    expect_in(darn_finish(run, EXIT_DONE).out, "total\t15\r\n");
    cr_assert_null(strpbrk(darn_finish(wait, EXIT_DONE).err, "\r\x1b"));
}
