/* Runs that nobody watches: --on-error, --max-skip, --on-event and --detach. */
#include "tests/e2e/engine_rig.h"

static void set_up(void) {
    darn_setup();
    scratch_write("lines", "1\n$(touch run)\n3\nfour\n5\n");
    write_job("function job.map(line, emit)\n"
              "  assert(tonumber(line) or exists('mended'), line)\n"
              "  emit(line)\n"
              "end");
}

TestSuite(engine_unattended, .init = set_up, .fini = darn_teardown, .timeout = 120);

Test(engine_unattended, fail_ends_with_status_1_and_can_still_be_repaired) {
    struct ending failed = darn(EXIT_FAILED, "run job.lua lines -w 2 --on-error fail -o result");
    expect_in(failed.err, "lines:2");
    expect_not_in(failed.err, "darn resume");
    expect_idle();
    expect_state("failed");
    cr_assert_not(scratch_exists("result"));
    scratch_write("mended", "");
    darn(EXIT_DONE, "retry");
    expect_text(scratch_read("result"), scratch_read("lines"));
}

Test(engine_unattended, skip_finishes_and_names_the_rejects_file) {
    struct ending done = darn(EXIT_DONE, "run job.lua lines -w 2 --on-error skip");
    expect_text(done.out, "1\n3\n5\n");
    expect_in(done.err, "done: 3 records, 2 skipped\n");
    expect_in(done.err, darn_json("status", ".rejects"));
    expect_text(scratch_read(".darn/1/rejects.tsv"),
                "phase\tfile\tline\terror\trecord\n"
                "map\tlines\t2\tjob.lua:2: $(touch run)\t$(touch run)\n"
                "map\tlines\t4\tjob.lua:2: four\tfour\n");
}

Test(engine_unattended, beyond_max_skip_the_run_holds_and_drops_nothing) {
    darn(EXIT_DONE, "run job.lua lines -w 1 --max-skip 2");
    darn(EXIT_HELD, "run job.lua lines -w 1 --max-skip 1");
    expect_accounts("map", "5 = 3 + 0 + 2 + 0");
}

Test(engine_unattended, the_on_event_command_gets_each_new_event_once_as_data) {
    darn(EXIT_HELD, "run job.lua lines -w 1 --on-event '"
                    "echo \"$DARN_RUN $DARN_EVENT $DARN_MESSAGE\" >>told; jq .count >>told'");
    expect_idle();
    expect_text(scratch_read("told"), "1 E1 job.lua:2: $(touch run)\n2\n");
    cr_assert_not(scratch_exists("run"));
}

Test(engine_unattended, the_on_event_command_may_call_darn_and_may_fail) {
    darn(EXIT_HELD, "run job.lua lines -w 1 --on-event 'darn events $DARN_EVENT >told; exit 9'");
    expect_idle();
    expect_in(scratch_read("told"), "lines:4");
    cr_assert_eq(count_logged("exited with status 9"), 1);
}

Test(engine_unattended, a_detached_run_goes_on_by_itself_and_leaves_when_done) {
    write_job("function job.map(line, emit) gate('map') emit(line) end");
    expect_text(shell("darn run job.lua lines -w 2 --detach -o result | cat"), "1");
    gate_await("map");
    expect_text(darn_json("status", "[.state, .detached]"), "[\"running\",true]");
    gate_open("map");
    WAIT_UNTIL(darn_is_idle());
    expect_text(scratch_read("result"), scratch_read("lines"));
    expect_state("done");
}

Test(engine_unattended, a_detached_run_that_holds_waits_for_its_repair) {
    darn(EXIT_DONE, "run job.lua lines -w 1 --detach");
    darn(EXIT_HELD, "wait");
    darn(EXIT_DONE, "skip E1 --detach");
    WAIT_UNTIL(darn_is_idle());
    expect_text(darn(EXIT_DONE, "wait").out, "1\n3\n5\n");
}
