#include "tests/unit/lua_rig.h"

#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>

RIG_SUITE(lua_standard);

/* `body` returns a string, which must be the same in a job as in a stock state. */
static void assert_same_as_stock(const char *body) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    const char *run = arena_format(&rig.arena, "load([==[%s]==], '=body')()", body);
    int status = luaL_dostring(L, arena_format(&rig.arena, "return %s", run));
    cr_assert_eq(status, LUA_OK, "%s", lua_tostring(L, -1));
    scratch_write("expected", lua_tostring(L, -1));
    lua_close(L);
    rig_do(
        arena_format(&rig.arena,
                     "local expected = io.lines('%s/expected') local actual = %s\n"
                     "for each in (actual .. '\\n'):gmatch('(.-)\\n') do local stock = expected()\n"
                     "  if each ~= stock then error(each .. ' ~= ' .. tostring(stock)) end end\n"
                     "assert(expected() == nil)",
                     rig.settings.directory, run));
}

#define NOTE_RESULTS                                                              \
    "local notes = {}\n"                                                          \
    "local function note(...) local all = table.pack(...)\n"                      \
    "  for i = 1, all.n do all[i] = ('%q'):format(all[i]):gsub('\\n', 'n') end\n" \
    "  notes[#notes + 1] = all.n .. ':' .. table.concat(all, ',') end\n"
#define RETURN_NOTES "\nreturn table.concat(notes, '\\n')"

/* A state compiles only so many patterns, and only busy ones: hence many states, and many subjects
 * for each pattern. */
Test(lua_standard, compiled_patterns_find_what_the_stock_ones_do) {
    static const char BODY[] = NOTE_RESULTS
        "local function pick(list) return list[math.random(#list)] end\n"
        "local classes = {'a', 'b', ' ', '.', '%a', '%S', '%s', '%d', '%W', '%p', '%%', '%.', "
        "'[ab]',\n"
        "  '[^ ]', '[^a-b1]', '[]a]', '[^]]', '[%]%d-]', '[a-]', '\\0', '[\\128-\\255]', '%z', "
        "']'}\n"
        "local oddities = {'(', ')', '()', '^', '$', '%', '[', '[^', '*', '-', '%1', '%bab', "
        "'%f[a]'}\n"
        "local bytes = {'a', 'a', 'a', 'b', 'b', ' ', ' ', '1', '.', ']', '^', '$', '-', '\\0', "
        "'\\200'}\n"
        "local function item(depth)\n"
        "  local kind = math.random(16)\n"
        "  if kind == 1 then return pick(oddities) end\n"
        "  if kind < 5 and depth < 2 then return '(' .. item(depth + 1) .. ')' end\n"
        "  if kind < 6 and depth < 2 then return item(depth + 1) .. item(depth + 1) end\n"
        "  return pick(classes) .. pick{'', '', '+', '+', '+', '*', '-', '?'}\n"
        "end\n"
        "local function note_all(subject, pattern)\n"
        "  local next_match = subject:gmatch(pattern)\n"
        "  repeat local found = table.pack(next_match()) note(table.unpack(found)) until found.n "
        "== 0\n"
        "  note(next_match())\n"
        "end\n"
        "for _ = 1, 50 do\n"
        "  local pattern = pick{'', '', '', '^'}\n"
        "  for _ = 1, pick{0, 1, 1, 1, 2, 2, 3, 4} do pattern = pattern .. item(0) end\n"
        "  pattern = pattern .. pick{'', '', '', '$'}\n"
        "  for round = 1, 24 do\n"
        "    local subject = ''\n"
        "    local length = round > 22 and pick{63, 64, 65, 128, 130} or math.random(0, 12)\n"
        "    for _ = 1, length do subject = subject .. pick(bytes) end\n"
        "    note(pattern, subject, pcall(string.match, subject, pattern))\n"
        "    note(pcall(note_all, subject, pattern))\n"
        "  end\n"
        "end" RETURN_NOTES;
    for (int seed = 1; seed <= 12; seed++) {
        assert_same_as_stock(arena_format(&rig.arena, "math.randomseed(%d) %s", seed, BODY));
    }
}

Test(lua_standard, busy_patterns_take_every_argument_that_the_stock_ones_do) {
    assert_same_as_stock(
        NOTE_RESULTS "for _ = 1, 40 do\n"
                     "  note(('a1b22'):match('%d+', 3)) note(string.match(120, 2))\n"
                     "  note(('a b'):gmatch('%S+', 2)()) note(('x'):rep(200):gmatch('%S+')())\n"
                     "  note(pcall(string.match, nil, '%d+')) note(pcall(string.gmatch, '', {}))\n"
                     "end" RETURN_NOTES);
}

Test(lua_standard, coroutines_behave_as_the_stock_ones_do) {
    assert_same_as_stock(
        NOTE_RESULTS
        "local function body(...) note(...) note(coroutine.yield(1, nil)) return nil, 2 end\n"
        "local wrapped, co = coroutine.wrap(body), coroutine.create(body)\n"
        "for i = 1, 3 do note(pcall(wrapped, i, nil)) note(coroutine.resume(co, i, nil)) end\n"
        "local function fail(closing)\n"
        "  local _ <close> = setmetatable({}, {__close = function(_, e) note(e) assert(closing) "
        "end})\n"
        "  error('boom') end\n"
        "for _, closing in ipairs{true, false} do\n"
        "  wrapped, co = coroutine.wrap(fail), coroutine.create(fail)\n"
        "  for _ = 1, 2 do note(pcall(function() wrapped(closing) end)) note(coroutine.resume(co, "
        "closing)) end\n"
        "  note(coroutine.close(co))\n"
        "end\n"
        "wrapped = coroutine.wrap(function() note(pcall(wrapped)) end) wrapped()\n"
        "note(coroutine.resume(coroutine.running())) note(pcall(coroutine.close, "
        "coroutine.running()))\n"
        "for _, name in ipairs{'wrap', 'resume', 'close'} do note(pcall(coroutine[name], 1)) "
        "end" RETURN_NOTES);
}

Test(lua_standard, sort_orders_as_the_stock_one_does) {
    assert_same_as_stock(
        NOTE_RESULTS
        "math.randomseed(3)\n"
        "for _, count in ipairs{0, 1, 2, 3, 7, 100, 256, 257, 2000} do\n"
        "  local list = {} for i = 1, count do list[i] = math.random(count) end\n"
        "  table.sort(list) note(table.concat(list, ' '))\n"
        "  table.sort(list) note(table.concat(list, ' '))\n"
        "  local proxy = setmetatable({}, {__index = list, __newindex = list, __len = function() "
        "return count end})\n"
        "  table.sort(proxy, function(a, b) return a > b end) note(table.concat(list, ' '))\n"
        "end\n"
        "note(pcall(table.sort, {1, 'x'})) note(pcall(table.sort, 1)) note(pcall(table.sort, {1, "
        "2}, 3))" RETURN_NOTES);
}

Test(lua_standard, sort_keeps_equal_elements_in_order) {
    expect_text(
        rig_do("local list = {} for i = 1, 3000 do list[i] = i end\n"
               "table.sort(list, function(a, b) return a % 3 < b % 3 end)\n"
               "for i = 2, #list do if list[i] ~= list[i - 1] + 3 then emit(list[i]) end end"),
        "1;2;");
}

/* The first state stays open, so that the second has other addresses to draw a seed from. */
Test(lua_standard, pairs_order_is_the_same_in_every_state) {
    rig_start("local t = {} for i = 1, 40 do t['key' .. i] = i end\n"
              "function job.map(_, emit) for _, v in pairs(t) do emit(v) end end");
    struct host *first = rig.host;
    const char *order = rig_map("");
    rig.host = NULL;
    cr_assert(rig_restart());
    expect_text(rig_map(""), order);
    host_free(first);
}

#define DRAW "function job.map(_, emit) emit(math.random(1 << 40)) emit(math.random(1 << 40)) end"

Test(lua_standard, a_record_draws_the_same_numbers_wherever_it_runs) {
    rig_start(DRAW);
    const char *a = rig_map("a");
    const char *b = rig_map("b");
    cr_assert_str_neq(a, b);
    cr_assert(rig_restart());
    expect_text(rig_map("b|a|a"), arena_format(&rig.arena, "%s%s%s", b, a, a));
    rig_start("math.randomseed() math.random() " DRAW);
    expect_text(rig_map("a"), a);
    rig_start("math.randomseed(7) " DRAW);
    const char *seeded = rig_map("a");
    cr_assert_str_neq(seeded, a);
    expect_text(rig_map("a"), seeded);
}

Test(lua_standard, draws_while_loading_are_constant) {
    rig_start("local drawn = math.random(1 << 40) function job.map(_, emit) emit(drawn) end");
    const char *drawn = rig_map("a");
    cr_assert(rig_restart());
    expect_text(rig_map("b"), drawn);
}

Test(lua_standard, a_jobs_locale_ends_with_its_state) {
    if (strcmp(rig_do("emit(os.setlocale('C.UTF-8') ~= nil)"), "true;") != 0) {
        cr_skip_test("this system has no second locale");
    }
    cr_assert(rig_restart());
    expect_text(setlocale(LC_ALL, NULL), "C");
}
