/* A phase that takes effect only in an attempt that parks nothing, as the load of a table does. Its
 * rows keep their numbers when some are skipped, which the shared fixture's records do not. */
#include "core/sched/sched.h"
#include "tests/support/random.h"
#include "tests/support/seeds.h"

#include <criterion/criterion.h>

enum { EVENTS = 3, GOOD_ROWS = 5, ROWS_PER_EVENT = 2, ROWS = GOOD_ROWS + EVENTS * ROWS_PER_EVENT };

static const struct phase_plan PLAN = {.split_count = 1, .at_home = true, .is_atomic = true};

struct load {
    struct sched *sched;
    struct stretch_list stretches; /* These two are the store. */
    struct batch_list batches;
    uint64_t epoch, last_batch;
    enum { CAUSE_REFUSED, CAUSE_MENDED, CAUSE_SKIPPED } causes[EVENTS + 1];
    uint64_t skipped, commits;
};

static void forget_batch(struct load *load, uint64_t id) {
    LIST_EACH (batch, &load->batches) {
        if (batch->id != id) continue;
        *batch = load->batches.items[--load->batches.count];
        return;
    }
}

static void forget_stretch(struct load *load, uint64_t id) {
    struct stretch_list *all = &load->stretches;
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].id != id) all->items[kept++] = all->items[i];
    }
    all->count = kept;
}

static void step(struct load *load, struct sched_input input) {
    struct sched_action_list actions = {0};
    sched_step(load->sched, &input, &actions);
    LIST_EACH (action, &actions) {
        enum sched_action_kind kind = action->kind;
        if (kind == SCHED_STORE_BATCH || kind == SCHED_DROP_BATCH)
            forget_batch(load, action->batch.id);
        if (kind == SCHED_STORE_STRETCH || kind == SCHED_DROP_STRETCH)
            forget_stretch(load, action->stretch.id);
        if (kind == SCHED_STORE_BATCH) LIST_PUSH(&load->batches, action->batch);
        if (kind == SCHED_STORE_STRETCH) LIST_PUSH(&load->stretches, action->stretch);
    }
    LIST_FREE(&actions);
}

static void restart(struct load *load) {
    sched_free(load->sched);
    load->sched = sched_create(&PLAN, 1, ++load->epoch << 32 | 1);
    LIST_EACH (batch, &load->batches) cr_assert(sched_restore_batch(load->sched, batch));
    LIST_EACH (stretch, &load->stretches) cr_assert(sched_restore_stretch(load->sched, stretch));
    step(load, (struct sched_input){SCHED_SET_WORKING, .enabled = true});
    step(load, (struct sched_input){SCHED_WORKER_JOINED, .joined.is_home = true});
}

static void finish_attempt(struct load *load, const struct attempt *attempt) {
    cr_assert_eq(attempt->task.batch, 0, "parked rows are never loaded alone");
    cr_assert_eq(attempt->begin, load->skipped, "all rows go again, but those skipped");
    struct batch batches[EVENTS];
    size_t count = 0;
    for (uint32_t event = 1; event <= EVENTS; event++) {
        if (load->causes[event] != CAUSE_REFUSED) continue;
        batches[count++] =
            (struct batch){.id = ++load->last_batch, .event = event, .count = ROWS_PER_EVENT};
    }
    load->commits += count == 0;
    struct stretch stretch = {
        .end = ROWS, .last = true, .done = ROWS - load->skipped - count * ROWS_PER_EVENT};
    step(load, (struct sched_input){SCHED_ATTEMPT_DONE, .attempt = attempt->id,
                                    .done = {stretch, {batches, .count = count}}});
}

static void decide(struct load *load, struct random *random) {
    uint32_t event = (uint32_t)random_between(random, 1, EVENTS);
    if (load->causes[event] != CAUSE_REFUSED) return;
    bool skips = random_one_in(random, 2);
    if (skips) {
        load->causes[event] = CAUSE_SKIPPED;
        load->skipped += ROWS_PER_EVENT;
    } else if (random_one_in(random, 2)) {
        load->causes[event] = CAUSE_MENDED;
    }
    step(load, (struct sched_input){skips ? SCHED_SKIP : SCHED_RETRY, .event = event});
}

static void play(uint64_t seed) {
    struct random random = {seed};
    struct load load = {0};
    restart(&load);
    for (int round = 0; sched_state(load.sched) != SCHED_FINISHED; round++) {
        cr_assert_lt(round, 1000, "seed %lu never ends", seed);
        const struct attempt *attempt = sched_attempt_of(load.sched, 0);
        if (random_one_in(&random, 4)) {
            restart(&load);
        } else if (attempt && random_one_in(&random, 4)) {
            step(&load, (struct sched_input){SCHED_ATTEMPT_ABANDONED, .attempt = attempt->id});
        } else if (attempt) {
            finish_attempt(&load, attempt);
        } else {
            decide(&load, &random);
        }
    }
    restart(&load);
    struct accounts accounts = sched_accounts(load.sched, 0);
    cr_assert_eq(sched_state(load.sched), SCHED_FINISHED, "seed %lu", seed);
    cr_assert_eq(load.commits, 1, "seed %lu", seed);
    cr_assert(accounts.read == ROWS && accounts.parked == 0 && accounts.skipped == load.skipped &&
                  accounts.done == ROWS - load.skipped,
              "seed %lu", seed);
    sched_free(load.sched);
    LIST_FREE(&load.stretches);
    LIST_FREE(&load.batches);
}

Test(atomic, it_takes_effect_once_whatever_is_retried_skipped_or_restarted, .timeout = 60) {
    EACH_SEED (seed, 200) play(seed);
}
