#include "tests/e2e/cluster/managed_rig.h"

#include <signal.h>

void write_gated_count(void) {
    shell("seq 8 >in.txt");
    write_job("job.combine = 'sum'\n"
              "function job.map(line, emit)\n"
              "  if line == '8' then gate('last') end\n"
              "  io.open('mapped', 'a'):write(line, '\\n'):close()\n"
              "  emit(line, 1)\n"
              "end");
}

void await_workers(const char *names) {
    darn_await_json("status", "[.workers[].name] | sort | join(\" \")", names);
}

long pid_of_worker(const char *name) {
    return darn_number("status", "[.workers[] | select(.name == \"%s\") | .pid][0] // 0", name);
}

void kill_master(void) {
    const char *run = darn_json("status", ".id");
    cr_assert_eq(kill(master_pid(), SIGKILL), 0);
    /* Its last thread may have the lock for a moment after the process is seen to end. */
    shell("flock .darn/%s/lock true", run);
}

void cancel_unfinished_runs(void) {
    shell("darn runs --json | jq -r '.[] | select(.state != \"done\" and .state != "
          "\"cancelled\").id' "
          "| xargs -r -n 1 darn cancel --run || true");
}

void repair_polls(void) {
    edit_file("polls.lua", "  if region",
              "  local day, month, year = timestamp:match('^(%d+)-(%d+)-(%d+)$')\n"
              "  if day then timestamp = os.time({ year = year, month = month, day = day }) end\n"
              "  if region");
}

const char *local_result(const char *arguments) {
    shell("DARN_HOME=local darn run -w 1 %s >local.tsv", arguments);
    const char *result = scratch_read("local.tsv");
    cr_assert(*result);
    return result;
}

void expect_no_process_shows(const char *text) {
    const char *nodes = darn_json("status", "[.master.pid, .workers[].pid] | join(\" \")");
    const char *shown = shell("cd /proc && for node in %s; do "
                              "for process in $node $(cat $node/task/*/children); do "
                              "cat $process/cmdline $process/environ; done; done | tr '\\0' ' '",
                              nodes);
    expect_in(shown, " worker --name w1 ");
    expect_in(shown, " PATH=");
    expect_not_in(shown, text);
}
