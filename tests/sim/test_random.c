/* Seeded runs, in which a random job meets random trouble and is then left in peace to end.
 * SEED=N SEEDS=1 repeats the one run. */
#include "tests/sim/sim.h"
#include "tests/support/random.h"
#include "tests/support/seeds.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RUNS = 1000,
    MOST_MOVES = 400,
    MOST_RECORDS = 12,
    FLAWLESS_VERSION = 1000000,
};

DEFINE_LIST(report_list, struct report);

struct run {
    struct sim sim;
    struct random random;
    struct report_list in_flight;
};

/* 0 if `bound` is. */
static uint32_t below(struct run *run, uint32_t bound) {
    return bound ? random_below(&run->random, bound) : 0;
}

static bool one_in(struct run *run, uint32_t odds) {
    return random_one_in(&run->random, odds);
}

static void draw_phases(struct run *run, struct job *job, uint32_t from_phase) {
    job->phase_count = from_phase + 1 + below(run, JOB_MAX_PHASES - from_phase);
    for (uint32_t i = from_phase; i < job->phase_count; i++) {
        job->phases[i].split_count = below(run, JOB_MAX_SPLITS + 1);
        job->phases[i].at_home = one_in(run, 5);
    }
}

/* The moves. */

static void add_flaw(struct run *run) {
    struct job *job = &run->sim.job;
    struct flaw flaw = {0};
    flaw.kind = one_in(run, 2) ? FLAW_RECORD_RAISES : below(run, FLAW_COMBINER_KILLS + 1);
    flaw.phase = below(run, job->phase_count);
    flaw.split = below(run, job->phases[flaw.phase].split_count);
    for (int i = 0; i < 3; i++) flaw.records |= records_only(below(run, MOST_RECORDS));
    flaw.event = 1 + below(run, JOB_MAX_EVENT);
    flaw.fixed_in = one_in(run, 4) ? FLAWLESS_VERSION : run->sim.version + 1;
    LIST_PUSH(&job->flaws, flaw);
}

/* False if no worker has an attempt to run. */
static bool pick_working(struct run *run, uint32_t *index) {
    uint32_t first = below(run, SIM_WORKERS);
    for (uint32_t i = 0; i < SIM_WORKERS; i++) {
        *index = (first + i) % SIM_WORKERS;
        const struct sim_worker *worker = &run->sim.workers[*index];
        if (worker->busy && !worker->has_reported) return true;
    }
    return false;
}

static void send_report(struct run *run, struct report report) {
    bool is_delayed = one_in(run, 4);
    if (is_delayed || one_in(run, 10)) LIST_PUSH(&run->in_flight, report);
    if (!is_delayed) sim_deliver(&run->sim, report);
}

static void deliver_delayed(struct run *run) {
    struct report_list *reports = &run->in_flight;
    if (reports->count == 0) return;
    struct report *chosen = &reports->items[below(run, reports->count)];
    struct report report = *chosen;
    *chosen = reports->items[--reports->count];
    sim_deliver(&run->sim, report);
}

static void work(struct run *run) {
    uint32_t index;
    if (!pick_working(run, &index)) return;
    const struct sim_worker *worker = &run->sim.workers[index];
    bool is_cut = worker->asked_to_stop || one_in(run, worker->attempt.recomputes ? 30 : 4);
    uint64_t limit = is_cut ? below(run, MOST_RECORDS) : SCHED_TASK_END;
    run->sim.next_fate = one_in(run, 4) ? below(run, FATE_DIES_AFTER_COMMIT + 1) : FATE_REPORTS;
    send_report(run, sim_execute(&run->sim, index, limit));
}

static void abandon(struct run *run) {
    uint32_t index;
    if (!pick_working(run, &index)) return;
    send_report(run, sim_report(&run->sim, index, SCHED_ATTEMPT_ABANDONED));
}

static void crash(struct run *run) {
    uint32_t index;
    if (!pick_working(run, &index)) return;
    struct attempt attempt = run->sim.workers[index].attempt;
    uint64_t records = store_records_of(&run->sim.store, &run->sim.job, attempt.task);
    uint64_t left = records_count(records_between(records, attempt.begin, attempt.end));
    struct report report = sim_report(&run->sim, index, SCHED_ATTEMPT_CRASHED);
    report.input.crashed.in_record = left > 0 && !one_in(run, 3);
    report.input.crashed.record = attempt.begin + below(run, left);
    report.input.crashed.cause = 1 + below(run, JOB_MAX_EVENT);
    send_report(run, report);
}

static void join(struct run *run) {
    uint32_t index = below(run, SIM_WORKERS);
    if (!run->sim.workers[index].present || one_in(run, 20)) sim_rejoin(&run->sim, index);
}

static void start_rival(struct run *run) {
    sim_start_rival(&run->sim, below(run, SIM_WORKERS));
}

static void call_off_rival(struct run *run) {
    sim_call_off_rival(&run->sim, below(run, SIM_WORKERS));
}

static void leave(struct run *run) {
    sim_leave(&run->sim, below(run, SIM_WORKERS));
}

static void lose_worker(struct run *run) {
    uint32_t index = below(run, SIM_WORKERS);
    if (one_in(run, 2)) run->sim.workers[index].held.count = 0;
    sim_give_up_on(&run->sim, index);
}

static void lose_output(struct run *run) {
    uint32_t index = below(run, SIM_WORKERS);
    struct number_list held = run->sim.workers[index].held;
    if (held.count > 0) sim_delete_output(&run->sim, index, held.items[below(run, held.count)]);
}

static void cut_off(struct run *run) {
    run->sim.workers[0].unreachable = one_in(run, 2);
}

static void enable(struct run *run) {
    uint32_t index = below(run, SIM_WORKERS);
    sim_enable(&run->sim, index, !one_in(run, 4));
}

static void set_working(struct run *run) {
    sim_set_working(&run->sim, !run->sim.working || !one_in(run, 8));
}

static void change_version(struct run *run) {
    bool rolls_back = run->sim.version > 1 && one_in(run, 4);
    sim_set_version(&run->sim, rolls_back ? run->sim.version - 1 : run->sim.version + 1);
}

static void settle(struct run *run) {
    static const enum sched_input_kind KINDS[] = {SCHED_RETRY, SCHED_RETRY, SCHED_RETRY,
                                                  SCHED_SKIP,  SCHED_SKIP,  SCHED_RETRY_SPLITS};
    enum sched_input_kind kind = KINDS[below(run, COUNT_OF(KINDS))];
    sim_settle(&run->sim, kind, below(run, JOB_MAX_EVENT + 1));
}

static void reset_split(struct run *run) {
    uint32_t phase = below(run, JOB_MAX_PHASES);
    sim_reset_split(&run->sim, phase, below(run, JOB_MAX_SPLITS));
}

static void replan(struct run *run) {
    uint32_t from_phase = below(run, run->sim.job.phase_count);
    draw_phases(run, &run->sim.job, from_phase);
    sim_replan(&run->sim, from_phase);
}

static void change_outside_answer(struct run *run) {
    /* Most runs stay repeatable, so that their result can be checked. */
    if (run->sim.seed % 4 == 0) run->sim.job.outside_answer++;
}

static void restart(struct run *run) {
    run->sim.muted = true;
    work(run);
    sim_restart(&run->sim);
}

static const struct move {
    void (*make)(struct run *run);
    uint32_t weight;
} MOVES[] = {
    {work, 120},       {deliver_delayed, 50}, {join, 50},
    {crash, 12},       {settle, 14},          {abandon, 3},
    {leave, 3},        {lose_worker, 5},      {lose_output, 6},
    {cut_off, 1},      {enable, 3},           {set_working, 10},
    {add_flaw, 5},     {change_version, 4},   {reset_split, 2},
    {replan, 1},       {restart, 3},          {change_outside_answer, 3},
    {start_rival, 40}, {call_off_rival, 3},
};

static void make_move(struct run *run) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(MOVES); i++) total += MOVES[i].weight;
    const struct move *move = MOVES;
    for (uint32_t ticket = below(run, total); ticket >= move->weight; move++) {
        ticket -= move->weight;
    }
    move->make(run);
}

/* A run. */

static void begin(struct run *run, uint64_t seed) {
    *run = (struct run){.random = {seed}};
    struct job job = {0};
    draw_phases(run, &job, 0);
    for (uint32_t phase = 0; phase < JOB_MAX_PHASES; phase++) {
        for (uint32_t i = 0; i < JOB_MAX_SPLITS; i++) {
            job.record_counts[phase][i] = below(run, MOST_RECORDS + 1);
        }
    }
    sim_start(&run->sim, job);
    run->sim.seed = seed;
    for (uint32_t phase = 0; phase < JOB_MAX_PHASES && seed % 3 == 0; phase++) {
        run->sim.writing[phase] = one_in(run, 2) ? random_next(&run->random) : 0;
    }
    for (uint32_t flaws = below(run, 8); flaws > 0; flaws--) add_flaw(run);
}

/* Leaves at least the master's worker and one that its peers can reach. A worker that is present
 * does not join again, which would hide whatever the scheduler has wrong about it. */
static void calm_down(struct run *run) {
    struct sim *sim = &run->sim;
    for (uint32_t i = 0; i < SIM_WORKERS; i++) {
        if (sim->workers[i].disabled) sim_enable(sim, i, true);
        if (sim->workers[i].present) continue;
        bool returns = i == SIM_HOME || i == 1 || one_in(run, 2);
        (returns ? sim_join : sim_give_up_on)(sim, i);
    }
    while (run->in_flight.count > 0) deliver_delayed(run);
    if (!sim->working) sim_set_working(sim, true);
}

/* After a balk, the user asks for everything to be done again. */
static enum sched_state run_past_balks(struct sim *sim) {
    while (sim_run(sim) == SCHED_UNFINISHED && !sim->working) {
        sim_replan(sim, 0);
        sim_set_working(sim, true);
    }
    return sched_state(sim->sched);
}

static void play(uint64_t seed) {
    struct run run;
    struct sim *sim = &run.sim;
    begin(&run, seed);
    for (uint32_t moves = below(&run, MOST_MOVES); moves > 0; moves--) make_move(&run);
    calm_down(&run);
    SIM_REQUIRE(sim, run_past_balks(sim) != SCHED_UNFINISHED, "the run ends finished or held");

    /* A repair can hold again, when a recomputation under old code parks more. */
    sim_set_version(sim, FLAWLESS_VERSION);
    for (int repairs = 0; run_past_balks(sim) == SCHED_HELD; repairs++) {
        SIM_REQUIRE(sim, repairs < 100, "a repaired run gets past its holds");
        sim_settle(sim, one_in(&run, 3) ? SCHED_SKIP : SCHED_RETRY, 0);
    }
    sim_check_result(sim);
    sim_restart(sim);
    sim_check_result(sim);
    sim_free(sim);
    LIST_FREE(&run.in_flight);
}

/* An assertion in the scheduler, or a sanitizer, aborts without knowing the seed. */
static char abort_note[64];
static size_t abort_note_bytes;

static void print_abort_note(int number) {
    if (write(STDERR_FILENO, abort_note, abort_note_bytes) < 0) _exit(1);
    signal(number, SIG_DFL);
}

Test(random_runs, keep_every_invariant_and_end_with_the_right_result) {
    signal(SIGABRT, print_abort_note);
    EACH_SEED (seed, RUNS) {
        abort_note_bytes = snprintf(abort_note, sizeof abort_note, "aborted in seed %lu\n", seed);
        play(seed);
    }
    signal(SIGABRT, SIG_DFL);
}
