/* Each fault, in each part of a run, leaves the bytes and counters of a run without it. Worker a
 * has always finished some map tasks, and is in the midst of a task, when the fault comes. */
#include "tests/e2e/cluster/fault_rig.h"

#include <signal.h>

#define SHAPE "--split-size 100 --partitions 4"

enum stage { IN_MAP, IN_SHUFFLE, IN_REDUCE };

static struct host *a, *b;
static struct background *agent_of_a, *run;
static const char *place_of_a, *place_of_b;

static void set_up(void) {
    cluster_setup();
    a = host_add("a");
    b = host_add("b");
    cluster_start_gateway(NULL);
}

TestSuite(faults, .init = set_up, .fini = cluster_teardown, .timeout = 120);

static void start_with_a(const char *place, unsigned visit) {
    trap_set(a, place_of_a = place, visit);
    agent_of_a = cluster_start_agent(a, "a", "");
    run = fault_start_run(SHAPE);
    trap_await(a, place);
}

static void add_b(const char *place, unsigned visit) {
    trap_set(b, place_of_b = place, visit);
    cluster_start_agent(b, "b", "--dir disk");
    trap_await(b, place);
}

/* In the shuffle, b has been told to fetch from a, and has not begun to. */
static void reach(enum stage stage) {
    write_job(TRAPS
              "job.input = darn.range(1, 600) "
              "function job.setup() trap('setup') end "
              "function job.map(id, emit) trap('map') darn.count('mapped') emit(id %% 40, id) end "
              "function job.reduce(key, ids, emit) "
              "  trap('reduce') darn.count('reduced') "
              "  local all = {} "
              "  for id in ids do all[#all + 1] = id end "
              "  emit(key, table.concat(all, ' ')) "
              "end");
    start_with_a(stage == IN_MAP ? "map" : "reduce", stage == IN_MAP ? 250 : 2);
    add_b(stage == IN_MAP       ? "map"
          : stage == IN_SHUFFLE ? "setup"
                                : "reduce",
          stage == IN_SHUFFLE ? 1 : 2);
}

static void let_both_go_on(void) {
    trap_open(a, place_of_a);
    trap_open(b, place_of_b);
}

static void expect_the_same_as_ever(void) {
    const char *expected =
        shell("seq 600 | awk '{ k = $1 %% 40; ids[k] = ids[k] (ids[k] ? \" \" : \"\") $1 } "
              "END { for (k = 0; k < 40; k++) print k \"\\t\" ids[k]; print \"\" }'");
    expect_same(darn_finish(run, EXIT_DONE).out, expected);
    expect_text(
        darn_json("status", "[.counters.mapped, .counters.reduced, (.phases[] | .read, .done)]"),
        "[600,40,600,600,40,40]");
}

/* The agent takes its worker with it, so nothing comes back. */
static void kill_worker(enum stage stage) {
    reach(stage);
    darn_signal(agent_of_a, SIGKILL);
    let_both_go_on();
    expect_the_same_as_ever();
    cr_assert_geq(fault_count_logged("a has been away"), 1);
}

/* The executor finishes meanwhile, so a result is waiting when the worker thaws. The run cannot end
 * before that. */
static void silence_worker(enum stage stage, void (*silence)(bool is_silent)) {
    reach(stage);
    const char *last_place = stage == IN_REDUCE ? "setup" : "reduce";
    trap_set(b, last_place, stage == IN_REDUCE ? 1 : 12);
    silence(true);
    let_both_go_on();
    fault_await_logged("a has been away");
    trap_await(b, last_place);
    long joinings = fault_count_logged("a joins");
    silence(false);
    WAIT_UNTIL(fault_count_logged("a joins") > joinings);
    trap_open(b, last_place);
    expect_the_same_as_ever();
    cr_assert_geq(fault_count_logged("has been silent"), 1);
}

static void freeze(bool is_silent) {
    kill(cluster_worker_pid(agent_of_a, "a"), is_silent ? SIGSTOP : SIGCONT);
}

static void cut(bool is_silent) {
    (is_silent ? host_cut : host_mend)(a);
}

static void kill_master(enum stage stage) {
    reach(stage);
    kill(master_pid(), SIGKILL);
    /* Neither is idle, so neither can be given the other's task. */
    fault_await_logged("a goes on with");
    fault_await_logged("b goes on with");
    let_both_go_on();
    expect_the_same_as_ever();
}

// clang-format off
Test(faults, worker_killed_in_map) { kill_worker(IN_MAP); }
Test(faults, worker_killed_in_shuffle) { kill_worker(IN_SHUFFLE); }
Test(faults, worker_killed_in_reduce) { kill_worker(IN_REDUCE); }
Test(faults, worker_frozen_in_map) { silence_worker(IN_MAP, freeze); }
Test(faults, worker_frozen_in_shuffle) { silence_worker(IN_SHUFFLE, freeze); }
Test(faults, worker_frozen_in_reduce) { silence_worker(IN_REDUCE, freeze); }
Test(faults, worker_cut_off_in_map) { silence_worker(IN_MAP, cut); }
Test(faults, worker_cut_off_in_shuffle) { silence_worker(IN_SHUFFLE, cut); }
Test(faults, worker_cut_off_in_reduce) { silence_worker(IN_REDUCE, cut); }
Test(faults, master_killed_in_map) { kill_master(IN_MAP); }
Test(faults, master_killed_in_shuffle) { kill_master(IN_SHUFFLE); }
Test(faults, master_killed_in_reduce) { kill_master(IN_REDUCE); }
// clang-format on

/* When a is lost, b has reduced one whole partition of keys that can never be made again. */
static void lose_random_keys(void (*lose)(void)) {
    write_job(TRAPS "job.input = darn.range(1, 600) "
                    "local noise "
                    "job.stages = { { "
                    "  setup = function() trap('setup') noise = io.open('/dev/urandom', 'rb') end, "
                    "  map = function(id, emit) emit(string.unpack('i4', noise:read(4)), id) end, "
                    "  reduce = function(_, ids, emit) "
                    "    trap('reduce') "
                    "    for id in ids do darn.count('passed') emit(id, 1) end "
                    "  end, "
                    "}, { combine = 'sum' } }");
    start_with_a("reduce", 1);
    add_b("setup", 2);
    cr_assert_eq(darn_number("status", ".phases[1].finished_tasks"), 1);
    lose();
    let_both_go_on();
    expect_same(darn_finish(run, EXIT_DONE).out, shell("seq 600 | sed 's/$/\\t1/'; echo"));
    cr_assert_eq(darn_number("status", ".counters.passed"), 600);
}

static void kill_a(void) {
    darn_signal(agent_of_a, SIGKILL);
}

static void cut_a_and_kill_master(void) {
    host_cut(a);
    kill(master_pid(), SIGKILL);
}

Test(faults, random_keys_give_each_id_once_after_a_kill) {
    lose_random_keys(kill_a);
}

Test(faults, random_keys_give_each_id_once_after_a_cut_and_a_new_master) {
    lose_random_keys(cut_a_and_kill_master);
}
