/* One allocation, write or sync fails somewhere in a run. The result is then whole or absent, and
 * the run can be finished. */
#include "tests/e2e/engine_rig.h"
#include "tests/support/random.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

static void set_up(void) {
    darn_setup();
    darn_use_release();
    shell("cc -D_GNU_SOURCE -shared -fPIC \"$DARN_SOURCE/tests/e2e/injection/failing.c\" -o "
          "failing.so\n"
          "seq 300 >input\n"
          "awk '{ print $1 %% 9 \"\\t\" $1 }' input | sort -s -n -k 1,1 >expected");
    write_job("function job.map(line, emit) darn.count('seen') emit(line %% 9, line) end\n"
              "function job.reduce(key, values, emit) for n in values do emit(key, n) end end");
}

TestSuite(injected_failures, .init = set_up, .fini = darn_teardown);

#define RUN "run job.lua input -w 2 --split-size 400 --partitions 2 -o out/result"

static struct ending run_failing(const char *kind, uint64_t call) {
    shell("rm -rf .darn out count; mkdir out; truncate -s 8 count");
    struct ending ending = darn_finish(
        shell_start(
            "ulimit -c 0; LD_PRELOAD=$PWD/failing.so FAILING_COUNT=$PWD/count FAILING_KIND=%s "
            "FAILING_AT=%" PRIu64 " exec \"$DARN_RELEASE\" " RUN,
            kind, call),
        ANY_STATUS);
    WAIT_UNTIL(darn_is_idle());
    return ending;
}

static void expect_recovery(const char *kind, uint64_t call) {
    struct ending first = run_failing(kind, call), last = first;
    char place[80];
    snprintf(place, sizeof place, "%s %" PRIu64 ", status %d", kind, call, first.status);
    cr_assert(first.status == EXIT_DONE || *first.err || first.status == 128 + SIGABRT,
              "%s: no message", place);
    if (scratch_exists("out/result"))
        expect_same(scratch_read("out/result"), scratch_read("expected"));
    if (last.status != EXIT_DONE)
        last = darn(ANY_STATUS, scratch_exists(".darn/1/summary") ? "resume" : RUN);
    if (last.status == EXIT_HELD) last = darn(ANY_STATUS, "retry");
    cr_assert_eq(last.status, EXIT_DONE, "%s: %s\nand then: %s", place, first.err, last.err);
    cr_assert(scratch_exists("out/result"), "%s: no result", place);
    cr_assert_str_eq(scratch_read("out/result"), scratch_read("expected"), "%s: other bytes",
                     place);
    cr_assert_str_eq(darn_json("status", ".counters.seen"), "300", "%s: another count", place);
}

static void inject(const char *kind) {
    cr_assert_eq(run_failing(kind, 0).status, EXIT_DONE);
    uint64_t call_count = (uint64_t)shell_number("od -An -t u8 count");
    cr_assert_gt(call_count, 0);
    EACH_SEED (seed, 8)
        expect_recovery(kind, random_between(&(struct random){seed}, 1, call_count));
}

Test(injected_failures, allocations) {
    inject("allocation");
}

Test(injected_failures, writes) {
    inject("write");
}

Test(injected_failures, syncs) {
    inject("sync");
}
