/* `darn master` and `darn worker` themselves, with no remote run. */
#include "core/net/channel.h"
#include "core/net/cluster_secret.h"
#include "tests/e2e/cluster/cluster_rig.h"

#include <signal.h>

static struct arena arena;
static struct error err;

static void tear_down(void) {
    arena_free(&arena);
    cluster_teardown();
}

TestSuite(services, .init = cluster_setup, .fini = tear_down, .timeout = 120);

static struct channel *connect_to(const char *route) {
    bool absent;
    cr_assert(cluster_secret_load(NULL, ".", &err), "%s", err.message);
    return channel_connect(arena_format(&arena, "%s/%s", cluster_address(), route), &absent, &err);
}

Test(services, a_master_makes_a_private_secret_and_listens_on_loopback) {
    unsetenv(CLUSTER_SECRET_VARIABLE);
    struct background *gateway = darn_start("master --listen 0");
    WAIT_UNTIL(strchr(darn_out(gateway), '\n'));
    expect_in(darn_out(gateway), "127.0.0.1:");
    expect_text(shell("stat -c '%%a %%s' .darn/secret"), "600 65");
    expect_in(darn(EXIT_REFUSED, "master --listen 0").err, "another 'darn master' serves");
    expect_in(darn_finish(shell_start("DARN_HOME=other darn master --listen %s", darn_out(gateway)),
                          EXIT_REFUSED)
                  .err,
              "Address already in use");
    write_job("job.input = darn.range(1, 2)\nfunction job.map(number, emit) emit(number) end");
    darn(EXIT_REFUSED, "run job.lua -o .darn/secret");
    const char *log = cluster_stop(gateway).err;
    expect_in(log, "made the secret");
    expect_not_in(log, shell("cat .darn/secret"));
    expect_idle();
}

Test(services, a_wrong_call_names_the_next_step) {
    cluster_start_gateway(NULL);
    const char *cases[][2] = {
        {"--name all", "give another --name"},
        {"--name ../up", "cannot name a worker"},
        {"--label rack", "--label takes KEY=VALUE"},
        {"--advertise node1:80", "a host alone"},
        {"--secret-file absent", "there is no secret in absent"},
        {"--run 1 -w 2", "--run"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_in(darn(EXIT_REFUSED, "worker --master %s %s", cluster_address(), cases[i][0]).err,
                  cases[i][1]);
    }
    expect_in(darn(EXIT_REFUSED, "worker").err, "needs --master HOST:PORT");
    expect_in(darn(EXIT_REFUSED, "master --listen node1").err, "write HOST:PORT");
}

Test(services, two_workers_cannot_share_a_name) {
    struct background *gateway = cluster_start_gateway(NULL);
    struct background *first = cluster_start_agent(NULL, "a", "-w 2 --label rack=3");
    expect_in(darn_err(gateway), "with 2 workers, rack=3");
    const char *rivals[] = {"--name a", "--name a-2", "--name a --dir a/.darn"};
    for (size_t i = 0; i < COUNT_OF(rivals); i++) {
        expect_in(darn(EXIT_REFUSED, "worker --master %s %s", cluster_address(), rivals[i]).err,
                  "too; give this one another --name");
    }
    expect_not_in(cluster_stop(first).err, "trying again");
}

Test(services, an_agent_waits_for_a_gateway_that_is_away) {
    struct background *gateway = cluster_start_gateway(NULL);
    struct background *agent = cluster_start_agent(NULL, "a", "");
    cluster_stop(gateway);
    WAIT_UNTIL(strstr(darn_err(agent), "Connection refused; trying again"));
    cluster_start_gateway(NULL);
    WAIT_UNTIL(count_in(darn_err(agent), "joined") == 2);
}

Test(services, an_agent_that_restarts_unseen_takes_its_own_place) {
    struct host *host = host_add("a");
    struct background *gateway = cluster_start_gateway(NULL);
    struct background *agent = cluster_start_agent(host, "a", "");
    /* It comes back under another address, so the end of its connection never arrives. */
    host_cut(host);
    darn_signal(agent, SIGKILL);
    darn_finish(agent, 128 + SIGKILL);
    shell("%s ip address flush dev eth0 && %s ip address add 10.77.0.99/24 dev eth0",
          host_prefix(host), host_prefix(host));
    host_mend(host);
    cluster_start_agent(host, "a", "");
    expect_in(darn_err(gateway), "a joined from 10.77.0.99");
    expect_not_in(darn_err(gateway), "refused");
}

Test(services, a_host_that_is_cut_off_is_missed_and_comes_back) {
    struct host *host = host_add("a");
    struct background *gateway = cluster_start_gateway(host_add("gateway"));
    struct background *agent = cluster_start_agent(host, "a", "");
    host_cut(host);
    WAIT_UNTIL(strstr(darn_err(gateway), "has been silent") &&
               strstr(darn_err(agent), "has been silent"));
    host_mend(host);
    WAIT_UNTIL(count_in(darn_err(agent), "joined") == 2);
}

Test(services, ipv6_works) {
    struct host *host = host_add("a");
    struct background *gateway =
        shell_start("exec %s darn master --listen '[::1]:7070'", host_prefix(host));
    WAIT_UNTIL(*darn_out(gateway) || darn_has_ended(gateway));
    cr_assert_str_eq(darn_out(gateway), "[::1]:7070\n", "%s", darn_err(gateway));
    struct background *agent =
        shell_start("exec %s darn worker --master '[::1]:7070' --name a", host_prefix(host));
    WAIT_UNTIL(strstr(darn_err(gateway), "a joined from [::1]:"));
    cluster_stop(agent);
    cluster_stop(gateway);
}

Test(services, a_route_starts_the_master_and_carries_large_replies) {
    enum { REQUESTS = 40 };
    setenv("DARN_HOME", scratch_make_folder("gateway/.darn"), true);
    write_job("job.input = darn.range(1, 2000)\n"
              "function job.map(number, emit) emit(string.rep('x', 1000)) end");
    darn(EXIT_DONE, "run job.lua -w 1 >result");
    cluster_start_gateway(NULL);
    cr_assert_null(connect_to("2"));
    expect_in(err.message, "there is no run '2'");
    cr_assert_null(connect_to("1/0123456789abcdef"));
    expect_in(err.message, "is another run");
    shell("cp -R gateway/.darn/1 gateway/.darn/3 && chown nobody gateway/.darn/3");
    cr_assert_null(connect_to("3"));
    expect_in(err.message, "there is no run '3'");
    shell("rm -r gateway/.darn/3");

    struct channel *channel =
        connect_to(arena_format(&arena, "1/%s", darn_json("status", ".token")));
    cr_assert(channel, "%s", err.message);
    for (int i = 0; i < REQUESTS; i++) {
        cr_assert(
            channel_send(channel, MESSAGE_READ, &(struct read_request){RUN_FILE_RESULT, 0}, &err));
    }
    struct slice result = scratch_read_bytes("result");
    for (int i = 0; i < REQUESTS; i++) {
        struct frame frame;
        struct read_reply reply;
        cr_assert(channel_receive(channel, &frame, &err) &&
                      message_borrow(&frame, &arena, &reply, &err),
                  "%s", err.message);
        cr_assert(reply.bytes.size > 100000 && slice_starts_with(result, reply.bytes));
    }
    channel_close(channel);
}
