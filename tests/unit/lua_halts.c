#include "tests/unit/lua_rig.h"

#include <signal.h>

RIG_SUITE(lua_halts);

static uint64_t signature(size_t index) {
    cr_assert_lt(index, rig.halts.count);
    return rig.halts.items[index].signature;
}

Test(lua_halts, a_bad_record_fails_alone_with_the_users_frames) {
    rig_start("local function parse(line)\n return line + 0 end\n"
              "function job.map(line, emit)\n emit(line, 0) emit(parse(line), 1) end");
    expect_text(rig_map("1|x|2"), "1=0;1=1;2=0;2=1;");
    cr_assert_eq(rig.halts.count, 1);
    cr_assert_eq(rig.halts.items[0].kind, HALT_ERROR);
    cr_assert_eq(rig.halts.items[0].site, SITE_MAP);
    expect_text(rig_stack(&rig.halts.items[0]), "job.lua:2 parse < job.lua:4 job.map");
}

Test(lua_halts, signatures_follow_the_place_and_the_machines_message_but_not_the_record) {
    rig_start("function job.map(line)\n"
              "  if #line == 1 then error('bad ' .. line) end\n"
              "  if #line == 2 then error('bad ' .. line) end\n"
              "  local t = line == 'nil' and {} or nil return t.x.y end");
    rig_map("a|b|cc|nil|other");
    uint64_t first = signature(0);
    cr_assert_eq(first, signature(1));
    cr_assert_neq(first, signature(2));
    cr_assert_neq(signature(3), signature(4));
    cr_assert(rig_restart());
    rig.declines_stacks = true;
    rig_map("z");
    cr_assert_eq(signature(0), first);
    cr_assert_eq(rig.halts.items[0].stack.count, 0);
    expect_text(rig_message(0), "job.lua:2: bad z");
}

Test(lua_halts, any_error_value_gives_a_positioned_message) {
    rig_start("local function text(f) return setmetatable({}, {__tostring = f}) end\n"
              "local values = {{code = 7}, 42, text(function() return 'mine' end), text(error),\n"
              "  text(function() return {} end), ('é'):rep(5000)}\n"
              "function job.map(line) error(values[tonumber(line)], 0) end");
    rig_map("1|2|3|4|5|6|7");
    expect_text(rig_message(0), "job.lua:4: {code = 7}");
    expect_text(rig_message(1), "job.lua:4: 42");
    expect_text(rig_message(2), "job.lua:4: mine");
    expect_in(rig_message(3), "__tostring fails");
    expect_in(rig_message(4), "__tostring fails");
    cr_assert_leq(strlen(rig_message(5)), HALT_MESSAGE_LIMIT_BYTES);
    expect_in(rig_message(5), "é...");
    expect_text(rig_message(6), "job.lua:4: nil");
}

Test(lua_halts, the_first_error_stands_when_unwinding_raises_another) {
    rig_start("function job.map()\n"
              "  local _ <close> = setmetatable({}, {__close = function() error('second') end})\n"
              "  error('first') end");
    rig_map("x");
    expect_text(rig_message(0), "job.lua:3: first");
}

Test(lua_halts, file_names_of_any_length_are_shown_whole) {
    for (int length = 54; length < 60; length++) {
        const char *name = arena_format(&rig.arena, "%0*d.lua", length, 7);
        cr_assert_null(rig_inspect_as(name, "return {map = function() return #nil end}"));
        cr_assert(rig_restart());
        rig_map("x");
        expect_text(rig_message(0),
                    arena_format(&rig.arena, "%s:1: attempt to get length of a nil value", name));
        expect_text(rig_inspect_as(name, "return +"),
                    arena_format(&rig.arena, "%s:1: unexpected symbol near '+'", name));
    }
}

Test(lua_halts, frames_inside_coroutines_are_kept) {
    rig_start(
        "local function fail()\n error('inner') end\n"
        "function job.map(line)\n"
        "  if line == 'wrap' then coroutine.wrap(function()\n coroutine.wrap(fail)() end)() end\n"
        "  coroutine.resume(coroutine.create(fail))\n"
        "  if line == 'caught' then error('outer') end\n"
        "  assert(coroutine.resume(coroutine.create(fail))) end");
    rig_map("wrap|caught|resume");
    expect_text(rig_stack(&rig.halts.items[0]), "job.lua:2 ? < job.lua:5 ? < job.lua:4 job.map");
    expect_text(rig_stack(&rig.halts.items[1]), "job.lua:7 job.map");
    expect_text(rig_stack(&rig.halts.items[2]), "job.lua:2 ? < job.lua:8 job.map");
}

Test(lua_halts, overflows_and_exit_are_ordinary_errors) {
    rig_start("local function deep() return 1 + deep() end\n"
              "local function wide() return coroutine.wrap(wide)() end\n"
              "local function through_c() return (string.gsub('x', '.', through_c)) end\n"
              "local ways = {deep = deep, wide = wide, c = through_c, exit = os.exit, y = "
              "coroutine.yield}\n"
              "function job.map(line, emit) (ways[line] or emit)(0) end");
    expect_text(rig_map("deep|wide|c|exit|y|fine"), "0;");
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(rig.halts.items[i].kind, HALT_ERROR);
        cr_assert_gt(rig.halts.items[i].stack.count, 0);
    }
    expect_in(rig_message(0), "job.lua:1: stack overflow");
    cr_assert_eq(rig.halts.items[0].stack.count, STACK_FRAME_LIMIT);
    expect_in(rig_message(2), "stack overflow");
    expect_in(rig_message(3), "job.lua:5: a job cannot call os.exit");
    expect_in(rig_message(4), "attempt to yield");
}

Test(lua_halts, endless_recursion_is_an_overflow_under_a_small_cap_too) {
    rig_start("local function deep() return 1 + deep() end\n"
              "function job.map(line, emit) if line == 'deep' then deep() end\n"
              "  emit(line == 'caught' and (pcall(deep))) end");
    for (rig.settings.memory_bytes = 2 << 20; rig.settings.memory_bytes <= 64 << 20;
         rig.settings.memory_bytes *= 3) {
        cr_assert(rig_restart());
        expect_text(rig_map("deep|caught|deep|fine"), "false;false;");
        expect_in(rig_message(1), "job.lua:1: stack overflow");
        cr_assert_eq(signature(0), signature(1));
    }
}

Test(lua_halts, setup_and_teardown_bracket_the_state_and_fail_with_stacks) {
    rig_start("local ready function job.setup() ready = 1 end\n"
              "function job.map(_, emit) emit(ready) end");
    expect_text(rig_map("x"), "1;");
    cr_assert(host_stop(rig.host));
    cr_assert_null(rig_inspect("function job.map() end\nfunction job.setup() error('no') end"));
    cr_assert_not(rig_restart());
    cr_assert_eq(host_halt(rig.host)->site, SITE_SETUP);
    expect_text(rig_stack(host_halt(rig.host)), "job.lua:2 job.setup");
}

Test(lua_halts, a_job_that_changes_shape_between_loads_does_not_start) {
    cr_assert_null(
        rig_inspect("function job.map() end job.combine = os.getenv('DARN_TEST_COMBINE')"));
    setenv("DARN_TEST_COMBINE", "sum", true);
    cr_assert_not(rig_restart());
    expect_in(host_halt(rig.host)->message.data, "not what it was when the job was submitted");
}

static volatile sig_atomic_t alarm_reason;

static void on_alarm(int number) {
    (void)number;
    host_interrupt(rig.host, alarm_reason);
}

/* Code that emits and then never ends is interrupted soon after. */
static void start_alarm(void) {
    rig_alarm_soon(on_alarm);
}

#define ENDLESS_JOB                                                                           \
    "local function spin() while true do end end\n"                                           \
    "local ways = {spin, function() while true do pcall(spin) end end,\n"                     \
    "  function() while true do coroutine.resume(coroutine.create(spin)) end end,\n"          \
    "  function() coroutine.wrap(function() pcall(coroutine.wrap(spin)) spin() end)() end,\n" \
    "  function() local co = coroutine.create(function()\n"                                   \
    "    local _ <close> = setmetatable({}, {__close = spin}) coroutine.yield() end)\n"       \
    "    coroutine.resume(co) coroutine.close(co) end,\n"                                     \
    "  function() darn.sleep(math.huge) end,\n"                                               \
    "  function() error(setmetatable({}, {__tostring = spin})) end}\n"                        \
    "function job.map(line, emit) if line == 'fine' then return darn.count(line) end\n"       \
    "  emit(1) ways[tonumber(line)]() end"

static size_t counter_count(void) {
    struct counter_list counters = {0};
    host_counters(rig.host, &rig.arena, &counters);
    return counters.count;
}

Test(lua_halts, a_timeout_stops_code_whatever_it_catches) {
    rig_start(ENDLESS_JOB);
    rig.settings.timeout_ms = 1500;
    rig.on_emit = start_alarm;
    alarm_reason = INTERRUPT_TIMEOUT;
    rig_map("1|2|3|4|5|6|7|fine");
    cr_assert_eq(rig.halts.count, 7);
    LIST_EACH (halt, &rig.halts) {
        cr_assert_eq(halt->kind, HALT_TIMEOUT);
        expect_in(halt->message.data, "timed out after 1.5s");
        expect_in(halt->message.data, "--timeout");
        expect_in(rig_stack(halt), "job.lua:11 job.map");
    }
    cr_assert_eq(counter_count(), 1);
}

Test(lua_halts, abandoned_code_leaves_no_halt) {
    rig_start(ENDLESS_JOB);
    rig.on_emit = start_alarm;
    alarm_reason = INTERRUPT_ABANDON;
    rig_map("1|2|3|4|5|6|7|fine");
    cr_assert_eq(rig.silent_failures, 7);
    cr_assert_eq(rig.halts.count, 0);
    cr_assert_eq(counter_count(), 1);
}

static void interrupt_now(void) {
    host_interrupt(rig.host, INTERRUPT_TIMEOUT);
}

Test(lua_halts, an_interruption_between_records_stops_nothing) {
    rig_start("function job.map(line, emit) emit(line) end");
    rig.on_done = interrupt_now;
    expect_text(rig_map("a|b"), "\"a\";\"b\";");
}

Test(lua_halts, timeouts_on_different_lines_of_one_function_are_one_event) {
    rig_start("function job.map(line, emit)\n if line == 'a' then emit(1) line = 1 end\n"
              " emit(2) line = 2 end");
    rig.on_emit = interrupt_now;
    rig_map("a|b");
    cr_assert_str_neq(rig_message(0), rig_message(1));
    cr_assert_eq(signature(0), signature(1));
}

static void assert_runs_out_of_memory(const char *statements) {
    rig.settings.memory_bytes = 4 << 20;
    rig_start(
        arena_format(&rig.arena, "function job.map(line, emit)\n%s\nemit(1) end", statements));
    expect_text(rig_map("a|b"), "");
    cr_assert_eq(rig.records_taken, 1, "%s", statements);
    cr_assert(host_is_spoiled(rig.host));
    cr_assert_eq(rig.halts.items[0].kind, HALT_MEMORY, "%s", rig_message(0));
    expect_in(rig_message(0), "job.lua:2: out of memory");
    expect_in(rig_message(0), "4 MB that --memory");
    expect_in(rig_stack(&rig.halts.items[0]), "job.lua:2 job.map");
}

Test(lua_halts, either_memory_cap_names_the_line_and_spoils_the_state) {
    assert_runs_out_of_memory("local t while true do t = {t} end");
    assert_runs_out_of_memory("local t = {} while true do t[#t + 1] = 0 end");
    assert_runs_out_of_memory("while true do line = line .. line end");
    assert_runs_out_of_memory("line:rep(1 << 30)");
    assert_runs_out_of_memory("pcall(string.rep, line, 1 << 30)");
    assert_runs_out_of_memory(
        "pcall(coroutine.wrap(function() local t while 1 do t = {t} end end))");
}

Test(lua_halts, garbage_does_not_count_against_the_cap) {
    rig.settings.memory_bytes = 4 << 20;
    expect_text(rig_do("collectgarbage('stop') local kept = ('x'):rep(1 << 20)\n"
                       "for i = 1, 200000 do local _ = {i} end\n"
                       "for i = 1, 20 do local _ = #(kept .. kept .. i) end emit(#kept)"),
                "1048576;");
}
