#include "core/node/node.h"

#include "core/launch/attach.h"
#include "core/launch/process.h"
#include "core/launch/respondents.h"
#include "core/node/master/master.h"
#include "core/node/porter.h"
#include "core/node/worker/guest.h"
#include "core/node/worker/worker.h"
#include "core/task/executor.h"
#include "core/task/far/station.h"
#include "debugger/eval/evaluator.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static uint32_t number_of(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

static int run_worker(char **arguments) {
    struct telemetry_place place = {.node = arguments[4], .folder = arguments[5], .tag = ""};
    struct worker_plan plan = {
        .number = number_of(arguments[0]),
        .epoch = number_of(arguments[1]),
        .folder = arguments[2],
        .master_address = arguments[3],
        .recorder = recorder_open(&place),
    };
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct error err;
    /* Failing to connect means only that the master finished or died first. */
    bool started = worker_start(&loop, &plan, &err) != NULL;
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    recorder_close(plan.recorder);
    return started ? 0 : 1;
}

/* It ends with its agent, whose successor will start another in the same folder. */
static int run_pool_worker(int count, char **arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if ((uint32_t)getppid() != number_of(arguments[0])) return 1;
    return guest_main(&(struct guest_plan){
        .name = arguments[1],
        .folder = arguments[2],
        .master_address = arguments[3],
        .advertise = *arguments[4] ? arguments[4] : NULL,
        .agent_folder = arguments[5],
        .labels = {(const char **)arguments + 6, .count = (size_t)count - 6},
    });
}

/* A guest's child is also given its master's address and its folder. */
static bool take_station(int count, char **arguments) {
    if (count != 1 && count != 3) return false;
    station_set(
        (struct station){number_of(arguments[0]), arguments[1], count == 3 ? arguments[2] : NULL});
    return true;
}

static int run_master_job(const char *folder) {
    int lock, listener;
    struct error err;
    if (attach_become_master(folder, &lock, &listener, &err))
        return master_main(folder, lock, listener);
    fprintf(stderr, "darn: %s\n", err.message);
    return 1;
}

int node_main(int argument_count, char **arguments) {
    /* Started through /proc/self/exe, the process would be listed as "exe". */
    prctl(PR_SET_NAME, "darn");
    /* A write past a file-size limit should fail as it does on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    const char *role = argument_count > 0 ? arguments[0] : "";
    if (strcmp(role, "executor") == 0 && take_station(argument_count - 1, arguments + 1)) {
        return executor_main(NODE_CHANNEL_DESCRIPTOR, EXECUTOR_CURSOR_DESCRIPTOR);
    }
    if (strcmp(role, "evaluator") == 0 && take_station(argument_count - 1, arguments + 1)) {
        close(EXECUTOR_CURSOR_DESCRIPTOR);
        return evaluator_main(NODE_CHANNEL_DESCRIPTOR);
    }
    signal(SIGPIPE, SIG_IGN);
    if (strcmp(role, "porter") == 0) return porter_main(NODE_CHANNEL_DESCRIPTOR);
    if (strcmp(role, "respondent") == 0) return respondents_main(argument_count - 1, arguments + 1);
    if (strcmp(role, "worker") == 0 && argument_count == 7) return run_worker(arguments + 1);
    if (strcmp(role, "pool-worker") == 0 && argument_count >= 7)
        return run_pool_worker(argument_count - 1, arguments + 1);
    if (strcmp(role, "master") == 0 && argument_count == 2) {
        return master_main(arguments[1], MASTER_LOCK_DESCRIPTOR, MASTER_LISTENER_DESCRIPTOR);
    }
    if (strcmp(role, "master-job") == 0 && argument_count == 2) return run_master_job(arguments[1]);
    fputs("darn: 'darn node' is how darn starts its own processes; see: darn help\n", stderr);
    return 2;
}
