/* Limits on a query's rounds, and on what it reads. */
#include "tests/e2e/limits/rig.h"

#include <signal.h>

static void set_up(void) {
    limit_setup();
    scratch_write("node/app.log", "one\n");
}

TestSuite(query_limits, .init = set_up, .fini = darn_teardown, .timeout = 120);

#define COUNTING "output o. n(@\"node\", 0). onward n(@Me, M) :- n(@Me, N), M := N + 1"

static struct ending ask(int status, const char *rules, const char *options) {
    scratch_write("q.ndlog", rules);
    return darn(status, "query q.ndlog --logs node --silence 60 %s", options);
}

static void write_long_line(unsigned megabytes) {
    shell("{ head -c %uM /dev/zero | tr '\\0' x; echo; } >node/app.log", megabytes);
}

Test(query_limits, a_large_file_is_no_query) {
    shell("truncate -s 10G large");
    expect_in(darn(EXIT_REFUSED, "query large --logs node").err, "too large to be a query");
}

Test(query_limits, too_many_rows_fail_the_query) {
    const char *rules = COUNTING ". o(@\"front\", count<*>) :- n(@Me, _).";
    expect_in(ask(EXIT_REFUSED, rules, "--max-rows 30000001").err, "from 1 to 30,000,000");
    allow_megabytes(64);
    expect_in(ask(EXIT_FAILED, rules, "").err,
              "more than 1,000,000 rows on one node, and rule onward (line 1) derived most");
}

Test(query_limits, too_much_memory_fails_the_query) {
    allow_megabytes(1024);
    write_long_line(1);
    expect_in(ask(EXIT_FAILED,
                  COUNTING
                  ", N < 5000. o(@\"front\", count<*>) :- large(@Me, _).\n"
                  "grow large(@Me, S) :- n(@Me, N), Log{@Me, text: T}, S := f_concat(T, N).",
                  "")
                  .err,
              "rule grow (line 2) needs more than 977 MB of memory on one node");
}

Test(query_limits, a_long_string_is_dropped_and_counted) {
    allow_megabytes(128);
    write_long_line(22);
    struct ending ending =
        ask(EXIT_DONE,
            "output o. o(@\"front\", N) :- Log{@Me, text: T}, N := f_len(f_concat(T, T, T)).", "");
    expect_text(ending.out, "");
    expect_in(ending.err, "dropped 1 binding for an overflow");
}

Test(query_limits, a_long_record_is_skipped_and_counted) {
    allow_megabytes(128);
    write_long_line(65);
    scratch_append("node/app.log", "last\n");
    struct ending ending = ask(EXIT_DONE, "output o. o(@\"front\", T) :- Log{@Me, text: T}.", "");
    expect_text(ending.out, "last\n");
    expect_in_order(ending.err, "skipped 1 bad record",
                    "app.log:1: the record is longer than 64 MB");
}

Test(query_limits, a_node_that_cannot_follow_all_its_files_withdraws) {
    shell("cd node && seq 19 | split -l 1");
    scratch_write("q.ndlog",
                  "relation entry(text: string). adapter(entry, \"log\", \"x*\").\n"
                  "output o. o(@\"front\", T) :- periodic(@Me, _, 0.05), entry(@Me, T).");
    struct background *query =
        shell_start("ulimit -n 100; exec darn query q.ndlog --follow --logs node");
    WAIT_UNTIL(strstr(darn_err(query), "matches more files than `ulimit -Hn` lets a query follow"));
    darn_signal(query, SIGINT);
    darn_finish(query, ANY_STATUS);
}
