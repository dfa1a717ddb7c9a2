/* A record is all or nothing, however it fails. */
#include "tests/e2e/engine_rig.h"

TestSuite(engine_bad_records, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

/* The third of five records in one task emits, counts, and then runs `code`. */
static void expect_parked_alone(const char *code, const char *options, const char *kind,
                                const char *words) {
    write_job("function job.map(line, emit)\n"
              "  emit(line) darn.count('seen')\n"
              "  if line == 'c' and not exists('mended') then %s end\n"
              "end",
              code);
    scratch_write("lines", "a\nb\nc\nd\ne\n");
    expect_in(darn(EXIT_HELD, "run job.lua lines -w 2 %s", options).err, words);
    expect_idle();
    expect_text(darn_json("events", ".[].kind"), kind);
    expect_text(darn_json("events", "map(.records[] | [.line, .text])"), "[[3,\"c\"]]");
    expect_text(darn_json("status", "[.phases[0].done, .counters.seen]"), "[4,4]");

    scratch_write("mended", "");
    struct ending done = darn(EXIT_DONE, "retry");
    expect_text(done.out, "a\nb\nc\nd\ne\n");
    expect_in(done.err, "seen  5\n");
}

Test(engine_bad_records, an_error_that_is_no_string) {
    expect_parked_alone("error({code = 7})", "", "error", "code = 7");
}

Test(engine_bad_records, an_endless_loop_even_under_pcall) {
    expect_parked_alone("while true do pcall(function() while true do end end) end", "--timeout 1",
                        "timeout", "job.lua:3: timed out after 1s");
}

Test(engine_bad_records, a_pattern_that_no_hook_can_stop) {
    expect_parked_alone("local _ = ('a'):rep(99):find(('a-'):rep(30) .. '%f[b]')", "--timeout 0.5",
                        "timeout", "--timeout");
}

Test(engine_bad_records, growing_without_end) {
    expect_parked_alone("local t = {} for i = 1, math.huge do t[i] = {i} end", "--memory 16M",
                        "memory", "raise --memory");
}

Test(engine_bad_records, one_huge_allocation) {
    expect_parked_alone("local _ = line:rep(1 << 30)", "--memory 16M", "memory", "raise --memory");
}

Test(engine_bad_records, endless_recursion) {
    expect_parked_alone("local function f() return 1 + f() end f()", "--memory 64M", "error",
                        "stack overflow");
}

Test(engine_bad_records, os_exit) {
    expect_parked_alone("os.exit(0)", "", "error", "job.lua:3: a job cannot call os.exit");
}

Test(engine_bad_records, killing_the_executor) {
    expect_parked_alone("os.execute('kill -KILL $PPID')", "", "crash",
                        "killed its executor with SIGKILL");
}

Test(engine_bad_records, a_segmentation_fault) {
    darn_use_release();
    expect_parked_alone("os.execute('kill -SEGV $PPID')", "", "crash",
                        "killed its executor with SIGSEGV");
}

Test(engine_bad_records, an_error_after_more_emits_than_memory_holds) {
    write_job("job.input, job.combine = darn.range(1, 3), 'sum'\n"
              "function job.map(n, emit)\n"
              "  emit(1, n)\n"
              "  if n == 2 then for key = 1, 300000 do emit(key, 1) end error('late') end\n"
              "end");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 --split-size 3 --memory 16M --on-error skip").out,
                "1\t4\n");
}

Test(engine_bad_records, a_record_that_kills_only_once_is_not_parked) {
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit)\n"
              "  darn.count('seen') emit(n)\n"
              "  if n == 2 and not exists('died') then os.execute('>died; kill -KILL $PPID') end\n"
              "end");
    struct ending done = darn(EXIT_DONE, "run job.lua -w 1 --split-size 3");
    expect_text(done.out, "1\n2\n3\n");
    expect_in(done.err, "seen  3\n");
    cr_assert(scratch_exists("died"));
}

Test(engine_bad_records, a_key_that_kills_its_executor_is_parked_alone) {
    write_job("job.input = darn.range(1, 10)\n"
              "function job.map(n, emit) emit(n %% 5, n) end\n"
              "function job.reduce(key, values, emit)\n"
              "  emit(key, values())\n"
              "  if key == 3 then os.execute('kill -KILL $PPID') end\n"
              "end");
    darn(EXIT_HELD, "run job.lua -w 2 --partitions 1");
    expect_accounts("reduce", "5 = 4 + 0 + 1 + 0");
    expect_text(darn(EXIT_DONE, "skip E1").out, "0\t5\n1\t1\n2\t2\n4\t4\n");
}

Test(engine_bad_records, a_failing_combiner_parks_only_its_key_and_loses_no_operand) {
    write_job("job.input = darn.range(1, 100)\n"
              "function job.map(n, emit) emit(n %% 2, n) end\n"
              "function job.combine(a, b) assert(b ~= 53 or exists('mended')) return a + b end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 2 --split-size 25").err, "held in reduce");
    expect_accounts("map", "100 = 100 + 0 + 0 + 0");
    expect_accounts("reduce", "2 = 1 + 0 + 1 + 0");
    scratch_write("mended", "");
    expect_text(darn(EXIT_DONE, "retry").out, "0\t2550\n1\t2500\n");
}

Test(engine_bad_records, a_failure_outside_any_record_parks_the_task) {
    write_job("job.input = darn.range(1, 2)\n"
              "function job.setup() assert(exists('set'), 'no setup') end\n"
              "function job.map(n, emit) darn.count('seen') emit(n) end\n"
              "function job.teardown() assert(exists('torn'), 'no teardown') end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 2").err, "E1  2 tasks  job.lua:2: no setup");
    scratch_write("set", "");
    expect_in(darn(EXIT_HELD, "retry").err, "E2  2 tasks  job.lua:4: no teardown");
    scratch_write("torn", "");
    struct ending done = darn(EXIT_DONE, "retry");
    expect_text(done.out, "1\n2\n");
    expect_in(done.err, "seen  2\n");
}

Test(engine_bad_records, a_million_failures_make_one_short_report) {
    darn_use_release();
    write_job("function job.map(line, emit) assert(darn.params.ok, 'bad ' .. line) emit(line) end\n"
              "job.params = {ok = false}");
    shell("seq 1000000 >numbers");
    struct ending held = darn(EXIT_HELD, "run job.lua numbers -w 2");
    expect_in(held.err, "E1  1,000,000 records  job.lua:1: bad ");
    expect_in(held.err, "numbers:1 ");
    cr_assert_leq(count_lines(strstr(held.err, "held in map")), 20);
    expect_same(darn(EXIT_DONE, "patch --retry -p ok=true").out, scratch_read("numbers"));
}

Test(engine_bad_records, a_report_shows_control_characters_as_text) {
    write_job("function job.map(line) error(line) end");
    const char *report = darn_fed("red\x1b[31m\a\n", EXIT_HELD, "run job.lua -w 1").err;
    expect_in(report, "[31m");
    cr_assert_null(strpbrk(report, "\x1b\a"));
    expect_text(darn_json("events", ".[0].records[0].text"), "red\x1b[31m\a");
}
