/* A run that holds, and the ways to finish it. */
#include "tests/e2e/engine_rig.h"

TestSuite(engine_repair, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(engine_repair, polls_holds_with_one_event_that_names_its_three_records) {
    struct ending held = hold_polls("");
    expect_text(held.out, "");
    expect_in(held.err, "held in map: 9,997 records done, 3 parked\n");
    expect_in(held.err, "E1  3 records  polls.lua:9: attempt to compare number with nil\n");
    expect_in(held.err, "\ndarn patch --retry --run 1 ");
    cr_assert_leq(count_lines(held.err), 20);
    expect_text(shell("darn wait 2>&1 | grep -o 'polls.txt:.*' | tr -s ' ' | sed 's/ /:/'"),
                shell("grep -Hn '^Abruzzo .*-2018' polls.txt"));
    expect_text(darn_json("events", "map([.id, .kind, .count])"), "[[\"E1\",\"error\",3]]");
    expect_text(darn_json("events", ".[0].records[] | \"\\(.file):\\(.line):\\(.text)\""),
                shell("grep -Hn '^Abruzzo .*-2018' polls.txt"));
    expect_in(darn(EXIT_DONE, "events E1").out, "tonumber(timestamp) > darn.params.since");
    expect_accounts("map", "10000 = 9997 + 0 + 3 + 0");
}

Test(engine_repair, a_patch_runs_only_the_parked_records_and_gives_a_clean_runs_bytes) {
    hold_polls("");
    mend_polls("math.huge");
    edit_file("polls.lua", "  local region", "  print('mapped')\n  local region");
    expect_in(darn(EXIT_DONE, "diff").out, "\n+  print('mapped')\n");

    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "v2: 1 file changed");
    expect_in(done.err, "done: 9,997 records by v1, 3 by v2\n");
    cr_assert_eq(count_logged("mapped$"), 3);
    cr_assert_eq(count_logged("interrupted"), 0);
    expect_text(darn_json("events", "."), "[]");
    expect_text(darn(EXIT_DONE, "diff").out, "");
    expect_text(done.out, darn(EXIT_DONE, "run polls.lua polls.txt -w 2").out);
}

Test(engine_repair, a_patch_that_does_not_load_changes_nothing) {
    hold_polls("");
    edit_file("polls.lua", "return job", "return job +");
    expect_in(darn(EXIT_REFUSED, "patch --retry").err, "polls.lua:13: unexpected symbol");
    edit_file("polls.lua", "return job +", "error('no')");
    expect_in(darn(EXIT_REFUSED, "patch --retry").err, "polls.lua:12: no");
    expect_text(darn_json("status", "[.state, .version, .phases[0].parked]"), "[\"held\",1,3]");
}

Test(engine_repair, a_patch_alone_starts_no_work) {
    hold_polls("");
    mend_polls("0");
    expect_in(darn(EXIT_DONE, "patch").err, "darn retry");
    expect_text(darn_json("status", "[.state, .version]"), "[\"held\",2]");
    expect_in(darn(EXIT_DONE, "retry E1").err, "3 by v2");
}

Test(engine_repair, a_new_combiner_allows_only_redo) {
    hold_polls("");
    mend_polls("0");
    edit_file("polls.lua", "\"sum\"", "\"max\"");
    expect_in(darn(EXIT_REFUSED, "patch --retry --keep").err, "--redo");
    struct ending done = darn(EXIT_DONE, "patch --redo");
    expect_in(done.err, "done: 10,000 records by v2\n");
    expect_in(done.out, "Bianchi\t1\n");
}

Test(engine_repair, skipping_says_how_many_and_keeps_them_in_a_rejects_file) {
    hold_polls("");
    struct ending done = darn(EXIT_DONE, "skip E1");
    expect_in(done.err, "skipping 3 records\n");
    expect_in(done.err, "done: 9,997 records, 3 skipped\n");
    expect_accounts("map", "10000 = 9997 + 0 + 0 + 3");
    expect_text(
        shell("tail -n +2 '%s' | cut -f 2,3,5 | tr '\\t' :", darn_json("status", ".rejects")),
        shell("grep -Hn '^Abruzzo .*-2018' polls.txt"));
    shell("grep -v -- -2018 polls.txt >clean.txt");
    expect_text(done.out, darn(EXIT_DONE, "run polls.lua clean.txt -w 2").out);
}

Test(engine_repair, a_failing_key_is_repaired_with_no_map_run_again) {
    write_job("job.input = darn.range(1, 12)\n"
              "function job.map(n, emit) print('mapped') emit(n %% 4, n) end\n"
              "function job.reduce(key, values, emit)\n"
              "  for n in values do emit(key, n // (key - 2)) end\n"
              "end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 2").err, "held in reduce: 3 keys done, 1 parked");
    expect_text(darn_json("events", "map([.count, .records[].text])"), "[[1,\"2\"]]");

    edit_file("job.lua", "(key - 2)", "(key == 2 and 1 or key - 2)");
    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "reduce: 3 keys by v1, 1 by v2\n");
    cr_assert_eq(count_logged("mapped$"), 12);
    expect_text(done.out, darn(EXIT_DONE, "run job.lua -w 2").out);
}

Test(engine_repair, a_failing_finish_runs_again_alone) {
    write_job("job.input, job.combine = darn.range(1, 5), 'sum'\n"
              "function job.map(n, emit) print('mapped') emit('total', n) end\n"
              "function job.finish(results, emit) emit(results()) error('late') end");
    expect_text(darn(EXIT_HELD, "run job.lua -w 2").out, "");
    expect_in(darn(EXIT_REFUSED, "skip E1").err, "finish failed");
    edit_file("job.lua", "error('late')", "");
    expect_text(darn(EXIT_DONE, "patch --retry").out, "total\t15\n");
    cr_assert_eq(count_logged("mapped$"), 5);
}

Test(engine_repair, events_are_retried_and_skipped_one_at_a_time) {
    write_job("job.input = darn.range(1, 6)\n"
              "function job.map(n, emit)\n"
              "  assert(n %% 3 ~= 1 or exists('mended'))\n"
              "  assert(n ~= 5 or exists('mended'))\n"
              "  emit(n)\n"
              "end");
    darn(EXIT_HELD, "run job.lua -w 1");
    darn(EXIT_HELD, "retry");
    expect_text(darn_json("events", "map([.id, .count])"), "[[\"E1\",2],[\"E2\",1]]");
    scratch_write("mended", "");
    darn(EXIT_HELD, "retry E1");
    expect_in(darn(EXIT_REFUSED, "retry E1").err, "E1 has nothing parked");
    expect_in(darn(EXIT_REFUSED, "skip E9").err, "no event E9");
    expect_text(darn(EXIT_DONE, "skip E2").out, "1\n2\n3\n4\n6\n");
}

Test(engine_repair, retrying_partitions_runs_the_halted_tasks_whole_and_counts_once) {
    write_job("job.input = darn.range(1, 9)\n"
              "function job.map(n, emit)\n"
              "  assert(n ~= 5 or exists('mended'))\n"
              "  print('mapped') darn.count('total', n) emit(n)\n"
              "end");
    darn(EXIT_HELD, "run job.lua -w 2 --split-size 3");
    scratch_write("mended", "");
    expect_text(darn(EXIT_DONE, "retry --partitions").out, "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    cr_assert_eq(count_logged("mapped$"), 8 + 3);
    expect_text(darn_json("status", ".counters"), "{\"total\":45}");
}

Test(engine_repair, a_patch_from_a_second_terminal_frees_a_stuck_record) {
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit) if n == 2 then gate('stuck') end emit(n) end");
    struct background *run = darn_start("run job.lua -w 1 --split-size 3");
    gate_await("stuck");
    edit_file("job.lua", "gate('stuck')", "");
    expect_in(darn(EXIT_DONE, "diff").out, "--- ");
    darn(EXIT_DONE, "patch --keep");
    struct ending done = darn_finish(run, EXIT_DONE);
    expect_text(done.out, "1\n2\n3\n");
    expect_in(done.err, "done: 1 record by v1, 2 by v2\n");
}

Test(engine_repair, records_are_retried_and_skipped_while_others_still_run) {
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit)\n"
              "  assert(n ~= 1)\n"
              "  assert(n ~= 2 or exists('mended'))\n"
              "  if n == 3 then gate('last') end\n"
              "  emit(n)\n"
              "end");
    struct background *run = darn_start("run job.lua -w 1");
    gate_await("last");
    expect_text(darn_json("events", "map(.id)"), "[\"E1\",\"E2\"]");
    scratch_write("mended", "");
    struct background *skip = darn_start("skip E1"), *retry = darn_start("retry E2");
    WAIT_UNTIL(count_logged("skipping|retrying") == 2);
    gate_open("last");
    expect_text(darn_finish(run, EXIT_DONE).out, "2\n3\n");
    expect_text(darn_finish(skip, EXIT_DONE).out, "2\n3\n");
    expect_text(darn_finish(retry, EXIT_DONE).out, "2\n3\n");
}
