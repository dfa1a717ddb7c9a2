#include "tests/unit/lua_onlooker.h"

RIG_SUITE(lua_probes);

/* Stops at line 5, and returns what the record emits. */
static const char *probe_with(void (*on_stop)(const struct stop *stop)) {
    onlooker_start("local total, unseen = 10, 'hidden'\n"
                   "local function add(n, ...)\n"
                   "  local x = 1\n"
                   "  do local x = 2\n"
                   "    total = total + n + x end\n"
                   "  return total end\n"
                   "function job.map(line, emit) local sum = add(5, 'a', nil) emit(line, sum)\n"
                   "  if later then emit(later(), unseen) end end");
    onlooker.on_stop = on_stop;
    onlooker_break((struct breakpoint){.line = 5});
    const char *output = rig_map("k");
    expect_text(onlooker_trail(), "B5");
    return output;
}

static void read_variables(const struct stop *stop) {
    struct sight sight;
    expect_text(onlooker_evaluate(0, "n, x, total, line"), "5\t2\t10\tnil");
    expect_text(onlooker_evaluate(0, "select('#', ...), ..."), "2\t\"a\"\tnil");
    expect_text(onlooker_evaluate(0, "unseen, darn.fields('a b')"), "\"hidden\"\t\"a\"\t\"b\"");
    expect_text(onlooker_evaluate(1, "line:upper(), add"), "\"K\"\t<function job.lua:2>");
    expect_text(onlooker_evaluate(2, "1"), "! there is no frame 2; the outermost is 1");
    host_probe(rig.host, &(struct probe){.verb = PROBE_VARIABLES}, &rig.arena, &sight);
    expect_text(onlooker_spell(&sight.variables),
                "0 n = 5; 0 x = 1; 0 x = 2; 0 ... = \"a\", nil; 0 ^total = 10");
    host_probe(rig.host, &(struct probe){.verb = PROBE_STACK}, &rig.arena, &sight);
    expect_text(rig_stack(&(struct halt){.stack = sight.stack}), rig_stack(stop->halt));
    expect_text(onlooker_spell(&sight.variables), onlooker_spell(&stop->halt->variables));
}

Test(lua_probes, code_sees_the_frames_locals_upvalues_and_varargs) {
    expect_text(probe_with(read_variables), "k=17;");
}

static void assign(const struct stop *stop) {
    (void)stop;
    expect_text(onlooker_evaluate(0, "x, total = 20, 100 unseen = 'changed'"), "");
    expect_text(onlooker_evaluate(0, "function later() return n end"), "");
    expect_text(onlooker_evaluate(1, "for i = 1, 2 do line = line .. i end return line"),
                "\"k12\"");
}

Test(lua_probes, assignments_reach_the_stopped_code) {
    expect_text(probe_with(assign), "k12=125;5=\"changed\";");
}

static void on_alarm(int number) {
    (void)number;
    host_interrupt(rig.host, INTERRUPT_TIMEOUT);
}

static void start_alarm(void) {
    rig.on_emit = NULL;
    rig_alarm_soon(on_alarm);
}

static void misbehave(const struct stop *stop) {
    (void)stop;
    expect_text(onlooker_evaluate(0, "n +"), "! unexpected symbol near <eof>");
    expect_text(onlooker_evaluate(0, "n = = 1"), "! unexpected symbol near '='");
    expect_text(onlooker_evaluate(0, "error({code = n})"), "! {code = 5}");
    expect_in(onlooker_evaluate(0, "coroutine.yield()"), "! attempt to yield");
    expect_in(onlooker_evaluate(0, "coroutine.wrap(error)('inner')"), "inner");
    expect_in(onlooker_evaluate(0, "local function f() return 1 + f() end f()"), "overflow");
    expect_text(onlooker_evaluate(0, "local t while true do t = {t} end"), "! out of memory");
    expect_text(onlooker_evaluate(0, "('x'):rep(1 << 30)"), "! out of memory");
    expect_text(onlooker_evaluate(0, "setmetatable({}, {__tostring = function() error('no') end})"),
                "! no");
    rig.on_emit = start_alarm;
    expect_text(onlooker_evaluate(1, "emit(0) while true do pcall(darn.sleep, 9) end"),
                "! interrupted");
    expect_text(onlooker_evaluate(1, "darn.breakpoint(), add(0)"), "nil\t12");
}

Test(lua_probes, nothing_that_goes_wrong_in_evaluated_code_harms_the_call) {
    rig.settings.memory_bytes = 4 << 20;
    expect_text(probe_with(misbehave), "0;k=19;");
    cr_assert_not(host_is_spoiled(rig.host));
}

static void show_tables(const struct stop *stop) {
    (void)stop;
    expect_text(onlooker_evaluate(0, "{1, {}, b = {c = true}, a = 0.1}"),
                "{1, {}, a = 0.1, b = {c = true}}");
    expect_text(onlooker_evaluate(0, "{name = ('x'):rep(60), tags = {'a', 'b'}, rows = "
                                     "{{id = 1}, {id = ('y'):rep(55)}}}"),
                "{\n  name = \"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\",\n"
                "  rows = {\n    {id = 1},\n"
                "    {id = \"yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy\"}\n  },\n"
                "  tags = {\"a\", \"b\"}\n}");
    const char *list =
        onlooker_evaluate(0, "local t = {} for i = 1, 5000 do t[i] = i end return t");
    expect_in(list, "{\n  1, 2, 3,");
    expect_in(list, " 200,\n  ... 4,800 more\n}");
    expect_text(onlooker_evaluate(0, "'\\27[2J\\\\\"\\xff'"), "\"\\x1b[2J\\\\\\\"\\xff\"");
}

Test(lua_probes, tables_take_several_lines_only_when_they_are_wide) {
    probe_with(show_tables);
}

static void look_at_secret(const struct stop *stop) {
    (void)stop;
    onlooker_add_secret("KEY", "hun\"ter");
    expect_text(onlooker_evaluate(0, "{darn.secret('KEY')}"), "{\"<secret KEY>\"}");
    expect_text(onlooker_evaluate(0, "error(darn.secret('KEY'))"), "! <secret KEY>");
}

Test(lua_probes, secrets_are_masked) {
    probe_with(look_at_secret);
}

static void look_at_halt(const struct stop *stop) {
    expect_text(onlooker_evaluate(0, "6 * 7"), "42");
    expect_text(onlooker_evaluate(0, "error('other')"), "! other");
    if (stop->halt->kind != HALT_MEMORY) expect_text(onlooker_evaluate(0, "#line"), "1");
}

Test(lua_probes, every_kind_of_halt_can_be_probed_and_stays_what_it_was) {
    static const char *const WAYS[][2] = {
        {"emit(1) while true do end", "timed out"},
        {"local function f() return 1 + f(line) end f()", "stack overflow"},
        {"local t while true do t = {t} end", "out of memory"},
        {"line:rep(1 << 30)", "out of memory"},
    };
    rig.settings.memory_bytes = 4 << 20;
    rig.on_emit = start_alarm;
    for (size_t i = 0; i < 4; i++) {
        onlooker_start(arena_format(&rig.arena, "function job.map(line, emit) %s end", WAYS[i][0]));
        onlooker.observer.stops_at_halts = true;
        onlooker.on_stop = look_at_halt;
        rig_map("x");
        expect_text(onlooker_trail(), "H1");
        expect_in(rig_message(0), WAYS[i][1]);
    }
}

static const char ENDLESS[] = "(function() while true do end end)()";

static void interrupt_now(const struct stop *stop) {
    (void)stop;
    host_interrupt(rig.host, INTERRUPT_ABANDON);
    expect_text(onlooker_evaluate(0, "line"), "\"x\"");
}

Test(lua_probes, a_waiting_interruption_spares_a_probe_and_ends_a_condition) {
    onlooker_start("function job.map(line)\n line = 1 end");
    onlooker_break((struct breakpoint){.line = 2});
    onlooker_break((struct breakpoint){.line = 2, .condition = ENDLESS});
    onlooker.on_stop = interrupt_now;
    rig_map("x");
    cr_assert_eq(rig.silent_failures, 1);
}

Test(lua_probes, a_timeout_inside_a_condition_is_the_records) {
    onlooker_start("function job.map(line, emit) emit(1)\n line = 1 end");
    onlooker_break((struct breakpoint){.line = 2, .condition = ENDLESS});
    rig.on_emit = start_alarm;
    rig_map("x");
    cr_assert_eq(rig.halts.count, 1);
    cr_assert_eq(rig.halts.items[0].kind, HALT_TIMEOUT);
}

static struct sight ask(struct probe probe) {
    struct sight sight;
    host_probe(rig.host, &probe, &rig.arena, &sight);
    return sight;
}

static const char *spell_branches(struct sight sight) {
    const char *text = "";
    LIST_EACH (branch, &sight.branches) {
        text = arena_format(&rig.arena, "%s%s%.*s=%s/%u ", text, branch->is_upvalue ? "^" : "",
                            (int)branch->name.size, branch->name.data ?: "", branch->value.data,
                            branch->entry_count);
    }
    return text;
}

static uint32_t handle_of(const char *code) {
    return ask((struct probe){PROBE_EVALUATE, .text = code}).branches.items[0].handle;
}

static void open_tables(const struct stop *stop) {
    (void)stop;
    expect_text(spell_branches(ask((struct probe){.verb = PROBE_BRANCHES})),
                "n=5/0 x=2/0 ...={\"a\"}/1 ^total=10/0 ");
    uint32_t table = handle_of("t = {7, {}, z = {1}, ['a b'] = true} return t");
    cr_assert_eq(handle_of("t"), table);
    expect_text(spell_branches(ask((struct probe){PROBE_BRANCHES, .table = table, .first = 1})),
                "[2]={}/0 [\"a b\"]=true/0 z={1}/1 ");
    expect_text(spell_branches(ask((struct probe){PROBE_ASSIGN, 0, "n + 1", table, 3})), "=6/0 ");
    expect_text(onlooker_evaluate(0, "t.z"), "6");
    cr_assert(ask((struct probe){PROBE_ASSIGN, 0, "1", table, 4}).failed);
    cr_assert(ask((struct probe){PROBE_BRANCHES, .table = 99}).failed);

    uint32_t large = handle_of("local t = {} for i = 1, 100005 do t[-i] = i end return t");
    struct probe last = {PROBE_BRANCHES, .table = large, .first = BRANCH_LIMIT - 2};
    cr_assert_eq(ask(last).branches.count, 2);
    cr_assert_eq(ask((struct probe){PROBE_BRANCHES, .table = large}).branches.count, BRANCH_PAGE);
}

Test(lua_probes, tables_open_and_change_by_their_handles) {
    expect_text(probe_with(open_tables), "k=17;");
}
