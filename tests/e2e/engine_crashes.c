/* Whatever is killed, and whenever, a run ends in the same bytes and counters. */
#include "tests/e2e/engine_rig.h"
#include "tests/support/random.h"

#include <signal.h>
#include <unistd.h>

/* The job has 8 map tasks of 500 records and 4 reduce tasks. It adds a byte to the file "trail" as
 * it goes, and waits at the gate that -p stop names. */
static void set_up(void) {
    darn_setup();
    write_job("job.params, job.input = {stop = ''}, darn.range(1, 4000)\n"
              "local function pass(place)\n"
              "  local trail = io.open('trail', 'a') trail:write('.') trail:close()\n"
              "  if place == darn.params.stop then gate('stop') end\n"
              "end\n"
              "function job.map(n, emit)\n"
              "  darn.count('mapped') emit(n %% 40, n)\n"
              "  if n %% 250 == 1 then print('passed ' .. n) pass('map' .. n) end\n"
              "end\n"
              "function job.reduce(key, values, emit)\n"
              "  for n in values do darn.count('reduced') emit(key, n) end\n"
              "  pass('reduce' .. key)\n"
              "end\n"
              "function job.finish(results, emit)\n"
              "  for key, n in results do darn.count('finished') emit(key, n) end\n"
              "  pass('finish')\n"
              "end");
}

TestSuite(engine_crashes, .init = set_up, .fini = darn_teardown, .timeout = 120);

#define RUN "run job.lua --split-size 500 --partitions 4 -o out/result"

static struct background *start_to(const char *place, int workers) {
    shell("rm -rf stop.* trail out; mkdir out");
    struct background *run = darn_start(RUN " -w %d -p stop=%s", workers, place);
    gate_await("stop");
    return run;
}

static void expect_clean_result(struct ending done) {
    expect_same(shell("cat out/result"),
                shell("seq 4000 | awk '{ print $1 %% 40 \"\\t\" $1 }' | sort -s -n -k 1,1"));
    expect_text(scratch_list("out"), "result");
    expect_in(done.err, "done: 4,000 records\n");
    expect_in(done.err, "  finished  4,000\n  mapped    4,000\n  reduced   4,000\n");
}

/* Kills the processes that a filter picks from the status, at least one. */
static void kill_all(const char *filter) {
    const char *numbers;
    WAIT_UNTIL(*(numbers = darn_json("status", "%s | select(. > 0)", filter)));
    for (char *rest = (char *)numbers; *rest;) kill((pid_t)strtol(rest, &rest, 10), SIGKILL);
}

static const char *const PLACES[] = {"map2751", "reduce20", "finish"};

Test(engine_crashes, a_killed_executor_is_replaced) {
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        struct background *run = start_to(PLACES[i], 1);
        kill_all("(.master, .workers[]) | select(.task != \"\") | .executor_pid");
        gate_open("stop");
        expect_clean_result(darn_finish(run, EXIT_DONE));
        cr_assert_eq(count_logged("lost its executor"), 1);
        cr_assert_eq(count_logged("passed 1$"), 1);
    }
}

Test(engine_crashes, killed_workers_are_replaced_and_keep_their_partitions) {
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        struct background *run = start_to(PLACES[i], 2);
        WAIT_UNTIL(darn_number("status", "[.workers[] | select(.task != \"\")] | length") <= 1);
        kill_all(".workers[].pid");
        gate_open("stop");
        expect_clean_result(darn_finish(run, EXIT_DONE));
        cr_assert_eq(count_logged("passed 1$"), 1);
    }
}

Test(engine_crashes, a_killed_master_takes_its_workers_along_and_is_resumed) {
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        struct background *run = start_to(PLACES[i], 2);
        WAIT_UNTIL(darn_number("status", ".phases[0].finished_tasks") >= 7);
        kill_all(".master.pid");
        expect_in(darn_finish(run, EXIT_FAILED).err, "darn resume");
        WAIT_UNTIL(darn_is_idle());
        cr_assert_not(scratch_exists("out/result"));
        expect_text(darn_json("runs", ".[-1].state"), "interrupted");
        gate_open("stop");
        expect_clean_result(darn(EXIT_DONE, "resume"));
        cr_assert_eq(count_logged("passed 1$"), 1);
    }
}

static void interrupt_and_resume(const char *place, int signal) {
    struct background *run = start_to(place, 2);
    darn_signal(run, signal);
    expect_in(darn_finish(run, EXIT_INTERRUPTED).err, "'darn resume --run ");
    expect_idle();
    expect_text(scratch_list("out"), "");
    gate_open("stop");
    expect_clean_result(darn(EXIT_DONE, "resume"));
}

Test(engine_crashes, ctrl_c_keeps_even_the_finished_part_of_a_task) {
    interrupt_and_resume("map2751", SIGINT);
    cr_assert_eq(count_logged("passed 2751$"), 2);
    cr_assert_eq(count_logged("passed"), 16 + 1);
}

Test(engine_crashes, termination_and_hangup_act_as_ctrl_c_does) {
    interrupt_and_resume("reduce20", SIGTERM);
    interrupt_and_resume("finish", SIGHUP);
}

Test(engine_crashes, a_killed_command_leaves_no_process) {
    struct background *run = start_to("reduce20", 2);
    darn_signal(run, SIGKILL);
    darn_finish(run, 128 + SIGKILL);
    WAIT_UNTIL(darn_is_idle());
    gate_open("stop");
    expect_clean_result(darn(EXIT_DONE, "resume"));
}

Test(engine_crashes, commands_that_a_job_started_end_with_the_run) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map() os.execute('>stop.reached; exec tail -f /dev/null') end");
    struct background *run = darn_start("run job.lua -w 1");
    gate_await("stop");
    darn_signal(run, SIGINT);
    darn_finish(run, EXIT_INTERRUPTED);
    WAIT_UNTIL(darn_is_idle());
    expect_state("interrupted");
}

Test(engine_crashes, lost_partitions_are_computed_again_by_the_code_that_made_them) {
    write_job(
        "job.input = darn.range(1, 6)\n"
        "function job.map(n, emit) assert(n ~= 2) darn.count('seen') emit(1, 'old' .. n) end\n"
        "function job.reduce(key, values, emit)\n"
        "  assert(exists('mended'))\n"
        "  for value in values do emit(value) end\n"
        "end");
    darn(EXIT_HELD, "run job.lua -w 2 --split-size 3");
    edit_file("job.lua", "assert(n ~= 2)", "");
    edit_file("job.lua", "old", "new");
    expect_in(darn(EXIT_HELD, "patch --retry --keep").err, "held in reduce");
    shell("rm -r .darn/1/workers; touch mended");
    struct ending done = darn(EXIT_DONE, "retry");
    expect_text(done.out, "old1\nnew2\nold3\nold4\nold5\nold6\n");
    expect_in(done.err, "done: 5 records by v1, 1 by v2\n");
    expect_in(done.err, "seen  6\n");
}

Test(engine_crashes, a_partition_that_comes_out_differently_redoes_all_that_read_it) {
    write_job("job.input = darn.range(1, 4)\n"
              "function job.map(n, emit) emit(n, exists('mended') and 'after' or 'before') end\n"
              "function job.reduce(key, values, emit)\n"
              "  if key == 3 and not exists('mended') then error('broken') end\n"
              "  emit(key, values())\n"
              "end");
    darn(EXIT_HELD, "run job.lua -w 2 --split-size 4");
    shell("rm -r .darn/1/workers; touch mended");
    expect_text(darn(EXIT_DONE, "retry").out, "1\tafter\n2\tafter\n3\tafter\n4\tafter\n");
    expect_accounts("reduce", "4 = 4 + 0 + 0 + 0");
}

/* Goes `depth` generations down from the process, or as far as there are any. */
static pid_t pick_descendant(pid_t process, uint64_t depth, struct random *random) {
    for (pid_t children[8]; depth > 0; depth--) {
        size_t count = process_children(process, children, COUNT_OF(children));
        if (count) process = children[random_below(random, count)];
    }
    return process;
}

/* The trail is 57 bytes long in a run that nothing disturbs. */
Test(engine_crashes, a_kill_may_come_at_any_moment) {
    darn_use_release();
    struct random random = {1};
    for (size_t moment = 0; moment <= 57; moment += 3) {
        shell("rm -rf out .darn; mkdir out; : >trail");
        struct background *run = darn_start(RUN " -w 2");
        WAIT_UNTIL(scratch_exists(".darn/1/log") && strlen(scratch_read("trail")) >= moment);
        /* The command, its master, a worker or an executor. */
        pid_t victim = pick_descendant(getpid(), 1 + random_below(&random, 4), &random);
        if (victim != getpid()) kill(victim, SIGKILL);
        struct ending ending = darn_finish(run, ANY_STATUS);
        expect_clean_result(ending.status == EXIT_DONE ? ending : darn(EXIT_DONE, "resume"));
        WAIT_UNTIL(darn_is_idle());
    }
}
