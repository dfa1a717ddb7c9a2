/* The master's part in writing to a database exactly once; core/task/commit.h has the rest. */
#include "core/base/clock.h"
#include "core/node/master/private.h"

#include <inttypes.h>

/* After a setback, all tasks take turns for this long. */
enum { TURNS_MS = 10000 };

static struct slice get_kept_chunk(void *owner, struct chunk_name name) {
    struct master *master = owner;
    struct slice bytes = run_store_get_chunk(master->store, name);
    return bytes.size > 0 ? bytes : keeping_get_chunk(master, name);
}

struct chunk_reserve pledges_reserve(struct master *master) {
    return (struct chunk_reserve){get_kept_chunk, master};
}

void pledges_keep_chunk(struct master *master, const struct chunk *chunk) {
    if (master->breakage) return;
    run_store_put_chunk(master->store, chunk->name, chunk->bytes);
    if (store_uncommitted_bytes(master->store) > STORE_TRANSACTION_BYTES) ledger_commit(master);
}

/* A load settles its own doubts, so its pledge only decides the race with `darn cancel`. */
static void let_load_commit(struct member *member) {
    struct master *master = member->master;
    if (master->standing.cancelled) return;
    master->standing.load_may_commit = true;
    ledger_save_standing(master);
    ledger_commit(master);
    if (!master->breakage) link_send(member->link, MESSAGE_PLEDGED, NULL);
}

void pledges_take(struct member *member, const struct pledge *pledge) {
    struct master *master = member->master;
    const struct attempt *open = member_attempt(member);
    if (open && open->id == pledge->report.attempt && phase_kind(open->task.phase) == PHASE_LOAD) {
        let_load_commit(member);
        return;
    }
    master->pledge = pledge;
    work_step(master, (struct sched_input){SCHED_ATTEMPT_PLEDGED, member->number,
                                           .attempt = pledge->report.attempt});
    master->pledge = NULL;
}

void pledges_store(struct member *member, const struct attempt *attempt) {
    struct master *master = member->master;
    struct pledge pledge = *master->pledge;
    pledge.phase = attempt->task.phase;
    pledge.split = attempt->task.split;
    pledge.batch = attempt->task.batch;
    pledge.version = attempt->version;
    run_store_put(master->store, TABLE_PLEDGES, attempt->id, &pledge);
    ledger_commit(master);
    if (!master->breakage) link_send(member->link, MESSAGE_PLEDGED, NULL);
}

void pledges_drop(struct master *master, uint64_t id) {
    run_store_delete(master->store, TABLE_PLEDGES, id);
    if (!run_store_has(master->store, TABLE_STRETCHES, id))
        run_store_drop_chunks(master->store, id);
}

bool pledges_restore(struct master *master, struct error *err) {
    for (uint64_t id = 0; run_store_seek(master->store, TABLE_PLEDGES, &id); id++) {
        struct pledge pledge;
        if (!run_store_borrow(master->store, TABLE_PLEDGES, id, &master->scratch, &pledge, err)) {
            return false;
        }
        struct task_name task = {pledge.phase, pledge.split, pledge.batch};
        if (!sched_restore_pledge(master->sched, task, id, pledge.version)) {
            return error_set(err, "the run's store is damaged: pledge %" PRIu64 " fits no task",
                             id);
        }
    }
    return true;
}

static struct setback *find_setback(const struct master *master, struct task_name task) {
    LIST_EACH (setback, &master->setbacks) {
        if (memcmp(&setback->task, &task, sizeof task) == 0) return setback;
    }
    return NULL;
}

bool pledges_brief(struct master *master, const struct attempt *attempt, struct arena *arena,
                   struct assignment *assignment, struct error *err) {
    const struct setback *setback = find_setback(master, attempt->task);
    assignment->run_token =
        arena_format(arena, "%s-%016" PRIx64, master->run.id, master->standing.commit_token);
    assignment->is_trial = master->run.sample != 0;
    assignment->setbacks = setback ? setback->count : 0;
    assignment->takes_turns =
        assignment->setbacks > 0 || clock_steady_ms() < master->turns_until_ms;
    assignment->checks_each_record = setback && setback->was_refused;
    assignment->settles = attempt->settles;
    if (!attempt->settles) return true;
    struct pledge pledge;
    if (!run_store_borrow(master->store, TABLE_PLEDGES, attempt->settles, arena, &pledge, err)) {
        return false;
    }
    assignment->site = pledge.site;
    return true;
}

static void note_setback(struct master *master, const struct attempt *attempt,
                         const struct report *report) {
    if (!find_setback(master, attempt->task)) {
        LIST_PUSH_IN(&master->arena, &master->setbacks, (struct setback){.task = attempt->task});
    }
    struct setback *setback = find_setback(master, attempt->task);
    setback->count++;
    setback->was_refused |= report->outcome == ATTEMPT_REFUSED;
    if (report->outcome == ATTEMPT_SET_BACK) master->turns_until_ms = clock_steady_ms() + TURNS_MS;
    log_note("%s is rolled back and runs again: %s", task_title(attempt->task).text,
             report->obstacle);
}

static void forget_setback(struct master *master, struct task_name task) {
    struct setback *setback = find_setback(master, task);
    if (setback) *setback = master->setbacks.items[--master->setbacks.count];
}

static void weigh_doubt(struct master *master, const struct attempt *attempt,
                        struct report *report) {
    if (number_list_has(&master->waived_pledges, attempt->settles)) {
        report->outcome = ATTEMPT_UNCOMMITTED;
        return;
    }
    course_hold(master, arena_format(&master->scratch,
                                     "darn cannot tell whether %s committed its writes: %s\n"
                                     "once that database answers, 'darn retry' finds out; 'darn "
                                     "retry --repeat-writes' runs the records again if it does not",
                                     task_title(attempt->task).text, report->obstacle));
}

static void recall_report(struct master *master, const struct attempt *attempt,
                          struct report *report) {
    struct pledge pledge;
    struct error err;
    if (run_store_get(master->store, TABLE_PLEDGES, attempt->settles ?: attempt->id,
                      &master->scratch, &pledge, &err)) {
        *report = pledge.report;
    } else {
        master_break(master, &err);
    }
}

void pledges_weigh(struct master *master, const struct attempt *attempt, struct report *report) {
    uint64_t id = attempt->settles ?: attempt->id;
    bool is_pledged = run_store_has(master->store, TABLE_PLEDGES, id);
    if (phase_kind(attempt->task.phase) == PHASE_LOAD && report->parked.count > 0) {
        master->standing.load_may_commit = false;
        ledger_save_standing(master);
    }
    if (!is_pledged) run_store_drop_chunks(master->store, attempt->id);
    if (is_pledged && report->outcome == ATTEMPT_IN_DOUBT) weigh_doubt(master, attempt, report);
    if (attempt->settles &&
        (report->outcome == ATTEMPT_COMMITTED || report->outcome == ATTEMPT_UNCOMMITTED)) {
        log_note("%s was in doubt, and had %scommitted", task_title(attempt->task).text,
                 report->outcome == ATTEMPT_COMMITTED ? "" : "not ");
    }
    if (is_pledged && report->outcome == ATTEMPT_COMMITTED) recall_report(master, attempt, report);
    if (report->outcome == ATTEMPT_SET_BACK || report->outcome == ATTEMPT_REFUSED) {
        note_setback(master, attempt, report);
    } else if (report->outcome == ATTEMPT_DONE || report->outcome == ATTEMPT_FAILED) {
        forget_setback(master, attempt->task);
    }
}

void pledges_waive(struct master *master) {
    for (uint64_t id = 0; run_store_seek(master->store, TABLE_PLEDGES, &id); id++) {
        LIST_PUSH_IN(&master->arena, &master->waived_pledges, id);
    }
}
