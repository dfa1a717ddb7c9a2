/* A cluster for the tests of `--master`. The test's own folder is the submitter's. */
#pragma once

#include "tests/e2e/cluster/cluster_rig.h"

struct remote_rig {
    struct host *head, *node, *laptop; /* NULL on loopback. */
    struct background *gateway;
};

/* Each starts a gateway and an agent called "a" with two workers, and sets $DARN_MASTER. */

static inline struct remote_rig remote_start_on(struct remote_rig rig) {
    rig.gateway = cluster_start_gateway(rig.head);
    cluster_start_agent(rig.node, "a", "-w 2");
    setenv("DARN_MASTER", cluster_address(), true);
    return rig;
}

static inline struct remote_rig remote_start_on_loopback(void) {
    return remote_start_on((struct remote_rig){0});
}

/* No two of the submitter, the gateway, the agent and the laptop share a disk. */
static inline struct remote_rig remote_start_apart(void) {
    struct remote_rig rig = {.head = host_add("head")};
    rig.node = host_add("node");
    rig.laptop = host_add("laptop");
    return remote_start_on(rig);
}

static inline long count_files_under(const char *folder, const char *pattern) {
    return shell_number("find %s -type f -path '%s' | wc -l", folder, pattern);
}
