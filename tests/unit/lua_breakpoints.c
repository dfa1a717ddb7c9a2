#include "tests/unit/lua_onlooker.h"

#include <criterion/redirect.h>

RIG_SUITE(lua_breakpoints);

/* It emits whether a hook is set. */
#define HOOK_JOB                     \
    "function job.map(line, emit)\n" \
    "  local n = tonumber(line)\n"   \
    "  emit(debug.gethook() ~= nil) end"

Test(lua_breakpoints, a_hit_has_a_stack_and_the_record_goes_on) {
    onlooker_start("local function twice(n)\n return 2 * n end\n"
                   "function job.map(line, emit)\n emit(twice(line)) end");
    onlooker_break((struct breakpoint){.line = 2});
    expect_text(rig_map("1|2"), "2;4;");
    expect_text(onlooker_trail(), "B2 B2");
    const struct halt *halts = onlooker.halts.items;
    cr_assert_eq(halts[0].kind, HALT_BREAKPOINT);
    cr_assert_eq(halts[0].signature, halts[1].signature);
    expect_text(halts[0].message.data, "job.lua:2: breakpoint");
    expect_text(rig_stack(&halts[0]), "job.lua:2 twice < job.lua:4 job.map");
    expect_in(onlooker_spell(&halts[1].variables), "0 n = \"2\"; 1 line = \"2\"");
}

Test(lua_breakpoints, two_lines_of_one_function_are_two_events) {
    onlooker_start(HOOK_JOB);
    onlooker_break((struct breakpoint){.line = 2});
    onlooker_break((struct breakpoint){.line = 3});
    rig_map("1");
    expect_text(onlooker_trail(), "B2 B3");
    cr_assert_neq(onlooker.halts.items[0].signature, onlooker.halts.items[1].signature);
}

Test(lua_breakpoints, the_hook_goes_when_the_last_retires) {
    onlooker_start(HOOK_JOB);
    expect_text(rig_map("1"), "false;");
    onlooker_break((struct breakpoint){.line = 2, .hit_limit = 1});
    onlooker_break((struct breakpoint){.line = 2, .hit_limit = 10, .hits = 7});
    expect_text(rig_map("1|2|3|4"), "true;true;false;false;");
    expect_text(onlooker_trail(), "B2 B2 B2 B2");
}

Test(lua_breakpoints, only_records_that_pass_get_a_hook) {
    onlooker_start(HOOK_JOB);
    onlooker_break((struct breakpoint){
        .line = 3, .record_condition = "darn.fields(record) == '2' -- why", .hit_limit = 2});
    expect_text(rig_map("1|2|3|2|2"), "false;true;false;false;false;");
    expect_text(onlooker_trail(), "B3 B3");
}

static void note_pass(const struct stop *stop) {
    onlooker.trail = arena_format(&rig.arena, "%s/%u/%u/%u", onlooker.trail, stop->breakpoint->id,
                                  stop->breakpoint->hits, stop->pass);
}

Test(lua_breakpoints, conditions_see_variables_and_passes_count_within_a_call) {
    onlooker_start("local step = 3 function job.map(line, emit)\n for i = 1, line do\n"
                   " emit(i * step)\nend end");
    onlooker.on_stop = note_pass;
    onlooker_break((struct breakpoint){.line = 3, .condition = "i * step == 6 or i == #line + 3"});
    rig_map("1|4|2");
    expect_text(onlooker_trail(), "B3/1/1/2 B3/1/2/4 B3/1/3/2");
    expect_in(onlooker_spell(&onlooker.halts.items[1].variables), "i = 4");
}

Test(lua_breakpoints, a_condition_that_fails_is_false_and_says_so_once) {
    cr_redirect_stderr();
    onlooker_start(HOOK_JOB);
    onlooker_break((struct breakpoint){.line = 3, .condition = "n > 1"});
    onlooker_break((struct breakpoint){.line = 2, .record_condition = "darn.count('x')"});
    expect_text(rig_map("a|b|2"), "true;true;true;");
    expect_text(onlooker_trail(), "B3");
    cr_assert_stderr_eq_str(
        "job.lua:2: a breakpoint's condition failed, so it counts as false: --record-if:1: "
        "darn.count: a breakpoint's expression may only look\n"
        "job.lua:3: a breakpoint's condition failed, so it counts as false: --if:1: "
        "attempt to compare number with nil\n");
}

Test(lua_breakpoints, a_log_point_writes_values_until_it_retires) {
    cr_redirect_stderr();
    onlooker_start(HOOK_JOB);
    onlooker_add_secret("KEY", "hunter2");
    onlooker_break((struct breakpoint){.line = 3, .log = "{line}, n + 1", .hit_limit = 2});
    onlooker_break((struct breakpoint){.line = 3, .log = "line", .condition = "not n"});
    rig_map("1|hunter2|3");
    expect_text(onlooker_trail(), "L3 L3 L3");
    cr_assert_stderr_eq_str("job.lua:3: {\"1\"}\t2\n"
                            "job.lua:3: a log point failed: --log:1: attempt to perform arithmetic "
                            "on a nil value (variable 'n')\n"
                            "job.lua:3: \"<secret KEY>\"\n");
}

static void note_site(const struct stop *stop) {
    onlooker.trail = arena_format(&rig.arena, "%s:%s", onlooker.trail, site_name(stop->halt->site));
}

Test(lua_breakpoints, every_site_stops) {
    onlooker_create("local x = 1\nfunction job.setup() x = 2 end\nfunction job.map() x = 3 end\n"
                    "function job.combine(a, b) return a + b end\nfunction job.reduce() x = 5 end\n"
                    "function job.finish() x = 6 end\nfunction job.teardown() x = 7 end");
    onlooker.on_stop = note_site;
    for (uint32_t line = 1; line <= 7; line++) onlooker_break((struct breakpoint){.line = line});
    cr_assert(host_start(rig.host));
    rig_map("x");
    struct slice values[] = {rig_packed(1), rig_packed(2)};
    cr_assert(host_fold(rig.host, values, 2, &rig.output));
    rig_add_item("k", values[0], true);
    rig_add_item("k", values[1], false);
    rig_add_record(RECORD_KEY, rig_key("k"));
    rig_add_record(RECORD_RESULTS, (struct slice){0});
    rig_run();
    cr_assert(host_stop(rig.host));
    expect_text(onlooker_trail(),
                "B1:load B2:setup B3:map B4:combine B4:combine B5:reduce B6:finish B7:teardown");
}

Test(lua_breakpoints, in_reduce_the_record_is_the_key) {
    onlooker_start("function job.map() end\nfunction job.reduce(key, _, emit) emit(key) end\n"
                   "function job.teardown() job = nil end");
    onlooker_break((struct breakpoint){.line = 2, .record_condition = "record == 'b'"});
    onlooker_break((struct breakpoint){.line = 3, .record_condition = "true"});
    rig_add_record(RECORD_KEY, rig_key("a"));
    rig_add_record(RECORD_KEY, rig_key("b"));
    expect_text(rig_run(), "\"a\";\"b\";");
    cr_assert(host_stop(rig.host));
    expect_text(onlooker_trail(), "B2");
    expect_in(onlooker_spell(&onlooker.halts.items[0].variables), "key = \"b\"");
}

Test(lua_breakpoints, modules_and_old_coroutines_stop_too) {
    scratch_write("numbers.lua", "return coroutine.wrap(function() while true do\n"
                                 "  coroutine.yield(debug.gethook() ~= nil)\nend end)");
    onlooker_start("local next_one = require('numbers')\n"
                   "function job.map(_, emit) emit(next_one()) end");
    rig_map("x");
    onlooker_break((struct breakpoint){.file = "numbers.lua", .line = 2, .hit_limit = 2});
    expect_text(rig_map("x|x|x"), "true;false;false;");
    expect_text(onlooker_trail(), "B2 B2");
    expect_text(rig_stack(&onlooker.halts.items[0]), "numbers.lua:2 ? < job.lua:2 job.map");
}

static void add_breakpoints(const struct stop *stop) {
    onlooker.on_stop = note_pass;
    onlooker_break((struct breakpoint){.line = 2});
    onlooker_break((struct breakpoint){.line = 3, .record_condition = "record == '1'"});
    onlooker_break((struct breakpoint){.line = 3, .record_condition = "record == '2'"});
    expect_text(stop->breakpoint->file, "job.lua");
}

Test(lua_breakpoints, those_set_during_a_stop_apply_from_the_next_line) {
    onlooker_start(HOOK_JOB);
    onlooker.on_stop = add_breakpoints;
    onlooker_break((struct breakpoint){.line = 2});
    rig_map("1");
    expect_text(onlooker_trail(), "B2 B3/3/1/1");
}

Test(lua_breakpoints, abandoning_fails_the_call_whatever_it_catches) {
    onlooker_start("function job.combine(a, b) return a + b end\nfunction job.map(_, emit)\n"
                   " pcall(function()\n emit('k', 1) end) emit('k', 2) end");
    onlooker_break((struct breakpoint){.line = 1});
    onlooker_break((struct breakpoint){.line = 4, .hit_limit = 1});
    onlooker.moves = "aa";
    struct slice values[] = {rig_packed(1), rig_packed(2)};
    cr_assert_not(host_fold(rig.host, values, 2, &rig.output));
    expect_text(rig_map("x|x"), "k=1;k=2;");
    cr_assert_eq(rig.silent_failures, 1);
}

#define CALLING_JOB \
    "function job.map(line, emit)\n darn.breakpoint()\n emit(debug.gethook() ~= nil) end"

Test(lua_breakpoints, one_in_the_code_needs_no_hook_and_retires_by_itself) {
    rig_start(CALLING_JOB);
    expect_text(rig_map("x"), "false;");
    onlooker_start(CALLING_JOB);
    onlooker.on_stop = note_pass;
    expect_text(rig_map("x"), "false;");
    expect_text(onlooker_trail(), "B2/0/1/1");
    rig_map("x|x|x|x|x|x|x|x|x|x|x|x");
    cr_assert_eq(onlooker.halts.count, BREAKPOINT_DEFAULT_HITS);
}

Test(lua_breakpoints, one_in_the_code_follows_its_entry_in_the_list) {
    onlooker_start(CALLING_JOB);
    onlooker.on_stop = note_pass;
    onlooker_break((struct breakpoint){.line = 2, .is_in_code = true, .hit_limit = 3, .hits = 2});
    expect_text(rig_map("x|x"), "false;false;");
    expect_text(onlooker_trail(), "B2/1/3/1");
    onlooker.breakpoints.items[0].hits = 3;
    host_set_breakpoints(rig.host, &onlooker.breakpoints);
    rig_map("x");
    expect_text(onlooker_trail(), "");
}

static const char *resolve(const char *source, uint32_t line, const char *condition) {
    struct source_file file = {.name = "a.lua", .text = slice_of_text(source)};
    struct breakpoint breakpoint = {
        .line = line, .condition = condition, .record_condition = "", .log = ""};
    struct error err;
    if (!breakpoint_resolve(&breakpoint, &file, &err)) {
        return arena_copy_text(&rig.arena, err.message);
    }
    return arena_format(&rig.arena, "%u", breakpoint.line);
}

Test(lua_breakpoints, resolving_finds_the_next_line_with_code) {
    static const char SOURCE[] = "-- 1\nlocal a = {1.5, 1 << 40, 'text', true}\n\n"
                                 "local function f(...)\n  -- 5\n  g(function()\n\n"
                                 "    return a\n  end)\n\nend\nerror('ran')\n-- 13\n";
    static const char *const EXPECTED[] = {"2", "2", "6", "6",  "6",  "6",
                                           "8", "8", "9", "11", "11", "12"};
    for (uint32_t line = 1; line <= 12; line++) {
        expect_text(resolve(SOURCE, line, ""), EXPECTED[line - 1]);
    }
    expect_text(resolve(SOURCE, 13, ""),
                "a.lua has no code on or after line 13; choose an earlier line");
    expect_in(resolve(SOURCE, 2, "a = 1"), "--if:1: <eof> expected near '='; write a Lua expr");
    expect_in(resolve("return +", 1, ""), "a.lua:1: unexpected symbol");
}

Test(lua_breakpoints, resolving_follows_long_functions_and_long_gaps) {
    const char *source = "local function f()\n";
    for (int i = 0; i < 300; i++) source = arena_format(&rig.arena, "%sx = f(%d.5)\n\n", source, i);
    for (int i = 0; i < 300; i++) source = arena_format(&rig.arena, "%s\n", source);
    source = arena_format(&rig.arena, "%sx = 1 end", source);
    expect_text(resolve(source, 599, ""), "600");
    expect_text(resolve(source, 601, ""), "902");
}
