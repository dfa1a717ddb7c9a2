/* What a gateway and its agents do for the runs of their pool. */
#include "tests/e2e/cluster/cluster_rig.h"

#include <signal.h>

#define RESULT "0\t2550\n1\t2500\n"

static struct background *gateway, *agent;

/* Leaves run 1 halfway. The tests look at its files, since a command would start its master. */
static void set_up(void) {
    cluster_setup();
    gateway = cluster_start_gateway(NULL);
    agent = cluster_start_agent(NULL, "a", "");
    write_job("job.input = darn.range(1, 100)\n"
              "job.combine = 'sum'\n"
              "function job.map(number, emit)\n"
              "  if number == 50 then gate('%s') end\n"
              "  emit(number %% 2, number)\n"
              "end",
              scratch_path("half"));
    darn(EXIT_DONE, "run job.lua --split-size 10 --detach --master %s", cluster_address());
    gate_await("half");
    setenv("DARN_HOME", "gateway/.darn", true);
}

TestSuite(pool, .init = set_up, .fini = cluster_teardown, .timeout = 120);

static bool agent_keeps_a_run(void) {
    return *shell("find a/.darn/worker-a -mindepth 2 -maxdepth 2 ! -path '*/telemetry/*'");
}

static void expect_run_finishes_unasked(void) {
    gate_open("half");
    WAIT_UNTIL(strstr(darn_err(gateway), "run 1 is finished"));
    expect_text(scratch_read("gateway/.darn/1/result"), RESULT);
    WAIT_UNTIL(!agent_keeps_a_run());
}

Test(pool, a_killed_master_is_revived) {
    kill(master_pid(), SIGKILL);
    WAIT_UNTIL(strstr(darn_err(gateway), "the master of run 1 died"));
    expect_run_finishes_unasked();
}

Test(pool, a_stopped_gateway_stops_its_runs_until_it_starts_again) {
    pid_t master = master_pid();
    cluster_stop(gateway);
    WAIT_UNTIL(process_has_ended(master));
    cr_assert(agent_keeps_a_run());
    gateway = cluster_start_gateway(NULL);
    expect_run_finishes_unasked();
}

Test(pool, a_master_outlives_a_killed_gateway) {
    pid_t master = master_pid();
    darn_signal(gateway, SIGKILL);
    darn_finish(gateway, 128 + SIGKILL);
    gateway = cluster_start_gateway(NULL);
    WAIT_UNTIL(strstr(darn_err(gateway), "run 1 wants workers"));
    cr_assert_eq(master_pid(), master);
    expect_run_finishes_unasked();
}

Test(pool, a_paused_run_stays_paused) {
    darn(EXIT_DONE, "pause");
    cluster_stop(gateway);
    gateway = cluster_start_gateway(NULL);
    agent = cluster_start_agent(NULL, "b", "");
    expect_state("paused");
    cr_assert(agent_keeps_a_run());
    expect_not_in(darn_err(agent), "working for");
}

Test(pool, a_killed_worker_is_replaced) {
    kill(cluster_worker_pid(agent, "a"), SIGKILL);
    WAIT_UNTIL(strstr(darn_err(agent), "died in run 1: Killed"));
    expect_run_finishes_unasked();
}

Test(pool, workers_end_with_a_killed_agent) {
    pid_t worker = cluster_worker_pid(agent, "a");
    darn_signal(agent, SIGKILL);
    WAIT_UNTIL(process_has_ended(worker));
    agent = cluster_start_agent(NULL, "a", "");
    expect_run_finishes_unasked();
}

Test(pool, an_agent_that_was_away_deletes_only_what_is_over) {
    cluster_stop(agent);
    cr_assert(agent_keeps_a_run());
    darn(EXIT_DONE, "cancel");
    WAIT_UNTIL(strstr(darn_err(gateway), "run 1 is finished"));
    const char *own =
        shell("find a/.darn/worker-a -mindepth 2 -maxdepth 2 ! -path '*/telemetry/*'");
    const char *foreign =
        scratch_write("a/.darn/worker-a/0000000000000001/0000000000000002/a/data", "");
    cluster_start_agent(NULL, "a", "");
    WAIT_UNTIL(!scratch_exists(own));
    cr_assert(scratch_exists(foreign));
}

Test(pool, a_removed_run_is_deleted_from_its_workers) {
    darn(EXIT_DONE, "pause");
    cluster_stop(gateway);
    darn(EXIT_DONE, "clean --force");
    cr_assert(agent_keeps_a_run());
    cluster_start_gateway(NULL);
    WAIT_UNTIL(!agent_keeps_a_run());
}
