#include "tests/e2e/engine_rig.h"

TestSuite(eval_changes, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(eval_changes, a_missing_variable_is_repaired_by_eval_and_retry) {
    write_job("job.input = darn.range(1, 3) "
              "function job.map(n, emit) emit(os.getenv('DB_HOST') .. n) end");
    darn(EXIT_HELD, "run job.lua -w 2");
    struct ending ending =
        darn(EXIT_DONE,
             "eval --on all 'darn.setenv(\"DB_HOST\", \"db\") return os.getenv(\"DB_HOST\")'");
    expect_text(ending.out, "master, w1, w2: db\n");
    expect_text(ending.err, "");
    expect_idle();
    expect_text(darn(EXIT_DONE, "retry").out, "db1\ndb2\ndb3\n");
}

Test(eval_changes, a_variable_can_be_for_named_workers_and_can_be_unset) {
    setenv("OLD", "x", true);
    write_job("job.input = darn.range(1, 1) function job.map() error('no') end");
    darn(EXIT_HELD, "run job.lua -w 2");
    darn_fed("darn.setenv('OLD', nil)\non w2\ndarn.setenv('GPU', 1)\n", EXIT_DONE, "repl");
    expect_text(darn(EXIT_DONE, "eval --on all 'os.getenv(\"OLD\"), os.getenv(\"GPU\")'").out,
                "master, w1: nil\tnil\nw2: nil\t1\n");
}

Test(eval_changes, changes_reach_a_worker_that_is_added_while_the_run_goes_on) {
    write_job("job.input = darn.range(1, 2) function job.map(n, emit) "
              "if n == 1 then gate('first') return end "
              "gate('second') emit(os.getenv('MODE'), require('site').name) end");
    scratch_write("elsewhere/site.lua", "return { name = 'late' }");
    struct background *run = darn_start("run job.lua -w 1 --split-size 1");
    gate_await("first");
    darn_fed("darn.setenv('MODE', 'new')\n"
             "package.path = 'elsewhere/?.lua;' .. package.path\n"
             "darn.config.workers = 2\n",
             EXIT_DONE, "repl");
    gate_await("second");
    expect_text(darn_json("status", "[.workers[].task]"), "[\"map 1\",\"map 2\"]");
    gate_open("first");
    gate_open("second");
    expect_text(darn_finish(run, EXIT_DONE).out, "new\tlate\n");
}

Test(eval_changes, settings_are_checked_stored_and_obeyed) {
    write_job("job.input = darn.range(1, 2) function job.map(n, emit) "
              "if n == 2 then assert(exists('spin')) while true do end end emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1");
    struct ending ending = darn_fed("darn.config.memory = '1k'\n"
                                    "darn.config.workers = 0\n"
                                    "darn.config.timeout = 'soon'\n"
                                    "darn.config.on_error = 'ignore'\n"
                                    "darn.config.wrokers = 2\n"
                                    "darn.setenv('A=B', 'x')\n"
                                    "local c = darn.config c.memory, c.timeout = '1.5G', 0.5\n"
                                    "darn.config.on_error = 'skip'\n",
                                    EXIT_FAILED, "repl");
    expect_in(ending.err, "darn.config.memory must be a size of at least 16M");
    expect_in(ending.err, "darn.config.workers must be a whole number from 1 to 1024, not 0");
    expect_in(ending.err, "darn.config.timeout must be a number of seconds");
    expect_in(ending.err, "darn.config.on_error must be \"hold\", \"fail\" or \"skip\"");
    expect_in(ending.err, "darn.config has no 'wrokers'");
    expect_in(ending.err, "the name must be a string without '='");
    expect_text(darn_json("eval darn.config", ".[0].values[0] | [.workers, .memory, .timeout, "
                                              ".on_error, .max_skip, .log_level]"),
                "[1,\"1536M\",0.5,\"skip\",null,\"info\"]");
    scratch_write("spin", "");
    expect_text(darn(EXIT_DONE, "retry").out, "1\n");
    expect_in(darn(EXIT_DONE, "events --all").out, "timed out after 0.5s");
}

Test(eval_changes, assigning_to_params_makes_a_checked_version) {
    write_job("job.params = { scale = 1, bad = 2 } job.input = darn.range(1, 3) "
              "function job.map(n, emit) assert(n ~= darn.params.bad) emit(n * darn.params.scale) "
              "end");
    darn(EXIT_HELD, "run job.lua -w 2");
    struct ending ending = darn_fed("darn.params.scal = 2\n"
                                    "darn.params.scale = 'big'\n"
                                    "darn.params.bad = 9 error('stop')\n"
                                    "eval --on workers 'darn.params.bad = darn.node():byte(2)'\n"
                                    "job.params.scale = 2\n"
                                    "darn.params.bad = 0\n"
                                    "darn.params.scale = 10\n"
                                    "darn.params\n"
                                    "redo\n",
                                    EXIT_FAILED, "repl");
    expect_in(ending.err, "darn.params.scal: the job has no such parameter");
    expect_in(ending.err, "darn.params.scale must be a number");
    expect_in(ending.err, "darn.params is unchanged, as the code failed");
    expect_in(ending.err, "w1 and w2 give darn.params different values");
    expect_in(ending.err, "job.params.scale will not reach tasks; assign to darn.params instead");
    expect_in(ending.err, "type 'redo' or 'keep'");
    expect_text(ending.out, "{bad = 0, scale = 1}\n");
    cr_assert_eq(darn_number("status", ".version"), 3);
    expect_text(darn(EXIT_DONE, "wait").out, "10\n20\n30\n");
}

Test(eval_changes, a_definition_typed_over_several_lines_becomes_a_version) {
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit) assert(n ~= 2) emit(n) end");
    darn(EXIT_HELD, "run job.lua -w 1");
    struct ending ending = darn_fed("function job.map(n, emit)\n"
                                    "  emit(n)\n"
                                    "end\n"
                                    "job.map(2, print)\n"
                                    "darn retry\n",
                                    EXIT_DONE, "repl");
    expect_text(ending.out, "2\n1\n2\n3\n");
    expect_in(ending.err, "1 by v2");
}

Test(eval_changes, a_running_evaluator_follows_memory_and_libs) {
    write_job("job.input = darn.range(1, 1) function job.map() error('no') end");
    darn(EXIT_HELD, "run job.lua -w 1 --memory 16M");
    struct ending ending = darn_fed("darn.config.memory, darn.config.libs = '128M', { '/' }\n"
                                    "#('x'):rep(20 << 20)\n"
                                    "package.cpath = '/opt/?.so;' .. package.cpath\n"
                                    "package.cpath:match('^.-;.-;')\n",
                                    EXIT_DONE, "repl");
    expect_text(ending.out, "20971520\n//?.so;/opt/?.so;\n");
}

Test(eval_changes, a_redefinition_has_an_answer_in_json) {
    write_job("job.input = darn.range(1, 1) function job.map() error('no') end");
    darn(EXIT_HELD, "run job.lua -w 1");
    expect_in(darn_json("eval 'function job.map() end'", ".[0].notes[0]"), "the run is at v2");
}
