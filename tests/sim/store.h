/* The master's durable store. Beside each stretch and batch it notes which records it stands for,
 * which the scheduler never learns. */
#pragma once

#include "core/base/memory.h"
#include "tests/sim/job.h"

struct stored_stretch {
    struct stretch stretch;
    uint64_t done, filtered; /* Sets of records. */
    uint64_t input_digest;
    bool doubted; /* The scheduler has been given a reason to think the output lost. */
};

struct stored_batch {
    struct batch batch;
    uint64_t records;
};

DEFINE_LIST(stored_stretch_list, struct stored_stretch);
DEFINE_LIST(stored_batch_list, struct stored_batch);

struct stored_split {
    struct stored_stretch_list stretches;
    struct stored_batch_list batches;
};

DEFINE_LIST(stored_split_list, struct stored_split);

struct store {
    struct stored_split_list splits; /* Every split that a job can have. */
};

struct store store_create(void);
void store_free(struct store *store);
struct stored_split *store_split(struct store *store, uint32_t phase, uint32_t split);

/* Each is NULL if there is none. */
struct stored_stretch *store_find_stretch(struct store *store, struct task_name task, uint64_t id);
struct stored_batch *store_find_batch(struct store *store, struct task_name task, uint64_t id);
struct stored_stretch *store_find_output(struct store *store, uint64_t output);

void store_put_stretch(struct store *store, struct stored_stretch stored);
void store_put_batch(struct store *store, struct stored_batch stored);
/* Each is false if there was none. */
bool store_drop_stretch(struct store *store, const struct stretch *stretch);
bool store_drop_batch(struct store *store, const struct batch *batch);

/* All the records of `task`. */
uint64_t store_records_of(struct store *store, const struct job *job, struct task_name task);
uint64_t store_digest(struct store *store, uint32_t phase);

/* Gives everything to a new scheduler, by way of its encoded form. False if any is refused. */
bool store_restore(struct store *store, struct sched *sched);
