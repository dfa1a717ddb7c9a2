#include "core/sched/private.h"

uint32_t sched_current_phase(const struct sched *sched) {
    for (size_t i = 0; i < sched->phases.count; i++) {
        const struct sched_phase *phase = sched->phases.items[i];
        if (phase->unfinished_tasks > 0 || phase->parked_batches > 0) return phase->number;
    }
    return sched->phases.count;
}

enum sched_state sched_state(const struct sched *sched) {
    uint32_t current = sched_current_phase(sched);
    if (current == sched->phases.count) return SCHED_FINISHED;
    bool can_go_on = sched->open_attempts > 0 || sched->phases.items[current]->unread.count > 0;
    return can_go_on ? SCHED_UNFINISHED : SCHED_HELD;
}

uint32_t sched_open_attempt_count(const struct sched *sched) {
    return sched->open_attempts;
}

uint64_t sched_next_attempt(const struct sched *sched) {
    return sched->next_attempt;
}

const struct attempt *sched_attempt_of(const struct sched *sched, uint32_t worker) {
    const struct sched_worker *found = sched_index_find(&sched->workers_by_id, worker);
    return found && found->busy ? &found->attempt : NULL;
}

struct accounts sched_accounts(const struct sched *sched, uint32_t phase) {
    return phase < sched->phases.count ? sched->phases.items[phase]->accounts
                                       : (struct accounts){0};
}

const struct stretch_list *sched_stretches(const struct sched *sched, uint32_t phase,
                                           uint32_t split) {
    static const struct stretch_list NONE;
    const struct sched_split *found = sched_find_split(sched, phase, split);
    return found ? &found->stretches : &NONE;
}

const struct batch_list *sched_batches(const struct sched *sched, uint32_t phase, uint32_t split) {
    static const struct batch_list NONE;
    const struct sched_split *found = sched_find_split(sched, phase, split);
    return found ? &found->batches : &NONE;
}

const struct sched_phase *sched_source_of(const struct sched *sched,
                                          const struct sched_phase *phase) {
    for (uint32_t i = phase->number; i > 0; i--) {
        if (sched->phases.items[i - 1]->accounts.splits > 0) return sched->phases.items[i - 1];
    }
    return NULL;
}

bool sched_has_input(const struct sched *sched, const struct sched_phase *phase) {
    const struct sched_phase *source = sched_source_of(sched, phase);
    return !source || source->outputs[SCHED_OUTPUT_LOST] + source->outputs[SCHED_OUTPUT_AWAY] == 0;
}
