/* What a new user gets wrong, and what darn then does or says. */
#include "tests/e2e/engine_rig.h"

TestSuite(first_mistakes, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(first_mistakes, an_override_also_reaches_code_that_reads_the_defaults) {
    write_job("local params = {least = 1, on = true, kept = 'a'}\n"
              "job.params, job.input = params, darn.range(1, 1)\n"
              "function job.map(_, emit) emit(params.least, job.params) end");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 -p least=5 -p on=false").out,
                "5\t{\"kept\":\"a\",\"least\":5,\"on\":false}\n");
    expect_text(darn(EXIT_DONE, "eval job.params.least").out, "5\n");
}

Test(first_mistakes, a_misplaced_emit_is_refused_before_any_record) {
    const char *const mistakes[][2] = {
        {"function job:map(line, emit) end", "job.map(record, emit), with a dot and no colon"},
        {"function job.map(key, value, emit) end", "job.map is given no 'emit' as parameter 3"},
        {"function job.reduce(values, emit) end", "define function job.reduce(key, values, emit)"},
        {"function job.teardown(emit) end", "define function job.teardown()"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_job("function job.map() end\n%s", mistakes[i][0]);
        expect_in(darn(EXIT_REFUSED, "run job.lua").err, mistakes[i][1]);
    }
}

Test(first_mistakes, a_retry_says_that_it_does_not_read_a_corrected_file) {
    write_job("function job.map(line, emit) emit(assert(tonumber(line))) end");
    scratch_write("numbers", "1\ntwo\n");
    darn(EXIT_HELD, "run job.lua numbers -w 1");
    expect_not_in(darn(EXIT_HELD, "retry").err, "changed");
    scratch_write("numbers", "1\n2\n");
    expect_in(darn(EXIT_HELD, "retry").err, "numbers changed; 'darn retry --partitions' reads it");
    expect_text(darn(EXIT_DONE, "retry --partitions").out, "1\n2\n");
}

Test(first_mistakes, the_hint_for_a_line_that_is_too_long_reads_its_file_again) {
    darn_use_release();
    write_job("function job.map(line, emit) emit(line) end");
    shell("echo first > lines; head -c 65M /dev/zero | tr '\\0' x >> lines");
    expect_in(darn(EXIT_HELD, "run job.lua lines -w 1").err,
              "\ndarn retry --partitions --run 1  read the file again, as it now is\n");
    scratch_write("lines", "first\nsecond\n");
    expect_text(darn(EXIT_DONE, "retry --partitions").out, "first\nsecond\n");
}

Test(first_mistakes, more_workers_than_open_files_allow_fail_at_once_and_can_be_resumed) {
    darn_use_release();
    write_job("job.input, job.combine = darn.range(1, 200), 'sum'\n"
              "function job.map(n, emit) emit('total', n) end\n"
              "function job.finish(results, emit) emit(results()) end");
    struct background *run = shell_start("ulimit -n 40; darn run job.lua -w 30 --split-size 1");
    expect_in(darn_finish(run, EXIT_FAILED).err, "run: ulimit -n 70\n");
    expect_text(shell("ulimit -n 70; darn resume"), "total\t20100");
}

Test(first_mistakes, a_name_that_promises_another_format_gets_no_tsv) {
    write_job("job.input = darn.range(1, 1) function job.map(n, emit) emit(n) end");
    const char *const names[] = {"out.parquet", "out.json", "out.tsv.xz"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_in(darn(EXIT_REFUSED, "run job.lua -o %s", names[i]).err, names[i]);
    }
    darn(EXIT_DONE, "run job.lua -w 1 -o out.gz.txt");
    expect_text(shell("cat out.*"), "1");
}

Test(first_mistakes, a_new_job_runs_and_replaces_nothing) {
    expect_in(darn(EXIT_DONE, "new count").err, "darn run count.lua FILE");
    expect_text(darn_fed("a x\nb\n\na y\n", EXIT_DONE, "run count.lua -w 1 -p least=2").out,
                "a\t2\n");
    shell("echo mine >job.lua");
    expect_in(darn(EXIT_REFUSED, "new").err, "job.lua exists");
    expect_text(shell("cat job.lua"), "mine");
    expect_in(darn(EXIT_REFUSED, "new ./").err, "darn new ./job.lua");
}

Test(first_mistakes, a_path_in_a_hint_can_be_pasted) {
    shell("echo a >FILE");
    const char *said = darn(EXIT_DONE, "new -- \"-Ann's (new) job\"").err;
    expect_text(shell("%s", strstr(said, "darn run")), "a\t1");
    expect_in(darn(EXIT_REFUSED, "new 'my jobs/'").err, "darn new my\\ jobs/job.lua");
    expect_in(darn(EXIT_REFUSED, "'my job.lua'").err, "'darn run my\\ job.lua'");
    shell("touch 'the key'; chmod 644 'the key'");
    expect_in(darn(EXIT_REFUSED, "master --listen 127.0.0.1:0 --secret-file 'the key'").err,
              "chmod 600 the\\ key");
}

Test(first_mistakes, a_parent_may_ignore_its_children) {
    darn(EXIT_DONE, "new");
    expect_text(shell("echo a | env --ignore-signal=CHLD darn run job.lua -w 1"), "a\t1");
}
