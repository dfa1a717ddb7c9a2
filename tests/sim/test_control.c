/* The user pauses, patches and redoes. */
#include "tests/sim/story.h"

TestSuite(control, .fini = story_end);

Test(control, a_pause_keeps_what_was_done_and_assigns_nothing) {
    story_begin(2, 0, 0);
    sim_join(sim, ANN);
    sim_set_working(sim, false);
    cr_assert_eq(count_actions(SCHED_STOP), 1);
    advance(ANN, 3);
    cr_assert(is_idle(ANN));
    cr_assert_eq(sched_state(sim->sched), SCHED_UNFINISHED);
    sim_set_working(sim, true);
    cr_assert_eq(attempt_of(ANN).begin, 3);
    expect_finish();
}

Test(control, a_new_version_takes_over_at_the_next_record) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    sim_set_version(sim, 2);
    cr_assert_eq(count_actions(SCHED_INTERRUPT), 1);
    advance(ANN, 3);
    expect_finish();
    cr_assert_eq(stretch_of(MAP, 0, 0).version, 1);
    cr_assert_eq(stretch_of(MAP, 0, 1).version, 2);
}

Test(control, an_attempt_hears_only_orders_stronger_than_the_last) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    sim_set_working(sim, false);
    sim_set_version(sim, 2);
    cr_assert_eq(count_actions(SCHED_INTERRUPT), 1);
    sim_set_version(sim, 3);
    cr_assert_eq(sim->actions.count, 0);
    sim_set_working(sim, false);
    cr_assert_eq(sim->actions.count, 0);
}

Test(control, a_new_plan_keeps_the_earlier_phases) {
    story_begin(1, 2, 0);
    sim_join(sim, ANN);
    sim_finish(sim, ANN);
    sim_finish(sim, ANN);
    sim->job.phases[REDUCE].split_count = 3;
    sim_replan(sim, REDUCE);
    cr_assert_eq(count_actions(SCHED_CANCEL), 1);
    cr_assert_eq(accounts_of(MAP).read, RECORDS);
    cr_assert_eq(accounts_of(REDUCE).read, 0);
    expect_finish();
    cr_assert_eq(accounts_of(REDUCE).finished_splits, 3);
}

Test(control, a_new_plan_can_add_and_remove_phases) {
    story_begin(1, 1, 0);
    sim_join(sim, ANN);
    expect_finish();
    sim->job.phases[sim->job.phase_count++].split_count = 1;
    sim_replan(sim, 3);
    cr_assert_eq(attempt_of(ANN).task.phase, 3);
    sim->job.phase_count = 1;
    sim_replan(sim, 1);
    expect_finish();
    cr_assert_eq(accounts_of(REDUCE).splits, 0);
}

Test(control, a_cancelled_attempt_keeps_its_worker_but_not_its_task) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    sim_join(sim, BOB);
    sim_reset_split(sim, MAP, 0);
    cr_assert_eq(attempt_of(BOB).task.split, 0);
    cr_assert_eq(sched_open_attempt_count(sim->sched), 2);
    sim_finish(sim, ANN);
    cr_assert_eq(accounts_of(MAP).read, 0);
    expect_finish();
}

Test(control, resetting_a_split_redoes_it_and_the_later_phases) {
    story_begin(2, 1, 0);
    sim_join(sim, ANN);
    expect_finish();
    sim_reset_split(sim, MAP, 1);
    cr_assert_eq(count_actions(SCHED_DISCARD_OUTPUT), 2);
    cr_assert_eq(count_stretches(MAP, 0), 1);
    cr_assert_eq(count_stretches(REDUCE, 0), 0);
    expect_finish();
}

Test(control, resetting_a_split_that_does_not_exist_does_nothing) {
    story_begin(1, 1, 0);
    sim_join(sim, ANN);
    expect_finish();
    sim_reset_split(sim, MAP, 1);
    cr_assert_eq(sim->actions.count, 0);
}

Test(control, an_absent_worker_hears_of_a_reset_when_it_returns) {
    story_begin(1, 0, 0);
    sim_join(sim, ANN);
    sim_finish(sim, ANN);
    sim_leave(sim, ANN);
    sim_reset_split(sim, MAP, 0);
    sim_join(sim, ANN);
    cr_assert_eq(count_actions(SCHED_DISCARD_OUTPUT), 1);
    expect_finish();
}
