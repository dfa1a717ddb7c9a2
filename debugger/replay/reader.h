/* Reads one leg's records. Those of map that halted come from their stored copies, so the input is
 * asked for only when others are wanted. */
#pragma once

#include "core/model/status.h"
#include "debugger/replay/itinerary.h"

/* It lasts until the next is read. */
struct cue {
    struct source_record source;
    bool is_lead_in; /* It is out of scope, and runs only for what it leaves in the Lua state. */
    const struct mark *marks, *marks_end; /* Its own; one record can hit a breakpoint often. */
};

struct leg_reader {
    struct remote *remote;
    const struct leg *leg;
    bool has_lead_in;
    uint64_t first_shown;

    struct assignment task;
    struct source *source; /* NULL until it is needed. */
    uint64_t source_ordinal;
    uint64_t next_ordinal;
    const struct mark *due;
    struct arena arena;
};

/* Records before `first_shown` are left out, or with `has_lead_in` given from the stretch's start.
 * The reader must be closed, whatever this returns. */
bool leg_reader_open(struct leg_reader *reader, struct remote *remote, const struct leg *leg,
                     uint64_t first_shown, bool has_lead_in, struct error *err);
void leg_reader_close(struct leg_reader *reader);

enum source_outcome leg_reader_next(struct leg_reader *reader, struct cue *cue, struct error *err);
/* The record as `darn events` would list it. Its line is 0 if that cannot be told. */
struct event_record leg_reader_describe(const struct leg_reader *reader, const struct cue *cue,
                                        struct arena *arena);
