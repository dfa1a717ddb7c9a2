#include "debugger/patch/check.h"

enum side { SIDE_NEW, SIDE_BASE, SIDE_DOER, SIDE_COUNT };

struct judge {
    struct trial trials[SIDE_COUNT];
    const struct version *base;
    struct arena *arena;
    struct verdict *verdict;
};

static bool agree(const struct step *a, const struct step *b) {
    return a->state == STEP_DONE && b->state == STEP_DONE && a->digest == b->digest;
}

static struct step copy_step(const struct step *step, struct arena *arena) {
    return (struct step){step->state, step->digest, arena_copy(arena, step->text)};
}

static void judge_step(struct judge *judge, const struct excerpt *excerpt, size_t index) {
    const struct step *new = &judge->trials[SIDE_NEW].steps[index];
    const struct step *base = &judge->trials[SIDE_BASE].steps[index], *old = base;
    if (excerpt->version->number != judge->base->number) {
        /* The base was accepted although it cannot do this step either. */
        if (new->state != STEP_DONE &&new->state == base->state) return;
        const struct step *doer = &judge->trials[SIDE_DOER].steps[index];
        if (doer->state != STEP_UNTRIED) old = doer;
    }
    if (new->state == STEP_UNTRIED || old->state == STEP_UNTRIED) return;

    struct verdict *verdict = judge->verdict;
    bool is_record = index > excerpt->first_step && index < excerpt_last_step(excerpt);
    verdict->compared += is_record;
    if (agree(new, old) || agree(new, base)) return;
    bool is_certain = old->state == STEP_DONE && new->state != STEP_UNKNOWN;
    verdict->differing += is_record && is_certain;
    if (verdict->finding != FINDING_SAME) return;
    verdict->finding = is_certain ? FINDING_DIFFERENT : FINDING_UNCERTAIN;
    verdict->excerpt = excerpt;
    verdict->step = index;
    verdict->old_version = old == base ? judge->base->number : excerpt->version->number;
    verdict->old = copy_step(old, judge->arena);
    verdict->new = copy_step(new, judge->arena);
}

static bool has_older_work(const struct excerpt_list *excerpts, const struct version *base) {
    LIST_EACH (excerpt, excerpts) {
        if (excerpt->version->number != base->number) return true;
    }
    return false;
}

bool check_change(const struct trial_plan *plan, const struct version *base,
                  const struct version *changed, struct arena *arena, struct verdict *verdict,
                  struct error *err) {
    *verdict = (struct verdict){.finding = FINDING_SAME};
    struct judge judge = {
        .trials = {{plan, .version = changed}, {plan, .version = base}, {plan, .version = NULL}},
        .base = base,
        .arena = arena,
        .verdict = verdict,
    };
    size_t side_count = has_older_work(&plan->excerpts, base) ? SIDE_COUNT : SIDE_DOER;
    bool ok = true;
    for (size_t side = 0; side < side_count && ok; side++)
        ok = trial_start(&judge.trials[side], err);
    for (size_t side = 0; side < side_count; side++) trial_finish(&judge.trials[side]);
    LIST_EACH (excerpt, &plan->excerpts) {
        for (size_t step = excerpt->first_step; ok && step <= excerpt_last_step(excerpt); step++) {
            judge_step(&judge, excerpt, step);
        }
    }
    for (size_t side = 0; side < side_count; side++) trial_free(&judge.trials[side]);
    return ok;
}
