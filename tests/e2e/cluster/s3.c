/* Input and output on a real S3 server. */
#include "storage/outlet/s3_manifest.h"
#include "tests/e2e/cluster/cluster_rig.h"
#include "tests/e2e/cluster/s3_rig.h"
#include "tests/e2e/cluster/storage_stories.h"
#include "tests/e2e/places_rig.h"

static const char *list_folder(const char *folder) {
    return shell("echo '%s' | sed 's|^%s||; s| %s| |g'", s3_list(folder), folder, folder);
}

static void set_up(void) {
    darn_setup();
    s3_join();
    story_begin((struct far_place){getenv("S3"), s3_put, s3_read, list_folder});
}

TestSuite(s3, .init = set_up, .fini = darn_teardown, .timeout = 120);

Test(s3, the_polls_repair_gives_a_local_runs_bytes) {
    story_of_the_polls_repair();
}

Test(s3, any_name_works_and_hidden_ones_are_passed_over) {
    story_of_names_and_globs();
}

Test(s3, formats_and_compression_work_both_ways) {
    story_of_formats();
}

Test(s3, a_large_file_is_read_in_ranges_and_written_in_pieces) {
    story_of_a_large_file();
}

Test(s3, a_changed_file_is_refused_by_name_until_a_retry) {
    story_of_a_changed_file();
}

Test(s3, a_folder_of_parts_replaces_all_of_an_earlier_one) {
    story_of_a_folder_of_parts();
}

Test(s3, an_output_that_would_lose_data_is_refused_before_any_work) {
    story_of_refused_outputs();
}

Test(s3, files_are_written_read_listed_and_removed) {
    story_of_the_file_system();
}

Test(s3, cancelling_aborts_the_uploads) {
    story_of_a_cancelled_run();
    cr_assert_eq(s3_count_uploads(), 0);
}

Test(s3, a_file_appears_only_when_published_which_can_be_repeated) {
    story_put_text("out.tsv", "old\n");
    struct destination destination = story_seal_draft("out.tsv", "new\n");
    cr_assert_eq(s3_count_uploads(), 1);
    expect_text(s3_read("out.tsv"), "old\n");
    struct arena arena = {0};
    struct manifest manifest;
    struct error err;
    cr_assert(manifest_load(&destination, &arena, &manifest, &err));
    story_publish(&destination);
    story_publish(&destination);
    cr_assert(manifest_save(&destination, &manifest, &err));
    story_publish(&destination);
    expect_text(s3_read("out.tsv"), "new\n");
    expect_text(s3_list(""), "out.tsv");

    destination = story_seal_draft("other.tsv", "new\n");
    story_put_text("other.tsv", "a stranger's\n");
    destination_abandon(&destination);
    cr_assert_not(destination_publish(&destination, &err));
    arena_free(&arena);
}

Test(s3, a_folder_that_is_half_replaced_is_no_input_until_publishing_is_repeated) {
    struct destination destination = story_seal_draft("out/", "new\n");
    struct arena arena = {0};
    struct manifest manifest;
    struct error err;
    cr_assert(manifest_load(&destination, &arena, &manifest, &err));
    story_publish(&destination);
    manifest.has_removed_earlier = true;
    cr_assert(manifest_save(&destination, &manifest, &err));
    story_put_text("out/_UNFINISHED", "");
    expect_in(darn(EXIT_REFUSED, "run job.lua $S3/out").err, "out/ is not complete");
    expect_in(darn(EXIT_REFUSED, "run job.lua \"$S3/out/part-*\"").err, "out/ is not complete");
    story_publish(&destination);
    expect_text(list_folder("out/"), "_SUCCESS part-00000.tsv");
    expect_text(s3_read("out/part-00000.tsv"), "new\n");
    arena_free(&arena);
}

Test(s3, hadoops_name_for_it_means_the_same_objects) {
    story_put_text("a.tsv", "a\n");
    expect_text(darn(EXIT_DONE, "run job.lua s3a${S3#s3}/a.tsv -w 1").out, "a\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua s3a${S3#s3}/a.tsv -o $S3/a.tsv").err,
              "the run needs");
}

Test(s3, a_wrong_key_is_refused_in_the_servers_words) {
    story_put_text("a", "a\n");
    setenv("AWS_SECRET_ACCESS_KEY", "not-the-key", true);
    const char *complaint = darn(EXIT_REFUSED, "run job.lua $S3/a").err;
    expect_in(complaint, "SignatureDoesNotMatch");
    expect_in(complaint, "check AWS_ACCESS_KEY_ID");
    expect_in(darn_fed("a\n", EXIT_REFUSED, "run job.lua -o $S3/out.tsv").err,
              "SignatureDoesNotMatch");
    unsetenv("AWS_SECRET_ACCESS_KEY");
    expect_in(darn(EXIT_REFUSED, "run job.lua $S3/a").err, "only one of");
    unsetenv("AWS_ACCESS_KEY_ID");
    expect_in(darn(EXIT_REFUSED, "run job.lua $S3/a").err, "darn has no credentials");
}

Test(s3, a_profile_gives_keys_that_are_never_stored_and_a_retry_renews) {
    story_put_text("a", "darn-test-key\n");
    unsetenv("AWS_ACCESS_KEY_ID");
    unsetenv("AWS_SECRET_ACCESS_KEY");
    setenv("AWS_PROFILE", "work", true);
    scratch_write("home/.aws/credentials", "[work]\naws_access_key_id = darn-test-id\n"
                                           "aws_secret_access_key = darn-test-key\n");
    write_job("function job.map(line, emit) print(line) assert(exists('mended')) emit('ok') end");
    expect_in(darn(EXIT_HELD, "run job.lua $S3/a -o $S3/out.tsv -w 1").err,
              "<secret AWS_SECRET_ACCESS_KEY>");
    expect_not_in(darn(EXIT_DONE, "logs").out, "darn-test-key");

    scratch_write("mended", "");
    edit_file("home/.aws/credentials", "darn-test-key", "lapsed-key");
    expect_in(darn(EXIT_FAILED, "retry").err, "SignatureDoesNotMatch");
    setenv("AWS_ACCESS_KEY_ID", "renewed-id", true);
    setenv("AWS_SECRET_ACCESS_KEY", "renewed-key", true);
    darn(EXIT_DONE, "retry");
    expect_text(s3_read("out.tsv"), "ok\n");
    expect_text(shell("grep -rl -e darn-test-id -e lapsed-key -e renewed- .darn || test $? = 1"),
                "");
}

static struct background *gateway;

/* Only the submitter has the keys. */
static void start_gateway_and(const char *agent) {
    unsetenv("AWS_ACCESS_KEY_ID");
    unsetenv("AWS_SECRET_ACCESS_KEY");
    gateway = cluster_start_gateway(NULL);
    if (agent) cluster_start_agent(NULL, agent, "-w 2");
    setenv("DARN_MASTER", cluster_address(), true);
    s3_join();
}

static void set_up_cluster(void) {
    cluster_setup();
    s3_join();
    start_gateway_and("a");
    story_begin((struct far_place){getenv("S3"), s3_put, s3_read, list_folder});
}

TestSuite(s3_cluster, .init = set_up_cluster, .fini = cluster_teardown, .timeout = 120);

Test(s3_cluster, word_count_reads_more_objects_than_a_page_lists) {
    story_write_words(1100);
    shell(S3_CURL "--parallel --parallel-max 8 -T 'in/w[0000-1099]' \"$S3_HTTP/in/\"");
    darn(EXIT_DONE, "run wordcount.lua $S3/in/ -o $S3/counts.tsv -w 2");
    expect_in(s3_read("counts.tsv"), "all\t1078\n");
    expect_text(s3_read("counts.tsv"),
                darn(EXIT_DONE, "run wordcount.lua in -w 1 --master ''").out);
}

Test(s3_cluster, the_polls_repair_gives_a_local_runs_bytes) {
    story_of_the_polls_repair();
    expect_text(shell("grep -rl darn-test-key gateway a .darn || test $? = 1"), "");
}

static void hold_and_lose_the_keys(void) {
    places_write_job(1, "error('not yet')");
    darn(EXIT_HELD, PLACES_RUN "--partitions-in $S3/scratch");
    expect_in(s3_list("scratch"), "scratch/darn-");
    cluster_stop(gateway);
    start_gateway_and(NULL);
}

Test(s3_cluster, cancel_removes_partitions_with_the_clients_keys) {
    hold_and_lose_the_keys();
    darn(EXIT_DONE, "cancel");
    WAIT_UNTIL(!*s3_list("scratch"));
}

Test(s3_cluster, clean_removes_partitions_with_the_clients_keys) {
    hold_and_lose_the_keys();
    darn(EXIT_DONE, "clean --force");
    expect_text(s3_list("scratch"), "");
}

Test(s3_cluster, clean_sends_keys_for_a_run_from_elsewhere_only_when_it_is_named) {
    write_job("job.input = darn.range(1, 1) function job.map() error('not yet') end");
    shell("mkdir away; cd away; darn run ../job.lua --partitions-in $S3/scratch; test $? = 3");
    shell("rm -r away");
    expect_in(darn(EXIT_REFUSED, "clean --force").err, "add --run 1 to give it your AWS_");
    darn(EXIT_DONE, "clean --force --run 1");
}

TestSuite(s3_outage, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(s3_outage, a_stopped_server_holds_the_run_early_and_a_retry_goes_on) {
    s3_start_own();
    s3_put(scratch_write("lines", shell("seq 10 29")), "lines");
    write_job("function job.map(line, emit) gate('first') print('mapped', line) emit(line) end");
    struct background *run = darn_start("run job.lua $S3/lines -o $S3/out.tsv -w 1 --split-size 6");
    gate_await("first");
    s3_stop_own();
    gate_open("first");
    struct ending held = darn_finish(run, EXIT_HELD);
    expect_in(held.err, "/lines: Failed to connect");
    expect_in(held.err, "1 task parked");

    s3_start_own();
    darn(EXIT_DONE, "retry");
    expect_text(s3_read("out.tsv"), shell("seq 10 29; echo"));
    cr_assert_eq(count_logged("mapped.10"), 1);
    s3_stop_own();
}
