#include "tests/e2e/cluster/hadoop_rig.h"
#include "tests/e2e/cluster/managed_rig.h"

#include <signal.h>

#define ON_YARN "--cluster yarn --listen 127.0.0.1:0 --memory 256M"
#define STATE "yarn_application_state"
#define OUTCOME "final_application_status"

static void setup(void) {
    darn_setup();
    hadoop_join(HADOOP_HDFS_AND_YARN);
    setenv("HADOOP_CLASSPATH", shell("echo \"$HADOOP_JARS/*\""), true);
}

static void teardown(void) {
    cancel_unfinished_runs();
    darn_teardown();
}

/* The time includes starting Hadoop, and a JVM for each master. */
TestSuite(yarn, .init = setup, .fini = teardown, .timeout = 300);

static const char *name_of_run(int run) {
    return shell("grep -aoE 'darn-[0-9a-f]{12}' .darn/%d/cluster/request", run);
}

static const char *reports(int run) {
    return shell("curl -qsSf \"$YARN_HTTP/%s\"", name_of_run(run));
}

/* A field of each of the run's applications, sorted, with a space between. */
static const char *reported(int run, const char *field) {
    scratch_write(".reports", reports(run));
    return shell("grep -oP '\\b%s: \\K\\w+' .reports | sort | xargs", field);
}

static void await_reported(int run, const char *field, const char *expected) {
    WAIT_UNTIL(strcmp(reported(run, field), expected) == 0);
}

Test(yarn, counts_words_and_repairs_polls_on_hdfs) {
    darn_copy("jobs/wordcount.lua README.md jobs/polls.lua samples/polls.txt");
    hdfs_put("README.md", "README.md");
    hdfs_put("polls.txt", "polls.txt");
    darn(EXIT_DONE, "run wordcount.lua $HDFS/README.md -o $HDFS/words.tsv -w 2 " ON_YARN);
    expect_same(hdfs_read("words.tsv"), local_result("wordcount.lua README.md"));
    await_reported(1, OUTCOME, "APP_SUCCEEDED");

    darn(EXIT_HELD, "run polls.lua $HDFS/polls.txt -o $HDFS/votes.tsv -w 2 --idle 1s " ON_YARN);
    await_reported(2, STATE, "FINISHED");
    repair_polls();
    darn(EXIT_DONE, "patch --retry");
    expect_same(hdfs_read("votes.tsv"), local_result("polls.lua polls.txt"));
    await_reported(2, OUTCOME, "APP_ENDED APP_SUCCEEDED");
}

static const char *staged(void) {
    return shell("curl -qsSf \"${HDFS_HTTP%%/*}/user/tester/.darn-staging?op=LISTSTATUS&"
                 "user.name=tester\"");
}

static void expect_secret_hidden(void) {
    expect_in(staged(), name_of_run(1));
    const char *secret = shell("cat .darn/secret");
    expect_no_process_shows(secret);
    expect_not_in(reports(1), secret);
    const char *holders =
        shell("cd \"$HADOOP_CONF_DIR/..\" && grep -rlF --exclude-dir=dfs -f '%s' . "
              "| xargs stat -c '%%n %%a' | sed 's|.*[/.]||' | sort -u",
              scratch_path(".darn/secret"));
    expect_text(holders, "secret 500");
}

Test(yarn, replaces_grows_shrinks_adopts_and_is_cancelled) {
    write_gated_count();
    darn(EXIT_DONE, "run " GATED_COUNT " -w 1 --detach --time 1h --queue default " ON_YARN);
    gate_await("last");
    expect_secret_hidden();
    expect_in(reports(1), "used_resources { memory: 768 ");
    long seconds_left = strtol(reported(1, "remaining_time"), NULL, 10);
    cr_assert(seconds_left > 3400 && seconds_left <= 3600, "%ld", seconds_left);

    long killed = pid_of_worker("w1");
    cr_assert(kill((pid_t)killed, SIGKILL) == 0);
    darn(EXIT_DONE, "eval 'darn.config.workers = 3'");
    WAIT_UNTIL(pid_of_worker("w1") != killed);
    await_workers("w1 w2 w3");

    long survivor = pid_of_worker("w1");
    kill_master();
    darn(EXIT_DONE, "resume --detach");
    darn(EXIT_DONE, "eval 'darn.config.workers = 4'");
    await_workers("w1 w2 w3 w4");
    darn(EXIT_DONE, "eval 'darn.config.workers = 2'");
    await_reported(1, "num_used_containers", "2");
    cr_assert_eq(pid_of_worker("w1"), survivor);

    shell("curl -qsSf -X DELETE \"$YARN_HTTP/%s\"", name_of_run(1));
    await_reported(1, STATE, "KILLED RUNNING");
    WAIT_UNTIL(process_has_ended((pid_t)survivor));
    await_workers("w1 w2");

    long last = pid_of_worker("w1");
    darn(EXIT_DONE, "cancel");
    await_reported(1, STATE, "FINISHED KILLED");
    await_reported(1, OUTCOME, "APP_KILLED APP_KILLED");
    WAIT_UNTIL(process_has_ended((pid_t)last));
    expect_not_in(staged(), name_of_run(1));
}

Test(yarn, shows_a_refusal_and_what_dying_workers_print) {
    write_gated_count();
    expect_in(darn(EXIT_FAILED, "run " GATED_COUNT " -w 1 --queue nowhere " ON_YARN).err,
              "unknown queue: nowhere");
    expect_in(darn(EXIT_FAILED, "run " GATED_COUNT " -w 1 " ON_YARN " --memory 900G").err,
              "Invalid resource request");
    await_reported(2, OUTCOME, "APP_FAILED");

    darn(EXIT_DONE, "run " GATED_COUNT " -w 1 --detach " ON_YARN
                    " --cluster-option \"darn.command= sh -c 'echo out of luck; exit 9'\"");
    const char *report = darn(EXIT_FAILED, "wait").err;
    expect_in(report, "w1 ended 3 times in a row");
    expect_in(report, "out of luck");
}
