#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_regex);

static const char *results_of(const char *call) {
    return rig_do(arena_format(&rig.arena, "emit{darn.regex%s}", call));
}

static const char *error_of(const char *call) {
    return rig_do(
        arena_format(&rig.arena, "emit((select(2, pcall(function() darn.regex%s end))))", call));
}

Test(lua_regex, groups_come_by_number_or_name_and_an_unused_one_is_false) {
    expect_text(results_of("[[(a)?(\\d+)(x)?]]:match('b12')"), "[false,\"12\",false];");
    expect_text(results_of("[[(\\d)]]:find('1a2', 2)"), "[3,3,\"2\"];");
    expect_text(results_of("'x':match('abc')"), "[];");
    expect_text(results_of("[[(?<n>\\d+)(?<unit>k)?-(?<s>.)]]:named('a 12-b')"),
                "[{\"n\":\"12\",\"s\":\"b\"}];");
    expect_text(results_of("[[(?<n>\\d)]]:gsub('a1b2', '<%{n}%1%0%%>', 1)"), "[\"a<111%>b2\",1];");
    expect_text(
        results_of("[[(\\w)=(\\w)]]:gsub('a=b c=d', function(k, v) return k == 'a' and v end)"),
        "[\"b c=d\",2];");
    expect_text(results_of("[[\\w]]:gsub('a b', {a = 1})"), "[\"1 b\",2];");
    expect_text(results_of("[[\\s*,\\s*]]:split(',a , b,')"), "[[\"\",\"a\",\"b\",\"\"]];");
    expect_text(results_of("'':split('abc', 2)"), "[[\"a\",\"bc\"]];");
    expect_text(results_of("'':split('ab')"), "[[\"a\",\"b\"]];");
}

Test(lua_regex, text_is_bytes_unless_a_flag_says_otherwise) {
    expect_text(results_of("'.':gsub('\\u{e9}\\0\\xff', '-')"), "[\"----\",4];");
    expect_text(results_of("('', 'u'):gsub('\\u{e9}', '-')"), "[\"-\xc3\xa9-\",2];");
    expect_text(results_of("('^\\u{c9} .$', 'umisx'):find('a\\n\\u{e9}\\n')"), "[3,5];");
    expect_in(error_of("('.', 'u'):match('a\\xff')"), "byte 2 of the text");
}

Test(lua_regex, searches_agree_with_luas_own_on_random_texts) {
    rig_do(
        "local function all(...) return table.concat({...}, '|') end\n"
        "local function each(step) local s = '' for a, b in step do s = s .. all(a, b) .. ';' end "
        "return s end\n"
        "for _, pattern in ipairs{'', 'a*', 'a+', '(a*)(b?)', '[^a]*', 'b$', '(.)b'} do\n"
        "  local regex = darn.regex(pattern)\n"
        "  for _ = 1, 200 do\n"
        "    local text = ('x'):rep(math.random(0, 6)):gsub('.', function() return "
        "string.char(math.random(97, 99)) end)\n"
        "    local start, case = math.random(-8, 8), pattern .. ' on ' .. text\n"
        "    assert(all(regex:find(text, start)) == all(text:find(pattern, start)), case)\n"
        "    assert(all(regex:match(text, start)) == all(text:match(pattern, start)), case)\n"
        "    assert(each(regex:gmatch(text, start)) == each(text:gmatch(pattern, start)), case)\n"
        "    assert(all(regex:gsub(text, '<%1>')) == all(text:gsub(pattern, '<%1>')), case)\n"
        "  end\n"
        "end");
}

Test(lua_regex, mistakes_and_runaways_are_errors_and_long_texts_are_not) {
    expect_in(error_of("'a(b'"), "missing closing parenthesis, 3 bytes into /a(b/");
    expect_in(error_of("('a', 'g')"), "no flag 'g'");
    expect_in(error_of("(('()'):rep(201))"), "over 200 groups");
    expect_in(error_of("'a'.match('a')"), "with a colon");
    expect_in(error_of("'a':named('a')"), "names no group");
    expect_in(error_of("'a':gsub('a', '%2')"), "'%2' in the replacement");
    expect_in(error_of("'a':gsub('a', 'b%')"), "in the replacement");
    expect_in(error_of("'a':gsub('a', function() error('mine') end)"), "mine");
    expect_in(error_of("'^(a+)+$':match(('a'):rep(60) .. '!')"), "/^(a+)+$/ backtracks too much");
    expect_text(results_of("'^(?:a|b)*$':find(('ab'):rep(200000))"), "[1,400000];");
}

Test(lua_regex, a_pattern_is_compiled_once_and_outlives_the_cache) {
    rig_do("local first = darn.regex('(a)')\n"
           "assert(first == darn.regex('(a)') and first ~= darn.regex('(a)', 'i'))\n"
           "for i = 1, 1100 do assert(darn.regex('^' .. i .. '$'):match(i)) end\n"
           "collectgarbage()\n"
           "assert(first ~= darn.regex('(a)'))\n"
           "assert(first:gsub('bab', function(a) return first:match('cca') .. a end) == 'baab')");
}
