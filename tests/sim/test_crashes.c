/* Executors die, in a record or outside any. */
#include "tests/sim/story.h"

TestSuite(crashes, .fini = story_end);

/* Leaves Ann about to run record 4 alone. */
static void crash_once_in_record_four(void) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    crash_in_record(ANN, 4);
    cr_assert_eq(attempt_of(ANN).end, 4);
    sim_finish(sim, ANN);
    struct attempt trial = attempt_of(ANN);
    cr_assert(trial.alone && trial.begin == 4 && trial.end == 5);
}

Test(crashes, a_record_that_survives_alone_is_not_parked) {
    crash_once_in_record_four();
    sim_finish(sim, ANN);
    cr_assert(!attempt_of(ANN).alone && attempt_of(ANN).end == SCHED_TASK_END);
    expect_finish();
}

Test(crashes, a_record_that_also_kills_alone_is_parked_and_its_task_goes_on) {
    crash_once_in_record_four();
    crash_in_record(ANN, 4);
    cr_assert_eq(attempt_of(ANN).condemned, E1);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(accounts_of(MAP).parked, 1);
    cr_assert_eq(accounts_of(MAP).read, RECORDS);
}

Test(crashes, a_new_version_gives_a_condemned_record_another_trial) {
    crash_once_in_record_four();
    crash_in_record(ANN, 4);
    sim_set_version(sim, 2);
    abandon(ANN);
    cr_assert(attempt_of(ANN).alone && !attempt_of(ANN).condemned);
    expect_finish();
}

Test(crashes, a_crash_in_a_record_that_was_not_assigned_convicts_none) {
    crash_once_in_record_four();
    crash_in_record(ANN, 9);
    struct attempt trial = attempt_of(ANN);
    cr_assert(trial.alone && trial.cautious && trial.begin == 4);
    expect_finish();
}

Test(crashes, a_deadly_combiner_is_left_out_from_then_on) {
    story_begin(1, 0, 0);
    flaw_task(FLAW_COMBINER_KILLS, 0, E1);
    sim_join(sim, ANN);
    cr_assert_not(attempt_of(ANN).cautious);
    sim_finish(sim, ANN);
    advance(ANN, 3);
    cr_assert(attempt_of(ANN).cautious);
    expect_finish();
}

Test(crashes, repeated_crashes_outside_records_park_the_task) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    for (int i = 0; i < SCHED_CRASHES_OUTSIDE_RECORDS; i++) crash_outside_records(ANN);
    cr_assert_eq(count_actions(SCHED_BLAME), 1);
    cr_assert_eq(accounts_of(MAP).parked_tasks, 1);
    cr_assert_eq(sched_state(sim->sched), SCHED_HELD);
}

Test(crashes, progress_clears_the_count_of_crashes) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    for (int round = 0; round < 3; round++) {
        for (int i = 1; i < SCHED_CRASHES_OUTSIDE_RECORDS; i++) crash_outside_records(ANN);
        advance(ANN, 1);
    }
    expect_finish();
}

Test(crashes, a_task_whose_every_record_kills_is_parked_before_its_end) {
    story_begin(1, 0, 0);
    sim->job.record_counts[MAP][0] = JOB_MAX_RECORDS;
    flaw_records(FLAW_RECORD_KILLS, 0, records_below(JOB_MAX_RECORDS), E1);
    sim_join(sim, ANN);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(accounts_of(MAP).parked, SCHED_CONDEMNED_IN_A_ROW - 1);
    cr_assert_eq(accounts_of(MAP).parked_tasks, 1);

    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, E1);
    expect_finish();
}

Test(crashes, a_retried_record_that_still_kills_is_parked_again) {
    story_begin(1, 0, 0);
    flaw_records(FLAW_RECORD_KILLS, 0, records_only(RECORDS - 1), E1);
    sim_join(sim, ANN);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    sim_settle(sim, SCHED_RETRY, E1);
    cr_assert_neq(attempt_of(ANN).task.batch, 0);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(accounts_of(MAP).parked, 1);
}
