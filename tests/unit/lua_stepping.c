#include "tests/unit/lua_onlooker.h"

#include <criterion/redirect.h>

RIG_SUITE(lua_stepping);

static const char *walk(const char *moves, const char *records) {
    onlooker.moves = moves;
    host_stop_at_entry(rig.host, true);
    rig_map(records);
    host_stop_at_entry(rig.host, false);
    return onlooker_trail();
}

#define NESTED_JOB                                  \
    "local function inner(n)\n"                     \
    "  n = n + 1\n"                                 \
    "  return n end\n"                              \
    "local function outer(n) return inner(n) end\n" \
    "function job.map(line, emit)\n"                \
    "  local n = inner(line) + outer(line)\n"       \
    "  emit(n)\n"                                   \
    "end"

Test(lua_stepping, step_enters_next_passes_over_and_finish_leaves) {
    onlooker_start(NESTED_JOB);
    expect_text(walk("sssssss", "1"), "S6 S2 S3 S4 S2 S3 S7 S8");
    expect_text(walk("nn", "1"), "S6 S7 S8");
    expect_text(walk("sf", "1"), "S6 S2 S7");
    expect_text(walk("ssssnn", "1"), "S6 S2 S3 S4 S2 S3 S7");
    expect_text(walk("sssn", "1"), "S6 S2 S3 S4 S7");
    expect_text(walk("c", "1|2"), "S6");
}

Test(lua_stepping, a_step_that_leaves_a_call_stops_in_the_next) {
    onlooker_start(NESTED_JOB);
    expect_text(walk("nnnf", "1|2|3|4"), "S6 S7 S8 S6 S6");
    expect_text(walk("f", "1"), "S6");
    rig_map("1");
    expect_text(onlooker_trail(), "");
}

Test(lua_stepping, a_breakpoint_ends_a_step_and_a_log_point_does_not) {
    cr_redirect_stderr();
    onlooker_start(NESTED_JOB);
    onlooker_break((struct breakpoint){.line = 2, .log = "n", .hit_limit = 1});
    expect_text(walk("nc", "1"), "S6 L2 S7");
    onlooker_break((struct breakpoint){.line = 4});
    expect_in(walk("ncc", "1"), "B4");
    expect_text(walk("nc", "1"), "S6 B4");
}

Test(lua_stepping, next_passes_over_recursion_and_caught_errors) {
    onlooker_start("local function down(n)\n if n == 0 then error('x') end\n"
                   " pcall(down, n - 1)\n return n end\nfunction job.map()\n down(3)\nend");
    expect_text(walk("snnn", "x"), "S6 S2 S3 S4 S7");
}

Test(lua_stepping, steps_follow_coroutines) {
    onlooker_start("local function count()\n  coroutine.yield(1)\n  return 2 end\n"
                   "function job.map(_, emit)\n  local take = coroutine.wrap(count)\n"
                   "  emit(take())\n  emit(take())\nend");
    expect_text(walk("sssss", "x"), "S5 S6 S2 S7 S3 S8");
    expect_text(walk("nnn", "x"), "S5 S6 S7 S8");
    expect_text(walk("nsnsf", "x"), "S5 S6 S2 S7 S3 S8");
}

Test(lua_stepping, a_step_from_a_breakpoint_in_the_code_reaches_the_next_line) {
    onlooker_start("function job.map(line)\n darn.breakpoint() line = 1\n line = 2\nend");
    onlooker.moves = "n";
    rig_map("x");
    expect_text(onlooker_trail(), "B2 S3");
}

static void read_inner_frame(const struct stop *stop) {
    expect_text(rig_stack(stop->halt), "job.lua:3 ? < job.lua:4 ? < job.lua:6 job.map");
    expect_text(onlooker_evaluate(0, "depth, closed"), "2\tnil");
    expect_text(onlooker_evaluate(1, "depth"), "1");
}

Test(lua_stepping, a_halt_stops_before_anything_unwinds_in_coroutines_too) {
    onlooker_start("local function fail(depth)\n"
                   " local _ <close> = setmetatable({}, {__close = function() closed = 1 end})\n"
                   " error('x') end\n"
                   "local function pass(depth) coroutine.wrap(fail)(depth + 1) end\n"
                   "function job.map(line, emit) if closed then return emit(closed) end\n"
                   " coroutine.wrap(pass)(1) end");
    onlooker.observer.stops_at_halts = true;
    onlooker.on_stop = read_inner_frame;
    rig.declines_stacks = true;
    expect_text(rig_map("x|x"), "1;");
    expect_text(onlooker_trail(), "H3");
    cr_assert_eq(rig.halts.count, 1);
}

Test(lua_stepping, a_wrapped_coroutine_that_fails_is_closed_whoever_runs_it) {
    expect_text(rig_do("local function fail(complaint) coroutine.wrap(function()\n"
                       "  local _ <close> = setmetatable({}, {__close = function()\n"
                       "    emit('closed') if complaint then error(complaint, 0) end end})\n"
                       "  error({}) end)() end\n"
                       "emit(type(select(2, pcall(fail))))\n"
                       "emit(select(2, pcall(fail, 7)))\n"
                       "emit((coroutine.resume(coroutine.create(fail))))"),
                "\"closed\";\"table\";\"closed\";7;\"closed\";false;");
}

Test(lua_stepping, a_caught_error_is_no_halt_and_a_step_from_a_halt_goes_to_the_next_call) {
    onlooker_start("function job.map(line)\n pcall(error)\n assert(line == 'fine')\nend");
    onlooker.observer.stops_at_halts = true;
    onlooker.moves = "s";
    rig_map("fine|bad|fine");
    expect_text(onlooker_trail(), "H3 S2");
    expect_in(rig_message(0), "assertion failed");
}

Test(lua_stepping, tracking_lines_places_a_division_by_zero) {
    onlooker_start("function job.map(line)\n local size = #line\n local zero = size - 1\n"
                   " return size // zero, size % (zero - 1) end");
    rig_map("xx|x");
    LIST_EACH (each, &rig.halts) {
        cr_assert(halt_is_approximate(each) || each->stack.items[0].line == 4, "%s",
                  each->message.data);
    }
    cr_assert_eq(rig.halts.count, 2);
    const struct halt *halt = &rig.halts.items[0];
    host_track_lines(rig.host, true);
    rig_map("x");
    cr_assert(halt_needs_tracking(halt) && !halt_is_approximate(halt));
    expect_text(rig_message(0), "job.lua:4: attempt to divide by zero");
    expect_in(onlooker_spell(&halt->variables), "size = 1; 0 zero = 0");
}

static void on_alarm(int number) {
    (void)number;
    host_peek(rig.host);
}

static void start_alarm(void) {
    rig_alarm_soon(on_alarm);
}

static void end_the_loop(const struct stop *stop) {
    (void)stop;
    expect_text(onlooker_evaluate(0, "is_seen = true"), "");
}

Test(lua_stepping, a_peek_comes_from_a_signal_and_leaves_no_hook) {
    onlooker_start("function job.map(_, emit) coroutine.wrap(function() emit(1) repeat until "
                   "is_seen end)()\n darn.count(tostring(debug.gethook())) end");
    rig.on_emit = start_alarm;
    onlooker.on_stop = end_the_loop;
    expect_text(rig_map("x"), "1;");
    expect_text(onlooker_trail(), "P1");
    struct counter_list counters = {0};
    host_counters(rig.host, &rig.arena, &counters);
    expect_text(counters.items[0].name, "nil");
}

Test(lua_stepping, a_peek_between_calls_waits_for_the_next) {
    onlooker_start(NESTED_JOB);
    host_peek(rig.host);
    expect_text(rig_map("1|2"), "4;6;");
    expect_text(onlooker_trail(), "P6");
}

Test(lua_stepping, a_peek_reaches_code_that_sleeps) {
    onlooker_start("function job.map(_, emit) emit(1)\n darn.sleep(math.huge) end");
    rig.on_emit = start_alarm;
    onlooker.moves = "a";
    rig_map("x");
    cr_assert_eq(rig.silent_failures, 1);
    expect_in(onlooker_trail(), "P");
}
