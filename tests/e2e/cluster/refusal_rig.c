#include "tests/e2e/cluster/refusal_rig.h"

#include "core/net/channel.h"
#include "tests/e2e/cluster/stranger.h"
#include "tests/e2e/engine_rig.h"
#include "tests/support/darn.h"
#include "tests/support/random.h"

static struct arena arena;

static const struct slice OVERSIZED_FRAME = {"\xff\xff\xff\x7f\x01", FRAME_HEADER_BYTES};

static bool holds(struct slice bytes, const char *words) {
    return memmem(bytes.data, bytes.size, words, strlen(words)) != NULL;
}

static void expect_wrong_secret_refused(const char *endpoint) {
    shell("umask 077 && printf %%064d 1 >wrong");
    expect_in(darn(EXIT_REFUSED, "worker --master %s --name x --secret-file wrong", endpoint).err,
              arena_format(&arena, "%s has a different secret; copy its secret file", endpoint));
}

static void expect_no_secret_refused(const char *endpoint) {
    struct stranger *stranger = stranger_connect(endpoint);
    stranger_send_hello(stranger, &(struct hello){.protocol = PROTOCOL_VERSION});
    cr_assert_not(holds(stranger_await_end(stranger, &arena), "protocol"));
    const char *versions[] = {"-tls1_3", "-tls1_2"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct background *client =
            shell_start("openssl s_client %s -connect %s", versions[i], endpoint);
        expect_in(darn_finish(client, 1).out, "Cipher is (NONE)");
    }
}

/* Every other one begins as a TLS handshake does. */
static void expect_garbage_refused(const char *endpoint) {
    struct random random = {5};
    for (int i = 0; i < 40; i++) {
        struct buffer garbage = {0};
        if (i % 2) buffer_append(&garbage, "\x16\x03\x01\x3f\xff\x01\x01\xff\xff", 9);
        random_append(&random, &garbage, 100000, (struct slice){0});
        struct stranger *stranger = stranger_connect(endpoint);
        stranger_send(stranger, buffer_slice(&garbage));
        cr_assert_not(holds(stranger_await_end(stranger, &arena), "protocol"));
        buffer_free(&garbage);
    }
}

static struct stranger *connect_with_secret(const char *endpoint) {
    struct stranger *stranger = stranger_connect(endpoint);
    stranger_prove_secret(stranger);
    return stranger;
}

static void expect_bad_frames_refused(const char *endpoint, const char *run) {
    struct stranger *stranger = connect_with_secret(endpoint);
    stranger_send(stranger, (struct slice){"\x00\x00\x10\x00\x01", FRAME_HEADER_BYTES});
    cr_assert(holds(stranger_await_end(stranger, &arena), "the greeting was not darn's"));

    const struct slice frames[] = {OVERSIZED_FRAME,
                                   {"\x00\x00\x00\x00\xfe", 5},
                                   {"\x05\x00\x00\x00\x8e\xdf\xff\xff\xff\xff", 10}};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        stranger = connect_with_secret(endpoint);
        stranger_send_hello(stranger, &(struct hello){.protocol = PROTOCOL_VERSION, .run = run});
        stranger_send(stranger, frames[i]);
        cr_assert(holds(stranger_await_end(stranger, &arena), "protocol"));
    }
}

/* Each side hears the other's version, and so can say what is wrong. */
static void expect_other_protocol_refused(const char *endpoint) {
    struct stranger *stranger = connect_with_secret(endpoint);
    stranger_send_hello(stranger, &(struct hello){.protocol = PROTOCOL_VERSION + 1});
    struct frame frame;
    struct hello hello;
    struct error err;
    size_t size;
    cr_assert(frame_parse(stranger_await_end(stranger, &arena), &frame, &size) == FRAME_WHOLE &&
              message_decode(&frame, &arena, &hello, &err));
    cr_assert(hello.protocol == PROTOCOL_VERSION && *hello.refusal);
}

static void expect_crowd_locks_nobody_out(const char *endpoint, const char *run) {
    struct stranger *crowd[600];
    for (size_t i = 0; i < COUNT_OF(crowd); i++) crowd[i] = stranger_connect(endpoint);
    bool absent;
    struct error err;
    struct channel *channel =
        channel_connect(arena_format(&arena, "%s/%s", endpoint, run), &absent, &err);
    cr_assert(channel, "%s", err.message);
    channel_close(channel);
    cr_assert_eq(stranger_await_end(crowd[0], &arena).size, 0);
    for (size_t i = 1; i < COUNT_OF(crowd); i++) stranger_close(crowd[i]);
}

void expect_all_refused(const char *endpoint, const char *run) {
    expect_wrong_secret_refused(endpoint);
    expect_other_protocol_refused(endpoint);
    expect_no_secret_refused(endpoint);
    expect_garbage_refused(endpoint);
    expect_bad_frames_refused(endpoint, run);
    expect_crowd_locks_nobody_out(endpoint, run);
    arena_free(&arena);
}

void expect_few_notes(const char *log) {
    expect_in(log, "has a different secret");
    expect_in(log, "use the same release for both");
    expect_in(log, "one note a minute");
    cr_assert_leq(count_in(log, "refused a connection"), 12, "%s", log);
}
