#include "core/node/worker/watch.h"

#include <criterion/criterion.h>

TestSuite(watch, .timeout = 60);

enum { START_MS = 1000 };

static struct cursor cursor;

static struct watch_verdict look(struct watch *watch, uint64_t elapsed_ms) {
    return watch_look(watch, &cursor, START_MS + elapsed_ms);
}

Test(watch, a_record_past_its_timeout_is_interrupted_and_then_killed) {
    struct watch watch = {.started_ms = START_MS, .timeout_ms = 500};
    cursor.activity = activity_make(ACTIVITY_RECORD, 1);
    look(&watch, 0);
    cr_assert_eq(look(&watch, 499).interruption, 0);
    cursor.activity = activity_make(ACTIVITY_RECORD, 2);
    cr_assert_eq(look(&watch, 600).interruption, 0);
    cr_assert_eq(look(&watch, 1100).interruption, INTERRUPT_TIMEOUT);
    cr_assert_not(look(&watch, 1099 + WATCH_GRACE_MS).kills);
    cr_assert(look(&watch, 1100 + WATCH_GRACE_MS).kills);
}

Test(watch, a_pause_counts_towards_no_limit) {
    struct watch watch = {.started_ms = START_MS, .timeout_ms = 500, .may_end_early = true};
    cursor.activity = activity_make(ACTIVITY_RECORD, 1);
    cursor.under_way = true;
    look(&watch, 50);
    watch_postpone(&watch, START_MS + 100000);
    struct watch_verdict verdict = look(&watch, 100050);
    cr_assert_eq(verdict.interruption, 0);
    cr_assert_not(verdict.ends_stretch);
}

Test(watch, a_stretch_lasts_ten_times_its_preparation_even_with_a_full_journal) {
    struct watch watch = {.started_ms = START_MS, .may_end_early = true};
    cursor.journal_is_full = true;
    cr_assert_not(look(&watch, 100).ends_stretch);
    cursor.under_way = true;
    look(&watch, 200);
    cr_assert_not(look(&watch, 2199).ends_stretch);
    cr_assert(look(&watch, 2200).ends_stretch);
}
