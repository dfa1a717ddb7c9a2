#include "core/task/remote_depot.h"

#include "core/base/memory.h"

static struct remote_depot *remote_of(struct depot *depot) {
    return CONTAINER_OF(depot, struct remote_depot, depot);
}

/* No answer is awaited: a worker that cannot store a chunk ends the attempt itself. */
static bool put(struct depot *depot, struct chunk_name name, struct slice bytes,
                struct error *err) {
    return channel_send(remote_of(depot)->own, MESSAGE_PUT_CHUNK, &(struct chunk){name, bytes},
                        err);
}

static void drop(struct depot *depot, uint64_t output, uint32_t run) {
    struct error err;
    struct chunk_name name = {.output = output, .run = run};
    channel_send(remote_of(depot)->own, MESSAGE_DROP_RUN, &name, &err);
}

static void reject(struct depot *depot, uint64_t output) {
    remote_of(depot)->starved_output = output;
    remote_of(depot)->missing = true;
}

static bool fetch(struct remote_depot *remote, struct channel *channel, struct chunk_name name,
                  struct slice *bytes, struct error *err) {
    struct frame frame;
    struct chunk chunk;
    arena_reset(&remote->arena);
    if (!channel_send(channel, MESSAGE_GET_CHUNK, &name, err) ||
        !channel_receive(channel, &frame, err)) {
        return false;
    }
    if (frame.kind != MESSAGE_CHUNK) return error_set(err, "a worker answered out of turn");
    if (!message_borrow(&frame, &remote->arena, &chunk, err)) return false;
    *bytes = chunk.bytes;
    return true;
}

static bool fetch_from_peer(struct remote_depot *remote, uint32_t holder, struct chunk_name name,
                            struct slice *bytes, struct error *err) {
    if (holder >= remote->addresses.count || !*remote->addresses.items[holder]) {
        return error_set(err, "worker %u has no address", holder);
    }
    while (remote->peers.count <= holder) LIST_PUSH(&remote->peers, NULL);
    struct channel **peer = &remote->peers.items[holder];
    bool absent;
    if (!*peer) *peer = channel_connect(remote->addresses.items[holder], &absent, err);
    if (*peer && fetch(remote, *peer, name, bytes, err)) return true;
    channel_close(*peer);
    *peer = NULL;
    return false;
}

static bool get(struct depot *depot, uint32_t holder, struct chunk_name name, struct slice *bytes,
                struct error *err) {
    struct remote_depot *remote = remote_of(depot);
    bool answered = holder == DEPOT_SELF || holder == remote->own_worker
                        ? fetch(remote, remote->own, name, bytes, err)
                        : fetch_from_peer(remote, holder, name, bytes, err);
    if (answered && bytes->size > 0) return true;
    remote->starved_output = name.output;
    remote->missing = answered;
    return answered && error_set(err, "a worker has lost part of its partitions");
}

void remote_depot_init(struct remote_depot *remote, struct channel *own, uint32_t own_worker) {
    *remote = (struct remote_depot){
        .depot = {.put = put, .get = get, .reject = reject, .drop = drop},
        .own = own,
        .own_worker = own_worker,
    };
}

void remote_depot_free(struct remote_depot *remote) {
    LIST_EACH (peer, &remote->peers) channel_close(*peer);
    LIST_FREE(&remote->peers);
    arena_free(&remote->arena);
}

void remote_depot_start(struct remote_depot *remote, struct text_list addresses) {
    remote->addresses = addresses;
    remote->starved_output = 0;
    remote->missing = false;
}
