#include "debugger/replay/itinerary.h"

#include "core/base/text.h"

#include <sys/param.h>

enum { NEIGHBOUR_LIMIT = 200, PAGE_LIMIT = 10000 };

static bool fetch_marks(struct itinerary *itinerary, struct remote *remote,
                        struct incidents_request request, struct arena *arena, struct error *err) {
    struct incidents_reply reply;
    if (!remote_ask(remote, MESSAGE_GET_INCIDENTS, &request, MESSAGE_INCIDENTS, arena, &reply,
                    err)) {
        return false;
    }
    itinerary->incident_total = reply.total;
    LIST_EACH (incident, &reply.incidents) {
        struct mark mark = {.incident = *incident, .number = ++request.first};
        struct slice stored = incident->record;
        mark.has_record = parked_take(&stored, &mark.record);
        LIST_PUSH_IN(arena, &itinerary->marks, mark);
    }
    return true;
}

static bool fetch_all_marks(struct itinerary *itinerary, struct remote *remote, uint32_t event,
                            struct arena *arena, struct error *err) {
    size_t count;
    do {
        count = itinerary->marks.count;
        uint32_t limit = MIN(PAGE_LIMIT, SCOPE_INCIDENT_LIMIT - count);
        if (!fetch_marks(itinerary, remote, (struct incidents_request){event, count, limit}, arena,
                         err)) {
            return false;
        }
    } while (itinerary->marks.count > count &&
             itinerary->marks.count < MIN(itinerary->incident_total, SCOPE_INCIDENT_LIMIT));
    return true;
}

static int compare_marks(const void *one, const void *other) {
    const struct mark *a = one, *b = other;
    const uint64_t keys[][2] = {
        {a->incident.phase, b->incident.phase},
        {a->incident.split, b->incident.split},
        {a->has_record ? a->record.ordinal : a->incident.begin,
         b->has_record ? b->record.ordinal : b->incident.begin},
        {a->number, b->number},
    };
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

static bool share_split(const struct mark *a, const struct mark *b) {
    return a->incident.phase == b->incident.phase && a->incident.split == b->incident.split;
}

static bool share_state(const struct mark *a, const struct mark *b) {
    const struct incident *one = &a->incident, *other = &b->incident;
    return share_split(a, b) && a->has_record == b->has_record && one->batch == other->batch &&
           one->begin == other->begin && one->version == other->version &&
           one->journal == other->journal;
}

/* Leaves the first mark, and those that the rest of its stretch will come to. */
static void keep_one_stretch(struct mark_list *marks) {
    struct mark chosen = marks->items[0];
    size_t kept = 0;
    LIST_EACH (mark, marks) {
        if (share_state(&chosen, mark) && compare_marks(&chosen, mark) <= 0) {
            marks->items[kept++] = *mark;
        }
    }
    marks->count = kept;
}

static struct leg leg_from(const struct mark *first, const struct mark *limit) {
    const struct incident *incident = &first->incident;
    struct leg leg = {
        .origin = first,
        .batch = incident->batch,
        .begin = incident->begin,
        .from = first->record.ordinal,
        .end = UINT64_MAX,
        .marks = first,
        .marks_end = first + 1,
    };
    while (leg.marks_end != limit && share_state(first, leg.marks_end)) leg.marks_end++;
    /* A task that halted outside its records has held them all up. */
    if (!first->has_record) {
        leg.from = leg.batch ? 0 : leg.begin;
        leg.shows_all = leg.is_whole = true;
    }
    return leg;
}

/* Makes the legs of a split adjoin and cover it, each beginning where its stretch did. */
static void add_to_partition(struct leg_list *legs, struct leg leg, struct arena *arena) {
    struct leg *last = legs->count ? &legs->items[legs->count - 1] : NULL;
    bool continues = last && share_split(last->origin, leg.origin);
    uint64_t from = leg.batch ? 0 : leg.begin;
    if (continues && from <= last->marks_end[-1].record.ordinal) {
        last->marks_end = leg.marks_end;
        return;
    }
    leg.batch = 0;
    leg.shows_all = leg.is_whole = true;
    if (continues) {
        last->end = from;
    } else if (from > 0) {
        struct leg opening = leg;
        opening.begin = opening.from = 0;
        opening.end = from;
        opening.marks_end = opening.marks;
        LIST_PUSH_IN(arena, legs, opening);
    }
    leg.begin = leg.from = from;
    LIST_PUSH_IN(arena, legs, leg);
}

static void lay_legs(struct itinerary *itinerary, enum replay_scope scope, struct arena *arena) {
    const struct mark *limit = itinerary->marks.items + itinerary->marks.count;
    for (const struct mark *mark = itinerary->marks.items; mark != limit;) {
        struct leg leg = leg_from(mark, limit);
        mark = leg.marks_end;
        leg.shows_all |= scope == SCOPE_RECORD;
        if (scope == SCOPE_PARTITIONS) {
            add_to_partition(&itinerary->legs, leg, arena);
        } else {
            LIST_PUSH_IN(arena, &itinerary->legs, leg);
        }
    }
}

/* A breakpoint on a line stops before it, and one in the code stops within it. */
static bool note_hits_in_code(struct mark_list *marks, struct remote *remote, struct arena *arena,
                              struct error *err) {
    const struct stack_frame_list *stack = &marks->items->incident.halt.stack;
    struct breakpoints_reply reply;
    if (!mark_is_hit(marks->items) || stack->count == 0) return true;
    if (!remote_ask(remote, MESSAGE_GET_BREAKS, NULL, MESSAGE_BREAKS, arena, &reply, err)) {
        return false;
    }
    LIST_EACH (breakpoint, &reply.breakpoints) {
        if (!breakpoint->is_in_code || breakpoint->line != stack->items->line) continue;
        if (strcmp(breakpoint->file, stack->items->file) != 0) continue;
        LIST_EACH (mark, marks) mark->is_in_code = true;
    }
    return true;
}

static bool explain_absence(const struct itinerary *itinerary, const struct replay_plan *plan,
                            struct error *err) {
    if (itinerary->incident_total == 0) {
        return error_set(err, "E%u has nothing halted now; 'darn events' lists those that have",
                         plan->event);
    }
    return error_set(err, "E%u has only %s to open", plan->event,
                     text_counted(itinerary->incident_total, "record").text);
}

bool itinerary_fetch(struct itinerary *itinerary, struct remote *remote,
                     const struct replay_plan *plan, struct arena *arena, struct error *err) {
    *itinerary = (struct itinerary){0};
    struct mark_list *marks = &itinerary->marks;
    struct incidents_request near = {plan->event, plan->record - 1, NEIGHBOUR_LIMIT};
    if (plan->scope == SCOPE_RECORD
            ? !fetch_marks(itinerary, remote, near, arena, err)
            : !fetch_all_marks(itinerary, remote, plan->event, arena, err)) {
        return false;
    }
    if (marks->count == 0) return explain_absence(itinerary, plan, err);
    if (plan->scope == SCOPE_RECORD) keep_one_stretch(marks);
    qsort(marks->items, marks->count, sizeof *marks->items, compare_marks);
    lay_legs(itinerary, plan->scope, arena);
    return note_hits_in_code(marks, remote, arena, err);
}

struct spot itinerary_target(const struct itinerary *itinerary) {
    const struct mark *mark = itinerary->marks.items;
    const struct leg *first = itinerary->legs.items;
    struct spot spot = spot_of_leg(first->marks == first->marks_end);
    enum site site = mark->incident.halt.site;
    if (mark->has_record) return (struct spot){spot.leg, mark->record.ordinal, site};
    if (site == SITE_TEARDOWN) return (struct spot){spot.leg, JOURNAL_SCOPE_END, site};
    if (site == SITE_SETUP) spot.site = site;
    return spot;
}

struct spot itinerary_outset(const struct itinerary *itinerary) {
    struct spot target = itinerary_target(itinerary);
    if (target.scope == JOURNAL_SCOPE_START) return (struct spot){0, target.scope, target.site};
    return (struct spot){0, itinerary->legs.items->from, target.site};
}

struct spot spot_after(struct spot spot) {
    if (spot.scope >= JOURNAL_SCOPE_END) return spot_of_leg(spot.leg + 1);
    spot.scope++;
    return spot;
}

bool mark_check_is_input(const struct mark *mark, struct error *err) {
    if (!mark->has_record) return error_set(err, "this halt is outside any record");
    if (mark->incident.phase == FIRST_PHASE) return true;
    return error_set(err, "this halt is in %s, whose records are made by the job and are not input",
                     phase_name(mark->incident.phase));
}
