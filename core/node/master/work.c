/* Steps the scheduler, and performs its actions. */
#include "core/base/clock.h"
#include "core/node/master/private.h"
#include "core/task/death.h"

void work_stop(struct member *member, uint64_t attempt, enum stop_manner manner) {
    struct stop_order order = {attempt, manner, member->master->run.settings.timeout_ms};
    if (member->link) link_send(member->link, MESSAGE_STOP, &order);
}

/* Adds what an executor needs, and a replay does not. */
static void brief(struct master *master, const struct member *member, struct arena *arena,
                  struct assignment *assignment) {
    assignment->node = member->name;
    assignment->settings = settings_to_send(master);
    assignment->breakpoints = master->breakpoints.all;
    event_book_brief(&master->book, arena, assignment);
    evidence_brief(master, assignment);
}

static void log_beginning(const struct member *member, const struct attempt *attempt) {
    if (member->master->run.settings.log_level != LOG_DEBUG) return;
    log_note("%s begins %s under v%u", member->name, task_title(attempt->task).text,
             attempt->version);
}

void work_begin(struct member *member, const struct attempt *attempt) {
    member->progress.attempt = attempt->id;
    member->progress.records = 0;
    member->progress.fraction = 0;
    member->has_hit = false;
    member->pause = (struct pause){0};
    member->assigned_ms = clock_steady_ms();
    member->has_had_rival = false;
    log_beginning(member, attempt);
}

static void assign(struct master *master, struct member *member, const struct attempt *attempt) {
    struct arena arena = {0};
    struct assignment assignment;
    struct error err;
    work_begin(member, attempt);
    chronicle_schedule(member, attempt);
    bool ok = assignment_make(master, attempt, &arena, &assignment, &err);
    if (ok && master_has_guests(master) && !attempt->settles)
        assignment.basis = resumption_basis(&assignment);
    if (ok && keeping_brief(master, &assignment, &err) &&
        pledges_brief(master, attempt, &arena, &assignment, &err)) {
        brief(master, member, &arena, &assignment);
        link_send(member->link, MESSAGE_ASSIGN, &assignment);
    } else {
        master_break(master, &err);
    }
    arena_free(&arena);
}

static void blame(struct master *master, struct member *member, const struct sched_action *action) {
    struct report report = {
        .attempt = action->attempt.id,
        .outcome = ATTEMPT_FAILED,
        .halt = death_halt(action->cause, action->attempt.task.phase, false, &master->scratch),
    };
    chronicle_schedule(member, &action->attempt);
    reports_take(member, &report);
}

static void balk(struct master *master, const struct attempt *attempt) {
    course_hold(master, arena_format(&master->scratch,
                                     "the lost output of %s cannot be made again as it was, "
                                     "and work that depends on it has written to PostgreSQL\n"
                                     "'darn retry' tries once more; or remove those rows and run "
                                     "'darn retry --from-start --repeat-writes'",
                                     task_title(attempt->task).text));
}

static void perform(struct master *master, const struct sched_action *action) {
    struct member *member = crew_member(master, action->worker);
    switch (action->kind) {
    case SCHED_ASSIGN: assign(master, member, &action->attempt); break;
    case SCHED_STOP: work_stop(member, action->attempt.id, STOP_AT_NEXT_RECORD); break;
    case SCHED_INTERRUPT: work_stop(member, action->attempt.id, STOP_INTERRUPTING); break;
    case SCHED_CANCEL: work_stop(member, action->attempt.id, STOP_AT_ONCE); break;
    case SCHED_BLAME: blame(master, member, action); break;
    case SCHED_BALK: balk(master, &action->attempt); break;
    case SCHED_STORE_PLEDGE: pledges_store(member, &action->attempt); break;
    case SCHED_DROP_PLEDGE: pledges_drop(master, action->pledge); break;
    case SCHED_DISCARD_OUTPUT: crew_discard(member, action->output); break;
    case SCHED_STORE_STRETCH:
    case SCHED_DROP_STRETCH:
    case SCHED_STORE_BATCH:
    case SCHED_DROP_BATCH: ledger_apply(master, action); break;
    }
}

void work_step(struct master *master, struct sched_input input) {
    if (master->breakage) return;
    struct sched_action_list actions = {0};
    sched_step(master->sched, &input, &actions);
    LIST_EACH (action, &actions) perform(master, action);
    LIST_FREE(&actions);
}

void work_enable(struct master *master, bool enabled) {
    if (master->is_working == enabled) return;
    master->is_working = enabled;
    work_step(master, (struct sched_input){SCHED_SET_WORKING, .enabled = enabled});
}

void work_replan(struct master *master, uint32_t from) {
    struct phase_plan phases[PHASE_LIMIT];
    uint32_t count = phases_plan(master, phases);
    work_step(master, (struct sched_input){SCHED_PLAN, .plan = {from, phases, count}});
}

void work_stop_all(struct master *master, enum stop_manner manner) {
    LIST_EACH (member, &master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        if (attempt) work_stop(*member, attempt->id, manner);
    }
}

void work_refresh(struct master *master) {
    LIST_EACH (member, &master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        /* These two are worth nothing unless they run to their end. */
        if (!attempt || attempt->recomputes || !phase_runs_job(attempt->task.phase)) continue;
        work_stop(*member, attempt->id, STOP_AT_NEXT_RECORD);
    }
}
