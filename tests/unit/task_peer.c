#include "core/task/depots/peer.h"

#include <criterion/criterion.h>
#include <sys/socket.h>

enum { CHUNKS = 4, CHUNK_BYTES = 10, PATIENCE_MS = 50 };

static struct lookahead lookahead;
static struct peer peer;
static struct channel *holder;
static struct arena arena;
static struct error err;

static void connect_them(void) {
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    lookahead.limit_bytes = (size_t)CHUNKS * CHUNK_BYTES;
    peer_begin(&peer, "/nobody/listens/here", PATIENCE_MS, &lookahead);
    peer.channel = channel_adopt(ends[0]);
    channel_set_patience(peer.channel, PATIENCE_MS);
    holder = channel_adopt(ends[1]);
}

static void close_them(void) {
    peer_close(&peer);
    channel_close(holder);
    arena_free(&arena);
}

TestSuite(peer, .init = connect_them, .fini = close_them, .timeout = 60);

static struct chunk_name name_of(uint32_t run) {
    return (struct chunk_name){.output = 1, .run = run};
}

static void answer(uint32_t run) {
    struct chunk chunk = {name_of(run), slice_of_text(arena_format(&arena, "%010u", run))};
    cr_assert(channel_send(holder, MESSAGE_CHUNK, &chunk, &err));
}

static void ask_for_all(void) {
    for (uint32_t run = 0; run < CHUNKS; run++) peer_ask_ahead(&peer, name_of(run));
    for (uint32_t run = 0; run < CHUNKS; run++) {
        struct frame frame;
        struct chunk_name name;
        cr_assert(channel_receive(holder, &frame, &err) &&
                  message_decode(&frame, &arena, &name, &err));
        cr_assert_eq(name.run, run);
        answer(run);
    }
}

static void expect_chunk(uint32_t run) {
    struct slice bytes;
    cr_assert(peer_fetch(&peer, name_of(run), &arena, &bytes, &err), "%s", err.message);
    cr_assert(slice_equal(bytes, slice_of_text(arena_format(&arena, "%010u", run))));
}

Test(peer, answers_that_were_asked_for_together_are_taken_in_any_order) {
    ask_for_all();
    expect_chunk(2);
    expect_chunk(0);
    expect_chunk(3);
    expect_chunk(1);
    cr_assert_eq(lookahead.first_chunks + lookahead.held_bytes, 0);
}

Test(peer, an_answer_without_room_is_asked_for_again) {
    lookahead.limit_bytes = CHUNK_BYTES;
    ask_for_all();
    expect_chunk(3);
    cr_assert_eq(lookahead.held_bytes, CHUNK_BYTES);
    answer(1);
    expect_chunk(1);
    expect_chunk(0);
}

Test(peer, a_silent_holder_fails_the_rest_of_the_attempt) {
    struct slice bytes;
    cr_assert_not(peer_fetch(&peer, name_of(0), &arena, &bytes, &err));
    cr_assert_not(peer_fetch(&peer, name_of(1), &arena, &bytes, &err));
    cr_assert(strstr(err.message, "has been silent"), "%s", err.message);
}
