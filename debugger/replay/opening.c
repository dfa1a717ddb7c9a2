/* Rebuilding the first halt in scope. Most jobs need only its record, so that is tried first. */
#include "debugger/replay/fidelity.h"
#include "debugger/replay/private.h"

static const char *find_bar_to_replay(const struct mark *mark) {
    const struct halt *halt = &mark->incident.halt;
    if (halt->kind == HALT_INPUT) return "no job code ran, since the input could not be read";
    if (halt->site == SITE_TABLE) return "no job code runs while the table is filled";
    bool is_bracket =
        halt->site == SITE_LOAD || halt->site == SITE_SETUP || halt->site == SITE_TEARDOWN;
    return mark->has_record || is_bracket ? NULL : "the run cannot tell which call ended the task";
}

static const char *explain_miss(const struct standpoint *reached, const struct mark *mark) {
    if (reached->standing == AT_INTERRUPT) return "the replay was interrupted";
    if (reached->standing != AT_SNAPSHOT) return reached->reason;
    if (reached->halt.message.size > 0)
        return "the replay halts too, in a way that leaves no stack";
    return mark_is_hit(mark) ? "the replay does not come to the breakpoint"
                             : "the replay does not halt";
}

static struct standpoint snapshot_of(const struct mark *mark, const char *reason) {
    return (struct standpoint){
        .standing = AT_SNAPSHOT,
        .fidelity = FIDELITY_SNAPSHOT_ONLY,
        .reason = reason,
        .halt = mark->incident.halt,
        .has_record = mark->has_record,
        .record = mark->incident.shown,
        .number = mark->number,
    };
}

struct attempt {
    enum standing ending;
    struct standpoint verdict;
};

static bool attempt_seek(struct replay *replay, bool has_lead_in, struct arena *arena,
                         struct attempt *attempt, struct error *err) {
    const struct mark *mark = replay->itinerary.marks.items;
    struct standpoint reached;
    replay->script.has_lead_in = has_lead_in;
    replay->script.begins_afresh = false;
    moves_reset(replay);
    if (!moves_start(replay, spot_of_leg(0), GAIT_SEEK, arena, &reached, err)) return false;

    *attempt = (struct attempt){reached.standing, reached};
    if (standing_is_live(reached.standing) && reached.standing != AT_INTERRUPT) {
        fidelity_judge(&attempt->verdict, &mark->incident.halt, arena);
        return true;
    }
    attempt->verdict = snapshot_of(mark, explain_miss(&reached, mark));
    attempt->verdict.c_modules = reached.c_modules;
    moves_reset(replay);
    return true;
}

/* The run blames a crash on a record only if it crashes when alone. */
static bool may_need_lead_in(const struct replay *replay, const struct attempt *alone) {
    const struct leg *leg = replay->itinerary.legs.items;
    if (leg->is_whole || (leg->batch == 0 && leg->begin == leg->from)) return false;
    if (leg->origin->incident.halt.kind == HALT_CRASH) return false;
    return alone->verdict.fidelity == FIDELITY_DIVERGED || alone->ending == AT_SNAPSHOT;
}

static bool seek(struct replay *replay, struct arena *arena, struct standpoint *verdict,
                 struct error *err) {
    struct attempt alone, led_in;
    if (!attempt_seek(replay, false, arena, &alone, err)) return false;
    *verdict = alone.verdict;
    if (!may_need_lead_in(replay, &alone)) return true;

    if (!attempt_seek(replay, true, arena, &led_in, err)) return false;
    *verdict = led_in.verdict;
    if (led_in.verdict.fidelity == FIDELITY_MATCHED) {
        verdict->reason =
            arena_format(arena, "%s, after the earlier records of its stretch", verdict->reason);
    }
    if (led_in.verdict.standing != AT_SNAPSHOT) return true;

    if (!attempt_seek(replay, false, arena, &alone, err)) return false;
    *verdict = alone.verdict;
    if (led_in.ending != AT_SNAPSHOT) {
        verdict->reason = arena_format(arena, "%s; the records before it could not be replayed: %s",
                                       verdict->reason, led_in.verdict.reason);
    }
    return true;
}

bool opening_seek(struct replay *replay, struct error *err) {
    const struct mark *mark = replay->mark = replay->itinerary.marks.items;
    const char *bar = find_bar_to_replay(mark);
    struct arena arena = {0};
    struct standpoint verdict = snapshot_of(mark, bar);
    moves_reset(replay);
    bool ok = (bar || seek(replay, &arena, &verdict, err)) && replay_arrive(replay, verdict, err);
    arena_free(&arena);
    return ok;
}
