/* What a replay has done so far. It is in memory shared with the player's process, so it outlives a
 * crash or a restart, and can be read whenever that process is not running job code. */
#pragma once

#include "debugger/replay/itinerary.h"
#include "debugger/replay/standpoint.h"

struct slate {
    struct spot spot; /* The call in scope that is under way, or was last. */
    uint64_t number;  /* Of that call's mark, or 0. */
    struct replay_tally tally;

    uint64_t row_count, pending_count;
    size_t row_bytes, pending_bytes;
    bool is_full;
    char rows[];
};

struct slate *slate_create(void);
void slate_free(struct slate *slate);
void slate_clear(struct slate *slate);

/* A row is pending until its record commits or rolls back. */
void slate_add_row(struct slate *slate, struct slice row);
void slate_commit(struct slate *slate);
void slate_roll_back(struct slate *slate);

struct replay_output slate_output(const struct slate *slate);
