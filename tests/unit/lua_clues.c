#include "core/base/memory.h"
#include "lua/observe/clue.h"
#include "tests/support/random.h"
#include "tests/unit/lua_onlooker.h"

RIG_SUITE(lua_clues);

Test(lua_clues, only_text_that_a_passing_record_must_have_is_a_clue) {
    static const char *const CASES[][2] = {
        {"record == 'a b'", "a b"},
        {"record == 'ab\\tc' and #record > 1", "a"},
        {"record:find('Rossi', #('x'), true) -- or not", "Rossi"},
        {"record:match(\"^(%S+) Rossi? %d+$\")", " Ross"},
        {"record:match('ab[x]longer')", "ab"},
        {"record:match('%bxy')", ""},
        {"record:match('a') == nil", ""},
        {"record:find('a' and 'b')", ""},
        {"record == 'a' and x or y", ""},
        {"record == 'a' == false", ""},
        {"record == [[\nab]]", ""},
        {"not record:find('a')", ""},
        {"record ~= 'a'", ""},
        {"record:find('a', (", ""},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_text(arena_copy(&rig.arena, clue_of(CASES[i][0])).data, CASES[i][1]);
    }
}

Test(lua_clues, they_never_change_which_records_stop) {
    static const char *const PIECES[] = {"a",  "b",  "ab",    ".",     "%a",   "%.",   "a*",
                                         "b?", "a-", "b+",    "(a)",   "[ab]", "%bab", "^",
                                         "$",  "]",  "a\\42", "%f[b]", "-",    "%%"};
    struct random random = {1};
    onlooker_start("function job.map()\n job = job end");
    for (int round = 0; round < 300; round++) {
        const char *pattern = "";
        for (int i = 0; i < 3; i++) {
            pattern = arena_format(&rig.arena, "%s%s", pattern,
                                   PIECES[random_below(&random, COUNT_OF(PIECES))]);
        }
        size_t counts[2];
        for (int hides = 0; hides < 2; hides++) {
            const char *condition =
                arena_format(&rig.arena, "%s:find('%s', 1, %s)", hides ? "(record)" : "record",
                             pattern, round % 4 ? "false" : "true");
            onlooker.breakpoints.count = onlooker.halts.count = 0;
            onlooker_break((struct breakpoint){.line = 2, .record_condition = condition});
            rig_map("|a|b|ab|ba|aab|abab|bab|a.b|abb|aaa|a*b|a]b|a-b|^ab|ab$|a%b");
            counts[hides] = onlooker.halts.count;
        }
        cr_assert_eq(counts[0], counts[1], "%s", pattern);
    }
}
