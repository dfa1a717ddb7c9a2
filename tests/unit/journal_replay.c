#include "core/base/memory.h"
#include "tests/support/cap.h"
#include "tests/unit/journal_rig.h"

#include <stdio.h>

JOURNAL_SUITE(journal_replay);

Test(journal_replay, a_job_that_asks_nothing_has_no_journal) {
    use_map("show(line, os.date('!%Y', 0))");
    expect_text(record("a"), "\"a 1970\";");
    cr_assert_eq(journal_rig.recorded.size, 0);
    expect_text(replay("a"), "\"a 1970\";");
}

Test(journal_replay, an_answer_that_repeats_is_kept_once) {
    scratch_write("rates", "1.5");
    use_map("show(os.getenv('PATH'), slurp('rates'), os.date('%Y', #line))");
    record("a");
    size_t size = journal_rig.recorded.size;
    record("a|bb|ccc|dddd");
    cr_assert_eq(journal_rig.recorded.size, size);
}

Test(journal_replay, each_record_gets_its_own_answers_in_order) {
    use_map("for _ = 1, #line do show(io.popen('echo >> tally; wc -l < tally'):read('n')) end");
    expect_text(record("..||.|.."), "\"1\";\"2\";\"3\";\"4\";\"5\";");
    expect_text(replay_from(3, ".."), "\"4\";\"5\";");
    expect_text(replay_from(0, "..."), "\"1\";\"2\";\"2\";");
    expect_text(replay_from(1, "."), "\"2\";");
    expect_text(scratch_read("tally"), "\n\n\n\n\n");
}

Test(journal_replay, a_cache_that_an_earlier_record_filled_is_filled_again) {
    scratch_write("rates", "1.5");
    use_map("if line ~= '' then kept.rates = kept.rates or slurp('rates') show(kept.rates) end");
    record("|a|b");
    remove("rates");
    expect_text(replay_from(2, "b"), "\"1.5\";");
    expect_text(replay_from(0, "b"), "\"1.5\";");
}

Test(journal_replay, setup_and_teardown_have_their_own_answers) {
    scratch_write("state", "first");
    use_map("show(kept.state) end function job.setup() kept.state = slurp('state') end "
            "function job.teardown() error(slurp('state'), 0)");
    start_recording();
    scratch_write("state", "final");
    journal_enter(journal_rig.journal, JOURNAL_SCOPE_END);
    cr_assert_not(host_stop(rig.host));
    journal_rig.recorded = arena_copy(&rig.arena, journal_bytes(journal_rig.journal));
    remove("state");
    expect_text(replay(""), "\"first\";");
    journal_enter(journal_rig.journal, JOURNAL_SCOPE_END);
    cr_assert_not(host_stop(rig.host));
    expect_in(host_halt(rig.host)->message.data, "final");
}

Test(journal_replay, the_clock_the_environment_and_devices) {
    setenv("REGION", "Abruzzo", true);
    use_map("show(os.time(), os.clock(), os.date(), os.getenv('REGION'), os.getenv('UNSET'),"
            "  io.open('/dev/urandom'):read(8):byte(1, -1))"
            "show(slurp('/proc/self/stat'), io.open('/dev/zero'):seek('set', 5))"
            "local name = os.tmpname() show(name, os.remove(name))");
    const char *output = record("|");
    expect_in(output, "Abruzzo nil");
    unsetenv("REGION");
    setenv("UNSET", "here", true);
    expect_text(replay("|"), output);
}

Test(journal_replay, standard_input) {
    cr_assert(freopen(scratch_write("typed", "hello\nreturn 5"), "r", stdin));
    use_map("show(io.read(), dofile())");
    expect_text(record(""), "\"hello 5\";");
    cr_assert(freopen(scratch_write("typed", "next"), "r", stdin));
    expect_text(replay(""), "\"hello 5\";");
    cr_assert_eq(getchar(), 'n');
}

/* A zone file with one rule, five hours east. */
#define ZONE_FILE                                                                        \
    BYTES("TZif\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1" \
          "\0\0\0\4\0\0\x46\x50\0\0FAR\0")

Test(journal_replay, dates_are_in_the_recorded_zone) {
    const char *zones[][2] = {
        {"CET-1CEST,M3.5.0,M10.5.0/3", "\"02 CEST -3600\";"},
        {scratch_write_bytes("zone", ZONE_FILE), "\"05 FAR -18000\";"},
    };
    for (size_t i = 0; i < 2; i++) {
        setenv("TZ", zones[i][0], true);
        use_map("os.time()");
        record("");
        if (i == 1) remove("zone");
        setenv("TZ", "HOME8", true);
        use_map("show(os.date('%H %Z', 180 * 86400), os.time{year=1970, month=1, day=1, hour=0})");
        expect_text(replay(""), zones[i][1]);
        expect_text(run_unjournalled(""), "\"16 HOME 28800\";");
    }
}

Test(journal_replay, changed_code_may_read_a_file_another_way) {
    scratch_write("rates", "1 2\n3 4\n");
    use_map("show(io.lines('rates')())");
    record("");
    remove("rates");
    use_map("local f = io.open('rates', 'rb') show(f:seek('end'), f:seek('set', 4), f:read('n'))"
            "show(slurp('rates'), io.open('rates', 'r+'):read(1))");
    expect_text(replay(""), "\"8 4 3\";\"1 2\\n3 4\\n 1\";");
}

Test(journal_replay, what_the_journal_lacks_halts_whatever_is_caught) {
    static const char *const CASES[][2] = {
        {"io.open('other')", "the code opens other, which the journal lacks; `darn debug --live`"},
        {"io.lines('other')", "opens other"},
        {"dofile('other')", "opens other"},
        {"slurp('long')", "reads a part of long"},
        {"require('else' .. 'where')", "elsewhere.lua"},
        {"os.getenv('HOME')", "reads the environment variable HOME"},
        {"os.time()", "reads the clock"},
        {"os.clock()", "calls os.clock"},
        {"os.date('%c', 0)", "uses the local time zone"},
        {"io.read()", "reads more from standard input"},
        {"os.execute('touch x')",
         "runs the command touch x, which the journal lacks, and a replay"},
        {"io.popen('touch x\\27')", "runs the command touch x\\x1b"},
        {"spill('log', 'x', 'a') slurp('log')", "reads a part of log, which it has written to"},
        {"coroutine.wrap(function() pcall(io.open, 'other') while true do end end)()", "opens"},
    };
    scratch_write("other", "");
    scratch_write("long", arena_format(&rig.arena, "%9000d", 1));
    use_map("io.open('long'):read(1)");
    record("");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        use_map(arena_format(&rig.arena,
                             "if line == 'a' then\npcall(function() %s end)\nend show(line)",
                             CASES[i][0]));
        expect_text(replay("a|b"), "\"b\";");
        expect_lack(CASES[i][1]);
        expect_in(rig_stack(&rig.halts.items[0]), "job.lua:2");
    }
    expect_text(scratch_list("."), "job.lua long other");
}

static bool ask_here(struct journal_oracle *oracle, struct slice question, struct buffer *answer,
                     struct error *err) {
    (void)oracle;
    if (scratch_exists("outage")) return error_set(err, "w1 is gone");
    journal_answer(question, &journal_rig.secrets, answer);
    return true;
}

Test(journal_replay, an_oracle_answers_reads_and_nothing_else) {
    journal_rig.oracle = &(struct journal_oracle){ask_here};
    add_secret("TOKEN", "hunter2");
    setenv("URL", "a:hunter2@b", true);
    scratch_write("long", arena_format(&rig.arena, "%9000s", "hunter2"));
    use_map("show(os.getenv('URL'), slurp('long'):match('%S.*'), os.time() > 0, io.open('none'))");
    expect_text(replay(""), "\"a:<secret TOKEN>@b <secret TOKEN> true nil none: No such file or "
                            "directory 2\";");
    scratch_write("outage", "");
    replay("");
    expect_lack("URL, which the journal lacks, and asking a node failed: w1 is gone");
    use_map("os.execute('touch x')");
    replay("");
    expect_lack("a replay never does that");
}

Test(journal_replay, sleep_returns_at_once) {
    use_map("darn.sleep(1e6) show('awake')");
    expect_text(replay(""), "\"awake\";");
    expect_text(rehearse(""), "\"awake\";");
}

Test(journal_replay, an_installed_module_is_found_where_the_node_had_it) {
    scratch_write("node/extra.lua", "return 'installed'");
    setenv("LUA_PATH", scratch_path("node/?.lua"), true);
    use_map("show((require('ex' .. 'tra')))");
    record("");
    remove("node/extra.lua");
    setenv("LUA_PATH", "/elsewhere/?.lua", true);
    expect_text(replay(""), "\"installed\";");
}

Test(journal_replay, c_modules_wait_for_leave) {
    rig.settings.module_cpath = scratch_path("?.so");
    scratch_write("native.so", "");
    use_map("show((pcall(require, line))) show(package.loadlib('libm.so.6', '*'))");
    const char *output = record("native");
    start_replay();
    struct text_list modules = journal_c_modules(journal_rig.journal);
    cr_assert_eq(modules.count, 2);
    expect_text(modules.items[0], "native");
    expect_text(modules.items[1], "libm.so.6");
    rig_map("native");
    expect_lack("loads the C module native");
    journal_allow_c_modules(journal_rig.journal);
    expect_text(rig_map("native"), output);
    expect_text(rehearse("native"), output);
}

Test(journal_replay, one_large_record_does_not_fill_the_journal) {
    scratch_write("a", arena_format(&rig.arena, "%*d", JOURNAL_FULL_BYTES, 1));
    use_map("slurp(line)");
    record("a|a");
    cr_assert_not(journal_is_full(journal_rig.journal));
    record("a|./a");
    cr_assert(journal_is_full(journal_rig.journal));
}

Test(journal_replay, past_the_limit_calls_work_and_no_stale_answer_is_given) {
    cap_test(768, 10);
    scratch_write("state", "old");
    scratch_write("huge", arena_format(&rig.arena, "%*d", JOURNAL_LIMIT_BYTES + (1 << 20), 1));
    use_map("if line == 'huge' then show(slurp(line):sub(-1)) os.execute('printf new > state') "
            "else show(slurp('state')) end");
    expect_text(record("|huge|"), "\"old\";\"1\";\"new\";");
    cr_assert_lt(journal_rig.recorded.size, JOURNAL_LIMIT_BYTES + 8192);
    expect_text(replay(""), "\"old\";");
    replay_from(2, "");
    expect_lack("reads a part of state");
}

Test(journal_replay, damaged_bytes_are_refused_or_harmless) {
    struct error err;
    scratch_write("rates", "1.5");
    use_map("show(slurp('rates'), io.popen('echo hi'):read('a'), os.clock())");
    record("|");
    struct slice whole = journal_rig.recorded;
    expect_failure(journal_replay(slice_at_most(whole, whole.size - 1), NULL, &err), &err,
                   "the journal is damaged");
    expect_failure(journal_rehearse(BYTES("\2"), &err), &err, "in a format that this darn cannot");
    for (size_t i = 1; i < whole.size; i++) {
        journal_rig.recorded = arena_copy(&rig.arena, whole);
        ((char *)journal_rig.recorded.data)[i] ^= 1;
        struct journal *journal = journal_replay(journal_rig.recorded, NULL, &err);
        if (journal) cr_assert(*replay("|") || rig.halts.count > 0);
        journal_free(journal);
    }
}
