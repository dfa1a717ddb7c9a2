/* The process that runs a replay's job code. player.c feeds it records, and stops.c decides where
 * it stands still. */
#pragma once

#include "debugger/replay/reader.h"
#include "debugger/replay/script.h"
#include "lua/observe/observer.h"
#include "storage/output/row.h"

struct player {
    struct driver driver;
    struct observer observer;
    const struct script *script;
    struct channel *engine;
    struct remote *remote;
    struct slate *slate;

    struct order order; /* The last that let the code run. */
    struct arena order_arena;

    struct leg_reader reader;
    struct journal *journal;
    struct host *host;
    struct spot spot; /* Of the call under way, in scope or not. */
    struct cue cue;   /* Outside a record, it has no source. */
    bool may_have_breakpoints;
    bool awaits_entry; /* The call is to stop at its first line, and has not. */
    bool is_stalled;

    int printing, silence; /* The two places where standard output and error can lead. */
    bool is_hushed;
    struct buffer deeds;
    uint64_t omitted_deeds;
    struct buffer last_halt;
    struct row_writer writer;
    struct buffer scratch, row;
};

/* Plays the script in this process, whose standard output and error the engine reads. */
_Noreturn void player_main(const struct script *script, struct channel *engine);

/* Readies the host to stop as the order says, in the call that `spot` and `cue` describe. */
void stops_begin_call(struct player *player);
/* Passes on the call's deeds, or drops them. `halt` is NULL if it ended well. */
void stops_end_call(struct player *player, const struct halt *halt);
enum resumption stops_consider(struct observer *observer, const struct stop *stop);
/* Gives the engine a standpoint that is not live. */
_Noreturn void stops_conclude(struct player *player, struct standpoint standpoint);
