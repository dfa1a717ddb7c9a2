#include "core/task/depots/remote_depot.h"

#include "core/base/memory.h"
#include "core/net/address.h"
#include "core/task/far/station.h"
#include "core/task/shuffle/chunk_format.h"

#include <sys/param.h>

/* With more, the requests could fill a socket that the holder has stopped reading. */
enum { LOOKAHEAD_LIMIT_BYTES = 32 << 20, LOOKAHEAD_SHARE_OF_MEMORY = 16 };

enum { HOME_HOLDER = 0 };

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

static bool is_own(uint32_t holder) {
    return holder == DEPOT_SELF || holder == station_get()->worker;
}

static struct peer *peer_of(struct remote_depot *remote, uint32_t holder) {
    while (remote->peers.count <= holder) LIST_PUSH(&remote->peers, (struct peer){0});
    struct peer *peer = &remote->peers.items[holder];
    if (peer->lookahead) return peer;
    const char *known = holder < remote->addresses.count ? remote->addresses.items[holder] : "";
    const char *address = station_route(holder, known, &remote->arena);
    peer_begin(peer, address, address_is_path(address) ? 0 : remote->patience_ms,
               &remote->lookahead);
    return peer;
}

static bool is_far(struct remote_depot *remote, uint32_t holder) {
    return !is_own(holder) && !address_is_path(peer_of(remote, holder)->address);
}

/* Each kind has half the room, so that neither crowds out the other. */
static bool has_room(const struct remote_depot *remote, size_t asked_of_kind) {
    return asked_of_kind < remote->lookahead.limit_bytes / CHUNK_TARGET_BYTES / 2;
}

static void expect(struct depot *depot, uint32_t holder, struct chunk_name name) {
    struct remote_depot *remote = remote_of(depot);
    if (!is_far(remote, holder)) return;
    if (name.index == 0) {
        LIST_PUSH(&remote->openings, (struct opening){holder, name});
    } else if (has_room(remote, remote->lookahead.later_chunks)) {
        peer_ask_ahead(peer_of(remote, holder), name);
    }
}

static void ask_for_openings(struct remote_depot *remote, struct chunk_name needed) {
    for (; remote->next_opening < remote->openings.count; remote->next_opening++) {
        const struct opening *opening = &remote->openings.items[remote->next_opening];
        if (!has_room(remote, remote->lookahead.first_chunks) &&
            !chunk_names_equal(opening->name, needed)) {
            return;
        }
        peer_ask_ahead(peer_of(remote, opening->holder), opening->name);
    }
}

/* The wait for another host is no fault of the record that is running. */
static bool fetch_from_peer(struct remote_depot *remote, uint32_t holder, struct chunk_name name,
                            struct slice *bytes, struct error *err) {
    remote->cursor->is_queuing = is_far(remote, holder);
    ask_for_openings(remote, name);
    bool answered = peer_fetch(peer_of(remote, holder), name, &remote->arena, bytes, err);
    remote->cursor->is_queuing = false;
    return answered;
}

static bool fetch_own(struct remote_depot *remote, struct chunk_name name, struct slice *bytes,
                      struct error *err) {
    return channel_send(remote->own, MESSAGE_GET_CHUNK, &name, err) &&
           peer_receive_chunk(remote->own, &remote->arena, bytes, err);
}

/* An output may have moved to the master since the attempt began. */
static bool fetch_moved(struct remote_depot *remote, uint32_t holder, struct chunk_name name,
                        struct slice *bytes) {
    struct error ignored;
    if (holder == DEPOT_SELF || holder == HOME_HOLDER) return false;
    bool answered = is_own(HOME_HOLDER)
                        ? fetch_own(remote, name, bytes, &ignored)
                        : fetch_from_peer(remote, HOME_HOLDER, name, bytes, &ignored);
    return answered && bytes->size > 0;
}

static bool get(struct depot *depot, uint32_t holder, struct chunk_name name, struct slice *bytes,
                struct error *err) {
    struct remote_depot *remote = remote_of(depot);
    arena_reset(&remote->arena);
    bool answered = is_own(holder) ? fetch_own(remote, name, bytes, err)
                                   : fetch_from_peer(remote, holder, name, bytes, err);
    if ((answered && bytes->size > 0) || fetch_moved(remote, holder, name, bytes)) return true;
    if (answered) error_format(err, "a worker has lost part of its partitions");
    remote->starved_output = name.output;
    remote->missing = answered;
    remote->starvation = *err;
    return false;
}

void remote_depot_init(struct remote_depot *remote, struct channel *own, struct cursor *cursor) {
    *remote = (struct remote_depot){
        .depot = {.put = put, .get = get, .reject = reject, .drop = drop, .expect = expect},
        .own = own,
        .cursor = cursor,
    };
}

void remote_depot_free(struct remote_depot *remote) {
    LIST_EACH (peer, &remote->peers) peer_close(peer);
    LIST_FREE(&remote->peers);
    LIST_FREE(&remote->openings);
    arena_free(&remote->arena);
}

void remote_depot_start(struct remote_depot *remote, const struct assignment *assignment) {
    const struct settings *settings = &assignment->settings;
    LIST_EACH (peer, &remote->peers) peer_end(peer);
    remote->addresses = assignment->addresses;
    remote->patience_ms = settings_silence_ms(settings);
    remote->lookahead.limit_bytes =
        MIN(settings->memory_bytes / LOOKAHEAD_SHARE_OF_MEMORY, LOOKAHEAD_LIMIT_BYTES);
    remote->openings.count = remote->next_opening = 0;
    remote->starved_output = 0;
    remote->missing = false;
    remote->starvation.message[0] = '\0';
}
