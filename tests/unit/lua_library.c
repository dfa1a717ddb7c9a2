#include "lua/library/fields.h"
#include "tests/support/random.h"
#include "tests/unit/lua_rig.h"

#include <criterion/redirect.h>
#include <ctype.h>

RIG_SUITE(lua_library);

Test(lua_library, fields_split_on_white_space_or_on_an_exact_separator) {
    expect_text(
        rig_do("emit{darn.fields(' a\\t\\tb\\r\\n\\v\\fc\\xa0 ')} emit{darn.fields('')}"
               "emit{darn.fields(',a,,', ',')} emit{darn.fields('a%.b.c', '%.')}"
               "emit{darn.fields('', ',')} emit(select('#', darn.fields(('x '):rep(5000))))"),
        "[\"a\",\"b\",\"c\xa0\"];[];[\"\",\"a\",\"\",\"\"];[\"a\",\"b.c\"];[\"\"];5000;");
    expect_text(rig_do("darn.emit_fields(' a b', 1) darn.emit_fields('c;', {2}, ';')"),
                "a=1;b=1;c=[2];=[2];");
    expect_in(rig_do("emit((select(2, pcall(darn.fields, 'a', ''))))"), "separator is empty");
}

static void assert_cut_like_a_plain_loop(struct slice text) {
    struct field_cutter cutter = {.rest = text};
    const char *at = text.data;
    const char *end = text.data + text.size;
    bool agrees = true;
    while (!cutter.is_finished) {
        struct slice fields[FIELD_BATCH];
        size_t count = fields_cut(&cutter, fields);
        for (size_t i = 0; i < count; i++) {
            while (at < end && isspace((unsigned char)*at)) at++;
            const char *start = at;
            while (at < end && !isspace((unsigned char)*at)) at++;
            agrees &=
                at > start && fields[i].data == start && fields[i].size == (size_t)(at - start);
        }
    }
    while (at < end && isspace((unsigned char)*at)) at++;
    cr_assert(agrees && at == end, "'%.*s'", (int)text.size, text.data);
}

/* Each text has a block of exactly its size, so that the sanitizer sees any read beyond it. */
Test(lua_library, cutting_agrees_with_a_plain_loop) {
    struct random random = {1};
    for (int round = 0; round < 5000; round++) {
        size_t size = random_between(&random, 1, round % 2 ? 70 : 600);
        uint64_t odds = 1U << random_below(&random, 9);
        char *text = malloc(size);
        for (size_t i = 0; i < size; i++) {
            bool is_space = round % 50 == 0 ? i % 2 : random_one_in(&random, odds);
            text[i] =
                is_space ? " \t\n\v\f\r"[random_below(&random, 6)] : (char)random_next(&random);
        }
        assert_cut_like_a_plain_loop((struct slice){text, size});
        free(text);
    }
}

static const char *counters_text(void) {
    struct counter_list counters = {0};
    const char *text = "";
    host_counters(rig.host, &rig.arena, &counters);
    LIST_EACH (counter, &counters) {
        text =
            arena_format(&rig.arena, "%s%s=%lld;", text, counter->name, (long long)counter->value);
    }
    return text;
}

Test(lua_library, counts_roll_back_with_their_record) {
    rig_start("function job.map(line) darn.count('all') darn.count(line, -2) darn.count('all')\n"
              "assert(line ~= 'bad') end");
    rig_map("a|bad|b|bad|a");
    expect_text(counters_text(), "all=6;a=-4;b=-2;");
}

Test(lua_library, counts_are_bounded_integers) {
    rig_start("local ways = {function() for i = 1, 1001 do darn.count('n' .. i) end end,\n"
              "  function() darn.count('x', 0.5) end, function() darn.count('') end,\n"
              "  function() darn.count('x', math.maxinteger) darn.count('x') end,\n"
              "  function() for i = 1, 1000 do darn.count('m' .. i) end end}\n"
              "function job.map(line) ways[tonumber(line)]() end");
    rig_map("1|2|3|4|5");
    cr_assert_eq(rig.halts.count, 4);
    expect_in(rig_message(0), "job.lua:1: darn.count: more than 1,000 names");
    expect_in(rig_message(1), "no integer representation");
    expect_in(rig_message(2), "1 to 200 bytes");
    expect_in(rig_message(3), "'x' has outgrown 64 bits");
    expect_in(counters_text(), "m999=1;m1000=1;");
}

Test(lua_library, log_spells_out_tables) {
    cr_redirect_stderr();
    rig_do("local t = {1, 'a\\n', {}, z = darn.null, ['a b'] = true, [10] = 1.5} t.self = t\n"
           "darn.log('x', nil, t, setmetatable({}, {__tostring = function() return 'own' end}))\n"
           "warn('hidden') warn('@on') warn('sh', 'own')");
    cr_assert_stderr_eq_str(
        "x\tnil\t{1, \"a\\n\", {}, [10] = 1.5, [\"a b\"] = true, self = <cycle>, "
        "z = darn.null}\town\nLua warning: shown\n");
}

Test(lua_library, sleep_takes_only_a_length_of_time) {
    expect_text(rig_do("for _, s in ipairs{0, 0.001, -1, 0/0} do emit((pcall(darn.sleep, s))) end"),
                "true;true;false;false;");
}

Test(lua_library, a_missing_secret_says_how_to_give_it) {
    rig_start("function job.map(name, emit) emit(#darn.secret(name)) end");
    setenv("DARN_TEST_OTHER", "only inspection reads the environment", true);
    LIST_PUSH_IN(&rig.arena, &rig.settings.secrets, (struct secret){"KEY", slice_of_text("abc")});
    expect_text(rig_map("KEY|DARN_TEST_OTHER"), "3;");
    expect_in(rig_message(0), "set DARN_TEST_OTHER or DARN_TEST_OTHER_FILE in the environment");
    expect_in(rig_message(0), "--secret DARN_TEST_OTHER");
}

Test(lua_library, what_belongs_to_the_repl_says_so) {
    rig_start("function job.map(code) load('local darn = ... ' .. code)(darn) end");
    rig_map("darn.setenv('A', 'b')|darn.config.workers = 2|return darn.config.workers");
    for (size_t i = 0; i < 3; i++) expect_in(rig_message(i), "belongs to the REPL");
}
