/* Work is parked, and then retried or skipped. */
#include "tests/sim/story.h"

TestSuite(parking, .fini = story_end);

/* Two records of split 0 are parked for E1, one of split 1 for E2, and split 2 is sound. */
static void hold_with_two_events(void) {
    story_begin(3, 1, 0);
    flaw_records(FLAW_RECORD_RAISES, 0, records_only(2) | records_only(5), E1);
    flaw_records(FLAW_RECORD_RAISES, 1, records_only(0), E2);
    sim_join(sim, ANN);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
}

Test(parking, a_phase_with_parked_records_finishes_the_rest_and_holds) {
    hold_with_two_events();
    cr_assert_eq(accounts_of(MAP).parked, 3);
    cr_assert_eq(accounts_of(MAP).finished_splits, 3);
    cr_assert_eq(sched_current_phase(sim->sched), MAP);
}

Test(parking, a_patch_and_a_retry_run_only_the_parked_records) {
    hold_with_two_events();
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, 0);
    cr_assert_eq(attempt_of(ANN).end, 2);
    cr_assert_eq(accounts_of(MAP).parked, 3);
    expect_finish();
    cr_assert_eq(stretch_of(MAP, 0, 0).version, 1);
    cr_assert_eq(stretch_of(MAP, 0, 1).version, 2);
    cr_assert_eq(count_stretches(MAP, 2), 1);
}

Test(parking, a_retry_of_one_event_leaves_the_other_parked) {
    hold_with_two_events();
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, E1);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(accounts_of(MAP).parked, 1);
}

Test(parking, a_retry_without_a_fix_holds_again_and_counts_nothing_twice) {
    hold_with_two_events();
    sim_settle(sim, SCHED_RETRY, 0);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(accounts_of(MAP).parked, 3);
    cr_assert_eq(accounts_of(MAP).read, 3 * RECORDS);
}

Test(parking, skipping_every_event_lets_the_run_go_on) {
    hold_with_two_events();
    sim_settle(sim, SCHED_SKIP, E2);
    cr_assert_eq(sched_state(sim->sched), SCHED_HELD);
    sim_settle(sim, SCHED_SKIP, 0);
    expect_finish();
    cr_assert_eq(accounts_of(MAP).skipped, 3);
}

Test(parking, retrying_splits_redoes_those_of_the_event_from_their_start) {
    hold_with_two_events();
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY_SPLITS, E2);
    cr_assert_eq(count_actions(SCHED_DROP_STRETCH), 1);
    cr_assert(attempt_of(ANN).task.split == 1 && attempt_of(ANN).task.batch == 0);
    sim_settle(sim, SCHED_RETRY_SPLITS, 0);
    expect_finish();
    cr_assert_eq(stretch_of(MAP, 0, 0).version, 2);
    cr_assert_eq(stretch_of(MAP, 2, 0).version, 1);
}

Test(parking, a_failed_task_cannot_be_skipped_and_is_retried_from_where_it_stood) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    advance(ANN, 4);
    flaw_task(FLAW_SETUP_RAISES, 0, E1);
    sim_finish(sim, ANN);
    sim_settle(sim, SCHED_SKIP, 0);
    cr_assert_eq(sched_state(sim->sched), SCHED_HELD);

    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, E1);
    cr_assert_eq(attempt_of(ANN).begin, 4);
    cr_assert_eq(sched_batches(sim->sched, MAP, 0)->count, 0);
    expect_finish();
}

Test(parking, retrying_splits_covers_failed_tasks) {
    story_begin(1, 0, 0);
    flaw_task(FLAW_SETUP_RAISES, 0, E1);
    sim_join(sim, ANN);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY_SPLITS, E1);
    expect_finish();
}

Test(parking, a_retry_covers_what_the_old_version_is_still_parking) {
    story_begin(2, 0, 0);
    flaw_records(FLAW_RECORD_RAISES, 0, records_only(1), E1);
    flaw_task(FLAW_SETUP_RAISES, 1, E1);
    sim_join(sim, ANN);
    sim_join(sim, BOB);
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, E1);
    expect_finish();
}

Test(parking, a_retry_does_not_cover_what_the_same_version_parks_later) {
    story_begin(1, 0, 0);
    flaw_records(FLAW_RECORD_RAISES, 0, records_only(1), E1);
    sim_join(sim, ANN);
    sim_settle(sim, SCHED_RETRY, E1);
    sim_finish(sim, ANN);
    cr_assert_eq(sched_state(sim->sched), SCHED_HELD);
}
