/* Outputs are lost and recomputed. */
#include "tests/sim/story.h"

TestSuite(losses, .fini = story_end);

/* Ann has mapped the only split and reduced the first of two. Bob has been given the second. */
static void reduce_halfway(void) {
    story_begin(1, 2, 0);
    sim_join(sim, ANN);
    sim_finish(sim, ANN);
    sim_join(sim, BOB);
    sim_finish(sim, ANN);
}

/* Then Ann is gone, and Bob has been told to recompute the map output. */
static void start_recomputing(void) {
    reduce_halfway();
    sim_give_up_on(sim, ANN);
    sim_finish(sim, BOB);
    cr_assert_eq(attempt_of(BOB).recomputes, stretch_of(MAP, 0, 0).id);
}

Test(losses, an_equal_recomputation_keeps_the_stretch_and_all_that_read_it) {
    start_recomputing();
    struct stretch before = stretch_of(MAP, 0, 0);
    sim_finish(sim, BOB);
    cr_assert_eq(count_actions(SCHED_DROP_STRETCH), 0);
    cr_assert_eq(stretch_of(MAP, 0, 0).id, before.id);
    cr_assert_eq(stretch_of(MAP, 0, 0).output.worker, BOB);
    expect_finish();
    cr_assert_eq(stretch_of(REDUCE, 0, 0).output.worker, ANN);
}

Test(losses, a_different_digest_resets_all_that_read_it) {
    start_recomputing();
    sim->job.outside_answer++;
    sim_finish(sim, BOB);
    cr_assert_eq(accounts_of(REDUCE).read, 0);
    expect_finish();
}

Test(losses, a_recomputation_that_parks_more_holds_its_phase_again) {
    start_recomputing();
    /* A filtered record, so that the digest stays the same. */
    flaw_records(FLAW_RECORD_RAISES, 0, records_only(3), E1);
    cr_assert_eq(sim_run(sim), SCHED_HELD);
    cr_assert_eq(sched_current_phase(sim->sched), MAP);
    cr_assert_eq(accounts_of(MAP).parked, 1);
    cr_assert_eq(accounts_of(REDUCE).read, 0);
}

Test(losses, a_recomputation_that_ends_short_resets_the_split) {
    start_recomputing();
    advance(BOB, 3);
    cr_assert_eq(accounts_of(MAP).read, 0);
    expect_finish();
}

Test(losses, a_recomputation_that_was_stopped_runs_again) {
    start_recomputing();
    sim_set_working(sim, false);
    advance(BOB, 3);
    sim_set_working(sim, true);
    cr_assert_neq(attempt_of(BOB).recomputes, 0);
    expect_finish();
}

Test(losses, a_recomputation_that_fails_resets_the_split) {
    start_recomputing();
    flaw_task(FLAW_SETUP_RAISES, 0, E1);
    sim_set_version(sim, 2);
    cr_assert_eq(count_actions(SCHED_INTERRUPT), 0);
    sim_finish(sim, BOB);
    expect_finish();
    cr_assert_eq(stretch_of(MAP, 0, 0).version, 2);
}

Test(losses, a_recomputation_that_keeps_crashing_resets_the_split) {
    start_recomputing();
    for (int i = 0; i < SCHED_CRASHES_OUTSIDE_RECORDS; i++) {
        cr_assert_neq(attempt_of(BOB).recomputes, 0);
        crash_in_record(BOB, 2);
    }
    cr_assert_eq(accounts_of(MAP).read, 0);
    expect_finish();
}

Test(losses, a_recomputation_uses_the_old_version_and_leaves_out_retried_records) {
    story_begin(1, 1, 0);
    flaw_records(FLAW_RECORD_RAISES, 0, records_only(2), E1);
    sim_join(sim, ANN);
    sim_finish(sim, ANN);
    sim_set_version(sim, 2);
    sim_settle(sim, SCHED_RETRY, 0);
    sim_finish(sim, ANN);

    sim_give_up_on(sim, ANN);
    sim_join(sim, BOB);
    sim_join(sim, CY);
    cr_assert(attempt_of(BOB).version == 1 && attempt_of(BOB).task.batch == 0);
    cr_assert(attempt_of(CY).version == 2 && attempt_of(CY).task.batch != 0);
    expect_finish();
}

Test(losses, what_was_made_cautiously_is_recomputed_cautiously) {
    story_begin(1, 1, 0);
    sim_join(sim, ANN);
    crash_outside_records(ANN);
    sim_finish(sim, ANN);
    sim_give_up_on(sim, ANN);
    sim_join(sim, BOB);
    cr_assert(attempt_of(BOB).recomputes && attempt_of(BOB).cautious);
}

Test(losses, nothing_is_recomputed_for_an_attempt_that_has_already_fetched) {
    reduce_halfway();
    sim_join(sim, CY);
    struct report fetched = sim_execute(sim, BOB, SCHED_TASK_END);
    sim_give_up_on(sim, ANN);
    cr_assert(is_idle(CY));
    sim_deliver(sim, fetched);
    cr_assert_eq(sched_state(sim->sched), SCHED_FINISHED);
}

Test(losses, an_empty_output_cannot_be_lost) {
    story_begin(1, 1, 0);
    sim->job.record_counts[MAP][0] = 0;
    sim_join(sim, ANN);
    sim_finish(sim, ANN);
    sim_give_up_on(sim, ANN);
    sim_join(sim, BOB);
    cr_assert_eq(attempt_of(BOB).task.phase, REDUCE);
}

Test(losses, a_worker_that_returns_without_an_output_has_lost_it) {
    reduce_halfway();
    sim_leave(sim, BOB);
    sim_delete_output(sim, ANN, stretch_of(MAP, 0, 0).output.id);
    sim_join(sim, ANN);
    cr_assert_neq(attempt_of(ANN).recomputes, 0);
    expect_finish();
}

Test(losses, a_lost_output_counts_again_when_its_worker_returns) {
    reduce_halfway();
    sim_leave(sim, BOB);
    sim_give_up_on(sim, ANN);
    sim_join(sim, ANN);
    cr_assert_eq(attempt_of(ANN).task.phase, REDUCE);
    expect_finish();
}

Test(losses, an_output_that_returns_during_its_recomputation_is_replaced) {
    start_recomputing();
    uint64_t old = stretch_of(MAP, 0, 0).output.id;
    sim_join(sim, ANN);
    cr_assert(is_idle(ANN));
    sim_finish(sim, BOB);
    cr_assert_not(sim_holds(sim, ANN, old));
    expect_finish();
}

Test(losses, an_output_that_its_holder_denies_is_recomputed_at_once) {
    reduce_halfway();
    sim_delete_output(sim, ANN, stretch_of(MAP, 0, 0).output.id);
    sim_finish(sim, BOB);
    cr_assert_neq(attempt_of(ANN).recomputes, 0);
    expect_finish();
}

Test(losses, a_silent_holder_loses_its_output_only_at_the_limit) {
    reduce_halfway();
    sim_enable(sim, ANN, false);
    sim->workers[ANN].unreachable = true;
    for (int i = 0; i < SCHED_UNREACHABLE_LIMIT; i++) {
        cr_assert_eq(attempt_of(BOB).task.phase, REDUCE);
        sim_finish(sim, BOB);
    }
    cr_assert_neq(attempt_of(BOB).recomputes, 0);
    expect_finish();
}

Test(losses, an_output_is_not_recomputed_where_no_peer_can_reach_it) {
    story_begin(1, 0, 1);
    sim->workers[ANN].unreachable = true;
    sim_join(sim, ANN);
    sim_join(sim, SIM_HOME);
    sim_finish(sim, ANN);
    sim_join(sim, BOB);
    for (int i = 0; i < SCHED_UNREACHABLE_LIMIT; i++) sim_finish(sim, SIM_HOME);
    cr_assert(is_idle(ANN));
    cr_assert_neq(attempt_of(BOB).recomputes, 0);
    expect_finish();
}

Test(losses, an_unreachable_worker_stays_idle_while_another_recomputes) {
    story_begin(2, 0, 1);
    sim->workers[ANN].unreachable = true;
    sim_join(sim, ANN);
    sim_join(sim, SIM_HOME);
    sim_finish(sim, ANN);
    sim_join(sim, CY);
    sim_leave(sim, ANN);
    sim_finish(sim, CY);
    sim_join(sim, ANN);
    sim_join(sim, BOB);
    for (int i = 0; i < SCHED_UNREACHABLE_LIMIT; i++) sim_finish(sim, SIM_HOME);
    sim_give_up_on(sim, CY);
    cr_assert(is_idle(ANN));
    expect_finish();
}

Test(losses, the_only_worker_recomputes_even_if_it_was_unreachable) {
    story_begin(1, 0, 1);
    sim->workers[ANN].unreachable = true;
    sim_join(sim, ANN);
    sim_join(sim, SIM_HOME);
    sim_finish(sim, ANN);
    for (int i = 0; i < SCHED_UNREACHABLE_LIMIT; i++) sim_finish(sim, SIM_HOME);
    sim->workers[ANN].unreachable = false;
    expect_finish();
}

/* Ann has mapped and Bob has reduced. Both are gone, so Cy must recompute from the start. */
static void lose_two_phases(void) {
    story_begin(1, 1, 1);
    sim_join(sim, ANN);
    sim_join(sim, BOB);
    sim_run(sim);
    sim_give_up_on(sim, ANN);
    sim_give_up_on(sim, BOB);
    sim_join(sim, SIM_HOME);
    sim_join(sim, CY);
    cr_assert_eq(attempt_of(CY).recomputes, stretch_of(MAP, 0, 0).id);
}

Test(losses, recomputing_goes_back_as_far_as_the_loss) {
    lose_two_phases();
    sim_finish(sim, CY);
    cr_assert_eq(attempt_of(CY).recomputes, stretch_of(REDUCE, 0, 0).id);
    expect_finish();
}

Test(losses, a_recomputation_that_is_no_longer_needed_cannot_reopen_a_finished_run) {
    lose_two_phases();
    sim_join(sim, BOB);
    sim_finish(sim, SIM_HOME);
    cr_assert_eq(count_actions(SCHED_CANCEL), 1);
    sim->job.outside_answer++;
    sim_finish(sim, CY);
    cr_assert_eq(sched_state(sim->sched), SCHED_FINISHED);
}
