/* The stored form of stretches and batches, and rebuilding a scheduler from it. */
#include "core/sched/private.h"

DEFINE_SCHEMA(task_name, FIELD(task_name, phase), FIELD(task_name, split), FIELD(task_name, batch));

DEFINE_SCHEMA(output, FIELD(output, id), FIELD(output, worker), FIELD(output, run_count),
              FIELD(output, digest), FIELD(output, is_kept));

DEFINE_SCHEMA(stretch, FIELD(stretch, id), FIELD_STRUCT_OF(stretch, task, task_name),
              FIELD(stretch, begin), FIELD(stretch, end), FIELD(stretch, last),
              FIELD(stretch, version), FIELD(stretch, done), FIELD(stretch, filtered),
              FIELD_STRUCT_OF(stretch, output, output), FIELD(stretch, has_committed));

DEFINE_SCHEMA(batch, FIELD(batch, id), FIELD_STRUCT_OF(batch, task, task_name),
              FIELD(batch, stretch), FIELD(batch, event), FIELD(batch, count), FIELD(batch, state));

/* False if the plan has no such split. */
static bool reach(const struct sched *sched, struct task_name name) {
    if (name.split >= sched_accounts(sched, name.phase).splits) return false;
    sched_reach_split(sched->phases.items[name.phase], name.split);
    return true;
}

static bool is_parked(const struct sched *sched, uint64_t batch) {
    return sched_index_find(&sched->parked_records.by_batch, batch) ||
           sched_index_find(&sched->parked_tasks.by_batch, batch);
}

static bool is_retried_elsewhere(const struct sched *sched, const struct sched_split *split,
                                 uint64_t batch) {
    const struct sched_task *task = sched_index_find(&sched->retries_by_batch, batch);
    return task && task->split != split;
}

static bool batch_fits(const struct sched *sched, const struct sched_split *split,
                       const struct batch *batch) {
    if (batch->id == 0 || sched_find_batch(split, batch->id) || is_parked(sched, batch->id))
        return false;
    if (is_retried_elsewhere(sched, split, batch->id)) return false;
    if (is_retried_elsewhere(sched, split, batch->task.batch)) return false;
    if (batch->count > 0) return batch->stretch != 0 && batch->state <= BATCH_SKIPPED;
    const struct sched_task *task = sched_find_task(sched, batch->task);
    return batch->stretch == 0 && batch->state == BATCH_PARKED && !(task && task->parked);
}

bool sched_restore_batch(struct sched *sched, const struct batch *batch) {
    if (!reach(sched, batch->task)) return false;
    struct sched_split *split = sched_find_split(sched, batch->task.phase, batch->task.split);
    if (!batch_fits(sched, split, batch)) return false;
    sched_add_batch(sched, split, batch);
    return true;
}

static bool ids_fit(const struct sched *sched, const struct stretch *stretch) {
    return sched->last_restored < stretch->id && stretch->id <= stretch->output.id &&
           stretch->output.id < sched->next_attempt &&
           !sched_index_find(&sched->outputs_by_id, stretch->output.id);
}

static bool continues(const struct sched_task *task, const struct stretch *stretch) {
    if (task->finished || stretch->begin != task->next_record) return false;
    if (stretch->end < stretch->begin || stretch->end > task->record_count) return false;
    if (task->batch && stretch->last != (stretch->end == task->record_count)) return false;
    return !(task->parked && stretch->last);
}

/* Without this, the records of a batch that the store has lost would vanish unnoticed. */
static bool adds_up(const struct sched_split *split, const struct stretch *stretch) {
    uint64_t records = stretch->done + stretch->filtered;
    struct batch_list batches = split->batches;
    LIST_EACH (batch, &batches) {
        if (batch->stretch == stretch->id) records += batch->count;
    }
    return records == stretch->end - stretch->begin;
}

bool sched_restore_stretch(struct sched *sched, const struct stretch *stretch) {
    if (!reach(sched, stretch->task)) return false;
    struct sched_task *task = sched_find_task(sched, stretch->task);
    if (!task || !ids_fit(sched, stretch) || !continues(task, stretch)) return false;
    if (!adds_up(task->split, stretch)) return false;
    if (stretch->task.phase != sched_current_phase(sched)) return false;
    sched->last_restored = stretch->id;
    sched_add_stretch(task, stretch);
    sched_add_output(sched, task, stretch, false);
    return true;
}

bool sched_restore_pledge(struct sched *sched, struct task_name name, uint64_t id,
                          uint32_t version) {
    if (name.phase != sched_current_phase(sched) || id >= sched->next_attempt ||
        !reach(sched, name))
        return false;
    struct sched_task *task = sched_find_task(sched, name);
    if (!task || task->finished || task->pledge) return false;
    task->pledge = id;
    task->pledged_version = version;
    return true;
}
