#include "core/task/depots/peer.h"

#include "core/base/memory.h"

static size_t *count_of_kind(const struct peer *peer, struct chunk_name name) {
    return name.index == 0 ? &peer->lookahead->first_chunks : &peer->lookahead->later_chunks;
}

static void forget(struct peer *peer, size_t index) {
    struct early_chunk *early = &peer->early.items[index];
    --*count_of_kind(peer, early->name);
    peer->lookahead->held_bytes -= early->bytes.size;
    buffer_free(&early->bytes);
    memmove(early, early + 1, (--peer->early.count - index) * sizeof *early);
}

static void disconnect(struct peer *peer) {
    while (peer->early.count > 0) forget(peer, peer->early.count - 1);
    channel_close(peer->channel);
    peer->channel = NULL;
}

void peer_begin(struct peer *peer, const char *address, uint64_t patience_ms,
                struct lookahead *lookahead) {
    if (peer->address && strcmp(peer->address, address) != 0) disconnect(peer);
    free(peer->address);
    peer->address = memory_copy_text(address);
    peer->patience_ms = patience_ms;
    peer->lookahead = lookahead;
    peer->is_stale = peer->channel != NULL;
}

void peer_end(struct peer *peer) {
    if (peer->early.count > 0) disconnect(peer);
    free(peer->failure);
    peer->failure = NULL;
    peer->lookahead = NULL;
}

void peer_close(struct peer *peer) {
    peer_end(peer);
    channel_close(peer->channel);
    LIST_FREE(&peer->early);
    free(peer->address);
}

/* A connection from an earlier attempt may be to a process that has been replaced since. */
static void note_failure(struct peer *peer, const struct error *err) {
    disconnect(peer);
    if (!peer->is_stale) peer->failure = memory_copy_text(err->message);
    peer->is_stale = false;
}

static bool ask(struct peer *peer, struct chunk_name name, struct error *err) {
    bool absent;
    if (!*peer->address) return error_set(err, "it has not joined");
    if (!peer->channel) {
        peer->channel = channel_connect_within(peer->address, peer->patience_ms, &absent, err);
    }
    if (!peer->channel || !channel_send(peer->channel, MESSAGE_GET_CHUNK, &name, err)) return false;
    LIST_PUSH(&peer->early, (struct early_chunk){.name = name});
    ++*count_of_kind(peer, name);
    return true;
}

void peer_ask_ahead(struct peer *peer, struct chunk_name name) {
    struct error err;
    if (!peer->failure && !ask(peer, name, &err)) note_failure(peer, &err);
}

bool peer_receive_chunk(struct channel *channel, struct arena *arena, struct slice *bytes,
                        struct error *err) {
    struct frame frame;
    struct chunk chunk;
    if (!channel_receive(channel, &frame, err)) return false;
    if (frame.kind != MESSAGE_CHUNK) return error_set(err, "a worker answered out of turn");
    if (!message_borrow(&frame, arena, &chunk, err)) return false;
    *bytes = chunk.bytes;
    return true;
}

/* Receives the answers that come before the one at `*wanted`. One for which there is no room is
 * dropped, and asked for again in its turn. */
static bool hold_earlier(struct peer *peer, size_t *wanted, struct arena *arena,
                         struct error *err) {
    struct lookahead *lookahead = peer->lookahead;
    for (size_t index = 0; index < *wanted;) {
        struct early_chunk *early = &peer->early.items[index++];
        struct slice bytes;
        if (early->has_come) continue;
        if (!peer_receive_chunk(peer->channel, arena, &bytes, err)) return false;
        if (lookahead->held_bytes + bytes.size > lookahead->limit_bytes) {
            forget(peer, --index);
            --*wanted;
            continue;
        }
        early->has_come = true;
        buffer_append_slice(&early->bytes, bytes);
        lookahead->held_bytes += bytes.size;
    }
    return true;
}

static bool try_to_fetch(struct peer *peer, struct chunk_name name, struct arena *arena,
                         struct slice *bytes, struct error *err) {
    size_t index = 0;
    while (index < peer->early.count && !chunk_names_equal(peer->early.items[index].name, name)) {
        index++;
    }
    if (index == peer->early.count && !ask(peer, name, err)) return false;
    if (peer->early.items[index].has_come) {
        *bytes = arena_copy(arena, buffer_slice(&peer->early.items[index].bytes));
    } else if (!hold_earlier(peer, &index, arena, err) ||
               !peer_receive_chunk(peer->channel, arena, bytes, err)) {
        return false;
    }
    forget(peer, index);
    peer->is_stale = false;
    return true;
}

bool peer_fetch(struct peer *peer, struct chunk_name name, struct arena *arena, struct slice *bytes,
                struct error *err) {
    while (!peer->failure) {
        if (try_to_fetch(peer, name, arena, bytes, err)) return true;
        note_failure(peer, err);
    }
    return error_set(err, "%s", peer->failure);
}
