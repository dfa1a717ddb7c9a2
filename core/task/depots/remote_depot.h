/* An executor's depot: its own worker, and that worker's peers for reading. Over TCP it asks for
 * chunks before they are needed, so that a merge does not wait out a round trip for each. */
#pragma once

#include "core/task/cursor.h"
#include "core/task/depots/peer.h"
#include "core/task/shuffle/depot.h"

struct opening {
    uint32_t holder;
    struct chunk_name name;
};
DEFINE_LIST(opening_list, struct opening);
DEFINE_LIST(peer_list, struct peer);

struct remote_depot {
    struct depot depot;
    struct channel *own; /* Borrowed, as is the cursor. */
    struct cursor *cursor;
    struct peer_list peers; /* By worker. */
    struct text_list addresses;
    uint64_t patience_ms;
    struct lookahead lookahead;
    struct opening_list openings; /* The first chunks of runs, in the order of reading. */
    size_t next_opening;          /* To be asked for. */
    struct arena arena;

    /* What it could not read during this attempt, if not 0. */
    uint64_t starved_output;
    bool missing;
    struct error starvation;
};

void remote_depot_init(struct remote_depot *remote, struct channel *own, struct cursor *cursor);
void remote_depot_free(struct remote_depot *remote);
/* Begins an attempt. The assignment is borrowed for its length. */
void remote_depot_start(struct remote_depot *remote, const struct assignment *assignment);
