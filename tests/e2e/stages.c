/* Jobs of several stages or several inputs. */
#include "tests/e2e/engine_rig.h"

#include <signal.h>

TestSuite(stages, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

/* Counts remainders, lists them by count, and labels the lists. Each stage logs when it starts. */
static void write_three_stages(const char *last_map) {
    write_job("job.input = darn.range(1, 100)\n"
              "job.stages = {\n"
              "{setup = function() print('ran 1') end, combine = 'sum',\n"
              " map = function(n, emit) emit(n %% 7, 1) end},\n"
              "{setup = function() print('ran 2') end,\n"
              " map = function(r, emit) emit(r.value, r.key) end,\n"
              " reduce = function(count, keys, emit)\n"
              "   local all = {} for key in keys do all[#all + 1] = key end\n"
              "   emit(count, table.concat(all, ' ')) end},\n"
              "{map = function(r, emit)\n"
              "   %s\n"
              " end}}",
              last_map);
}

Test(stages, a_stage_sees_the_results_before_it_in_order_however_they_were_cut) {
    write_three_stages("emit(r.key .. ' times', r.value)");
    const char *expected = "14 times\t0 3 4 5 6\n15 times\t1 2\n";
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 --partitions 1").out, expected);
    expect_text(darn(EXIT_DONE, "run job.lua -w 2 --partitions 5 --split-size 30").out, expected);
    expect_accounts("stage 2 map", "7 = 7 + 0 + 0 + 0");
    expect_accounts("stage 2 reduce", "2 = 2 + 0 + 0 + 0");
}

Test(stages, a_fix_in_the_third_reruns_nothing_before_it) {
    write_three_stages("emit(r.key, r.value + 0)");
    struct ending held = darn(EXIT_HELD, "run job.lua -w 2 --partitions 2 --split-size 50");
    expect_in(held.err, "held in stage 3 map: 0 records done, 2 parked");
    expect_in(held.err, "item 2   {\"key\":15,\"value\":\"1 2\"}");
    expect_in(darn_fed("print r.key\n", EXIT_DONE, "debug E1").out, "\n14\n");
    long earlier = count_logged("ran [12]");

    edit_file("job.lua", "r.value + 0", "#r.value");
    expect_text(darn(EXIT_DONE, "patch --retry").out, "14\t9\n15\t3\n");

    /* The new line moves every function, and changes only the last. */
    edit_file("job.lua", "job.stages", "local function size(text) return -#text end\njob.stages");
    edit_file("job.lua", "#r.value", "size(r.value)");
    struct ending redone = darn(EXIT_DONE, "patch --redo");
    expect_text(redone.out, "14\t-9\n15\t-3\n");
    expect_in(redone.err, "keeping the work before stage 3 map");

    edit_file("job.lua", " end}}", " end}, {finish = function(all, emit) emit((all())) end}}");
    expect_text(darn(EXIT_DONE, "patch --retry").out, "14\n");
    cr_assert_eq(count_logged("ran [12]"), earlier);
}

Test(stages, redoing_starts_with_the_first_stage_that_a_change_can_reach) {
    static const char *const EDITS[][3] = {
        {"<const> = 1", "<const> = 2", "1112"},
        {"{by = 10}", "{by = 20}", "1122"},
        {"return 100", "return 200", "1222"},
        {"{p = 1000}", "{p = 2000}", "2222"},
    };
    write_job("job.params = {p = 1000} job.input = darn.range(1, 1)\n"
              "local fixed <const> = 1\n"
              "local step = {by = 10}\n"
              "function string.bonus() return 100 end\n"
              "job.stages = {{map = function(_, emit)\n"
              "  emit(fixed + step.by + (''):bonus() + darn.params.p) end}, {}}");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 --partitions 1").out, "1111\n");
    for (size_t i = 0; i < COUNT_OF(EDITS); i++) {
        edit_file("job.lua", EDITS[i][0], EDITS[i][1]);
        expect_in(darn(EXIT_DONE, "patch --redo").out, EDITS[i][2]);
    }
}

Test(stages, redoing_follows_a_global_that_is_found_by_a_computed_name) {
    static const char *const GLOBALS[] = {"_ENV", "alias"};
    for (size_t i = 0; i < COUNT_OF(GLOBALS); i++) {
        write_job("job.input = darn.range(1, 1) local alias = _G\n"
                  "function parse1() return 'old' end\n"
                  "job.stages = {{map = function(n, emit) emit(%s['parse' .. n]()) end},\n"
                  " {map = function(r, emit) emit(r.value .. 1) end}}",
                  GLOBALS[i]);
        expect_text(darn(EXIT_DONE, "run job.lua -w 1 --partitions 1").out, "old1\n");
        edit_file("job.lua", "'old'", "'new'");
        edit_file("job.lua", ".. 1)", ".. 2)");
        expect_text(darn(EXIT_DONE, "patch --redo").out, "new2\n");
    }
}

Test(stages, a_later_stage_is_repaired_from_the_repl) {
    write_job("job.input = darn.range(1, 1)\nlocal bonus = 10\n"
              "job.stages = {{map = function(n, emit) emit(n + bonus) end},\n"
              " {map = function(r, emit) error(os.getenv('CAUSE')) end}}");
    expect_in(darn(EXIT_HELD, "run job.lua -w 1 --partitions 1 --env CAUSE=one").err, ":4: one");
    expect_text(darn(EXIT_DONE, "eval 'darn.setenv(\"CAUSE\", \"two\") return bonus'").out, "10\n");
    expect_in(darn(EXIT_HELD, "retry").err, "E1  1 record  job.lua:4: two");
    darn(EXIT_DONE, "eval 'job.stages[2].map = function(r, emit) emit(r.value) end'");
    expect_text(darn(EXIT_DONE, "retry").out, "11\n");
}

Test(stages, keys_of_every_kind_pass_through_a_stage_without_a_map) {
    write_job("job.input = darn.items{true, 2.5, 'a\\0b', {1, {'x', {}}, false}}\n"
              "job.stages = {{map = function(key, emit) emit(key, 1) emit(key, 2) end},\n"
              "  {combine = 'sum'}, {}}");
    expect_text(darn(EXIT_DONE, "run job.lua -w 1 --partitions 2 | tr '\\0' 0").out,
                "true\t3\n2.5\t3\na0b\t3\n1\t[\"x\",[]]\tfalse\t3\n");
}

Test(stages, work_that_is_lost_in_a_later_stage_is_computed_again) {
    write_job("job.input = darn.range(1, 1000)\n"
              "job.stages = {{map = function(n, emit) emit(n %% 100, n) end, combine = 'sum'},\n"
              "  {map = function(r, emit) if r.key == 50 then gate('middle') end\n"
              "     emit('all', r.value) end, combine = 'sum'}}");
    struct background *run = darn_start("run job.lua -w 2 --partitions 3 --split-size 400");
    gate_await("middle");
    kill(master_pid(), SIGKILL);
    darn_finish(run, ANY_STATUS);
    WAIT_UNTIL(darn_is_idle());
    shell("rm -r .darn/1/workers");
    gate_open("middle");
    expect_text(darn(EXIT_DONE, "resume").out, "all\t500500\n");
    expect_accounts("stage 2 map", "100 = 100 + 0 + 0 + 0");
}

static void write_two_inputs(void) {
    shell("printf 'a\\nb\\nc\\n' >l1; printf 'd\\n' >l2; printf 'w\\nx\\ny\\nz\\n' >r");
    write_job("local function show(line, emit) emit(table.concat({line, darn.source()}, ' ')) end\n"
              "job.inputs = {left = {map = show}, right = darn.lines{}}\n"
              "function job.map(line, emit) assert(line ~= 'z', select(3, darn.source()))\n"
              "  show(line:upper(), emit) end");
}

Test(stages, named_inputs_have_their_own_maps_and_know_their_source) {
    write_two_inputs();
    expect_in(darn(EXIT_HELD, "run job.lua right=r left=l1 l2 --split-size 4 -w 2").err, "r:4   z");
    expect_in(darn_fed("print darn.source()\n", EXIT_DONE, "debug E1").out,
              "\n\"right\"\t\"r\"\t4\n");
    edit_file("job.lua", "line ~= 'z'", "true");
    struct ending ending = darn(EXIT_DONE, "patch --retry");
    expect_in(ending.err, "same output on 7 sampled");
    expect_text(ending.out, "a left l1 1\nb left l1 2\nc left l1 3\nd left l2 1\n"
                            "W right r 1\nX right r 2\nY right r 3\nZ right r 4\n");
}

Test(stages, a_sample_is_the_first_records_of_each_input) {
    write_two_inputs();
    struct ending ending = darn(EXIT_DONE, "run job.lua left=l2 left=l1 right=r --sample 2 -w 1");
    expect_text(ending.out, "d left l2 1\na left l1 1\nW right r 1\nX right r 2\n");
    expect_in(ending.err, "only a sample: the first 2 records");
    write_job("job.input = darn.range(5, 1e15) function job.map(n, emit) emit(n) end");
    expect_text(darn(EXIT_DONE, "run job.lua --sample 2 -w 1").out, "5\n6\n");
    expect_in(darn(EXIT_REFUSED, "run job.lua --sample 2 -o r").err, "would replace r");
}

Test(stages, paths_that_fit_no_input_are_refused) {
    write_two_inputs();
    expect_in(darn(EXIT_REFUSED, "run job.lua l1 right=r").err,
              "has no input for 'l1'; it takes left=PATH right=PATH");
    expect_in(darn(EXIT_REFUSED, "run job.lua left=l1 rigth=r").err, "no input for 'rigth=r'");
    expect_in(darn(EXIT_REFUSED, "run job.lua left=l1").err, "no path for its input 'right'");
}
