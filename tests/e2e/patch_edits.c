/* Redefinitions and rollbacks, and what becomes of them beside the working files. */
#include "tests/e2e/engine_rig.h"

static const char JOB[] =
    "local util = require('util')\n"
    "local scale = 10\n"
    "local job = { input = require('darn').range(1, 3) }\n"
    "\n"
    "function job.map(n, emit) assert(n < 3) emit(util.twice(n) * scale) end\n"
    "\n"
    "return job\n";

static void hold(void) {
    darn_setup();
    scratch_write("job.lua", JOB);
    scratch_write("util.lua", "local M = {}\nlocal function add(a, b) return a + b end\n"
                              "function M.twice(n) return add(n, n) end\nreturn M\n");
    darn(EXIT_HELD, "run job.lua -w 1");
}

TestSuite(patch_edits, .init = hold, .fini = darn_teardown, .timeout = 120);

static const char *repair_map(void) {
    return darn(EXIT_DONE, "eval 'function job.map(n, emit) emit(util.twice(n) * scale) end'").err;
}

Test(patch_edits, a_redefinition_sees_the_files_locals_and_outlasts_a_later_patch) {
    expect_in(repair_map(), "v2: job.map redefined; same output on 2 sampled finished records\n");
    expect_text(scratch_read("job.lua"), JOB);
    expect_in(darn(EXIT_DONE, "patch").err,
              "nothing has changed since v2\nv2 has an edit that job.lua lacks");
    edit_file("job.lua", "local scale", "-- A comment.\nlocal scale");
    expect_not_in(darn(EXIT_DONE, "diff").out, "assert");
    expect_in(darn(EXIT_DONE, "diff 2").out, "\n+function job.map(n, emit) assert(n < 3)");
    struct ending done = darn(EXIT_DONE, "patch --retry");
    expect_in(done.err, "v3 has an edit that job.lua lacks");
    expect_text(done.out, "20\n40\n60\n");
}

Test(patch_edits, saving_merges_and_leaves_the_file_in_charge) {
    repair_map();
    scratch_append("job.lua", "-- A comment.\n");
    expect_text(darn_json("save", "."), "{\"version\":2,\"files\":[\"job.lua\"]}");
    expect_in(scratch_read("job.lua"),
              "emit) emit(util.twice(n) * scale) end\n\nreturn job\n-- A comment.\n");
    expect_in(darn(EXIT_DONE, "save").err, "v2 has no edits to save");
    scratch_write("job.lua", JOB);
    expect_text(darn(EXIT_HELD, "patch --retry").out, "");
    expect_text(darn(EXIT_DONE, "diff v1 v3").out, "");
}

Test(patch_edits, a_clash_with_the_file_loses_neither_side) {
    repair_map();
    edit_file("job.lua", "n < 3", "n < 4");
    const char *edited = scratch_read("job.lua");
    expect_in(darn(EXIT_REFUSED, "save").err, "job.lua has changed near line 5");
    expect_in(darn(EXIT_REFUSED, "patch").err, "--discard-edits");
    expect_in(darn(EXIT_DONE, "diff").out, "n < 4");
    expect_text(scratch_read("job.lua"), edited);
    expect_not_in(darn(EXIT_DONE, "patch --discard-edits").err, "has an edit");
    expect_in(darn(EXIT_DONE, "diff 2 3").out, "\n+function job.map(n, emit) assert(n < 4)");
}

Test(patch_edits, helpers_and_modules_are_redefined_under_the_check) {
    expect_in(darn(EXIT_REFUSED, "eval 'local function add(a, b) return a * b end'").err,
              "new  emit(10)\n");
    darn(EXIT_DONE, "eval --keep 'function util.twice(n) return -add(n, n) end'");
    darn(EXIT_DONE, "eval 'function job.finish(results, emit) emit(0) end'");
    repair_map();
    expect_text(darn(EXIT_DONE, "retry").out, "0\n");
    darn(EXIT_DONE, "eval --redo 'job.finish = nil'");
    expect_text(darn(EXIT_DONE, "resume").out, "-20\n-40\n-60\n");
}

Test(patch_edits, a_rollback_is_checked_listed_and_not_undone_by_a_patch) {
    edit_file("job.lua", "local util = require('util')", "local util = { twice = math.abs }");
    expect_in(darn(EXIT_HELD, "patch --redo").err, "v2: 1 file changed, 1 file removed\n");
    shell("rm util.lua");
    expect_in(darn(EXIT_REFUSED, "rollback 1").err, "    v2   emit(10)\n    new  emit(20)\n");
    expect_in(darn(EXIT_REFUSED, "rollback 3").err, "no version '3'");
    expect_in(darn(EXIT_DONE, "rollback v1 --keep").err, "v3: rolled back to v1; mixing");
    expect_in(darn(EXIT_DONE, "patch").err, "nothing has changed since v3");
    expect_text(darn_json("versions", "map([.version, .current, .done.map])"),
                "[[1,false,0],[2,false,2],[3,true,0]]");
    expect_in(darn(EXIT_DONE, "versions").out, "\nv3 (current)  ");
    darn(EXIT_DONE, "save");
    expect_text(scratch_read("job.lua"), JOB);
    expect_in(scratch_read("util.lua"), "function M.twice");
}

Test(patch_edits, a_rollback_says_that_it_undoes_an_unsaved_edit) {
    repair_map();
    expect_in(darn(EXIT_DONE, "rollback 1").err,
              "undoes an unsaved edit to job.lua; 'darn rollback 2");
    expect_text(darn(EXIT_DONE, "rollback 2 --retry").out, "20\n40\n60\n");
}
