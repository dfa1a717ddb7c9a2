/* Input and output of a run that is submitted with --master. */
#include "tests/e2e/cluster/remote_rig.h"

#include <signal.h>

TestSuite(remote_input, .init = cluster_setup, .fini = cluster_teardown, .timeout = 120);

#define SUM_JOB "job.combine = 'sum' function job.map(line, emit) emit('sum', line + 0) end"

static long count_uploads(const struct remote_rig *rig) {
    return count_files_under(host_path(rig->head, "."), "*/spool/*");
}

Test(remote_input, counts_words_that_only_the_submitter_has) {
    struct remote_rig rig = remote_start_apart();
    darn_copy("jobs/wordcount.lua");
    shell("mkdir texts; seq 400000 | sed 's/.*\\(...\\)$/a word and \\1/' | head -c 3000000 "
          ">texts/long; "
          "echo a short one >texts/short; : >texts/empty");
    const char *expected = darn(EXIT_DONE, "run wordcount.lua texts --master ''").out;

    expect_same(darn(EXIT_DONE, "run wordcount.lua texts --split-size 1M").out, expected);
    cr_assert_eq(count_uploads(&rig), 3);
    expect_text(darn_fed("b a b\n", EXIT_DONE, "run wordcount.lua").out, "a\t1\nb\t2\n");
    expect_text(darn_json("runs", "map(.id + .state) | join(\" \")"), "1done 2done");
    expect_text(darn(EXIT_DONE, "wait").out, "a\t1\nb\t2\n");
    darn(EXIT_DONE, "clean --all");
    cr_assert_eq(count_uploads(&rig), 0);
    expect_in(darn(EXIT_REFUSED, "status").err, "'darn run JOB INPUT --master ");
}

/* The run with -w comes first, so that a failure starts two processes and not a thousand. */
Test(remote_input, a_submitted_run_starts_no_workers_on_the_masters_machine) {
    cluster_start_gateway(NULL);
    setenv("DARN_MASTER", cluster_address(), true);
    write_job(SUM_JOB);
    const char *const options[] = {"-w 2", ""};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        darn_fed("1\n", EXIT_DONE, "run job.lua --detach %s", options[i]);
        expect_text(darn_json("status", "[.crew, .state, .workers]"), "[\"pool\",\"running\",[]]");
        pid_t child;
        cr_assert_eq(process_children(master_pid(), &child, 1), 0);
    }
}

Test(remote_input, local_times_are_the_submitters_on_every_node) {
    setenv("TZ", "Asia/Tokyo", true);
    remote_start_on_loopback();
    write_job("job.input = darn.range(1, 1) function job.map(_, emit) "
              "emit(os.date('%%H', 0), os.time { year = 1970, month = 1, day = 1, hour = 0 }) end");
    shell("cp /usr/share/zoneinfo/America/New_York copy; ln -s "
          "/usr/share/zoneinfo/America/New_York link");
    const char *const zones[] = {"America/New_York", scratch_path("link"), scratch_path("copy")};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        setenv("TZ", zones[i], true);
        expect_text(darn(EXIT_DONE, "run job.lua").out, "19\t18000\n");
    }
    expect_text(darn(EXIT_DONE, "run job.lua --env TZ=Etc/UTC").out, "00\t0\n");
    expect_in(darn(EXIT_HELD, "run job.lua --env TZ=Mars/Tharsis").err,
              "no time zone 'Mars/Tharsis'");
    expect_in(darn_fed("", EXIT_DONE, "debug E1 2>&1").out, "matched");
}

Test(remote_input, never_reads_another_file_of_the_same_name) {
    struct remote_rig rig = remote_start_apart();
    write_job(SUM_JOB);
    shell("yes 1 | head -n 100000 >n; sed 50000s/1/9/ n >%s; sed 50000s/1/5/ n >%s",
          host_path(rig.head, "n"), host_path(rig.node, "n"));
    expect_text(darn(EXIT_DONE, "run job.lua n").out, "sum\t100000\n");
    cr_assert_eq(count_uploads(&rig), 1);

    shell("cp n %s; cp n %s", host_path(rig.head, "n"), host_path(rig.node, "n"));
    expect_text(darn(EXIT_DONE, "run job.lua n").out, "sum\t100000\n");
    cr_assert_eq(count_uploads(&rig), 1);
}

Test(remote_input, a_worker_that_has_the_file_reads_its_own) {
    struct host *head = host_add("head"), *node = host_add("node");
    cluster_start_gateway(head);
    setenv("DARN_MASTER", cluster_address(), true);
    write_job(SUM_JOB);
    shell("seq 100000 >n; cp -p n %s", host_path(node, "n"));
    darn(EXIT_DONE, "run job.lua n --detach");
    shell("rm $(find %s -path '*/spool/*')", host_path(head, "."));
    cluster_start_agent(node, "a", "");
    expect_text(darn(EXIT_DONE, "wait").out, "sum\t5000050000\n");
}

Test(remote_input, plans_a_path_that_only_the_cluster_has) {
    struct remote_rig rig = remote_start_apart();
    write_job(SUM_JOB);
    shell("seq 3 >%s; seq 4 >%s; echo 100 >mine", host_path(rig.head, "far1"),
          host_path(rig.head, "far2"));
    expect_text(darn(EXIT_DONE, "run job.lua \"$PWD/far*\" mine").out, "sum\t116\n");
    cr_assert_eq(count_uploads(&rig), 1);
    expect_in(darn(EXIT_REFUSED, "run job.lua far1").err, "give its absolute path");
    expect_in(darn(EXIT_REFUSED, "run job.lua mine $PWD/none").err, "the master's was tried");
    cr_assert_eq(count_uploads(&rig), 1);
}

Test(remote_input, a_submission_that_is_stopped_leaves_nothing) {
    remote_start_on_loopback();
    write_job(SUM_JOB);
    const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct background *run = darn_start("run job.lua");
        darn_type(run, "1\n");
        WAIT_UNTIL(count_files_under(".", "./.darn/*/spool/*") == 1);
        cr_assert_eq(count_files_under("gateway", "*/darn-starting"), 1);
        darn_signal(run, signals[i]);
        darn_finish(run, 128 + signals[i]);
        WAIT_UNTIL(!scratch_exists("gateway/.darn/1"));
    }
    expect_text(darn_json("runs", "length"), "0");
}

Test(remote_input, reads_a_correction_when_it_retries_or_plans_again) {
    struct remote_rig rig = remote_start_apart();
    write_job(SUM_JOB);
    scratch_write("n", "1\ntwo\n3\n");
    darn(EXIT_HELD, "run job.lua n");
    scratch_write(host_path(rig.laptop, "n"), "1000\n");
    expect_in(host_darn(rig.laptop, EXIT_HELD, "retry --partitions").err, "as it was uploaded");
    scratch_write("n", "1\n2\n3\n");
    expect_in(darn(EXIT_HELD, "retry").err, "n changed; 'darn retry --partitions' reads it");
    expect_text(darn(EXIT_DONE, "retry --partitions").out, "sum\t6\n");

    scratch_write("n", "a,b\n1,10\n2,20\n");
    write_job("job.input = darn.csv{} job.combine = 'sum' "
              "function job.map(row, emit) emit('sum', row.b + 0) end");
    expect_text(darn(EXIT_DONE, "patch --redo").out, "sum\t30\n");
}

Test(remote_input, delivers_the_result_to_the_submitter) {
    struct remote_rig rig = remote_start_apart();
    write_job(SUM_JOB);
    scratch_write("n", "1\ntwo\n3\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua n -o n").err, "would replace");
    expect_in(darn(EXIT_REFUSED, "run job.lua n -o secret").err, "would replace");
    expect_in(darn(EXIT_DONE, "run job.lua n -o out.tsv.gz --detach").err,
              "out.tsv.gz is written only when");
    host_darn(rig.laptop, EXIT_HELD, "wait");
    struct ending elsewhere = host_darn(rig.laptop, EXIT_DONE, "skip E1");
    expect_in(elsewhere.err, "'darn fetch result --master ");
    expect_in(elsewhere.err, "'darn fetch rejects --master ");
    cr_assert_eq(count_files_under(".", "*/out.tsv.gz"), 0);
    expect_in(host_darn(rig.laptop, EXIT_REFUSED, "clean").err, "the only copy of its result");
    expect_in(host_darn(rig.laptop, EXIT_DONE, "fetch rejects").out, "two");
    expect_in(host_darn(rig.laptop, EXIT_REFUSED, "fetch result -o copy.csv").err, "ends likewise");
    host_darn(rig.laptop, EXIT_DONE, "fetch result -o copy.tsv.gz");
    darn(EXIT_DONE, "wait");
    expect_text(shell("zcat out.tsv.gz %s", host_path(rig.laptop, "copy.tsv.gz")),
                "sum\t4\nsum\t4");
    scratch_write("out.tsv.gz", "newer");
    darn(EXIT_DONE, "wait");
    expect_text(shell("cat out.tsv.gz"), "newer");

    darn_fed("5\n", EXIT_DONE, "run job.lua -o parts/");
    darn_fed("7\n", EXIT_DONE, "run job.lua -o parts/");
    expect_text(shell("cat parts/*; ls -A | grep -c '^.darn-' || true"), "sum\t7\n0");
    darn(EXIT_DONE, "clean --all");
}

Test(remote_input, writes_the_result_in_place_where_the_disk_is_shared) {
    remote_start_on_loopback();
    write_job(SUM_JOB);
    scratch_write("n", "1\n2\n");
    expect_not_in(darn(EXIT_DONE, "run job.lua n -o out.tsv --detach").err, "written only");
    WAIT_UNTIL(scratch_exists("out.tsv"));
    expect_text(shell("cat out.tsv"), "sum\t3");
    cr_assert_eq(count_files_under("gateway", "*/spool/*"), 0);
}
