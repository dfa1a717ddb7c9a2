#include "tests/e2e/engine_rig.h"

TestSuite(settings, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(settings, workers_that_are_given_up_still_serve_what_they_made) {
    write_job("job.input, job.combine = darn.range(1, 8), 'sum'\n"
              "function job.map(n, emit) print('ran ' .. n)\n"
              "  if n == 1 then gate('first') end\n"
              "  if n == 8 then assert(exists('ready')) end\n"
              "  emit('all', n)\n"
              "end");
    struct background *run = darn_start("run job.lua -w 2");
    WAIT_UNTIL(scratch_exists("first.reached") && darn_number("status", ".phases[0].parked") == 1);
    gate_open("first");
    darn_finish(run, EXIT_HELD);
    darn(EXIT_DONE, "eval 'darn.config.workers = 1 darn.config.log_level = \"debug\"'");
    scratch_write("ready", "");
    expect_text(darn(EXIT_DONE, "retry").out, "all\t36\n");
    cr_assert_eq(count_logged("ran [1-7]"), 7);
    cr_assert_gt(count_logged("w1 begins"), 0);
    cr_assert_eq(count_logged("w2 begins"), 0);
}

Test(settings, the_debug_log_shows_that_equal_failures_send_one_stack) {
    write_job("job.input = darn.range(1, 100000) function job.map() error('no') end");
    darn(EXIT_HELD, "run job.lua -w 1");
    darn(EXIT_DONE, "eval 'darn.config.log_level = \"debug\"'");
    edit_file("job.lua", "'no'", "'never'");
    expect_in(darn(EXIT_HELD, "patch --redo").err, "100,000 parked");
    cr_assert_eq(count_logged(" 1 stack sent"), 1);
    cr_assert_eq(count_logged(" stacks sent"), count_logged(" 0 stacks sent"));
}
