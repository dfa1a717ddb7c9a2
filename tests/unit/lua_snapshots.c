#include "tests/unit/lua_onlooker.h"

RIG_SUITE(lua_snapshots);

static const char *snapshot(size_t index) {
    cr_assert_lt(index, rig.halts.count);
    return onlooker_spell(&rig.halts.items[index].variables);
}

/* How a snapshot shows the value of `expression`. */
static const char *glimpse(const char *expression) {
    rig_start(arena_format(&rig.arena,
                           "local function fail(v) error() end function job.map() fail(%s) end",
                           expression));
    rig_map("x");
    return rig.halts.items[0].variables.items[0].value.data;
}

Test(lua_snapshots, a_halt_has_locals_and_upvalues_when_it_has_a_stack) {
    rig_start("local seen = {} local function parse(text) seen[text] = darn.null\n"
              " for i = 1, 2 do error(i) end end\n"
              "function job.map(line) local half = 0.5 parse(line) end");
    rig_map("x");
    expect_text(snapshot(0), "0 text = \"x\"; 0 i = 1; 0 ^seen = {x = darn.null}; "
                             "0 ^darn = <module darn>; 1 line = \"x\"; 1 half = 0.5; "
                             "1 ^parse = <function job.lua:1>");
    rig.declines_stacks = true;
    rig_map("x");
    expect_text(snapshot(0), "");
}

Test(lua_snapshots, setup_and_failed_coroutines_have_them_too) {
    rig_start("local function fail(n) error(n) end\n"
              "function job.map() local _, why = coroutine.resume(coroutine.create(fail), 'no')\n"
              " collectgarbage() error(why) end");
    rig_map("x");
    expect_in(snapshot(0), "0 n = \"no\"; 1 _ = false");
    cr_assert_null(rig_inspect("function job.map() end function job.setup() local n = 1 n() end"));
    cr_assert_not(rig_restart());
    expect_text(onlooker_spell(&host_halt(rig.host)->variables), "0 n = 1");
}

Test(lua_snapshots, values_have_no_addresses_and_run_no_code) {
    expect_text(glimpse("{print, io.stdout, coroutine.running(), [{}] = 1, [print] = 2}"),
                "{<function>, <userdata>, <coroutine>, ... 2 more}");
    expect_text(glimpse("setmetatable({b = 1, a = 2, [2.5] = 3, [true] = 4, [-1] = 5}, "
                        "{__tostring = error, __index = error, __pairs = error, __len = error})"),
                "{[true] = 4, [-1] = 5, [2.5] = 3, a = 2, b = 1}");
}

Test(lua_snapshots, values_are_bounded) {
    expect_text(glimpse("{{{{1}}}}"), "{{{{...}}}}");
    expect_in(glimpse("('é'):rep(5000)"), "éé\"... (10,000 bytes)");
    expect_in(glimpse("{('x'):rep(50):byte(1, -1)}"), "120, ... 30 more}");
    expect_text(glimpse("(function(t) for i = 1, 9999 do t['k' .. i] = i end return t end){7}"),
                "{7, ... over 1,000 in all}");
    const char *wide = glimpse("(function(t) for _ = 1, 3 do local u = {} for i = 1, 99 do "
                               "u[i] = t end t = u end return t end)(('x'):rep(999))");
    cr_assert_lt(strlen(wide), 700);
}

Test(lua_snapshots, a_deep_stack_of_many_variables_is_bounded) {
    rig_start("local function f(a, b, c, d, e, g, h, i, j, k) return 1 + f() end job.map = f");
    rig_map("x");
    cr_assert_eq(rig.halts.items[0].variables.count, 200);
}

#define SECRET_JOB                                                                          \
    "function job.map(line) local key = darn.secret('KEY')\n"                               \
    "  local long, set = ('.'):rep(195) .. key, {[key] = 1, b = 2, ['+'] = 3}\n"            \
    "  if line == 'field' then load('local t = {} t.' .. key .. '.x = 1', '=code')() end\n" \
    "  error(('.'):rep(1980) .. key) end"

Test(lua_snapshots, a_secret_changes_nothing_about_a_halt) {
    struct halt halts[2][2];
    static const char *const VALUES[] = {"aardvark_password", "zebra_with_a_much_longer_password"};
    for (size_t i = 0; i < 2; i++) {
        rig.settings.secrets.count = 0;
        onlooker_add_secret("KEY", VALUES[i]);
        rig_start(SECRET_JOB);
        rig_map("plain|field");
        memcpy(halts[i], rig.halts.items, sizeof halts[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(halts[0][i].signature, halts[1][i].signature);
        expect_text(halts[0][i].message.data, halts[1][i].message.data);
        expect_text(onlooker_spell(&halts[0][i].variables), onlooker_spell(&halts[1][i].variables));
    }
    expect_in(rig_message(0), "..<secre...");
    expect_in(snapshot(0), "key = \"<secret KEY>\"");
}
