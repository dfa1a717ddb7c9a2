/* Limits on what runs keep, and on looking into them. */
#include "tests/e2e/limits/rig.h"

#include <stdio.h>
#include <unistd.h>

LIMIT_SUITE(run_limits);

static void run_map(const char *statements, int status, const char *options) {
    write_job("job.input = darn.range(1, 200) function job.map(n, emit)\n%s\nend", statements);
    darn(status, "run job.lua -w 1 %s", options);
}

/* Further names for one link are the cheapest stand-ins for runs. */
static void add_stand_ins(unsigned first, unsigned last) {
    enum { NAMES_A_LINK = 10000 };
    char name[32], link_name[32];
    for (unsigned id = first; id <= last; id++) {
        snprintf(name, sizeof name, ".darn/%u", id);
        if ((id - first) % NAMES_A_LINK == 0) {
            memcpy(link_name, name, sizeof name);
            cr_assert(symlink("1", name) == 0);
        } else {
            cr_assert(link(link_name, name) == 0);
        }
    }
}

Test(run_limits, a_full_home_refuses_another_run_and_removes_none) {
    run_map("emit('kept')", EXIT_DONE, "");
    add_stand_ins(2, 99999);
    darn(EXIT_DONE, "run job.lua -w 1");
    expect_in(darn(EXIT_FAILED, "run job.lua -w 1").err,
              ".darn holds 100,000 runs, and can take no more; 'darn clean --all'");
    expect_in(darn(EXIT_DONE, "wait --run 1").out, "kept\n");
}

Test(run_limits, too_much_code_is_not_evaluated) {
    run_map("", EXIT_DONE, "");
    shell("truncate -s 10G code");
    expect_in(darn(EXIT_REFUSED, "eval - <code").err, "the code is longer than 16 MB");
}

Test(run_limits, the_log_keeps_no_more_of_what_is_printed) {
    run_map("print(('x'):rep(1400000))", EXIT_DONE, "");
    expect_in(shell("tail -c 500 .darn/1/log"), "the job has printed 256 MB; no more of that");
    cr_assert_leq(shell_number("stat -c %%s .darn/1/log"), 257 << 20);
}

Test(run_limits, an_error_keeps_the_start_of_its_message_and_its_inner_frames) {
    run_map("local function dive(depth) if depth == 0 then error(('m'):rep(1 << 20), 0) end\n"
            "dive(depth - 1) end if n == 1 then dive(1000) end",
            EXIT_HELD, "");
    long size = darn_number("events", ".[0].message | utf8bytelength");
    cr_assert(size > 1900 && size <= 2000, "%ld", size);
    expect_text(darn_json("events", ".[0].stack | [length, .[0].line]"), "[32,2]");
}

Test(run_limits, later_hits_are_only_counted) {
    run_map("assert(exists('mended'))\nemit(n)", EXIT_HELD, "");
    darn(EXIT_DONE, "break job.lua:3 --hits 0");
    scratch_write("mended", "");
    darn(EXIT_DONE, "retry");
    expect_text(darn_json("events E2 --limit 1000", ".[0] | [.count, (.records | length)]"),
                "[200,100]");
}

Test(run_limits, a_breakpoint_too_many_is_refused) {
    run_map("assert(n > 1)", EXIT_HELD, "");
    shell("seq -f 'break job.lua:2 --if n==%%g' 1001 >commands");
    expect_in(darn(ANY_STATUS, "repl <commands 2>&1 | tail -n 5").out,
              "a run has at most 1,000 breakpoints; remove some with --delete");
    cr_assert_eq(darn_number("break", "length"), 1000);
}

Test(run_limits, a_record_that_reads_more_than_a_journal_holds_cannot_be_replayed) {
    allow_megabytes(400);
    shell("truncate -s 140M large");
    run_map("if n > 1 then return end local file, total = io.open('large'), 0\n"
            "for piece in file:lines(1 << 20) do total = total + #piece end error((total >> 20) .. "
            "' MB', 0)",
            EXIT_HELD, "");
    expect_in(darn_json("events", ".[0].message"), "140 MB");
    expect_in(debug("E1", ""), "--live");
}

Test(run_limits, an_answer_of_the_repl_is_bounded) {
    run_map("", EXIT_DONE, "");
    allow_megabytes(128);
    expect_in(darn(EXIT_DONE, "eval \"('x'):rep(2 << 20)\" | tail -c 99").out,
              "x... (2097152 bytes)");
    expect_text(darn_json("eval 'local all, text = {}, (\"x\"):rep(1 << 20) "
                          "for i = 1, 10000 do all[i] = text end return all'",
                          ".[0] | [.failed, .values]"),
                "[false,null]");
    expect_in(
        darn(ANY_STATUS, "eval --json \"for _ = 1, 40 do print(('x'):rep(1 << 20)) end\"").err,
        "the code printed more than 16 MB; leave out --json");
    expect_in(darn(EXIT_FAILED, "eval \"darn.partition('map', 1, 100001)\"").err, "1 to 100000");
}

Test(run_limits, the_log_names_an_event_that_gets_no_command) {
    write_job("job.input = darn.range(1, 33) function job.map(n)");
    edit_file("job.lua", "return job",
              shell("seq -f 'assert(n ~= %%g)' 33; echo 'end return job'"));
    struct background *run = darn_start(
        "run job.lua -w 1 --on-event 'touch $DARN_EVENT; until [ -e go ]; do sleep 0.2; done'");
    WAIT_UNTIL(*shell("grep -s 'no --on-event' .darn/1/log || true"));
    scratch_write("go", "");
    darn_finish(run, EXIT_HELD);
    cr_assert_eq(count_logged("no --on-event command for E33: 32 are running already"), 1);
    expect_text(shell("ls E* | wc -l"), "32");
}
