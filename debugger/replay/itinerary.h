/* The records of a scope, in the order in which a replay runs them. */
#pragma once

#include "debugger/remote.h"
#include "debugger/replay/plan.h"

/* One of the event's incidents. */
struct mark {
    struct incident incident;
    uint64_t number; /* In the event, from 1. */
    bool has_record;
    struct parked_record record;
    bool is_corrected;
    bool is_in_code; /* It is a hit of darn.breakpoint(). */
};
DEFINE_LIST(mark_list, struct mark);

/* The part of a scope that one Lua state runs. */
struct leg {
    const struct mark *origin; /* Gives the split, the version and the journal. */
    uint64_t batch, begin;     /* The stretch: its task, and the record of that where it begins. */
    uint64_t from, end;        /* The ordinals that are in scope, */
    bool shows_all;            /* or unless this is set, only those of the marks. */
    bool is_whole;             /* It runs from `begin` in any case. */
    const struct mark *marks, *marks_end;
};
DEFINE_LIST(leg_list, struct leg);

/* A call of job code. */
struct spot {
    size_t leg;
    uint64_t scope; /* As a journal has it: an ordinal, or the leg's start or end. */
    enum site site; /* Tells loading from setup(). */
};

struct itinerary {
    struct mark_list marks; /* Never empty. The replay opens at the first. */
    struct leg_list legs;
    uint64_t incident_total;
};

/* All of it belongs to `arena`. */
bool itinerary_fetch(struct itinerary *itinerary, struct remote *remote,
                     const struct replay_plan *plan, struct arena *arena, struct error *err);

/* The call in which the first mark halted. */
struct spot itinerary_target(const struct itinerary *itinerary);
/* The first call in scope. */
struct spot itinerary_outset(const struct itinerary *itinerary);
/* What comes after `spot` if that call never ends. Its leg may be past the last. */
struct spot spot_after(struct spot spot);

/* Fails unless the mark is at a record of the run's input. */
bool mark_check_is_input(const struct mark *mark, struct error *err);

static inline struct spot spot_of_leg(size_t leg) {
    return (struct spot){leg, JOURNAL_SCOPE_START, SITE_LOAD};
}

static inline bool mark_is_hit(const struct mark *mark) {
    return mark->incident.halt.kind == HALT_BREAKPOINT;
}
