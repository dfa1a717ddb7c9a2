/* What the files behind replay.h share. */
#pragma once

#include "debugger/replay/process.h"
#include "debugger/replay/replay.h"

struct replay {
    struct replay_plan plan;
    struct remote *remote;
    struct itinerary itinerary;
    struct arena arena;

    struct script script;
    struct player_process *player; /* NULL unless the standpoint is a live one of a replay. */
    const char *node;              /* Where the task waits, if it is debugged in place; or NULL. */
    struct breakpoint_list breakpoints;
    uint32_t last_breakpoint_id;

    struct mark *mark; /* The one that the replay is at, or was at last. */
    struct standpoint standpoint;
    struct arena standpoint_arena;
    struct version recorded, edited;
    struct arena recorded_arena, edited_arena;
};

/* Makes a copy of `standpoint` the present one, and fetches its version if need be. */
bool replay_arrive(struct replay *replay, struct standpoint standpoint, struct error *err);
/* The mark with that number in the event, or NULL. */
struct mark *replay_find_mark(const struct replay *replay, uint64_t number);

/* Replaces any player by one that runs from `spot`, and gives where it stops, in `arena`. */
bool moves_start(struct replay *replay, struct spot spot, enum gait gait, struct arena *arena,
                 struct standpoint *reached, struct error *err);
bool moves_make(struct replay *replay, enum move move, struct error *err);
/* Ends any player, and clears the slate. */
void moves_reset(struct replay *replay);
/* Resets, and runs the scope from its outset. */
bool moves_rewind(struct replay *replay, enum gait gait, struct error *err);
bool moves_probe(struct replay *replay, const struct probe *probe, struct arena *arena,
                 struct sight *sight, struct error *err);

/* Arrives at the first mark's halt, or failing that at its snapshot. */
bool opening_seek(struct replay *replay, struct error *err);

/* The same for a task that is paused on its worker. */
bool in_place_begin(struct replay *replay, struct error *err);
bool in_place_move(struct replay *replay, enum move move, struct error *err);
bool in_place_probe(struct replay *replay, const struct probe *probe, struct arena *arena,
                    struct sight *sight, struct error *err);
/* Fails, with the reason, if the replay is in place. `action` is as in "be restarted". */
bool in_place_refuse(const struct replay *replay, const char *action, struct error *err);
