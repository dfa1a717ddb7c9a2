#include "core/base/text.h"
#include "core/node/master/private.h"
#include "storage/stores/run_folder.h"

#include <stdio.h>
#include <unistd.h>

struct short_text task_title(struct task_name task) {
    struct short_text title;
    snprintf(title.text, sizeof title.text, "%s task %u", phase_name(task.phase), task.split + 1);
    return title;
}

static struct phase_status status_of_phase(const struct master *master, uint32_t phase,
                                           struct arena *arena) {
    struct accounts accounts = sched_accounts(master->sched, phase);
    struct phase_status status = {
        .name = phase_name(phase),
        .number = phase,
        .unit = shape_unit(&master_version(master)->shape, phase),
        .read = accounts.read,
        .done = accounts.done,
        .filtered = accounts.filtered,
        .parked = accounts.parked,
        .skipped = accounts.skipped,
        .tasks = accounts.splits,
        .finished_tasks = accounts.finished_splits,
        .parked_tasks = accounts.parked_tasks,
        .versions = tally_shares(&master->tally, phase, arena),
    };
    double splits = accounts.finished_splits;
    LIST_EACH (member, &master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        const struct progress *progress = &(*member)->progress;
        if (!attempt || attempt->task.phase != phase || attempt->id != progress->attempt) continue;
        bool is_second =
            sched_has_rival(master->sched, (*member)->number) && !(*member)->has_had_rival;
        if (attempt->task.batch || attempt->recomputes || is_second) continue;
        status.in_progress += progress->records;
        splits += progress->fraction;
    }
    status.fraction = splits < accounts.splits ? splits / accounts.splits : 1;
    return status;
}

static struct node_status status_of_member(const struct member *member, struct arena *arena) {
    struct node_status status = {.name = member->name,
                                 .pid = member->pid,
                                 .executor_pid = member->progress.executor_pid,
                                 .task = "",
                                 .paused_at = "",
                                 .host = member->guest.arrival.host ?: "",
                                 .labels = member->guest.arrival.labels};
    const struct attempt *attempt = member_attempt(member);
    if (attempt) {
        status.task =
            arena_format(arena, "%s %u", phase_name(attempt->task.phase), attempt->task.split + 1);
        status.version = attempt->version;
    }
    if (member->is_stopped) status.paused_at = arena_format(arena, "E%u", member->pause.event);
    return status;
}

static bool is_listed(const struct master *master, const struct member *member) {
    if (member->number == HOME_WORKER) return false;
    if (master_has_guests(master)) return member->has_joined;
    return member->is_alive && (crew_counts(member) || member_attempt(member));
}

static const char *describe_output(const struct master *master, struct arena *arena) {
    if (!master_loads_table(master)) return master->run.output.name;
    uint32_t load = phase_at(phase_stage(master_output_phase(master)), PHASE_LOAD);
    const char *name = master_version(master)->shape.output.table.name;
    if (!master->standing.published) return arena_format(arena, "table %s", name);
    return arena_format(arena, "%s into table %s",
                        text_counted(sched_accounts(master->sched, load).done, "row").text, name);
}

struct run_status status_of_run(struct master *master, struct arena *arena) {
    uint32_t current = sched_current_phase(master->sched), last = master_output_phase(master);
    struct run_status status = {
        .id = master->run.id,
        .token = master->run.token,
        .crew = crew_kind_name(master->run.crew),
        .state = course_state(master),
        .phase = phase_name(current <= last ? current : NO_PHASE),
        .job = master_version(master)->files.items[0].name,
        .version = master_version(master)->number,
        .started_ms = master->run.started_ms,
        .ended_ms = master->standing.ended_ms,
        .detached = master->is_detached,
        .waits_for_workers = master_has_guests(master) && master->is_working &&
                             master->guests.joined == 0 &&
                             sched_state(master->sched) == SCHED_UNFINISHED &&
                             sched_open_attempt_count(master->sched) == 0,
        .crew_note = leases_note(master, arena),
        .fails_on_error = master->run.settings.on_error == ON_ERROR_FAIL,
        .in_outage = master->standing.in_outage,
        .hold_reason = master->standing.hold_reason,
        .failure = master->standing.failure,
        .sample = master->run.sample,
        .output = describe_output(master, arena),
        .guarded_formulas = master->standing.published ? master->standing.guarded_formulas : 0,
        .log_bytes = log_size(),
        .printed_bytes = master->standing.printed_bytes,
        .event_revision = master->event_revision,
        .master = status_of_member(crew_member(master, HOME_WORKER), arena),
        .counters = tally_pack_counters(&master->tally, arena),
    };
    status.master.pid = (uint32_t)getpid();
    LIST_EACH (member, &master->crew) {
        if (!is_listed(master, *member)) continue;
        LIST_PUSH_IN(arena, &status.workers, status_of_member(*member, arena));
    }
    for (uint32_t phase = FIRST_PHASE; phase < last; phase++) {
        struct accounts accounts = sched_accounts(master->sched, phase);
        if (accounts.splits == 0 || !phase_has_records(phase)) continue;
        if (accounts.skipped > 0) status.rejects = master_path(master, RUN_FOLDER_REJECTS);
        LIST_PUSH_IN(arena, &status.phases, status_of_phase(master, phase, arena));
    }
    return status;
}
