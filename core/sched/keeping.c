/* Outputs that leave their workers for a safer place. */
#include "core/sched/private.h"

static struct stretch *stretch_of(const struct sched_output *output) {
    return sched_find_stretch(output->task->split, output->stretch);
}

void sched_keep_output(struct sched *sched, uint64_t id, uint32_t keeper) {
    const struct sched_output *output = sched_index_find(&sched->outputs_by_id, id);
    if (!output || output->is_kept || output->whereabouts == SCHED_OUTPUT_LOST) return;
    struct sched_task *task = output->task;
    struct stretch *stretch = stretch_of(output);
    bool cautious = output->cautious;
    stretch->output.worker = keeper;
    stretch->output.is_kept = true;
    sched_emit(sched, (struct sched_action){SCHED_STORE_STRETCH, .stretch = *stretch});
    sched_drop_output(sched, id);
    sched_add_output(sched, task, stretch, cautious);
}

const struct output *sched_output(const struct sched *sched, uint64_t id) {
    const struct sched_output *output = sched_index_find(&sched->outputs_by_id, id);
    return output ? &stretch_of(output)->output : NULL;
}

uint64_t sched_any_output_of(const struct sched *sched, uint32_t worker) {
    const struct sched_worker *holder = sched_index_find(&sched->workers_by_id, worker);
    if (!holder) return 0;
    const struct sched_output *output;
    TAILQ_FOREACH(output, &holder->outputs, of_holder) {
        if (!output->is_empty && output->whereabouts != SCHED_OUTPUT_LOST) return output->id;
    }
    return 0;
}

void sched_list_outputs(const struct sched *sched, struct arena *arena, struct number_list *ids) {
    LIST_EACH (worker, &sched->workers) {
        const struct sched_output *output;
        TAILQ_FOREACH(output, &(*worker)->outputs, of_holder) LIST_PUSH_IN(arena, ids, output->id);
    }
}
