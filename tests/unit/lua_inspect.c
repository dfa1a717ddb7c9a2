#include "core/base/memory.h"
#include "tests/unit/lua_rig.h"

#include <unistd.h>

RIG_SUITE(lua_inspect);

#define MAP " function job.map() end "

static void assert_sound(const char *body) {
    const char *error = rig_inspect(body);
    cr_assert_null(error, "%s", error);
}

static const struct input_shape *input(void) {
    return &rig.version.shape.inputs.items[0];
}

static const struct stage_shape *stage(void) {
    return &rig.version.shape.stages.items[0];
}

Test(lua_inspect, the_shape_describes_the_job) {
    assert_sound(MAP "function job.setup() error('not now') end print('dropped')");
    cr_assert(input()->kind == INPUT_LINES && !stage_groups(stage()) && !stage()->has_finish);
    assert_sound(MAP
                 "job.input = darn.lines{contains = 'x'} job.combine = 'max' job.reduce = print");
    cr_assert(slice_equal(input()->contains, slice_of_text("x")));
    cr_assert(stage()->combiner == COMBINE_MAX && stage()->reducer == REDUCE_KEYS);
    assert_sound(MAP
                 "job.input = darn.range(-2, 1e3) job.reduce_partition, job.finish = print, print");
    cr_assert(input()->kind == INPUT_RANGE && input()->first == -2 && input()->item_count == 1003);
    cr_assert(stage()->reducer == REDUCE_PARTITION && stage()->has_finish);
    assert_sound(MAP "job.input = darn.range(5, 1)");
    cr_assert_eq(input()->item_count, 0);
}

Test(lua_inspect, each_mistake_names_the_place_and_the_next_step) {
    static const char *const MISTAKES[][2] = {
        {"", "job.lua: the job has no 'map'; define function job.map(record, emit)"},
        {"\n\nif", "job.lua:4: unexpected symbol"},
        {"\nerror('early')", "job.lua:2: early"},
        {"job = nil",
         "job.lua: the file returns nothing instead of a job table; end it with `return job`"},
        {MAP "job.reduse = print", "job.lua: unknown job field 'reduse'; did you mean 'reduce'?"},
        {MAP "job.helper = print", "the choices are input, map, combine,"},
        {MAP "job[1] = print", "each job field needs a name"},
        {"job.map = 1", "'map' must be a function, but is a number"},
        {MAP "job.combine = 'summ'", "did you mean 'sum'?"},
        {MAP "job.combine = true", "'combine' is a boolean"},
        {MAP "job.reduce, job.reduce_partition = print, print", "keep one of them"},
        {MAP "job.input = 'data.txt'", "'input' is a string"},
        {MAP "job.params = 1", "'params' is a number"},
        {MAP "job.params = {'n'}", "each of 'params' needs a name"},
        {MAP "job.params = {f = print}", "'params' has a function at .f"},
        {"darn.lines{contain = 'x'}",
         "job.lua:1: unknown darn.lines option 'contain'; did you mean 'contains'?"},
        {"darn.lines{contains = 1}", "'contains' must be a string"},
        {"darn.lines{'data.txt'}", "give paths on the command line"},
        {"darn.range(1, 2.5)", "no integer representation"},
        {"darn.range(1, 9, 2)", "takes no step"},
        {"darn.range(math.mininteger, math.maxinteger)", "too many numbers"},
        {MAP "job.input = darn.items{a = 1}", "darn.items needs a list"},
        {MAP "job.input = darn.items{1, {print}}", "darn.items: item 2 has a function at [1]"},
        {"os.exit(0)", "job.lua:1: a job cannot call os.exit"},
    };
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        expect_in(rig_inspect(MISTAKES[i][0]), MISTAKES[i][1]);
    }
}

Test(lua_inspect, only_source_text_loads) {
    cr_assert_null(
        rig_inspect_as("job.lua", "\xef\xbb\xbf#!/usr/bin/env darn\nreturn {map = print}"));
    expect_text(rig_inspect_as("job.lua", "#!darn\nerror('here')"), "job.lua:2: here");
    expect_text(rig_inspect_as("job.lua", "\x1bLuaT"),
                "job.lua: this is compiled Lua; darn needs the source text");
    struct source_file job;
    struct error err;
    cr_assert_not(inspect_read_job("absent.lua", rig.settings.directory, &rig.arena, &job, &err));
    expect_in(err.message, "absent.lua: No such file");
}

Test(lua_inspect, a_load_that_runs_away_or_dies_is_an_error) {
    rig.settings.memory_bytes = 4 << 20;
    expect_in(rig_inspect("\nlocal t while true do t = {t} end"), "job.lua:2: out of memory");
    expect_in(rig_inspect("os.execute('kill -KILL $PPID') darn.sleep(math.huge)"),
              "job.lua: crashed while loading (Killed)");
    rig.settings.timeout_ms = 100;
    expect_in(rig_inspect("while true do end"), "timed out after 0.1s");
    expect_in(rig_inspect("string.find(('a'):rep(99), ('a-'):rep(30) .. 'b')"),
              "job.lua: timed out after 0.1s while loading");
}

static struct stage_shape shape_with(const char *combiner) {
    assert_sound(arena_format(&rig.arena, MAP "\n%s", combiner));
    return *stage();
}

Test(lua_inspect, both_digests_change_only_with_the_combiner_itself) {
    struct stage_shape sum = shape_with("function job.combine(a, b)\nreturn a + b end");
    struct stage_shape moved = shape_with("\n\nfunction job.combine(a, b)\nreturn a + b end\n--");
    struct stage_shape noted = shape_with("function job.combine(a, b)\nreturn a + b end -- Adds.");
    struct stage_shape product = shape_with("function job.combine(a, b)\nreturn a * b end");
    cr_assert_eq(sum.combine.text, moved.combine.text);
    cr_assert_eq(sum.combine.code, noted.combine.code);
    cr_assert(sum.combine.code != product.combine.code && sum.combine.text != product.combine.text);
    struct stage_shape most = shape_with("job.combine = math.max");
    struct stage_shape least = shape_with("job.combine = math.min");
    cr_assert(most.combine.code != least.combine.code && most.combine.text != least.combine.text);
}

static void override(const char *assignment) {
    LIST_PUSH_IN(&rig.arena, &rig.version.overrides, assignment);
}

#define PARAMS "job.params = {count = 1, rate = 0.5, name = 'x', fast = false, list = {1}} "

Test(lua_inspect, overrides_keep_the_types_of_their_defaults) {
    override("count=5");
    override("count=2e3");
    override("rate=2");
    override("name=007=x");
    override("fast=true");
    rig_start(PARAMS "function job.map(_, emit) emit(darn.params) end");
    expect_text(rig_map(""),
                "{\"count\":2000,\"fast\":true,\"list\":[1],\"name\":\"007=x\",\"rate\":2.0};");
}

Test(lua_inspect, a_bad_override_is_refused) {
    static const char *const MISTAKES[][2] = {
        {"count=1.5", "-p count=1.5: 'count' must be an integer, like its default 1"},
        {"count=", "must be an integer"},
        {"rate=fast", "must be a number"},
        {"fast=1", "must be true or false"},
        {"list=1", "is a table, which -p cannot replace"},
        {"cuont=1", "-p cuont=1: unknown parameter 'cuont'; did you mean 'count'?"},
        {"count", "write -p NAME=VALUE"},
    };
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        rig.version.overrides.count = 0;
        override(MISTAKES[i][0]);
        expect_in(rig_inspect(PARAMS MAP), MISTAKES[i][1]);
    }
}

Test(lua_inspect, reading_an_undeclared_parameter_is_an_error) {
    rig_start(PARAMS "function job.map(_, emit)\nemit(darn.params.fast) emit(darn.params.rte) end");
    rig_map("");
    expect_text(rig_message(0),
                "job.lua:2: darn.params: unknown parameter 'rte'; did you mean 'rate'?");
    expect_in(rig_inspect(PARAMS MAP "darn.range(1, darn.params.cont)"), "did you mean 'count'?");
    expect_in(rig_inspect(MAP "local _ = darn.params.n"), "params = {n = DEFAULT}");
}

Test(lua_inspect, parameters_can_be_read_while_the_job_loads) {
    static const char *const BODIES[] = {
        "job.params = {n = 5} job.input = darn.range(1, darn.params.n)" MAP,
        "job = {params = {n = 5}, input = darn.range(1, darn.params.n)}" MAP,
        "JOB = {params = {n = 5}} JOB.input = darn.range(1, darn.params.n) job = JOB" MAP,
        "job.params = {n = 5} job.input = require('bounds')" MAP,
        "local n = darn.params.n job = {params = {n = 5}, input = darn.range(1, n or 0)}" MAP,
    };
    scratch_write("bounds.lua", "local darn = require('darn') return darn.range(1, darn.params.n)");
    override("n=9");
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) {
        rig_start(BODIES[i]);
        cr_assert_eq(rig.version.shape.inputs.items[0].item_count, 9, "%s", BODIES[i]);
    }
    expect_in(rig_inspect("job = {input = darn.range(1, darn.params.n), params = {n = 5}}"),
              "job.lua:1: darn.params.n is read before the job declares it");
    expect_text(rig_inspect("local _ = darn.params.n job.params = {n = 5} job.mop = print"),
                "job.lua: unknown job field 'mop'; did you mean 'map'?");
}

Test(lua_inspect, loading_sees_the_masters_environment_and_this_processs_secrets) {
    LIST_PUSH_IN(&rig.arena, &rig.settings.environment,
                 (struct environment_entry){"master", "DARN_TEST_NAME", "DARN_TEST_KEY", false});
    setenv("DARN_TEST_KEY", "hunter2", true);
    expect_text(rig_inspect("error('got ' .. darn.secret(os.getenv('DARN_TEST_NAME')))"),
                "job.lua:1: got <secret DARN_TEST_KEY>");
    cr_assert_null(getenv("DARN_TEST_NAME"));
}

Test(lua_inspect, a_rehearsal_writes_nothing_and_runs_no_command) {
    struct error err;
    cr_assert_null(rig_inspect("job.params = {n = 1} function job.map() end\n"
                               "if os.getenv('DARN_TEST_AGAIN') then\n"
                               "  io.open('log', 'a'):close() os.execute('touch ran') end"));
    setenv("DARN_TEST_AGAIN", "yes", true);
    cr_assert(inspect_job(&rig.version, &rig.settings, &(struct slice){0}, &rig.arena,
                          &rig.listed_items, &err),
              "%s", err.message);
    cr_assert_eq(chdir(rig.settings.directory), 0);
    cr_assert(access("log", F_OK) != 0 && access("ran", F_OK) != 0);
    cr_assert(inspect_job(&rig.version, &rig.settings, NULL, &rig.arena, &rig.listed_items, &err));
    cr_assert(access("log", F_OK) == 0 && access("ran", F_OK) == 0);
}
