#include "tests/e2e/engine_rig.h"

#include <signal.h>

TestSuite(breakpoints, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

/* Line 4 has `n` and `square`. Record 1 waits at the gate "go" if the parameter says so. */
static void write_squares(void) {
    write_job("job.input, job.params = darn.range(1, 40), { gated = false }\n"
              "function job.map(n, emit) if n == 1 and darn.params.gated then gate('go') end\n"
              "  local square = n * n\n"
              "  emit(n %% 2, square)\n"
              "end\n"
              "function job.reduce(key, values, emit)\n"
              "  local sum = 0 for value in values do sum = sum + value end\n"
              "  emit(key, sum)\n"
              "end");
}

static const char SUMS[] = "0\t11480\n1\t10660\n";

/* The run is one task, which stands in its first record. */
static struct background *start_gated(void) {
    write_squares();
    struct background *run = darn_start("run job.lua -w 1 --split-size 40 -p gated=true");
    gate_await("go");
    return run;
}

static void await_paused(const char *count) {
    darn_await_json("events", "[.[].paused] | add", count);
}

Test(breakpoints, hits_are_captured_until_the_limit_and_change_nothing) {
    write_squares();
    struct ending run = darn(EXIT_DONE, "run job.lua -w 2 --break job.lua:4");
    expect_text(run.out, SUMS);
    expect_in(run.err, "E1  10 hits");
    expect_in(run.err, "darn debug E1");
    expect_text(darn_json("events", "[length, .[0].kind, .[0].count, (.[0].records | length)]"),
                "[1,\"breakpoint\",10,10]");
    expect_in(darn(EXIT_DONE, "break").out, "B1  job.lua:4  retired after 10 hits");
    expect_accounts("map", "40 = 40 + 0 + 0 + 0");
}

Test(breakpoints, conditions_pick_records_in_a_task_that_is_already_running) {
    struct background *run = start_gated();
    darn(EXIT_DONE, "break 4 --if 'square == 49'");
    darn(EXIT_DONE, "break job.lua:3 --record-if 'record %% 20 == 0'");
    gate_open("go");
    expect_text(darn_finish(run, EXIT_DONE).out, SUMS);
    expect_text(darn_json("events", "[.[] | [.records[].text]]"), "[[\"7\"],[\"20\",\"40\"]]");
    struct ending debug = darn_fed("info locals\n", EXIT_DONE, "debug E1 2>&1");
    expect_in(debug.out, "matched");
    expect_in(debug.out, "square = 49");
}

Test(breakpoints, a_log_point_writes_its_value_and_makes_no_event) {
    struct background *run = start_gated();
    darn(EXIT_DONE, "break 4 --log '\"is \" .. square' --hits 3");
    gate_open("go");
    expect_text(darn_finish(run, EXIT_DONE).out, SUMS);
    cr_assert_eq(count_logged("is (4|9|16)\"?$"), 3);
    cr_assert_eq(count_logged("is [0-9]"), 3);
    expect_text(darn_json("events", "length"), "0");
}

Test(breakpoints, a_removed_breakpoint_is_not_hit) {
    struct background *run = start_gated();
    darn(EXIT_DONE, "break 3");
    darn(EXIT_DONE, "break 4 --hits 0");
    darn(EXIT_DONE, "break --delete B1");
    expect_in(darn(EXIT_REFUSED, "break --delete B1").err, "no breakpoint B1");
    gate_open("go");
    darn_finish(run, EXIT_DONE);
    expect_text(darn_json("break", "[.[] | [.id, .hits]]"), "[[2,39]]");
}

Test(breakpoints, a_call_in_the_code_is_a_breakpoint_that_retires) {
    write_job("job.input = darn.range(1, 40) function job.map(n, emit) darn.breakpoint() end");
    darn(EXIT_DONE, "run job.lua -w 2");
    expect_in(darn(EXIT_DONE, "break").out, "retired after 10 hits  darn.breakpoint()");
    expect_text(darn_json("events", "[.[].count]"), "[10]");
}

Test(breakpoints, a_hit_in_reduce_can_be_debugged_after_the_run) {
    write_squares();
    darn(EXIT_DONE, "run job.lua -w 2 --break 8 --partitions 1");
    struct ending debug = darn_fed("print sum\n", EXIT_DONE, "debug E1 2>&1");
    expect_in(debug.out, "matched");
    expect_in(debug.out, "11480");
    expect_idle();
}

Test(breakpoints, a_hit_in_a_combiner_belongs_to_its_key) {
    write_job("job.input = darn.range(1, 8) function job.map(n, emit) emit('k', n) end\n"
              "function job.combine(a, b)\n"
              "  return a + b\n"
              "end");
    expect_text(darn(EXIT_DONE, "run job.lua --split-size 4 --break 3").out, "k\t36\n");
    expect_text(darn_json("events", "[.[] | .phase, .records[].text] | unique"),
                "[\"k\",\"reduce\"]");
}

Test(breakpoints, a_paused_task_is_changed_in_place_and_escapes_the_timeout) {
    write_squares();
    darn(EXIT_DONE, "run job.lua -w 2 --timeout 0.2");
    darn(EXIT_DONE, "break 4 --pause --if 'n == 2'");
    struct background *run = darn_start("retry --from-start");
    await_paused("1");
    WAIT_UNTIL(darn_number("status", ".phases[0] | .tasks - .finished_tasks") == 1);
    expect_in(darn(EXIT_DONE, "status").out, "paused at E1");
    WAIT_UNTIL(strstr(darn_err(run), "waits at a breakpoint"));
    darn_fed("darn = require('darn') darn.sleep(0.4)\nsquare = 1004\ncontinue\n", EXIT_DONE,
             "debug E1");
    expect_text(darn_finish(run, EXIT_DONE).out, "0\t12480\n1\t10660\n");
}

/* The breakpoint's retiring ends the stretch, and the task goes on in another. */
Test(breakpoints, a_step_out_of_the_stretch_does_not_wait_for_the_task) {
    write_job("job.input = darn.range(1, 2)\n"
              "function job.map(n, emit) if n == 2 and exists('gated') then gate('go') end\n"
              "  emit(n)\n"
              "end");
    darn(EXIT_DONE, "run job.lua -w 1 --split-size 2");
    scratch_write("gated", "");
    darn(EXIT_DONE, "break 3 --pause --hits 1");
    struct background *run = darn_start("retry --from-start");
    await_paused("1");
    expect_in(darn_fed("next\nnext\n", EXIT_DONE, "debug E1").out, "the task runs on");
    gate_open("go");
    expect_text(darn_finish(run, EXIT_DONE).out, "1\n2\n");
}

Test(breakpoints, resume_releases_a_task_and_hits_beyond_the_limit_do_not_wait) {
    write_squares();
    darn(EXIT_DONE, "run job.lua -w 2");
    darn(EXIT_DONE, "break 4 --pause --hits 1");
    struct background *run = darn_start("retry --from-start");
    await_paused("1");
    WAIT_UNTIL(darn_number("status", ".phases[0] | .tasks - .finished_tasks") == 1);
    expect_text(darn(EXIT_DONE, "resume E1").out, SUMS);
    darn_finish(run, EXIT_DONE);
    expect_in(darn(EXIT_REFUSED, "resume E1").err, "no task waits at E1");
}

Test(breakpoints, a_paused_task_does_not_outlive_its_command) {
    write_squares();
    darn(EXIT_DONE, "run job.lua -w 1");
    darn(EXIT_DONE, "break 4 --pause --hits 1");
    struct background *run = darn_start("retry --from-start");
    await_paused("1");
    darn_signal(run, SIGINT);
    darn_finish(run, EXIT_INTERRUPTED);
    expect_idle();
    expect_text(darn(EXIT_DONE, "resume").out, SUMS);
}

Test(breakpoints, a_breakpoint_follows_its_line_through_a_patch) {
    write_squares();
    darn(EXIT_DONE, "run job.lua");
    darn(EXIT_DONE, "break 4 --if 'square == 9'");
    edit_file("job.lua", "  local square", "  -- one\n  -- two\n  local square");
    darn(EXIT_DONE, "patch --redo");
    expect_text(darn_json("break", "[.[0].line, .[0].hits]"), "[6,1]");
}

Test(breakpoints, a_wrong_one_is_refused_with_the_next_step) {
    write_squares();
    expect_in(darn(EXIT_REFUSED, "run job.lua --break other.lua:4").err, "choose from job.lua");
    cr_assert_not(scratch_exists(".darn/1"));
    darn(EXIT_DONE, "run job.lua");
    expect_in(darn(EXIT_REFUSED, "break job.lua").err, "write FILE:LINE");
    expect_in(darn(EXIT_REFUSED, "break 400").err, "job.lua");
    expect_in(darn(EXIT_REFUSED, "break 4 --if 'n ='").err, "--if");
    expect_in(darn(EXIT_REFUSED, "break --pause").err, "needs a place");
    expect_text(darn_json("break", "length"), "0");
}
