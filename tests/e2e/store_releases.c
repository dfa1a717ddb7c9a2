/* What a release stored opens, whole, in every later one. Each archive in tests/data/stores is a
 * home with one run: lines 6,000 to 6,400 of the polls, held, with a breakpoint's hits. */
#include "tests/e2e/engine_rig.h"

TestSuite(store_releases, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static void expect_repairable(const char *release) {
    shell("tar --no-same-owner -xf \"$DARN_SOURCE/tests/data/stores/%s.tar.xz\"", release);
    expect_accounts("map", "401 = 400 + 0 + 1 + 0");
    expect_text(darn_json("events", "map(.count)"), "[10,1]");
    const char *sitting = darn_fed("print timestamp\n", EXIT_DONE, "debug E2").out;
    expect_in(sitting, "matched");
    expect_in(sitting, "\"02-03-2018\"");
    expect_text(darn(EXIT_DONE, "query 'input req. output n. "
                                "n(@F, sum<N>) :- req(@Me, F), Attempt{@Me, parked: N}.'")
                    .out,
                "1\n");

    /* The input is gone, so the other rows can come only from the stored partitions. */
    darn(EXIT_DONE, "eval --keep 'function job.map(line, emit) emit(\"mended\", 1) end'");
    expect_text(darn(EXIT_DONE, "retry").out,
                "Bianchi\t2\nColombo\t1\nEsposito\t5\nFerrari\t3\n"
                "Greco\t2\nRomano\t1\nRossi\t1\nRusso\t1\nmended\t1\n");
}

Test(store_releases, a_held_run_of_0_1_0_is_repaired) {
    expect_repairable("0.1.0");
}
