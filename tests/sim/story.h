/* Shorthand for the named scenarios. Criterion gives each its own process, and so its own `sim`. */
#pragma once

#include "tests/sim/sim.h"

enum { MAP, REDUCE, FINISH };
enum { ANN, BOB, CY }; /* Workers. */
enum { E1 = 1, E2 };   /* Events. */
enum { RECORDS = 10 }; /* In every split. Two of them are filtered out. */

extern struct sim *const sim;

/* Starts a job with no worker. Its last phase runs at home. */
void story_begin(uint32_t map_splits, uint32_t reduce_splits, uint32_t finish_splits);
void story_end(void);

/* Puts a flaw in `records` of a map split, until version 2. */
void flaw_records(enum flaw_kind kind, uint32_t split, uint64_t records, uint32_t event);
/* The same outside any record. */
void flaw_task(enum flaw_kind kind, uint32_t split, uint32_t event);

/* The worker must have one. */
struct attempt attempt_of(uint32_t worker);
bool is_idle(uint32_t worker);
/* Runs `record_count` records of the worker's attempt, and reports. */
void advance(uint32_t worker, uint64_t record_count);
void abandon(uint32_t worker);
void crash_in_record(uint32_t worker, uint64_t record);
void crash_outside_records(uint32_t worker);

/* Among the actions of the latest input. */
size_t count_actions(enum sched_action_kind kind);
struct accounts accounts_of(uint32_t phase);
size_t count_stretches(uint32_t phase, uint32_t split);
/* The split must have that many. */
struct stretch stretch_of(uint32_t phase, uint32_t split, size_t position);
/* Runs to the end, which must be a correct result. */
void expect_finish(void);
