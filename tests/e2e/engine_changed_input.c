/* Input that changes under a run. */
#include "tests/e2e/engine_rig.h"

static void set_up(void) {
    darn_setup();
    scratch_write("a", "a1\na2\n");
    scratch_write("b", "b1\nb2\n");
    write_job("function job.map(line, emit)\n"
              "  if line == 'a1' then gate('first') end\n"
              "  assert(line ~= 'bad' or exists('mended'))\n"
              "  print('mapped', line)\n"
              "  emit(line)\n"
              "end");
}

TestSuite(engine_changed_input, .init = set_up, .fini = darn_teardown, .timeout = 120);

/* Each file is one task, and the command runs before the second is opened. */
static struct ending run_across(const char *command, int status) {
    struct background *run = darn_start("run job.lua a b -w 1 --split-size 6");
    gate_await("first");
    shell("%s", command);
    gate_open("first");
    return darn_finish(run, status);
}

Test(engine_changed_input, a_growing_file_is_read_to_its_starting_length) {
    expect_text(run_across("echo a3 >>a; echo b3 >>b", EXIT_DONE).out, "a1\na2\nb1\nb2\n");
}

Test(engine_changed_input, a_rewritten_file_is_refused_by_name_until_a_retry_reads_it_anew) {
    struct ending held = run_across("printf 'B1\\nB2\\nB3\\n' >b", EXIT_HELD);
    expect_in(held.err, "b changed after the run began");
    expect_in(held.err, "\ndarn retry --run 1  read the file again, as it now is\n");
    expect_not_in(held.err, "--partitions");
    expect_in(darn(EXIT_REFUSED, "skip E1").err, "no record to leave out");

    struct ending done = darn(EXIT_DONE, "retry");
    expect_text(done.out, "a1\na2\nB1\nB2\nB3\n");
    expect_in(done.err, "b changed; reading it again");
    cr_assert_eq(count_logged("mapped.a"), 2);
}

Test(engine_changed_input, a_file_that_went_away_can_be_put_back) {
    expect_in(run_across("mv b elsewhere", EXIT_HELD).err, "No such file");
    shell("mv elsewhere b");
    expect_text(darn(EXIT_DONE, "retry").out, "a1\na2\nb1\nb2\n");
}

Test(engine_changed_input, a_parked_record_is_retried_from_its_stored_copy) {
    scratch_write("b", "b1\nbad\nb3\n");
    darn(EXIT_HELD, "run job.lua b -w 1");
    shell("rm b; touch mended");
    expect_text(darn(EXIT_DONE, "retry").out, "b1\nbad\nb3\n");
}

Test(engine_changed_input, replacing_a_damaged_file_redoes_only_its_work) {
    gate_open("first");
    scratch_write("b", "b1\nbad\nb3\nb4\n");
    darn(EXIT_HELD, "run job.lua a b -w 2 --split-size 6");
    scratch_write("b", "B1\ngood\n");
    expect_text(darn(EXIT_DONE, "retry --partitions").out, "a1\na2\nB1\ngood\n");
    cr_assert_eq(count_logged("mapped.a"), 2);
    expect_accounts("map", "4 = 4 + 0 + 0 + 0");
}

Test(engine_changed_input, standard_input_is_kept_for_later_commands) {
    expect_in(darn_fed("x\nbad\n", EXIT_HELD, "run job.lua -w 1").err, "(standard input):2");
    scratch_write("mended", "");
    expect_text(darn(EXIT_DONE, "retry --from-start").out, "x\nbad\n");
    cr_assert_eq(count_logged("mapped.x"), 2);
}
