#include "tests/unit/journal_rig.h"

JOURNAL_SUITE(journal_effects);

Test(journal_effects, deeds_are_noted_and_never_done) {
    use_map("spill('log', 'x\\n', 'a') spill('new', 'a\\\\n\\27') os.rename('new', 'newer')"
            "os.remove('old') os.execute('echo ran >> log')"
            "local f <close> = io.open('table', 'r+') f:seek('set', 1) f:write('BCD') f:flush()"
            "local p = io.popen('cat >> log', 'w') p:write('fed') p:close() io.tmpfile():write(1)");
    scratch_write("table", "abc");
    record("");
    scratch_write("log", "");
    scratch_write("old", "");
    scratch_write("table", "abc");
    scratch_write("newer", "untouched");
    const char *(*const runs[])(const char *) = {replay, rehearse};
    for (size_t i = 0; i < 2; i++) {
        runs[i]("");
        expect_text(take_effects(), "append to log: \"x\\n\"\n"
                                    "write to new: \"a\\\\n\\x1b\"\n"
                                    "rename new to newer\n"
                                    "remove old\n"
                                    "run echo ran >> log\n"
                                    "write to table at byte 1: \"BC\"\n"
                                    "append to table: \"D\"\n"
                                    "run cat >> log\n"
                                    "pipe to cat >> log: \"fed\"\n");
        expect_text(take_effects(), "");
        expect_text(scratch_list("."), "job.lua log newer old table");
        expect_text(scratch_read("log"), "");
        expect_text(scratch_read("table"), "abc");
        expect_text(scratch_read("newer"), "untouched");
    }
}

static const char *effects_of(const char *statements) {
    use_map(statements);
    replay("");
    cr_assert_eq(rig.halts.count, 0, "%s", rig_message(0));
    return take_effects();
}

Test(journal_effects, equal_deeds_read_alike_however_they_were_cut) {
    const char *whole = effects_of("spill('b', ('y'):rep(9000), 'a') spill('a', 'xx')");
    expect_in(whole, "write to a: \"xx\"\nappend to b: \"yyy");
    expect_in(whole, "y\"... (9,000 bytes, digest ");
    expect_text(effects_of("local a = io.open('a', 'w') a:setvbuf('no') a:write('x')"
                           "for _ = 1, 900 do spill('b', ('y'):rep(10), 'a') end a:write('x')"),
                whole);
    cr_assert_str_neq(effects_of("spill('b', ('y'):rep(8999) .. 'z', 'a') spill('a', 'xx')"),
                      whole);
}

Test(journal_effects, a_file_that_stays_open_gives_each_record_its_own) {
    use_map("kept.log = kept.log or io.open('log', 'w') kept.log:write(line)");
    replay("one");
    expect_text(take_effects(), "write to log: \"one\"\n");
    rig_map("two");
    expect_text(take_effects(), "append to log: \"two\"\n");
}

Test(journal_effects, changed_code_reads_back_its_own_writes) {
    scratch_write("log", "old ");
    use_map("spill('tmp', 'v1') spill('log', 'v1', 'a') show(slurp('tmp'), slurp('log'))");
    expect_text(record(""), "\"v1 old v1\";");
    use_map("spill('tmp', 'second') os.rename('tmp', 'moved') spill('log', 'second', 'a')"
            "local a, b = os.tmpname(), os.tmpname() spill(a, 'A') spill(b, 'B')"
            "show(slurp('moved'), slurp('log'), slurp(a), slurp(b), io.open('tmp'))");
    expect_text(replay(""), "\"second old second A B nil tmp: No such file or directory 2\";");
}

static void append_as_another_worker(void) {
    scratch_append("seen", "?");
}

Test(journal_effects, what_other_workers_append_between_records_is_replayed) {
    use_map("spill('seen', line, 'a') show(slurp('seen'))");
    rig.on_done = append_as_another_worker;
    const char *output = record("a|b|c");
    expect_text(output, "\"a\";\"a?b\";\"a?b?c\";");
    expect_text(replay("a|b|c"), output);
    expect_text(replay_from(2, "c"), "\"a?b?c\";");
}

Test(journal_effects, a_rehearsal_reads_this_machine_and_runs_nothing) {
    scratch_write("rates", "old");
    use_map("show(slurp('rates'), io.popen('echo known'):read('l'), os.execute('exit 1'))");
    record("");
    scratch_write("rates", "new");
    setenv("REGION", "Molise", true);
    use_map("show(slurp('rates'), io.popen('echo known'):read('l'), os.execute('exit 1'))"
            "local p = io.popen('touch x; echo hi') show(p:read('a'), p:close())"
            "os.rename('rates', 'moved') spill('moved', '!', 'a') spill('fresh', '?', 'a')"
            "show(slurp('moved'), slurp('fresh'), os.getenv('REGION'), os.execute('touch y'))");
    expect_text(rehearse(""), "\"new known nil exit 1\";\" true exit 0\";"
                              "\"new! ? Molise true exit 0\";");
    expect_text(scratch_list("."), "job.lua rates");
}

Test(journal_effects, a_suspended_rehearsal_is_real) {
    use_map("spill(line, 'x') os.execute('echo y >> ' .. line) show(slurp(line))");
    start_rehearsal();
    journal_suspend(journal_rig.journal, true);
    expect_text(rig_map("real"), "\"xy\\n\";");
    expect_text(take_effects(), "");
    journal_suspend(journal_rig.journal, false);
    expect_text(rig_map("pretended"), "\"x\";");
    expect_text(scratch_list("."), "job.lua real");
}

static bool tells_of_effect(const char *statements) {
    static _Atomic bool has_effects;
    has_effects = false;
    use_map(statements);
    start_recording();
    journal_tell_effects(journal_rig.journal, &has_effects);
    rig_map("x\n");
    return has_effects;
}

Test(journal_effects, a_recording_tells_of_calls_that_may_change_anything) {
    cr_assert(tells_of_effect("spill('a.txt', 'x')"));
    cr_assert_not(tells_of_effect("show(slurp('a.txt'), os.time(), os.getenv('HOME'))"));
    cr_assert(tells_of_effect("io.output('b.txt'):close()"));
    cr_assert(tells_of_effect("os.rename('a.txt', 'c.txt')"));
    cr_assert(tells_of_effect("os.remove('c.txt')"));
    cr_assert(tells_of_effect("os.execute('true')"));
    cr_assert(tells_of_effect("io.popen('true'):close()"));
}
