/* An executor's depot: its own worker, and that worker's peers for reading. */
#pragma once

#include "core/net/channel.h"
#include "core/task/shuffle/depot.h"

DEFINE_LIST(channel_list, struct channel *);

struct remote_depot {
    struct depot depot;
    struct channel *own; /* Borrowed. */
    uint32_t own_worker;
    struct channel_list peers; /* By worker; NULL until needed. */
    struct text_list addresses;
    struct arena arena;

    /* What it could not read during this attempt, if not 0. */
    uint64_t starved_output;
    bool missing;
};

void remote_depot_init(struct remote_depot *remote, struct channel *own, uint32_t own_worker);
void remote_depot_free(struct remote_depot *remote);
/* Begins an attempt. `addresses` are borrowed for its length. */
void remote_depot_start(struct remote_depot *remote, struct text_list addresses);
