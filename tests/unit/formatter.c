#include "storage/output/formatter.h"

#include "core/base/memory.h"
#include "lua/values/keys.h"
#include "lua/values/stack.h"
#include "lua/values/values.h"
#include "storage/output/formula.h"
#include "tests/unit/expect.h"

#include <lualib.h>

static struct arena arena;

static void tear_down(void) {
    arena_free(&arena);
}

TestSuite(formatter, .fini = tear_down, .timeout = 60);

/* `pair` is Lua for a key, which may be nil, and a value. */
static void encode(const char *pair, struct buffer *key, struct buffer *value) {
    struct value_codec codec = {0};
    struct error err;
    lua_State *L = luaL_newstate();
    stack_push_null(L);
    lua_setglobal(L, "null");
    cr_assert_eq(luaL_dostring(L, arena_format(&arena, "return %s", pair)), LUA_OK);
    expect_success(lua_isnil(L, 1) || key_from_lua(L, 1, key, &err), &err);
    expect_success(value_pack(&codec, L, 2, "the value", value, &err), &err);
    value_codec_free(&codec);
    lua_close(L);
}

/* The header and the row, or the error. Each letter of `columns` names one. */
static const char *written(enum row_format format, const char *columns, const char *pair) {
    struct output_shape shape = {.format = format};
    for (; *columns; columns++) {
        LIST_PUSH_IN(&arena, &shape.columns, arena_format(&arena, "%c", *columns));
    }
    struct buffer key = {0}, value = {0}, out = {0};
    struct error err;
    encode(pair, &key, &value);
    struct formatter formatter = formatter_for(&shape);
    formatter_append_header(&formatter, &out);
    bool ok =
        formatter_append_row(&formatter, buffer_slice(&key), buffer_slice(&value), &out, &err);
    const char *text = arena_copy_text(&arena, ok ? buffer_text(&out) : err.message);
    formatter_free(&formatter);
    buffer_free(&key);
    buffer_free(&value);
    buffer_free(&out);
    return text;
}

static void expect_refusal(enum row_format format, const char *columns, const char *pair,
                           const char *words) {
    const char *text = written(format, columns, pair);
    cr_expect(strstr(text, words), "expected <%s> in <%s>", words, text);
}

Test(formatter, the_key_comes_first_and_the_value_fills_the_rest) {
    expect_text(written(FORMAT_TSV, "abc", "'k', {c = 'x\\ty'}"), "a\tb\tc\nk\t\tx\\ty\n");
    expect_text(written(FORMAT_TSV, "abc", "{1, true}, 1 / 0"), "a\tb\tc\n1\ttrue\tinf\n");
    expect_text(written(FORMAT_TSV, "abc", "'k', {1, {2}}"), "a\tb\tc\nk\t1\t[2]\n");
    expect_text(written(FORMAT_TSV, "abc", "nil, {1, nil, 3}"), "a\tb\tc\n1\t\t3\n");
    expect_text(written(FORMAT_TSV, "ab", "2.0, {a = 2.0, b = 3}"), "a\tb\n2\t3\n");
    expect_text(written(FORMAT_TSV, "ab", "'k', {}"), "a\tb\nk\t\n");
}

Test(formatter, what_has_no_column_is_refused) {
    expect_refusal(FORMAT_CSV, "ab", "nil, {a = 1, z = 2}", "lacks its field 'z'");
    expect_refusal(FORMAT_CSV, "ab", "'k', {1, 2}", "it has 3 cells with its key");
    expect_refusal(FORMAT_CSV, "", "nil, {a = 1}", "CSV needs the order of its cells");
    expect_refusal(FORMAT_CSV, "ab", "nil, 1", "it has 1 cell, and output.columns names 2");
    expect_refusal(FORMAT_CSV, "a", "{1, 2}, {}", "it has 2 cells");
    expect_refusal(FORMAT_CSV, "ab", "'k', {a = 1, b = 2}", "a name for the key");
    expect_refusal(FORMAT_CSV, "ab", "nil, {1, a = 2}", "both by name and by position");
    expect_refusal(FORMAT_CSV, "ab", "nil, {[3] = 1}", "lacks its field '3'");
}

Test(formatter, csv_quotes_what_a_reader_could_mistake) {
    expect_text(
        written(FORMAT_CSV, "", "{'a,b', 'say \"x\"', 'l\\r\\n', ' p', '', 'c\\\\\\xe9'}, null"),
        "\"a,b\",\"say \"\"x\"\"\",\"l\r\n\",\" p\",\"\",c\\\xe9,\r\n");
    expect_text(written(FORMAT_CSV, "", "-1, {a = 'b'}"), "-1,\"{\"\"a\"\":\"\"b\"\"}\"\r\n");
    expect_text(written(FORMAT_CSV, "", "nil, null"), "\"\"\r\n");
    expect_text(written(FORMAT_CSV, "", "'=1', '=\"x\"'"), "\"'=1\",\"'=\"\"x\"\"\"\r\n");
}

Test(formatter, only_formulas_are_guarded) {
    static const char *const FORMULAS[] = {"=1+1", " =A1",     "\t=A1",       "+A1",   "-2+3",
                                           "-E1",  "@SUM(A1)", "-1-cmd|x!A0", "+1*B2", "@a+cmd|x"};
    static const char *const OTHERS[] = {"",
                                         "-",
                                         "=",
                                         "-5",
                                         "+1.5e+10",
                                         "-1,234.50",
                                         "-5 €",
                                         "-12%",
                                         "-0044-03-15",
                                         "+02:00",
                                         "@alice_b",
                                         "+1 (555) 010-0100",
                                         "a=b",
                                         "--",
                                         "@a hi",
                                         "+44 20 7946 0000 ext. 12"};
    for (size_t i = 0; i < COUNT_OF(FORMULAS); i++) {
        cr_expect(formula_is_in(slice_of_text(FORMULAS[i])), "%s", FORMULAS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        cr_expect_not(formula_is_in(slice_of_text(OTHERS[i])), "%s", OTHERS[i]);
    }
}

Test(formatter, json_lines_are_exact_or_refused) {
    expect_text(written(FORMAT_JSONL, "", "nil, {id = 1618065507111835497, a = {}, n = null}"),
                "{\"a\":[],\"id\":1618065507111835497,\"n\":null}\n");
    expect_text(written(FORMAT_JSONL, "", "{'é', 2}, 1.0"), "{\"key\":[\"é\",2],\"value\":1.0}\n");
    expect_text(written(FORMAT_JSONL, "zba", "'k', {a = '\\n'}"),
                "{\"z\":\"k\",\"b\":null,\"a\":\"\\n\"}\n");
    expect_refusal(FORMAT_JSONL, "", "'caf\\xe9', 1", "is not UTF-8");
    expect_refusal(FORMAT_JSONL, "", "nil, {{x = 0 / 0}}", "no NaN or infinity");
}

static const char *settled(const char *format, const char *name) {
    struct output_shape job = {0}, shape;
    struct error err;
    cr_assert(!format || output_shape_read_format(format, &job));
    if (!output_shape_settle(&job, name, &shape, &err)) return "refused";
    return arena_format(&arena, "%s%s", row_format_ending(shape.format),
                        packing_ending(shape.packing));
}

Test(formatter, the_name_and_the_job_settle_the_format) {
    static const char *const CASES[][3] = {
        {NULL, "", ".tsv"},
        {NULL, "a.txt.gz", ".tsv.gz"},
        {NULL, "a.CSV.ZST", ".csv.zst"},
        {NULL, "a.ndjson/", ".jsonl"},
        {"csv", "a.gz", ".csv.gz"},
        {"jsonl.zst", "out/", ".jsonl.zst"},
        {"csv", "a.tsv", "refused"},
        {"csv.gz", "a.csv", "refused"},
        {NULL, "a.json.gz", "refused"},
        {NULL, "a.csv.xz", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_text(settled(CASES[i][0], CASES[i][1]), CASES[i][2]);
    }
}
