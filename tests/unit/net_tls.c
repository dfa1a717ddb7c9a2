#include "core/base/memory.h"
#include "core/net/channel.h"
#include "core/net/cluster_secret.h"
#include "core/net/gate.h"
#include "core/net/tcp.h"
#include "tests/support/darn.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_BYTES = 1 << 20 };

static struct arena arena;
static struct error err;
static uv_loop_t loop;
static pid_t server;

static void tear_down(void) {
    if (server) {
        kill(server, SIGKILL);
        waitpid(server, NULL, 0);
    }
    arena_free(&arena);
    scratch_remove();
}

TestSuite(net_tls, .init = scratch_enter, .fini = tear_down, .timeout = 60);

/* The server, in a child process: it answers a READ with a megabyte, or with its count of READs if
 * the offset is 1, and sends any other message back. */

static bool answer(void *owner, const struct frame *frame, void *message) {
    static char megabyte[REPLY_BYTES];
    static size_t reads;
    struct link *link = *(struct link **)owner;
    if (frame->kind != MESSAGE_READ) {
        link_forward(link, frame);
        return true;
    }
    size_t size = ((struct read_request *)message)->offset == 1 ? reads : sizeof megabyte;
    reads++;
    link_send(link, MESSAGE_BYTES, &(struct read_reply){{megabyte, size}});
    return true;
}

static void on_arrival(void *owner, struct wire *wire, const struct hello *hello) {
    (void)owner;
    static const struct link_handlers HANDLERS = {answer, free};
    struct link **link = memory_zeroed(1, sizeof(struct link *));
    *link = link_welcome(wire, hello, &HANDLERS, link);
    link_throttle(*link);
}

static _Noreturn void serve(const char *text, int report) {
    struct gate_plan plan = {.on_arrival = on_arrival};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&loop);
    struct gate *gate =
        cluster_secret_create("secret", NULL, &err) && address_parse(text, &plan.address, &err)
            ? gate_listen(&loop, &plan, &err)
            : NULL;
    if (gate && write(report, gate_address(gate), sizeof plan.address) > 0) {
        uv_run(&loop, UV_RUN_DEFAULT);
    }
    _exit(1);
}

static const char *start_server(const char *text, const char *own_secret) {
    int ends[2];
    cr_assert(pipe(ends) == 0);
    server = fork();
    if (server == 0) serve(text, ends[1]);
    close(ends[1]);
    struct address address;
    cr_assert(read(ends[0], &address, sizeof address) == sizeof address);
    close(ends[0]);
    cr_assert(cluster_secret_create(own_secret, NULL, &err), "%s", err.message);
    return address_format(&address, &arena);
}

static struct channel *connect_to(const char *address) {
    bool absent;
    struct channel *channel = channel_connect(address, &absent, &err);
    cr_assert(channel, "%s", err.message);
    return channel;
}

static struct slice exchange(struct channel *channel, enum message_kind kind, const void *message) {
    struct frame frame;
    struct read_reply reply;
    cr_assert(channel_send(channel, kind, message, &err) &&
                  channel_receive(channel, &frame, &err) &&
                  message_decode(&frame, &arena, &reply, &err),
              "%s", err.message);
    return reply.bytes;
}

static void expect_echo(struct channel *channel, size_t size) {
    char *bytes = arena_allocate(&arena, size);
    for (size_t i = 0; i < size; i++) bytes[i] = (char)(i * i >> 7);
    struct read_reply sent = {{bytes, size}};
    cr_assert(slice_equal(exchange(channel, MESSAGE_BYTES, &sent), sent.bytes));
}

static void expect_refusal(const char *address, const char *words) {
    bool absent;
    cr_assert_null(channel_connect(address, &absent, &err));
    cr_assert_not(absent);
    expect_in(err.message, words);
}

/* A link in the test's own process. */

static struct link *client;
static struct wire_ending ending;

static bool take_nothing(void *owner, const struct frame *frame, void *message) {
    (void)owner, (void)frame, (void)message;
    return false;
}

static void on_end(void *owner) {
    (void)owner;
    ending = *link_ending(client);
}

static void connect_link(const char *address) {
    static const struct link_handlers HANDLERS = {take_nothing, on_end};
    uv_loop_init(&loop);
    client = link_connect(&loop, address, &HANDLERS, NULL);
}

static void await_ending(const char *words, bool is_refusal) {
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&loop), 0);
    expect_in(ending.reason.message, words);
    cr_assert_eq(ending.is_refusal, is_refusal);
}

Test(net_tls, addresses_are_read_and_written) {
    const char *cases[][2] = {{"7070", "127.0.0.1:7070"},
                              {"node1:0/3", "node1:0/3"},
                              {"[::1]:80/3/ab", "[::1]:80/3/ab"},
                              {"7070/2", "127.0.0.1:7070/2"}};
    struct address address;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(address_parse(cases[i][0], &address, &err), "%s", err.message);
        expect_text(address_format(&address, &arena), cases[i][1]);
    }
    const char *wrong[] = {"",     "node1",   "node1:", ":80",      "::1:80",
                           "[::1", "a:65536", "a:-1",   "a:1/2/3/4"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        cr_assert_not(address_parse(wrong[i], &address, &err), "%s", wrong[i]);
        expect_in(err.message, "write HOST:PORT");
    }
}

Test(net_tls, a_secret_file_is_private_and_whole) {
    cr_assert_not(cluster_secret_load("absent", NULL, &err));
    expect_in(err.message, "there is no secret in absent; copy the file");
    chmod(scratch_write("short", "hunter2\n"), 0600);
    cr_assert_not(cluster_secret_create("short", NULL, &err));
    expect_in(err.message, "short is too short");
    chmod(scratch_write("open", arena_format(&arena, "%064d\n", 7)), 0640);
    cr_assert_not(cluster_secret_load("open", NULL, &err));
    expect_in(err.message, "run: chmod 600 open");
    cr_assert_null(cluster_secret());

    cr_assert(cluster_secret_create("new", NULL, &err));
    struct stat facts;
    cr_assert(stat("new", &facts) == 0 && (facts.st_mode & ALLPERMS) == 0600);
    expect_text(scratch_list("."), "new open short");
}

Test(net_tls, frames_of_any_size_cross) {
    struct channel *channel = connect_to(start_server("0", "secret"));
    for (size_t size = 1; size < 8 << 20; size *= 7) expect_echo(channel, size);
    channel_close(channel);
}

Test(net_tls, a_different_secret_is_refused) {
    const char *address = start_server("0", "other");
    expect_refusal(address, "has a different secret; copy its secret file");
    connect_link(address);
    await_ending("has a different secret", true);
}

Test(net_tls, a_port_that_has_passed_to_another_run_is_refused) {
    const char *address = start_server("0/1/aa", "secret");
    channel_close(connect_to(address));
    expect_refusal(arena_format(&arena, "%sb", address), "belongs to another run");
    connect_link(arena_format(&arena, "%sb", address));
    await_ending("belongs to another run", true);
}

Test(net_tls, a_forked_child_cannot_use_or_spoil_a_channel) {
    struct channel *channel = connect_to(start_server("0", "secret"));
    pid_t child = fork();
    if (child == 0) {
        bool has_sent = channel_send(channel, MESSAGE_PAUSE, NULL, &err);
        channel_close(channel);
        _exit(has_sent);
    }
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    expect_echo(channel, 10);
    channel_close(channel);
}

Test(net_tls, a_frozen_server_hangs_no_channel) {
    const char *address = start_server("0", "secret");
    struct channel *channel = connect_to(address);
    channel_set_patience(channel, 100);
    kill(server, SIGSTOP);
    struct frame frame;
    cr_assert_not(channel_receive(channel, &frame, &err));
    expect_in(err.message, "has been silent for 0.1s");
    channel_close(channel);
    bool absent;
    cr_assert_null(channel_connect_within(address, 100, &absent, &err));
    cr_assert(absent);
}

static void stall_then_freeze_server(uv_timer_t *timer) {
    cr_assert_not(*ending.reason.message, "%s", ending.reason.message);
    if (!timer->data) {
        timer->data = timer;
        poll(NULL, 0, 800);
    } else {
        kill(server, SIGSTOP);
        uv_close((uv_handle_t *)timer, NULL);
    }
}

static bool start_watching(void *owner, const struct frame *frame, void *message) {
    (void)owner, (void)frame, (void)message;
    static uv_timer_t timer;
    link_watch(client, 600);
    uv_timer_init(&loop, &timer);
    uv_timer_start(&timer, stall_then_freeze_server, 0, 1000);
    return true;
}

Test(net_tls, a_watched_link_outlasts_its_own_stall_but_not_its_peers) {
    static const struct link_handlers HANDLERS = {start_watching, on_end};
    connect_link(start_server("0", "secret"));
    link_hand_over(client, &HANDLERS, NULL);
    link_send(client, MESSAGE_PAUSE, NULL);
    await_ending("has been silent for 0.6s", false);
}

Test(net_tls, requests_wait_while_their_replies_are_unread) {
    enum { REQUESTS = 64 };
    const char *address = start_server("0", "secret");
    struct channel *greedy = connect_to(address);
    for (int i = 0; i < REQUESTS; i++) {
        cr_assert(channel_send(greedy, MESSAGE_READ, &(struct read_request){0}, &err));
    }
    struct channel *other = connect_to(address);
    cr_assert_lt(exchange(other, MESSAGE_READ, &(struct read_request){.offset = 1}).size,
                 REQUESTS / 2);
    struct frame frame;
    for (int i = 0; i < REQUESTS; i++) cr_assert(channel_receive(greedy, &frame, &err));
    channel_close(greedy);
    channel_close(other);
}

Test(net_tls, nobody_there_is_no_refusal) {
    const char *address = start_server("0", "secret");
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    server = 0;
    connect_link(address);
    await_ending("Connection refused", false);
}
