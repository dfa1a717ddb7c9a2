/* Where results go, and how they are spelt. */
#include "tests/e2e/engine_rig.h"

static void set_up(void) {
    darn_setup();
    scratch_write("lines", "b\na\n");
    write_job("function job.map(line, emit)\n"
              "  assert(not exists('broken'))\n"
              "  emit(line, #line)\n"
              "end");
}

TestSuite(engine_outputs, .init = set_up, .fini = darn_teardown, .timeout = 120);

#define RESULT "b\t1\na\t1\n"

Test(engine_outputs, tabs_and_newlines_are_escaped_and_tables_are_json) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(_, emit)\n"
              "  emit('a\\tb', 'c\\nd\\\\e\\r')\n"
              "  emit({'x', 2}, {z = 1, a = {true, 'q'}})\n"
              "  emit(math.mininteger, math.maxinteger)\n"
              "end");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1").out,
                "a\\tb\tc\\nd\\\\e\\r\n"
                "x\t2\t{\"a\":[true,\"q\"],\"z\":1}\n"
                "-9223372036854775808\t9223372036854775807\n");
}

Test(engine_outputs, floats_read_back_as_they_were) {
    write_job("job.input = darn.items{0.1, 0.1 + 0.2, 1 / 3, 1e300, 5e-324, -2.5, 3.0}\n"
              "function job.map(number, emit) emit(number) end");
    const double numbers[] = {0.1, 0.1 + 0.2, 1.0 / 3, 1e300, 5e-324, -2.5, 3.0};
    char *rest = (char *)darn(EXIT_DONE, "run job.lua -w 1").out;
    expect_in(rest, "0.1\n0.30000000000000004\n");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) cr_assert(strtod(rest, &rest) == numbers[i]);
    expect_text(rest, "\n");
}

Test(engine_outputs, what_a_job_prints_goes_to_the_log) {
    write_job("print('loading')\n"
              "function job.map(line, emit)\n"
              "  print('printed') io.write('written\\n') darn.log({logged = line})\n"
              "  os.execute('echo commanded') emit(line)\n"
              "end");
    struct ending done = darn(EXIT_DONE, "run job.lua lines -w 1");
    expect_text(done.out, "b\na\n");
    expect_in(done.err, "'darn logs --run 1' shows it");
    cr_assert_eq(count_logged("(printed|written|commanded|logged = .*)$"), 8);
}

Test(engine_outputs, a_file_is_replaced_only_by_a_whole_result) {
    scratch_write("out/result.tsv", "earlier\n");
    scratch_write("broken", "");
    darn(EXIT_HELD, "run job.lua lines -o out/result.tsv -w 1");
    expect_text(scratch_read("out/result.tsv"), "earlier\n");

    shell("rm broken");
    struct ending done = darn(EXIT_DONE, "retry");
    expect_text(done.out, "");
    expect_in(done.err, "result: out/result.tsv");
    expect_text(scratch_read("out/result.tsv"), RESULT);
    expect_text(scratch_list("out"), "result.tsv");
}

Test(engine_outputs, a_folder_holds_the_parts_of_one_result) {
    darn(EXIT_DONE, "run job.lua lines -o out/ -w 1");
    expect_text(shell("cat out/*; echo"), RESULT);
    darn_fed("later\n", EXIT_DONE, "run job.lua -o out/ -w 1");
    expect_text(shell("cat out/*"), "later\t5");
    expect_text(scratch_list("."), ".darn job.lua lines out");

    scratch_write("out/notes", "mine");
    expect_in(darn(EXIT_REFUSED, "run job.lua lines -o out/").err, "notes");
    expect_text(scratch_read("out/notes"), "mine");
}

Test(engine_outputs, output_never_goes_over_an_input) {
    shell("ln -s lines link; mkdir folder; cp lines folder/");
    const char *calls[] = {"lines -o lines",   "lines -o link",     "-o lines <lines",
                           "lines -o job.lua", "folder -o folder/", "lines -o .darn/x"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) darn(EXIT_REFUSED, "run job.lua %s", calls[i]);
    expect_text(shell("cat lines folder/lines"), "b\na\nb\na");
    expect_text(darn_json("runs", "."), "[]");
}

Test(engine_outputs, wait_prints_a_result_again_that_could_not_be_written) {
    struct ending failed = darn(EXIT_FAILED, "run job.lua lines -w 1 >/dev/full");
    expect_in(failed.err, "No space left on device");
    expect_in(failed.err, "darn wait");
    expect_text(darn(EXIT_DONE, "wait").out, RESULT);
    expect_text(darn(EXIT_DONE, "wait").out, RESULT);
}

Test(engine_outputs, a_reader_that_leaves_early_means_no_status_0) {
    write_job("job.input = darn.range(1, 100000)\n"
              "function job.map(number, emit) emit(number) end");
    expect_text(shell("{ darn run job.lua -w 1; echo $? >status; } | head -1"), "1");
    expect_text(scratch_read("status"), "1\n");
    expect_text(shell("darn wait | tail -1"), "100000");
}

Test(engine_outputs, a_destination_that_vanishes_fails_the_run_until_it_is_back) {
    write_job("function job.map(line, emit) gate('map') emit(line, #line) end");
    scratch_make_folder("out");
    struct background *run = darn_start("run job.lua lines -o out/result -w 1");
    gate_await("map");
    shell("rmdir out");
    gate_open("map");
    expect_in(darn_finish(run, EXIT_FAILED).err, "darn resume");
    scratch_make_folder("out");
    darn(EXIT_DONE, "resume");
    expect_text(scratch_read("out/result"), RESULT);
}
