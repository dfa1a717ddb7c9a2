#include "tests/e2e/cluster/slurm_rig.h"

#include "core/net/tcp.h"
#include "tests/e2e/cluster/managed_rig.h"

#include <unistd.h>

static struct background *slurm;

void slurm_setup(void) {
    darn_setup();
    struct address places[3];
    int listeners[COUNT_OF(places)];
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct error err;
        places[i] = (struct address){.host = "127.0.0.1"};
        listeners[i] = tcp_listen(&places[i], &err);
        cr_assert(listeners[i] >= 0, "%s", err.message);
    }
    for (size_t i = 0; i < COUNT_OF(places); i++) close(listeners[i]);

    scratch_make_folder("disks");
    scratch_make_folder("slurm");
    setenv("SLURM_CONF", scratch_path("slurm/slurm.conf"), true);
    slurm =
        shell_start("cd slurm && exec \"$DARN_SOURCE/tests/e2e/cluster/servers/slurm\" %u %u %u",
                    places[0].port, places[1].port, places[2].port);
    WAIT_UNTIL(scratch_exists("slurm/n1.pid") && scratch_exists("slurm/n2.pid"));
    WAIT_UNTIL(strcmp(shell("sinfo -h -p main -t idle -o %%D || true"), "2") == 0);
}

void slurm_teardown(void) {
    cancel_unfinished_runs();
    darn_finish(slurm, 0);
    darn_teardown();
}

const char *slurm_queue(void) {
    return shell("squeue -h -o '%%j %%T' >.queue && "
                 "sed 's/.*-//' .queue | sort | paste -sd, | sed 's/,/, /g'");
}

void slurm_await_queue(const char *expected) {
    WAIT_UNTIL(strcmp(slurm_queue(), expected) == 0);
}

const char *slurm_job_of(const char *node) {
    return shell("squeue -h -o '%%j %%i' | sed -n 's/.*-%s //p'", node);
}

long slurm_count_jobs(void) {
    return shell_number("squeue -h -t all | wc -l");
}
