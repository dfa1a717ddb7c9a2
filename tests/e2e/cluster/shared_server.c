#include "tests/e2e/cluster/shared_server.h"

#include <criterion/hooks.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOT_VARIABLE "DARN_SHARED_SERVERS"

static const char *const NAMES[] = {"hadoop", "seaweedfs"};

/* These belong to the process that runs the tests, since nothing may outlive a test's own. */
static char root[] = "/tmp/darn-servers-XXXXXX";
static FILE *keepers[COUNT_OF(NAMES)];

ReportHook(PRE_ALL)(struct criterion_test_set *tests) {
    (void)tests;
    if (!mkdtemp(root) || chmod(root, 0755) != 0) abort();
    setenv(ROOT_VARIABLE, root, true);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char *command = memory_format("cd \"$DARN_SOURCE/tests/e2e/cluster/servers\" && "
                                      "mkdir %1$s/%2$s && exec ./keep %1$s/%2$s \"$PWD/%2$s\"",
                                      root, NAMES[i]);
        keepers[i] = popen(command, "we"); // NOLINT(cert-env33-c): the command is ours.
        free(command);
    }
}

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    (void)stats;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (keepers[i]) pclose(keepers[i]);
    }
    rmdir(root);
}

const char *shared_server_folder(const char *name) {
    return shell("cd \"$" ROOT_VARIABLE "/%s\" && : >wanted && pwd", name);
}

static bool has_made(const char *folder, const char *file) {
    const char *state = shell("cd '%s' && if [ -e ended ]; then echo ended; tail -n 40 log; "
                              "elif [ -e '%s' ]; then echo made; fi",
                              folder, file);
    cr_assert(*state != 'e', "the server in %s has %s", folder, state);
    return *state;
}

const char *shared_server_await(const char *name, const char *file) {
    const char *folder = shared_server_folder(name);
    WAIT_UNTIL(has_made(folder, file));
    return shell("cat '%s/%s'", folder, file);
}

void forget_storage_settings(void) {
    forget_variables("@(AWS_*|HADOOP_*|*_proxy)");
    setenv("HOME", scratch_make_folder("home"), true);
}
