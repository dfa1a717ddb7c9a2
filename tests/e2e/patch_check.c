/* Every change is checked against finished work. */
#include "tests/e2e/engine_rig.h"

TestSuite(patch_check, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static void change_the_polls_output(void) {
    mend_polls("0");
    edit_file("polls.lua", "emit(name, 1)", "emit(name, 2)");
}

/* Maps the numbers 1 to 20, and holds on the last. */
static void hold_numbers(const char *preamble, const char *body) {
    write_job("job.input = darn.range(1, 20) %s\nfunction job.map(n, emit) assert(n < 20) %s end",
              preamble, body);
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 20");
}

/* Tries an edit, and takes it back. */
static const char *refusal_of(const char *old, const char *replacement) {
    const char *job = scratch_read("job.lua");
    edit_file("job.lua", old, replacement);
    const char *refusal = darn(EXIT_REFUSED, "patch").err;
    expect_in(refusal, "Add --redo to run the finished work again, or --keep to mix versions.");
    scratch_write("job.lua", job);
    return refusal;
}

Test(patch_check, a_change_of_output_is_refused_with_an_example_and_redo_gives_a_clean_runs_bytes) {
    hold_polls("");
    change_the_polls_output();
    const char *refusal = darn(EXIT_REFUSED, "patch --retry").err;
    expect_in(refusal, "of 1,000 sampled records\n");
    expect_in(refusal,
              shell("awk '$1 == \"Abruzzo\" && $3 > 1520000000 { printf \"  polls.txt:%%d  %%s\\n"
                    "    v1   emit(\\\"%%s\\\", 1)\\n    new  emit(\\\"%%s\\\", 2)\", NR, $0, $2, "
                    "$2; exit }' polls.txt"));
    expect_text(darn_json("status", "[.version, .phases[0].parked]"), "[1,3]");
    expect_in(darn(EXIT_REFUSED, "patch --keep --redo").err, "--keep");
    const char *redone = darn(EXIT_DONE, "patch --redo").out;
    expect_text(redone, darn(EXIT_DONE, "run polls.lua polls.txt -w 2").out);
}

Test(patch_check, keep_reports_the_mix_which_blocks_no_later_change) {
    hold_polls("");
    change_the_polls_output();
    expect_in(darn(EXIT_DONE, "patch --keep").err,
              "v2: 1 file changed; mixing versions: keeping 9,997 records by v1");
    scratch_append("polls.lua", "-- A comment.\n");
    expect_in(darn(EXIT_DONE, "patch").err,
              "v3: 1 file changed; same output on 1,000 sampled finished records\n");
    edit_file("polls.lua", "emit(name, 2)", "emit(name, 3)");
    expect_in(darn(EXIT_REFUSED, "patch").err, "    v1   emit(");
    edit_file("polls.lua", "emit(name, 3)", "emit(name, 1)");
    expect_in(darn(EXIT_DONE, "patch --retry").err, "done: 9,997 records by v1, 3 by v4\n");
}

Test(patch_check, a_parameter_takes_the_same_path) {
    hold_polls("");
    const char *refusal = darn(EXIT_REFUSED, "patch -p region=Lazio").err;
    expect_in(refusal, "no output\n");
    expect_in(refusal, "\nThe parameters that change: region\n");
    expect_in(darn(EXIT_REFUSED, "eval 'darn.params.since = 0'").err, "v1   no output\n");
}

Test(patch_check, types_counts_failures_and_silent_records_all_count) {
    hold_numbers("", "if n % 2 == 0 then emit(n, 1) darn.count('even') end");
    expect_in(refusal_of("emit(n, 1)", "emit(n .. '', 1)"), "item 2  2\n    v1   emit(2, 1)\n");
    expect_in(refusal_of("'even'", "'even', 2"), "darn.count(\"even\", 2)\n");
    expect_in(refusal_of("n % 2 == 0", "n % 2 == 0 or n == 7"), "on 1 of 19 sampled records\n");
    expect_in(refusal_of("n < 20", "n < 19, '\\27'"), "new  fails: job.lua:2: \\x1b\n");
    expect_in(
        refusal_of("function job.map", "function job.setup() error('no') end function job.map"),
        "loading the job, and setup\n");
}

Test(patch_check, state_random_numbers_and_the_clock_are_compared_fairly) {
    hold_numbers("local total = 0",
                 "total = total + n emit(n, { total, math.random(1000), os.clock() })");
    expect_in(refusal_of("total = 0", "total = 1"), "on 19 of 19");
    edit_file("job.lua", "assert(n < 20)", "");
    expect_in(darn(EXIT_DONE, "patch").err, "same output on 19 sampled finished records");
}

Test(patch_check, new_code_may_ask_for_the_time_zone) {
    hold_numbers("", "emit(n)");
    edit_file("job.lua", "emit(n)", "emit(os.time{ year = 2018, month = 3, day = n } and n)");
    expect_in(darn(EXIT_DONE, "patch").err, "same output on 19 sampled finished records");
}

Test(patch_check, new_code_may_read_files_variables_and_the_clock) {
    setenv("STEP", "0", true);
    hold_numbers("job.params = { side = '' } local function step() return darn.params.side == '' "
                 "and 0 or io.open(darn.params.side):read('n') end",
                 "emit(n + step())");
    scratch_write("zero", "0");
    scratch_write("one", "1");
    expect_in(darn(EXIT_REFUSED, "eval 'darn.params.side = \"one\"'").err, "new  emit(2)\n");
    edit_file("job.lua", "emit(n + ",
              "print(os.date(), os.clock()) emit(n + tonumber(os.getenv('STEP')) + ");
    expect_in(darn(EXIT_DONE, "patch -p side=zero").err,
              "same output on 19 sampled finished records");
}

Test(patch_check, code_that_takes_a_secret_apart_is_compared_and_the_example_masks_it) {
    setenv("LOGIN", "ann:sword\"fish", true);
    hold_numbers("local user = assert(darn.secret('LOGIN'):match('^(%w+):'))", "emit(n, user)");
    expect_in(refusal_of("n, user", "n, darn.secret('LOGIN')"),
              "v1   emit(1, \"ann\")\n    new  emit(1, \"<secret LOGIN>\")\n");
    edit_file("job.lua", "assert(n < 20)", "");
    expect_in(darn(EXIT_DONE, "patch").err, "same output on 19 sampled finished records");
}

Test(patch_check, a_slow_setup_counts_against_neither_the_timeout_nor_the_sample) {
    write_job("job.input = darn.range(1, 20) function job.setup() end\n"
              "function job.map(n, emit) assert(n < 20) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 20 --timeout 0.5");
    edit_file("job.lua", "setup() end", "setup() for _ = 1, 1e8 do end end");
    expect_in(darn(EXIT_DONE, "patch").err, "same output on 19 sampled finished records");
}

Test(patch_check, stretches_with_large_journals_are_sampled) {
    shell("head -c 20000 /dev/zero >side");
    write_job("job.input = darn.range(1, 12) io.open('side'):read('a')\n"
              "function job.map(n, emit) assert(n < 12) os.getenv('V' .. n) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 1");
    expect_in(refusal_of("emit(n) end", "emit(n % 11) end"), "on 1 of 11 sampled records");
}

Test(patch_check, a_combiners_helper_is_checked) {
    hold_numbers("local function pick(a, b) return math.max(a, b) end\n"
                 "function job.combine(a, b) return pick(a, b) end",
                 "emit('k', n)");
    expect_in(refusal_of("math.max", "math.min"), "combine(1, 2) gives 1\n");
}

Test(patch_check, finished_keys_are_checked_too) {
    write_job("job.input = darn.range(1, 30) function job.map(n, emit) emit(n %% 3, n) end\n"
              "function job.reduce(key, values, emit) assert(key < 2)\n"
              "  local sum = 0 for value in values do sum = sum + value end emit(key, sum) end");
    darn(EXIT_HELD, "run job.lua -w 2 --partitions 1");
    expect_in(refusal_of("sum = 0", "sum = 1"), "    v1   emit(0, 165)\n    new  emit(0, 166)\n");
    edit_file("job.lua", "assert(key < 2)", "");
    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "same output on 32 sampled finished records");
    expect_text(done.out, "0\t165\n1\t145\n2\t155\n");
}

Test(patch_check, what_cannot_be_compared_is_refused) {
    write_job("job.input = darn.range(1, 3) function job.map(n, emit) assert(n < 3) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1 --timeout 1");
    const char *refusal = refusal_of("emit(n)", "os.execute('true') emit(n)");
    expect_in(refusal, "cannot be compared");
    expect_in(refusal, "runs the command true, which the journal lacks");
    expect_in(
        refusal_of(
            "emit(n)",
            "emit(n) held = held or setmetatable({}, { __gc = function() while true do end end })"),
        "  teardown\n");
    expect_in(refusal_of("emit(n)", "while true do end"),
              "new  unknown: it had not finished after 1");
    edit_file("job.lua", "emit(n)", "os.execute('true') emit(n)");
    darn(EXIT_DONE, "patch --keep");
    edit_file("job.lua", "assert(n < 3)", "");
    expect_text(darn(EXIT_DONE, "patch --retry").out, "1\n2\n3\n");
}

Test(patch_check, a_crash_during_the_check_names_its_record_and_leaves_the_run_as_it_was) {
    hold_numbers("", "emit(n)");
    edit_file("job.lua", "emit(n)", "while n == 7 do end emit(n)");
    const char *refusal = shell("ulimit -c 0; ulimit -S -t 2; darn patch 2>&1; test $? = 2");
    expect_in(refusal, "item 7  7\n    v1   emit(7)\n    new  unknown: it crashed (CPU time");
    expect_text(darn_json("status", "[.version, .phases[0].done]"), "[1,19]");
    edit_file("job.lua", "assert(n < 20) while n == 7 do end", "");
    expect_text(darn(EXIT_DONE, "patch --retry").out, shell("seq 20; echo"));
}

Test(patch_check, checking_repeats_no_write_removal_or_command) {
    hold_numbers("local log = io.open('loads', 'a') log:write('x') log:close() os.execute('echo "
                 ">>commands')",
                 "local out = io.open('written', 'a') out:write(n, '\\n') out:close()\n"
                 "os.remove('victim') if n == 1 then os.execute('echo >>commands') end");
    scratch_write("victim", "");
    const char *effects = "cat loads commands written; ls victim";
    const char *before = shell("%s", effects);
    expect_in(refusal_of("write(n, ", "write(n + 1, "), "written");
    edit_file("job.lua", "assert(n < 20)", "");
    darn(EXIT_DONE, "diff");
    expect_in(darn(EXIT_DONE, "patch").err, "same output on 19 sampled");
    darn(EXIT_DONE, "rollback 1");
    darn(EXIT_DONE, "eval 'function job.setup() end'");
    expect_text(shell("%s", effects), before);
}

Test(patch_check, a_range_can_be_redone_as_another_but_lines_cannot_become_one) {
    write_job("job.input = darn.range(1, 2) function job.map(n, emit) assert(n ~= 2) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1");
    darn(EXIT_HELD, "patch --retry");
    expect_text(darn_json("status", ".version"), "1");
    edit_file("job.lua", "range(1, 2)", "range(3, 6)");
    expect_text(darn(EXIT_DONE, "patch --redo").out, "3\n4\n5\n6\n");

    write_job("function job.map() error('no') end");
    darn_fed("line\n", EXIT_HELD, "run job.lua -w 1");
    write_job("job.input = darn.range(1, 2) function job.map() end");
    expect_in(darn(EXIT_REFUSED, "patch --redo").err, "new one with");
}
