#include "tests/e2e/cluster/fault_rig.h"

#include "tests/e2e/engine_rig.h"

#include <stdio.h>

#define LOG "gateway/.darn/1/log"

static const char *path_on(const struct host *host, const char *format, const char *place) {
    char name[64];
    snprintf(name, sizeof name, format, place);
    return host_path(host, name);
}

void trap_set(const struct host *host, const char *place, unsigned visit) {
    shell("echo %u >%s", visit, path_on(host, "trap.%s", place));
}

void trap_await(const struct host *host, const char *place) {
    const char *sign = path_on(host, "%s.reached", place);
    WAIT_UNTIL(scratch_exists(sign));
}

void trap_open(const struct host *host, const char *place) {
    scratch_write(path_on(host, "%s.open", place), "");
}

struct background *fault_start_run(const char *options) {
    struct background *run =
        darn_start("run job.lua --master %s %s %s %s", cluster_address(), options,
                   strstr(options, "--silence") ? "" : "--silence 1.5",
                   strstr(options, "--grace") ? "" : "--grace 0.5");
    WAIT_UNTIL(scratch_exists(LOG) || darn_has_ended(run));
    cr_assert(scratch_exists(LOG), "%s", darn_err(run));
    setenv("DARN_HOME", scratch_path("gateway/.darn"), true);
    return run;
}

long fault_count_logged(const char *words) {
    return (long)count_in(scratch_read(LOG), words);
}

void fault_await_logged(const char *words) {
    WAIT_UNTIL(fault_count_logged(words) > 0);
}
