/* Queries through a gateway, to agents and to the workers of a run. */
#include "core/launch/respondents.h"
#include "storage/telemetry/store.h"
#include "tests/e2e/cluster/cluster_rig.h"

#include <signal.h>

#define SAYINGS "query grep.ndlog said --silence 60"

static struct background *gateway;

static void set_up(void) {
    cluster_setup();
    gateway = cluster_start_gateway(NULL);
    setenv("DARN_MASTER", cluster_address(), true);
    scratch_write("grep.ndlog", "input ask. output found. found(@F, Me, T) :- ask(@Me, F, Word),\n"
                                "    Log{@Me, text: T}, f_contains(T, Word).\n");
    scratch_write("a/logs/app.log", "a said 1\n");
    scratch_write("b/logs/app.log", "b said 2\nb said 3\n");
    write_job("job.input = darn.range(1, 2)\n"
              "function job.map(n) print('job said ' .. n) if n == 2 then gate('%s') end end",
              scratch_path("half"));
}

TestSuite(queries, .init = set_up, .fini = cluster_teardown, .timeout = 120);

Test(queries, agents_are_picked_by_name_or_label_and_a_dead_one_is_missed) {
    expect_in(darn(EXIT_REFUSED, SAYINGS).err, "the cluster has no nodes");
    cluster_start_agent(NULL, "a", "--logs logs --label rack=1 -w 2");
    struct background *b = cluster_start_agent(NULL, "b", "--logs logs --label rack=2");
    expect_text(darn(EXIT_DONE, SAYINGS).out, "a\ta said 1\nb\tb said 2\nb\tb said 3\n");
    expect_text(darn_json(SAYINGS " --on rack=1", ".nodes"), "[\"a\",\"a-1\",\"a-2\"]");

    darn_signal(b, SIGKILL);
    WAIT_UNTIL(strstr(darn_err(gateway), "b left"));
    struct ending partial = darn(EXIT_PARTIAL, SAYINGS " --on a,b");
    expect_text(partial.out, "a\ta said 1\n");
    expect_in(partial.err, "partial: without b: it is not connected\n");
    expect_in(darn(EXIT_FAILED, SAYINGS " --on b").err, "b: it is not connected");
    cluster_start_agent(NULL, "b", "--logs logs");
    expect_text(darn_json(SAYINGS " --on a,b", ".nodes"), "[\"a\",\"b\"]");
}

Test(queries, a_crowded_node_turns_a_query_away_until_another_ends) {
    cluster_start_agent(NULL, "a", "--logs logs --query-only");
    scratch_write("idle.ndlog", "output up. up(@\"front\", Me) :- periodic(@Me, _, 600).");
    struct background *idle[RESPONDENT_LIMIT];
    for (size_t i = 0; i < RESPONDENT_LIMIT; i++) {
        idle[i] = darn_start("query idle.ndlog --follow --silence 60");
        WAIT_UNTIL(strstr(darn_out(idle[i]), "+\ta\n"));
    }
    expect_in(darn(EXIT_FAILED, SAYINGS).err, "a: it is answering as many queries as it may");
    darn_signal(idle[0], SIGINT);
    WAIT_UNTIL(strstr(darn(ANY_STATUS, SAYINGS).out, "a said 1"));
    for (size_t i = 1; i < RESPONDENT_LIMIT; i++) darn_signal(idle[i], SIGINT);
    for (size_t i = 0; i < RESPONDENT_LIMIT; i++) darn_finish(idle[i], EXIT_INTERRUPTED);
}

Test(queries, a_standing_query_outlasts_its_gateway) {
    cluster_start_agent(NULL, "a", "--logs logs --query-only");
    struct background *query = darn_start(SAYINGS " --follow");
    WAIT_UNTIL(strstr(darn_out(query), "+\ta\ta said 1\n"));
    cluster_stop(gateway);
    WAIT_UNTIL(strstr(darn_err(query), "partial: without a"));
    scratch_append("a/logs/app.log", "a said more\n");
    cluster_start_gateway(NULL);
    WAIT_UNTIL(strstr(darn_out(query), "+\ta\ta said more\n"));
    darn_signal(query, SIGINT);
    darn_finish(query, EXIT_INTERRUPTED);
}

static void expect_run_is_seen_while_it_runs_and_after(const char *sayings) {
    gate_await("half");
    WAIT_UNTIL(strstr(darn(ANY_STATUS, SAYINGS " --on w").out, "w\tjob said 1\n"));
    gate_open("half");
    darn(EXIT_DONE, "wait");
    WAIT_UNTIL(strcmp(darn(ANY_STATUS, SAYINGS).out, sayings) == 0);
}

Test(queries, a_query_only_node_takes_no_part_in_a_run) {
    struct background *bystander = cluster_start_agent(NULL, "a", "--logs logs --query-only");
    struct background *worker = cluster_start_agent(NULL, "w", "");
    darn(EXIT_DONE, "run job.lua --split-size 1 --detach");
    static const char ALL[] = "a\ta said 1\nw\tjob said 1\nw\tjob said 2\n";
    expect_run_is_seen_while_it_runs_and_after(ALL);
    expect_in(darn(EXIT_REFUSED, "eval --on a 1").err, "this run has no node 'a'");
    expect_not_in(darn_err(bystander), "working for run");
    shell("rm -r w/.darn/worker-w/telemetry");
    expect_text(darn(EXIT_DONE, SAYINGS).out, ALL);
    cluster_stop(worker);
    WAIT_UNTIL(strstr(darn_err(gateway), "w left"));
    expect_text(darn(EXIT_DONE, SAYINGS).out, ALL);
}

Test(queries, a_run_ends_while_a_standing_query_watches_it) {
    cluster_start_agent(NULL, "w", "");
    struct background *run = darn_start("run job.lua --split-size 1");
    gate_await("half");
    struct background *query = darn_start(SAYINGS " --follow");
    WAIT_UNTIL(strstr(darn_out(query), "+\tw\tjob said 1\n"));
    gate_open("half");
    expect_in(darn_finish(run, EXIT_DONE).err, "done");
    WAIT_UNTIL(strstr(darn_out(query), "+\tw\tjob said 2\n"));
    darn_signal(query, SIGINT);
    darn_finish(query, EXIT_INTERRUPTED);
}

Test(queries, what_a_job_printed_leaves_its_worker_with_the_run) {
    cluster_start_agent(NULL, "w", "");
    gate_open("half");
    darn(EXIT_DONE, "run job.lua");
    WAIT_UNTIL(!*shell("find w/.darn/worker-w -mindepth 2 -maxdepth 2 ! -path '*/telemetry/*'"));
    expect_text(darn(EXIT_DONE, SAYINGS).out, "w\tjob said 1\nw\tjob said 2\n");
    /* Without the master's copy, the worker is asked. */
    shell("rm -r gateway/.darn/1/telemetry/w");
    expect_text(darn(ANY_STATUS, SAYINGS).out, "");
    expect_in(darn(ANY_STATUS, "query nodes").out, "w\t");
}

static bool has_printed_lines(const char *folder, const char *token) {
    struct telemetry_place place = {"a", scratch_path(folder), token};
    struct error err;
    struct telemetry_snapshot *snapshot = telemetry_snapshot_take(&place, &err);
    cr_assert(snapshot, "%s", err.message);
    struct telemetry_position position = {.table = TELEMETRY_LOG};
    bool has_any = telemetry_snapshot_next(snapshot, &position, &(struct slice){0});
    telemetry_snapshot_close(snapshot);
    return has_any;
}

Test(queries, a_worker_with_logs_keeps_what_a_job_printed_until_the_run_is_cleaned) {
    static const char STORE[] = "a/.darn/worker-a/telemetry/a";
    cluster_start_agent(NULL, "a", "--logs logs");
    gate_open("half");
    darn(EXIT_DONE, "run job.lua");
    const char *token = darn_json("status", ".token");
    cluster_stop(gateway);
    gateway = cluster_start_gateway(NULL);
    WAIT_UNTIL(*shell("find a/.darn/worker-a -name %s -empty 2>/dev/null || true", token));
    WAIT_UNTIL(strstr(darn(ANY_STATUS, SAYINGS).out, "a\tjob said 2\n"));
    cr_assert(has_printed_lines(STORE, token));
    WAIT_UNTIL(darn(ANY_STATUS, "clean").status == EXIT_DONE);
    WAIT_UNTIL(!has_printed_lines(STORE, token));
}

/* As are those of Slurm and YARN. */
Test(queries, a_worker_of_one_run_is_reached_through_its_master) {
    darn(EXIT_DONE, "run job.lua --split-size 1 --detach");
    struct background *worker =
        darn_start("worker --master %s --run 1 --name w --dir node", cluster_address());
    expect_run_is_seen_while_it_runs_and_after("w\tjob said 1\nw\tjob said 2\n");
    darn_finish(worker, EXIT_DONE);
}

Test(queries, an_aggregates_only_node_counts_and_shows_nothing) {
    cluster_start_agent(NULL, "a", "--logs logs --query-only");
    cluster_start_agent(NULL, "b", "--logs logs --aggregates-only");
    struct ending partial = darn(EXIT_PARTIAL, SAYINGS);
    expect_text(partial.out, "a\ta said 1\n");
    expect_in(partial.err, "without b: grep.ndlog:1:40: the node releases only aggregates");
    darn(EXIT_REFUSED, SAYINGS " --on b");

    scratch_write("sum.ndlog", "relation n(value: int). output total.\n"
                               "adapter(n, \"lua\", \"*\", \"function(line) assert(line:find('2'), "
                               "line) return {2} end\").\n"
                               "total(@\"front\", Me, sum<V>) :- n(@Me, V).\n");
    struct ending summed = darn(EXIT_DONE, "query sum.ndlog --silence 60");
    expect_text(summed.out, "b\t2\n");
    expect_in(summed.err, "a said 1");
    expect_not_in(summed.err, "b said");
}
