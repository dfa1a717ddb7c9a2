/* New code reaches a run that is under way, or held. */
#include "tests/e2e/engine_rig.h"

TestSuite(patch_live, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(patch_live, a_module_that_finish_lacks_is_shipped_and_no_map_or_reduce_runs_again) {
    write_job("job.input = darn.range(1, 6)\n"
              "function job.map(n, emit) print('mapped') emit(n %% 2, n) end\n"
              "function job.reduce(key, values, emit) print('reduced') emit(key, values()) end\n"
              "function job.finish(results, emit) require('archive').store(results, emit) end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 2").err, "module 'archive' not found");
    scratch_write("archive.lua",
                  "return { store = function(results, emit)\n"
                  "  for key, value in results do emit('stored ' .. key, value) end end }");
    expect_in(darn(EXIT_DONE, "diff").out, "+++ archive.lua\n");
    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "v2: 1 file added; same output on 8 sampled finished records\n");
    expect_text(done.out, "stored 0\t2\nstored 1\t1\n");
    cr_assert_eq(count_logged("mapped$"), 6);
    cr_assert_eq(count_logged("reduced$"), 2);
    expect_text(darn_json("versions", "map(.done)"),
                "[{\"map\":6,\"reduce\":2,\"finish\":0},{\"map\":0,\"reduce\":0,\"finish\":1}]");
}

Test(patch_live, a_patch_frees_a_stuck_record_on_every_worker_and_is_checked_against_those_before) {
    write_job("job.input = darn.range(1, 6)\n"
              "function job.map(n, emit)\n"
              "  if n %% 3 == 2 then io.open(n .. '.reached', 'w'):close() while true do end end\n"
              "  emit(n)\n"
              "end");
    struct background *run = darn_start("run job.lua -w 2 --split-size 3");
    gate_await("2");
    gate_await("5");
    edit_file("job.lua", "while true do end", "");
    edit_file("job.lua", "emit(n)", "emit(-n)");
    expect_in(darn(EXIT_REFUSED, "patch").err, "differs on 2 of 2 sampled records");
    edit_file("job.lua", "emit(-n)", "emit(n)");
    darn(EXIT_DONE, "patch");
    struct ending done = darn_finish(run, EXIT_DONE);
    expect_text(done.out, "1\n2\n3\n4\n5\n6\n");
    expect_in(done.err, "done: 2 records by v1, 4 by v2\n");
}

Test(patch_live, a_patch_whose_base_is_stale_is_refused) {
    write_job("job.input = darn.range(1, 2) function job.map(n, emit) assert(n < 2) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1");
    /* A pipe in the job's place holds the patch between fetching its base and shipping. */
    edit_file("job.lua", "assert(n < 2)", "");
    shell("mv job.lua edited.lua && mkfifo job.lua");
    struct background *patch = darn_start("patch");
    shell("exec 3>job.lua; darn eval 'function job.setup() end' 3>&- && cat edited.lua >&3");
    expect_in(darn_finish(patch, EXIT_REFUSED).err, "the run went on to v2");
    expect_text(darn_json("versions", "map(.note)"), "[\"as submitted\",\"job.setup added\"]");
}
