/* An executor's connection to a worker that holds chunks. Requests can be sent ahead of need. The
 * answers come in order, and one that comes before its turn is held. */
#pragma once

#include "core/net/channel.h"

struct early_chunk {
    struct chunk_name name;
    bool has_come;
    struct buffer bytes;
};
DEFINE_LIST(early_chunk_list, struct early_chunk);

/* What all of an executor's peers have been asked for ahead. */
struct lookahead {
    size_t first_chunks, later_chunks;
    size_t held_bytes, limit_bytes;
};

/* Zeroed, it is not connected. */
struct peer {
    char *address;
    uint64_t patience_ms;
    struct lookahead *lookahead;
    struct channel *channel;
    struct early_chunk_list early; /* In the order asked for. */
    char *failure;                 /* Once it has one, the attempt waits for this peer no more. */
    bool is_stale;                 /* The channel has not answered since an earlier attempt. */
};

/* Comes before an attempt's first use of the peer. */
void peer_begin(struct peer *peer, const char *address, uint64_t patience_ms,
                struct lookahead *lookahead);
/* Forgets what the attempt asked for and did not take. */
void peer_end(struct peer *peer);
void peer_close(struct peer *peer);

/* A failure shows in peer_fetch(). */
void peer_ask_ahead(struct peer *peer, struct chunk_name name);
/* `*bytes` lie in `arena`, or in the channel until its next use. Empty if the worker lacks them. */
bool peer_fetch(struct peer *peer, struct chunk_name name, struct arena *arena, struct slice *bytes,
                struct error *err);

/* Waits for the answer to a GET_CHUNK. */
bool peer_receive_chunk(struct channel *channel, struct arena *arena, struct slice *bytes,
                        struct error *err);
