#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/node/master/private.h"
#include "storage/outlet/destination.h"
#include "storage/stores/run_folder.h"

bool course_is_over(const struct master *master) {
    return master->standing.published || master->standing.cancelled;
}

/* A hit in reduce or finish is replayed from the partitions that it read. */
bool course_needs_partitions(const struct master *master) {
    return master->breakage || !course_is_over(master) ||
           event_book_has_hits_after_map(&master->book);
}

const char *course_state(const struct master *master) {
    if (master->standing.cancelled) return STATE_CANCELLED;
    if (master->standing.published) return STATE_DONE;
    /* A failure is shown once the attempts that it stopped have said what they found. */
    if (*master->standing.failure) {
        return sched_open_attempt_count(master->sched) > 0 ? STATE_RUNNING : STATE_FAILED;
    }
    if (master->standing.in_outage) {
        return sched_open_attempt_count(master->sched) > 0 ? STATE_RUNNING : STATE_HELD;
    }
    if (sched_state(master->sched) == SCHED_HELD) return STATE_HELD;
    if (master->standing.paused) return STATE_PAUSED;
    return master->is_working ? STATE_RUNNING : STATE_INTERRUPTED;
}

void course_fail(struct master *master, const char *reason) {
    if (*master->standing.failure || course_is_over(master)) return;
    master->standing.failure = arena_copy_text(&master->arena, reason);
    ledger_save_standing(master);
    log_note("failing: %s", reason);
    work_enable(master, false);
    work_stop_all(master, STOP_INTERRUPTING);
}

void course_hold(struct master *master, const char *reason) {
    master->standing.in_outage = true;
    master->standing.hold_reason = arena_copy_text(&master->arena, reason);
    ledger_save_standing(master);
    log_note("holding: %s", *reason ? reason : "calls to an outside service keep failing");
    work_enable(master, false);
}

void course_weigh_outage(struct master *master, const struct report *report) {
    if (report->has_been_served) master->outage_streak = 0;
    master->outage_streak += report->outage_streak;
    if (master->outage_streak >= OUTAGE_STREAK && !master->standing.in_outage)
        course_hold(master, "");
}

/* A partition or the results count as one record, but giving one up would drop many. */
static bool may_skip_unasked(const struct master *master, uint32_t phase) {
    uint64_t records = sched_accounts(master->sched, phase).parked;
    if (master_runs_whole(master, phase) || records == 0) return false;
    for (uint32_t earlier = FIRST_PHASE; earlier <= phase; earlier++) {
        records += sched_accounts(master->sched, earlier).skipped;
    }
    return records <= master->run.settings.max_skip;
}

static void apply_error_policy(struct master *master) {
    enum error_policy policy = master->run.settings.on_error;
    uint32_t phase = sched_current_phase(master->sched);
    if (policy == ON_ERROR_FAIL) course_fail(master, "work is parked, and --on-error is fail");
    if (policy == ON_ERROR_SKIP && may_skip_unasked(master, phase)) {
        log_note("skipping %s",
                 text_counted(sched_accounts(master->sched, phase).parked, "record").text);
        work_step(master, (struct sched_input){SCHED_SKIP, .event = 0});
    }
}

/* A load has published its rows already, and leaves nothing for clients to print. */
static bool publish_result(struct master *master, struct error *err) {
    if (master_loads_table(master)) {
        return file_replace(master_path(master, RUN_FOLDER_RESULT), (struct slice){0}, err);
    }
    struct run_output output = assignment_output(master);
    return destination_publish(&(struct destination){output.path, output.draft, output.is_folder},
                               err);
}

static void publish(struct master *master) {
    ledger_commit(master);
    if (master->breakage) return;
    struct error err;
    if (!publish_result(master, &err)) {
        course_fail(master, err.message);
        work_replan(master, master_output_phase(master));
        return;
    }
    master->standing.published = master->has_published = true;
    master->standing.ended_ms = clock_wall_ms();
    ledger_save_standing(master);
    work_enable(master, false);
}

static void abandon_draft(struct master *master) {
    struct run_output output = assignment_output(master);
    destination_abandon(&(struct destination){output.path, output.draft, output.is_folder});
    master->must_abandon_draft = false;
}

void course_advance(struct master *master) {
    if (master->must_abandon_draft && sched_open_attempt_count(master->sched) == 0)
        abandon_draft(master);
    const struct standing *standing = &master->standing;
    bool is_asked_for = (master->is_detached && !master->is_closing) || clients_any_follows(master);
    if (is_asked_for && !course_is_over(master) && sched_state(master->sched) != SCHED_HELD)
        keyring_await(master);
    if (is_asked_for) join_check(master);
    work_enable(master, is_asked_for && !standing->paused && !standing->in_outage &&
                            !*standing->failure && !course_is_over(master));
    if (master->is_working && sched_state(master->sched) == SCHED_HELD) apply_error_policy(master);
    if (master->is_working && sched_state(master->sched) == SCHED_FINISHED) publish(master);

    if (master->is_working && sched_state(master->sched) == SCHED_UNFINISHED) {
        master->wants_crew = true;
    } else if (course_is_over(master) || strcmp(course_state(master), STATE_FAILED) == 0) {
        master->wants_crew = false;
    }
}
