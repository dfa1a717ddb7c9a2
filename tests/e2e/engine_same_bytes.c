/* The same input and code give the same bytes, however the work is cut up and repeated. */
#include "tests/e2e/engine_rig.h"

TestSuite(engine_same_bytes, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

/* While the file "broken" exists, some records fail after they have emitted. */
static void write_flaky_job(const char *emits, const char *rest) {
    shell("seq 3000 >numbers; rm -f broken");
    write_job("local broken = exists('broken')\n"
              "function job.map(line, emit)\n"
              "  local n = tonumber(line)\n"
              "  %s\n"
              "  assert(not (broken and n %% 97 == 5))\n"
              "end\n%s",
              emits, rest);
}

static const char *run_with_retries(const char *options) {
    scratch_write("broken", "");
    darn(EXIT_HELD, "run job.lua numbers %s", options);
    shell("rm broken");
    return darn(EXIT_DONE, "retry").out;
}

static void expect_however_cut(const char *expected) {
    expect_same(darn(EXIT_DONE, "run job.lua numbers -w 1 --split-size 1M --partitions 1").out,
                expected);
    expect_same(run_with_retries("-w 3 --split-size 333 --partitions 5"), expected);
}

Test(engine_same_bytes, ungrouped_output_is_in_input_order_with_retried_records_in_place) {
    write_flaky_job("emit(n) emit(-n)", "");
    shell("awk '{ print $1; print -$1 }' numbers >expected");
    expect_however_cut(scratch_read("expected"));
}

Test(engine_same_bytes, a_keys_values_arrive_in_input_order_with_retried_records_in_place) {
    write_flaky_job("emit(n % 7, n) emit(n % 7, -n)",
                    "function job.reduce(key, values, emit)\n"
                    "  for value in values do emit(key, value) end\n"
                    "end");
    shell("awk '{ print $1 %% 7 \"\\t\" $1; print $1 %% 7 \"\\t\" (-$1) }' numbers |"
          "sort -s -n -k 1,1 >expected");
    expect_however_cut(scratch_read("expected"));
}

Test(engine_same_bytes, random_numbers_and_the_order_of_pairs_follow_the_record) {
    write_flaky_job("local order = {}\n"
                    "for name in pairs{ant = 1, bee = 1, cat = 1, dog = 1, eel = 1} do\n"
                    "  order[#order + 1] = name\n"
                    "end\n"
                    "emit(math.random(1 << 40), order)",
                    "");
    darn(EXIT_DONE, "run job.lua numbers -w 2 -o first");
    expect_text(shell("cut -f 1 first | sort -u | wc -l"), "3000");
    expect_however_cut(scratch_read("first"));
}

Test(engine_same_bytes, floats_under_a_combiner_ignore_workers_and_retries) {
    const char *combiners[] = {"job.combine = 'sum'",
                               "function job.combine(a, b) return a + b end"};
    for (size_t i = 0; i < COUNT_OF(combiners); i++) {
        write_flaky_job("emit(n % 3, 1.1 ^ (n % 200) / n)", combiners[i]);
        const char *clean = darn(EXIT_DONE, "run job.lua numbers -w 1").out;
        cr_assert_eq(count_lines(clean), 3);
        expect_text(run_with_retries("-w 3"), clean);
    }
}
