/* Damage to a run's folder never gives a wrong result. */
#include "storage/stores/store.h"
#include "tests/e2e/engine_rig.h"
#include "tests/support/random.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

#define RUN_STORE ".darn/1/store/data.mdb"
#define WORKER_STORE ".darn/1/workers/w1/store/data.mdb"

static void set_up(void) {
    darn_setup();
    darn_use_release();
    write_job(
        "job.input = darn.range(1, 300)\n"
        "function job.map(n, emit) assert(n %% 50 > 0 or exists('mended')) emit(n %% 9, n) end\n"
        "function job.reduce(key, values, emit) for n in values do emit(key, n) end end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 30");
    shell("cp -a .darn held; touch mended\n"
          "seq 300 | awk '{ print $1 %% 9 \"\\t\" $1 }' | sort -s -n -k 1,1 >expected");
}

TestSuite(store_damage, .init = set_up, .fini = darn_teardown);

static void restore(void) {
    shell("rm -r .darn; cp -a held .darn");
}

/* Most of a small store is unused, so this changes a byte that is not 0, or cuts the file there. */
static void damage(const char *path, uint64_t seed) {
    struct random random = {seed};
    struct slice bytes = scratch_read_bytes(path);
    size_t at;
    do at = random_below(&random, bytes.size);
    while (!bytes.data[at]);
    if (seed % 4 == 0) bytes.size = at;
    ((uint8_t *)bytes.data)[at] ^= random_between(&random, 1, 255);
    scratch_write_bytes(path, bytes);
}

static void expect_refusal(const char *reason) {
    shell("cp " RUN_STORE " before");
    struct ending ending = darn(EXIT_FAILED, "retry");
    expect_in(ending.err, reason);
    expect_in(ending.err, "Once that is mended");
    expect_text(ending.out, "");
    shell("cmp before " RUN_STORE);
}

Test(store_damage, a_runs_store_is_refused_and_left_or_else_gives_the_right_result) {
    size_t refusals = 0;
    EACH_SEED (seed, 20) {
        restore();
        damage(RUN_STORE, seed);
        shell("cp " RUN_STORE " before");
        struct ending ending = darn(ANY_STATUS, "retry");
        if (ending.status == EXIT_DONE) {
            expect_same(ending.out, scratch_read("expected"));
            continue;
        }
        cr_assert(strstr(ending.err, "is damaged") || strstr(ending.err, "a newer darn"),
                  "seed %" PRIu64 ": %s", seed, ending.err);
        shell("cmp before " RUN_STORE);
        refusals++;
    }
    cr_assert_gt(refusals, 0);
}

Test(store_damage, a_workers_store_is_computed_again) {
    EACH_SEED (seed, 12) {
        restore();
        damage(WORKER_STORE, seed);
        expect_same(darn(EXIT_DONE, "retry").out, scratch_read("expected"));
    }
}

Test(store_damage, an_emptied_store_is_not_taken_for_a_new_one) {
    scratch_write(RUN_STORE, "");
    expect_refusal("is damaged");
    darn(EXIT_DONE, "clean --force");
    cr_assert_not(scratch_exists(".darn/1"));
}

Test(store_damage, a_newer_store_is_refused_and_left) {
    struct error err;
    shell("rm " RUN_STORE);
    store_close(store_open(scratch_path(".darn/1/store"), UINT32_MAX, STORE_SYNCED, &err));
    expect_refusal("written by a newer darn");
}
