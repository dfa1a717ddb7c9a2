/* The page that an executor shares with its worker. It outlives the executor, so it pins even a
 * crash to one record, and it costs a healthy record two stores and a load. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What the executor is doing: one of these in the top two bits, over a number that differs each
 * time. For a record it is the record's number in its task. */
enum activity {
    ACTIVITY_OWN, /* darn's own code. */
    ACTIVITY_RECORD,
    ACTIVITY_FOLD,    /* A Lua combiner, on the map side. */
    ACTIVITY_BRACKET, /* Loading, setup() or teardown(). */
};

enum { ACTIVITY_SHIFT = 62 };

static inline uint64_t activity_make(enum activity kind, uint64_t number) {
    return (uint64_t)kind << ACTIVITY_SHIFT | number;
}

static inline enum activity activity_kind(uint64_t activity) {
    return (enum activity)(activity >> ACTIVITY_SHIFT);
}

static inline uint64_t activity_number(uint64_t activity) {
    return activity & (((uint64_t)1 << ACTIVITY_SHIFT) - 1);
}

/* The worker zeroes it before each attempt. */
struct cursor {
    /* Written by the executor. */
    _Atomic uint64_t activity;
    _Atomic uint64_t records;
    _Atomic double fraction;
    /* It has found its place in the task, started the job, and run a record, which may have loaded
     * what the others need. */
    _Atomic bool under_way;
    _Atomic bool has_parked;
    _Atomic bool journal_is_full;
    _Atomic bool has_written; /* To PostgreSQL, so it holds locks. */
    _Atomic bool is_queuing;  /* It waits for other stretches' transactions, or another host. */
    _Atomic bool has_effects; /* See journal_tell_effects(). */

    /* Written by the worker. `attention` asks the executor to write its progress and read `stop`.
     */
    _Atomic bool attention;
    _Atomic bool stop;
    /* With INTERRUPT_SIGNAL: the activity to end, and an `enum interruption`. */
    _Atomic uint64_t interrupt_target;
    _Atomic uint32_t interrupt_reason;
};

#define INTERRUPT_SIGNAL SIGUSR1
/* Asks for a SIGHT of the job code that is running. A process that does not expect it ignores it.
 */
#define PEEK_SIGNAL SIGURG

static inline void cursor_set_activity(struct cursor *cursor, uint64_t activity) {
    atomic_store_explicit(&cursor->activity, activity, memory_order_relaxed);
}

/* Shaped as the `should_stop` of a PostgreSQL connection. */
static inline bool cursor_is_asked_to_stop(void *cursor) {
    return ((struct cursor *)cursor)->stop;
}

static inline bool cursor_wants_attention(struct cursor *cursor) {
    return atomic_load_explicit(&cursor->attention, memory_order_relaxed);
}
