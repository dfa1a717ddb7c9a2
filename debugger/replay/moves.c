/* Moving a replay on, with the player that it has or with a new one. */
#include "debugger/replay/fidelity.h"
#include "debugger/replay/private.h"

static const enum gait GAITS[] = {
    [MOVE_STEP] = GAIT_STEP,         [MOVE_NEXT] = GAIT_NEXT,
    [MOVE_FINISH] = GAIT_FINISH,     [MOVE_END_RECORD] = GAIT_END_RECORD,
    [MOVE_CONTINUE] = GAIT_CONTINUE, [MOVE_NEXT_RECORD] = GAIT_NEXT_RECORD,
    [MOVE_RUN_REST] = GAIT_RUN_REST, [MOVE_RESTART] = GAIT_ENTER,
};

static void dismiss_player(struct replay *replay) {
    player_process_end(replay->player);
    replay->player = NULL;
}

static struct standpoint standpoint_of_death(struct replay *replay, const char *reason) {
    const struct slate *slate = replay->script.slate;
    const struct mark *mark = replay_find_mark(replay, slate->number);
    struct standpoint standpoint = {.standing = AT_DEATH, .reason = reason};
    if (mark) {
        standpoint.number = mark->number;
        standpoint.has_record = mark->has_record;
        standpoint.record = mark->incident.shown;
    }
    dismiss_player(replay);
    return standpoint;
}

static struct standpoint await_stop(struct replay *replay, const struct order *order,
                                    struct arena *arena) {
    struct answer answer;
    struct error death;
    if (!player_process_ask(replay->player, order, arena, &answer, &death)) {
        return standpoint_of_death(replay, arena_copy_text(arena, death.message));
    }
    if (!standing_is_live(answer.standpoint.standing)) dismiss_player(replay);
    return answer.standpoint;
}

bool moves_start(struct replay *replay, struct spot spot, enum gait gait, struct arena *arena,
                 struct standpoint *reached, struct error *err) {
    struct script *script = &replay->script;
    dismiss_player(replay);
    slate_roll_back(script->slate);
    script->slate->spot = script->spot = spot;
    script->slate->number = 0;
    script->order = (struct order){.gait = gait, .breakpoints = replay->breakpoints};
    replay->player = player_process_start(script, err);
    if (replay->player) {
        *reached = await_stop(replay, NULL, arena);
        return true;
    }
    struct error ignored;
    replay_arrive(replay, standpoint_of_death(replay, err->message), &ignored);
    return false;
}

/* Only the run's own code and record can be held to its snapshot. */
static bool arrive_and_judge(struct replay *replay, struct standpoint reached, struct arena *arena,
                             struct error *err) {
    const struct mark *mark = replay_find_mark(replay, reached.number);
    if (mark && !mark->is_corrected && !replay->script.edited &&
        reached.standing == (mark_is_hit(mark) ? AT_HIT : AT_HALT)) {
        fidelity_judge(&reached, &mark->incident.halt, arena);
    }
    return replay_arrive(replay, reached, err);
}

static bool go_from(struct replay *replay, struct spot spot, enum gait gait, bool begins_afresh,
                    struct error *err) {
    struct arena arena = {0};
    struct standpoint reached;
    replay->script.begins_afresh = begins_afresh;
    bool ok = moves_start(replay, spot, gait, &arena, &reached, err) &&
              arrive_and_judge(replay, reached, &arena, err);
    arena_free(&arena);
    return ok;
}

void moves_reset(struct replay *replay) {
    dismiss_player(replay);
    slate_clear(replay->script.slate);
}

bool moves_rewind(struct replay *replay, enum gait gait, struct error *err) {
    moves_reset(replay);
    struct spot spot = gait == GAIT_ENTER ? itinerary_outset(&replay->itinerary) : spot_of_leg(0);
    return go_from(replay, spot, gait, false, err);
}

static bool restart_call(struct replay *replay, struct error *err) {
    const struct script *script = &replay->script;
    struct spot spot = script->slate->spot;
    return go_from(replay, spot, GAIT_ENTER, script->begins_afresh && spot.leg == script->spot.leg,
                   err);
}

static bool go_on(struct replay *replay, enum gait gait, struct error *err) {
    struct arena arena = {0};
    struct order order = {.gait = gait, .breakpoints = replay->breakpoints};
    bool ok = arrive_and_judge(replay, await_stop(replay, &order, &arena), &arena, err);
    arena_free(&arena);
    return ok;
}

/* The call that cannot be got through counts as halted. */
static bool go_past(struct replay *replay, struct spot spot, enum gait gait, struct error *err) {
    struct spot next = spot_after(spot);
    replay->script.slate->tally.halted += next.leg == spot.leg;
    return go_from(replay, next, gait, next.leg == spot.leg, err);
}

static bool leave_snapshot(struct replay *replay, enum gait gait, struct error *err) {
    struct spot target = itinerary_target(&replay->itinerary);
    if (gait == GAIT_CONTINUE || gait == GAIT_RUN_REST) return moves_rewind(replay, gait, err);
    if (gait == GAIT_NEXT_RECORD) return go_past(replay, target, gait, err);
    return go_from(replay, target, GAIT_ENTER, false, err);
}

bool moves_make(struct replay *replay, enum move move, struct error *err) {
    enum gait gait = GAITS[move];
    struct spot spot = replay->script.slate->spot;
    switch (replay->standpoint.standing) {
    case AT_SNAPSHOT: return leave_snapshot(replay, gait, err);
    case AT_END:
        if (move == MOVE_RESTART) return moves_rewind(replay, gait, err);
        return error_set(err, "no records are left in this scope");
    case AT_OBSTACLE:
        if (move == MOVE_RESTART) return moves_rewind(replay, gait, err);
        return go_from(replay, spot_of_leg(spot.leg + 1), gait, false, err);
    case AT_DEATH:
        return move == MOVE_RESTART ? restart_call(replay, err) : go_past(replay, spot, gait, err);
    default: return move == MOVE_RESTART ? restart_call(replay, err) : go_on(replay, gait, err);
    }
}

bool moves_probe(struct replay *replay, const struct probe *probe, struct arena *arena,
                 struct sight *sight, struct error *err) {
    struct answer answer;
    struct order order = {.gait = GAIT_PROBE, .probe = *probe};
    if (player_process_ask(replay->player, &order, arena, &answer, err)) {
        *sight = answer.sight;
        return true;
    }
    struct error ignored;
    replay_arrive(replay, standpoint_of_death(replay, err->message), &ignored);
    return false;
}
