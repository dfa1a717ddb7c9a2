#include "core/node/master/private.h"
#include "storage/stores/run_folder.h"

/* Whatever a stretch parked is accounted for elsewhere, so recomputing it leaves that out. */
static bool is_left_out(const struct batch *batch, const struct attempt *attempt) {
    return attempt->recomputes ? batch->stretch == attempt->recomputes
                               : batch->state == BATCH_SKIPPED;
}

static bool list_excluded(struct master *master, const struct attempt *attempt, struct arena *arena,
                          struct number_list *excluded, struct error *err) {
    LIST_EACH (batch, sched_batches(master->sched, attempt->task.phase, attempt->task.split)) {
        struct parked_batch stored;
        struct parked_record record;
        if (!is_left_out(batch, attempt)) continue;
        if (!run_store_borrow(master->store, TABLE_PARKED, batch->id, arena, &stored, err)) {
            return false;
        }
        while (parked_take(&stored.records, &record)) LIST_PUSH_IN(arena, excluded, record.ordinal);
    }
    number_list_sort(excluded);
    return true;
}

static void add_input(const struct master *master, struct assignment *assignment) {
    const struct input_plan *plan = &master->input.plan;
    const struct split *part = &plan->splits.items[assignment->split];
    assignment->part = *part;
    if (part->file_count > 0) {
        assignment->files.items = &plan->files.items[part->first_file];
        assignment->files.count = part->file_count;
    }
    if (master->item_offsets.count > 0 && !assignment->is_retry) {
        const uint64_t *offset = &master->item_offsets.items[assignment->split];
        assignment->items =
            (struct slice){master->input.items.data + offset[0], offset[1] - offset[0]};
    }
}

static const char *input_of_split(const struct master *master, uint32_t phase, uint32_t split) {
    if (!shape_reads_files_in(&master_version(master)->shape, phase)) return "";
    const struct input_plan *plan = &master->input.plan;
    const struct split *part = &plan->splits.items[split];
    return part->file_count > 0 ? plan->files.items[part->first_file].input : "";
}

static void add_feeds(const struct master *master, struct arena *arena,
                      struct assignment *assignment) {
    uint32_t source = assignment->phase - 1;
    while (sched_accounts(master->sched, source).splits == 0) source--;
    uint32_t splits = sched_accounts(master->sched, source).splits;
    /* Without a handover, the tasks of a map share out the splits that made its records. */
    bool shares =
        phase_kind(assignment->phase) == PHASE_MAP && phase_kind(source) != PHASE_HANDOVER;
    for (uint32_t split = 0; split < splits; split++) {
        if (shares && split % assignment->partition_count != assignment->split) continue;
        LIST_EACH (stretch, sched_stretches(master->sched, source, split)) {
            const struct output *output = &stretch->output;
            if (output->run_count == 0) continue;
            uint32_t holder =
                output->is_kept && master->keeping.is_shared ? DEPOT_SHARED : output->worker;
            struct feed feed = {output->id, holder, output->run_count, split,
                                input_of_split(master, source, split)};
            LIST_PUSH_IN(arena, &assignment->feeds, feed);
        }
    }
    assignment->feeds_are_grouped =
        phase_kind(source) == PHASE_REDUCE && !master_runs_whole(master, source);
    LIST_EACH (member, &master->crew) {
        LIST_PUSH_IN(arena, &assignment->addresses, (*member)->address);
        LIST_PUSH_IN(arena, &assignment->names, (*member)->name);
    }
}

struct run_output assignment_output(struct master *master) {
    if (*master->run.output.path) return master->run.output;
    return (struct run_output){.name = master->run.output.name,
                               .path = master_path(master, RUN_FOLDER_RESULT),
                               .draft = master_path(master, RUN_FOLDER_RESULT ".draft"),
                               .is_folder = master->run.output.is_folder};
}

bool assignment_make(struct master *master, const struct attempt *attempt, struct arena *arena,
                     struct assignment *assignment, struct error *err) {
    const struct task_name *task = &attempt->task;
    *assignment = (struct assignment){
        .attempt = attempt->id,
        .phase = task->phase,
        .split = task->split,
        .split_count = sched_accounts(master->sched, task->phase).splits,
        .begin = attempt->begin,
        .end = attempt->end,
        .recomputes = attempt->recomputes != 0,
        .alone = attempt->alone,
        .cautious = attempt->cautious,
        .condemned = attempt->condemned,
        .is_retry = task->batch != 0,
        .version = master->versions.items[attempt->version - 1],
        .settings = master->run.settings,
        .partition_count = master->input.plan.partition_count,
    };
    if (task->phase == FIRST_PHASE) {
        add_input(master, assignment);
    } else {
        add_feeds(master, arena, assignment);
    }
    if (phase_kind(task->phase) == PHASE_OUTPUT) assignment->output = assignment_output(master);
    bool is_load = phase_kind(task->phase) == PHASE_LOAD;
    if (is_load) {
        assignment->load_permit =
            arena_format(arena, "append %u", master->standing.load_permit + 1);
        assignment->load_round = arena_format(arena, "load %u", master->standing.load_round + 1);
    }
    if ((attempt->recomputes || is_load) &&
        !list_excluded(master, attempt, arena, &assignment->excluded, err)) {
        return false;
    }
    struct parked_batch retried = {0};
    if (task->batch &&
        !run_store_get(master->store, TABLE_PARKED, task->batch, arena, &retried, err)) {
        return false;
    }
    assignment->retried = retried.records;
    return true;
}
