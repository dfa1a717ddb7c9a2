#include "tests/e2e/cluster/cluster_rig.h"

#include "core/base/clock.h"
#include "core/base/list.h"
#include "core/net/cluster_secret.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { STOP_PATIENCE_MS = 15000 };

struct host {
    const char *name, *address, *prefix;
    unsigned number;
};

DEFINE_LIST(node_list, struct background *);

static struct arena arena;
static struct node_list nodes;
static struct node_list keepers; /* Each holds a host's namespaces open. */
static struct background *last_gateway;
static const char *gateway_address;

void cluster_setup(void) {
    darn_setup();
    setenv(CLUSTER_SECRET_VARIABLE, scratch_path("secret"), true);
    shell("umask 077 && od -An -N32 -tx1 /dev/urandom | tr -d ' \\n' >secret");
}

/* Masters outlive a gateway that was killed, and have become the test's children. */
static void end_orphans(void) {
    pid_t orphans[64];
    size_t count = process_children(getpid(), orphans, COUNT_OF(orphans));
    for (size_t i = 0; i < count; i++) kill(orphans[i], SIGKILL);
}

static void stop_all(const struct node_list *list) {
    LIST_EACH (node, list) {
        darn_signal(*node, SIGTERM);
        darn_signal(*node, SIGCONT);
    }
    uint64_t deadline_ms = clock_steady_ms() + STOP_PATIENCE_MS;
    LIST_EACH (node, list) {
        while (!darn_has_ended(*node) && clock_steady_ms() < deadline_ms) poll(NULL, 0, 2);
    }
}

void cluster_teardown(void) {
    bool lacks_gateway = last_gateway && darn_has_ended(last_gateway);
    stop_all(&nodes);
    stop_all(&keepers);
    if (lacks_gateway) end_orphans();
    nodes = keepers = (struct node_list){0};
    arena_free(&arena);
    darn_teardown();
}

/* Hosts */

static void make_switch(void) {
    cr_assert(unshare(CLONE_NEWNET) == 0, "these tests need root, to make network namespaces");
    shell("ip link set lo up && ip link add switch type bridge && "
          "ip address add " CLUSTER_OWN_HOST "/24 dev switch && ip link set switch up");
}

static long start_keeper(const char *disk) {
    const char *scratch = scratch_folder();
    struct background *keeper = shell_start(
        "exec unshare --net --mount sh -c 'mount --bind %s %s && cd %s && echo $$ && exec cat'",
        disk, scratch, scratch);
    LIST_PUSH_IN(&arena, &keepers, keeper);
    WAIT_UNTIL(strchr(darn_out(keeper), '\n') || darn_has_ended(keeper));
    cr_assert_not(darn_has_ended(keeper), "%s", darn_err(keeper));
    return strtol(darn_out(keeper), NULL, 10);
}

/* The host's sanitizer reports go where the harness looks, through the test's view of the disks. */
static const char *prefix_of(long keeper) {
    const char *log = arena_format(&arena, "/proc/%d/root%s", getpid(), scratch_path(".sanitizer"));
    return arena_format(
        &arena,
        "nsenter --target %ld --net --mount --wd env "
        "ASAN_OPTIONS=$ASAN_OPTIONS:log_path=%s UBSAN_OPTIONS=$UBSAN_OPTIONS:log_path=%s",
        keeper, log, log);
}

struct host *host_add(const char *name) {
    if (keepers.count == 0) make_switch();
    struct host *host = arena_zeroed(&arena, 1, sizeof *host);
    host->name = arena_copy_text(&arena, name);
    host->number = (unsigned)keepers.count + 2;
    host->address = arena_format(&arena, "10.77.0.%u", host->number);
    const char *disk = scratch_make_folder(host_path(host, "."));
    long keeper = start_keeper(disk);
    host->prefix = prefix_of(keeper);
    shell("cp -p secret %s && ip link add port%u type veth peer name eth0 netns %ld && "
          "ip link set port%u master switch up && "
          "%s sh -c 'ip link set lo up && ip address add %s/24 dev eth0 && ip link set eth0 up'",
          disk, host->number, keeper, host->number, host->prefix, host->address);
    return host;
}

const char *host_address(const struct host *host) {
    return host->address;
}

const char *host_path(const struct host *host, const char *name) {
    return scratch_path(arena_format(&arena, "disks/%s/%s", host->name, name));
}

const char *host_prefix(const struct host *host) {
    return host->prefix;
}

struct ending host_darn(const struct host *host, int status, const char *arguments, ...) {
    return darn_finish(shell_start("exec %s darn %s", host->prefix, EXPANDED(arguments)), status);
}

void host_cut(const struct host *host) {
    shell("ip link set port%u nomaster", host->number);
}

void host_mend(const struct host *host) {
    shell("ip link set port%u master switch", host->number);
}

/* Nodes */

static struct background *start_node(const struct host *host, const char *folder,
                                     const char *arguments) {
    struct background *node =
        host ? shell_start("exec %s darn %s", host->prefix, arguments)
             : shell_start("mkdir -p %s && cd %s && unset DARN_HOME && exec darn %s", folder,
                           folder, arguments);
    LIST_PUSH_IN(&arena, &nodes, node);
    return node;
}

struct background *cluster_start_gateway(const struct host *host) {
    const char *own = keepers.count ? CLUSTER_OWN_HOST : "127.0.0.1";
    const char *address = gateway_address
                              ? gateway_address
                              : arena_format(&arena, "%s:0", host ? host->address : own);
    struct background *gateway =
        start_node(host, "gateway", arena_format(&arena, "master --listen %s", address));
    WAIT_UNTIL(strchr(darn_out(gateway), '\n') || darn_has_ended(gateway));
    cr_assert_not(darn_has_ended(gateway), "%s", darn_err(gateway));
    last_gateway = gateway;
    struct slice printed = slice_of_text(darn_out(gateway));
    gateway_address = arena_copy(&arena, slice_take_line(&printed)).data;
    return gateway;
}

const char *cluster_address(void) {
    cr_assert(gateway_address, "no gateway has been started");
    return gateway_address;
}

struct background *cluster_start_agent(const struct host *host, const char *name,
                                       const char *options) {
    struct background *agent = start_node(
        host, name,
        arena_format(&arena, "worker --master %s --name %s %s", cluster_address(), name, options));
    WAIT_UNTIL(strstr(darn_err(agent), ": joined ") || darn_has_ended(agent));
    cr_assert_not(darn_has_ended(agent), "%s", darn_err(agent));
    return agent;
}

struct ending cluster_stop(struct background *node) {
    darn_signal(node, SIGTERM);
    return darn_finish(node, EXIT_DONE);
}

static pid_t last_worker_in(const char *log, const char *words) {
    static const char BEFORE_PID[] = "as process ";
    const char *last = NULL;
    for (const char *found = log; (found = strstr(found, words)); found++) last = found;
    const char *number = last ? strstr(last, BEFORE_PID) : NULL;
    return number ? (pid_t)strtol(number + strlen(BEFORE_PID), NULL, 10) : 0;
}

pid_t cluster_worker_pid(struct background *agent, const char *name) {
    const char *words = arena_format(&arena, " %s: working for run ", name);
    pid_t worker;
    WAIT_UNTIL((worker = last_worker_in(darn_err(agent), words)) != 0);
    return worker;
}
