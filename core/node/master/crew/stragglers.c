/* Near the end of a phase, a guest that is far slower than the others gets a rival. Both run the
 * same records, so this is done only while nothing in the phase is known to have had an effect. */
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/node/master/private.h"

#include <sys/param.h>

enum {
    SLOWNESS = 3,      /* Times the mean of the phase's finished attempts. */
    SILENCE_SHARE = 5, /* An attempt younger than this part of the silence is never slow. */
    LOOKS_IN_THAT_TIME = 4,
};

static bool has_had_effects(const struct master *master, uint32_t phase) {
    return number_list_has(&master->standing.phases_with_effects, phase);
}

static void call_off_rival(const struct member *member) {
    const struct attempt *attempt = member_attempt(member);
    if (attempt)
        work_step(member->master,
                  (struct sched_input){SCHED_CALL_OFF_RIVAL, .attempt = attempt->id});
}

void stragglers_take_progress(struct member *member, const struct progress *progress) {
    struct master *master = member->master;
    const struct attempt *attempt = member_attempt(member);
    member->progress = *progress;
    if (!attempt || attempt->id != progress->attempt) return;
    if (!progress->has_effects || !master_has_guests(master) || master->breakage ||
        has_had_effects(master, attempt->task.phase)) {
        return;
    }
    LIST_PUSH_IN(&master->arena, &master->standing.phases_with_effects, attempt->task.phase);
    ledger_save_standing(master);
    call_off_rival(member);
    LIST_EACH (other, &master->crew) call_off_rival(*other);
}

void stragglers_note_finish(const struct member *member, const struct attempt *attempt,
                            const struct report *report) {
    struct pace *pace = &member->master->pace;
    if (report->outcome != ATTEMPT_DONE || attempt->recomputes || attempt->task.batch) return;
    if (pace->phase != attempt->task.phase || pace->version != attempt->version) {
        *pace = (struct pace){attempt->task.phase, attempt->version, .look_ms = pace->look_ms};
    }
    pace->total_ms += clock_steady_ms() - member->assigned_ms;
    pace->stretches++;
}

static bool straggles(const struct member *member, uint64_t now_ms, uint64_t least_ms) {
    const struct pace *pace = &member->master->pace;
    const struct attempt *attempt = member_attempt(member);
    if (!attempt || attempt->task.phase != pace->phase || attempt->version != pace->version ||
        sched_has_rival(member->master->sched, member->number) || member->has_had_rival) {
        return false;
    }
    uint64_t mean_ms = pace->total_ms / pace->stretches, age_ms = now_ms - member->assigned_ms;
    double fraction = member->progress.fraction;
    bool is_nearly_done =
        fraction < 1 && (double)age_ms * (1 - fraction) < (double)mean_ms * fraction;
    return age_ms >= MAX(least_ms, SLOWNESS * mean_ms) && !is_nearly_done;
}

static void start_rival(struct member *member, uint64_t now_ms) {
    struct master *master = member->master;
    struct attempt attempt = *member_attempt(member);
    work_step(master, (struct sched_input){SCHED_START_RIVAL, .attempt = attempt.id});
    member->has_had_rival = sched_has_rival(master->sched, member->number);
    if (!member->has_had_rival) return;
    log_note("%s has spent %s on %s, which gets a second attempt", member->name,
             text_duration(now_ms - member->assigned_ms).text, task_title(attempt.task).text);
}

/* A breakpoint would count the hits of both. */
void stragglers_advance(struct master *master) {
    struct pace *pace = &master->pace;
    if (!master_has_guests(master) || !master->is_working || pace->stretches == 0 ||
        sched_open_attempt_count(master->sched) == 0 || has_had_effects(master, pace->phase) ||
        master->breakpoints.all.count > 0) {
        return;
    }
    uint64_t now_ms = clock_steady_ms();
    uint64_t least_ms = settings_silence_ms(&master->run.settings) / SILENCE_SHARE;
    if (now_ms >= pace->look_ms) {
        pace->look_ms = now_ms + least_ms / LOOKS_IN_THAT_TIME + 1;
        LIST_EACH (member, &master->crew) {
            if (straggles(*member, now_ms, least_ms)) start_rival(*member, now_ms);
        }
    }
    master_wake_by(master, pace->look_ms);
}
