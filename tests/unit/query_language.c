#include "core/base/memory.h"
#include "debugger/query/language/request.h"
#include "tests/support/cap.h"
#include "tests/unit/expect.h"
#include "tests/unit/query_engines.h"

TestSuite(query_language, .fini = engines_close);

static void expect_refusal(struct slice text, const char *words) {
    struct error err;
    struct program *program = program_parse("q", text, &err);
    expect_failure(program, &err, words);
}

// clang-format off
static const char *const mistakes[][2] = {
    {"", "q:1:1: the query has no answer"},
    {"output r.\nr(@F, X) :- Log{@F, text: X}", "q:2:29: expected ',' or '.', found the end of the query"},
    {"/* é */ r(@F, \"a).", "q:1:15: this string never ends"},
    {"\xef\xbb\xbf\r\n\r\n  /* x", "q:3:3: this comment never ends"},
    {"// a\r// b\r?", "q:3:1: ? has no meaning here"},
    {"r(@F, 'a').", "q:1:7: ' has no meaning here; put a string between straight double quotes"},
    {"r(@F, \u201ca\u201d).", "straight double quotes"},
    {"\xff\xfeo", "save the file as UTF-8"},
    {"\x1b[2J", "q:1:1: \\x1b has no meaning"},
    {"r(@F, \"\\d\").", "q:1:8: this is no escape"},
    {"r(@F, 9223372036854775808).", "q:1:7: this number does not fit"},
    {"r(@F, 1e999).", "q:1:7: this number does not fit"},
    {"r(F, 1).", "q:1:3: expected a location such as @Me, found 'F'"},
    {"r(@F, error).", "q:1:7: error is no value"},
    {"r(@F, _).", "q:1:7: expected a value, found '_'"},
    {"ouput r.", "q:1:1: ouput is no directive"},
    {"r(@F) :- s(@F, X), X = 1.", "q:1:22: expected ',' or '.', found '='; compare with =="},
    {"r(@F) :- s(@F), not t(@F).", "q:1:17: write notin"},
    {"r(@F) :- s(@F), !t(@F).", "q:1:18: an atom cannot be part of an expression"},
    {"r(@F) :- s(@F, X + 1).", "q:1:16: an atom in a body cannot compute"},
    {"r(@F, sum<X * 2>) :- s(@F, X).", "q:1:13: expected '>' (to aggregate an expression"},
    {"r(@F, sum<*>) :- s(@F, X).", "q:1:11: expected a variable to aggregate"},
    {"r(@F, f_lenn(1)).", "q:1:7: there is no function f_lenn; did you mean f_len?"},
    {"r(@F, f_len()).", "q:1:7: f_len takes 1 argument, not 0"},
    {"r(@F, f_match(\"\", \"(\")).", "q:1:19: missing closing parenthesis"},
    {"r(@F) :- Log(@F, X).", "q:1:10: Log has 2 fields here, but 6 by its declaration: Log(@, file, line, ts, level, text)"},
    {"r(@F, A) :- r(@F, A, B).", "q:1:13: r has 3 fields here, but 2 before: r(@, A)"},
    {"r(@F) :- Log{@F, txet: X}.", "q:1:18: Log has no field txet; did you mean text?"},
    {"r(@F) :- Log{@F, ts: X, ts: Y}.", "q:1:25: ts is given twice"},
    {"r(@F) :- Logs{@F, text: X}.", "q:1:10: there is no relation Logs; did you mean Log?"},
    {"r(@F) :- r{@F, a: X}.", "q:1:10: r has no named fields"},
    {"r(@F) :- elsewhere(@F).", "q:1:10: nothing fills the relation elsewhere"},
    {"output founds.\nfound(@\"n\").", "q:1:8: there is no relation founds; did you mean found?"},
    {"r(@F) :- TraceTask{@F, task: 12}.", "q:1:30: this can never equal task of TraceTask"},
    {"Log(@\"n\", 1).", "q:1:1: Log is built in"},
    {"output Log.", "q:1:8: the rows of Log stay on their nodes"},
    {"relation Log(a: int).", "q:1:10: Log is built in"},
    {"relation r(a: int, a: int).", "q:1:20: two fields are named a"},
    {"relation r(a: text).", "q:1:15: expected a type"},
    {"relation r(f: string, a: int = \"x\").", "q:1:30: this default is no int"},
    {"relation r(a: int). input r.", "q:1:10: an input's first field after the @ is the front's name"},
    {"adapter(r, \"csv\", \"*\").", "q:1:1: an adapter needs the names and types of its fields"},
    {"materialize(Log, 5, 5, keys(7)).", "q:1:1: Log has no field 7"},
    {"materialize(Log, 0, 5, keys()).", "q:1:18: expected a number of seconds"},
    {"r(@F) :- periodic(@F, E, S).", "q:1:26: expected a number of seconds"},
    {"input s. r(@F, X) :- s(@Me, F).", "q:1:16: nothing gives X a value"},
    {"input s. r(@F) :- s(@Me, F), notin s(@Me, W).", "q:1:43: nothing gives W a value"},
    {"input s. r(@F, A) :- s(@Me, F), A := B, B := C.", "q:1:46: nothing gives C a value"},
    {"input s. r(@F, A) :- s(@Me, F), A := B, B := A.", "q:1:38: the value of B depends on a circle"},
    {"input s. r(@F) :- F := 1, s(@Me, F).", "q:1:19: F has a value already"},
    {"input s. r(@F) :- s(@Me, F),\n s(@F, _).", "q:2:5: a body is matched on one node"},
    {"input s. a(@F) :- s(@F, _), notin b(@F). b(@F) :- a(@F).", "q:1:35: b depends on this rule's own head, so it is never complete enough to negate"},
    {"a(@F, count<*>) :- a(@F, _).", "q:1:20: a depends on this rule's own head, so it is never complete enough to aggregate"},
};

static const char *const values[][2] = {
    {"1 + 2 * 3 - -4", "11"}, {"7 / 2", "3.5"}, {"4 / 2", "2.0"}, {"-7 % 3", "-1"}, {"10 - 2 - 3", "5"},
    {"-9223372036854775808 % -1", "0"}, {"1.5e3", "1500.0"}, {"1 == 1.0 && !(1 != 1)", "true"},
    {"9007199254740993 > 9007199254740992.0", "true"}, {"\"a\" < \"ab\"", "true"}, {"\"1\" == 1", "false"},
    {"null == null", "true"}, {"null < 1", "false"}, {"null + \"a\"", "null"}, {"f_len(null)", "null"},
    {"null || true", "true"}, {"null && true", "null"}, {"false && 1 / 0 > 1", "false"},
    {"\"\\x41\\101\\\"\\\\\"", "AA\"\\"}, {"f_concat(\"a\", 1, 2.5, true)", "a12.5true"},
    {"f_contains(\"a\\0b\", \"b\") && f_contains(\"\", \"\")", "true"}, {"f_startswith(\"a\", \"ab\")", "false"},
    {"f_endswith(\"ab\", \"b\")", "true"}, {"f_lower(\"AÉz\")", "aÉz"}, {"f_len(\"é\")", "2"},
    {"f_substr(\"abcd\", 2, 2)", "bc"}, {"f_substr(\"abcd\", 0, 9223372036854775807)", "abcd"},
    {"f_substr(\"abcd\", 9, -1)", ""}, {"f_match(\"x 503\", \"5[[:digit:]]{2}$\")", "true"},
    {"f_capture(\"k=v\", \"(.)=(.)\", 2)", "v"}, {"f_capture(\"k\", \"(x)?k\", 1)", "null"},
    {"f_capture(\"k\", \"k\", -1)", "null"}, {"f_int(\"-12\")", "-12"}, {"f_int(-2.9)", "-2"},
    {"f_float(\"2\")", "2.0"}, {"f_str(12) == \"12\"", "true"}, {"f_abs(-2)", "2"},
    {"f_round(2.5, 0)", "3"}, {"f_round(1.2345, 2)", "1.23"}, {"f_round(1250, -2)", "1300"},
    {"f_round(9007199254740993, 0)", "9007199254740993"}, {"f_min(2, 1.5)", "1.5"}, {"f_max(2, 1.5)", "2"},
    {"f_time(\"2024-03-04T14:05:09.5Z\")", "1709561109500"},
    {"f_strptime(\"04/03/2024 15:05 +0100\", \"%d/%m/%Y %R %z\")", "1709561100000"},
    {"f_if(null, 1 / 0, 2)", "2"}, {"f_coalesce(null, 3, 1 / 0)", "3"}, {"f_now()", "42"},
};

static const struct { const char *expression; enum drop_cause cause; } failures[] = {
    {"1 + \"1\"", DROP_WRONG_TYPE}, {"\"5\" < 6", DROP_WRONG_TYPE}, {"1 && true", DROP_WRONG_TYPE},
    {"f_len(1)", DROP_WRONG_TYPE}, {"f_int(\"0x10\")", DROP_WRONG_TYPE}, {"f_float(\"nan\")", DROP_WRONG_TYPE},
    {"9223372036854775807 + 1", DROP_OVERFLOW}, {"f_abs(-9223372036854775808)", DROP_OVERFLOW},
    {"1e308 * 10", DROP_OVERFLOW}, {"f_int(1e19)", DROP_OVERFLOW}, {"1 / 0", DROP_DIVISION_BY_ZERO},
    {"1 % 0.0", DROP_DIVISION_BY_ZERO}, {"f_match(\"\", f_str(\"(\"))", DROP_BAD_PATTERN},
};
// clang-format on

Test(query_language, a_mistake_is_named_with_its_line_and_column) {
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        expect_refusal(slice_of_text(mistakes[i][0]), mistakes[i][1]);
}

/* The piece may show its number with %zu. */
static void expect_too_large(const char *start, const char *piece, size_t count,
                             const char *words) {
    struct buffer text = {0};
    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++) buffer_format(&text, piece, i);
    buffer_append_text(&text, "1).");
    expect_refusal(buffer_slice(&text), words);
    buffer_free(&text);
}

Test(query_language, nesting_and_size_are_bounded) {
    cap_test(320, 10);
    static const char *const nestings[] = {"(", "!", "- ", "f_abs(", "1 + "};
    for (size_t i = 0; i < COUNT_OF(nestings); i++)
        expect_too_large("r(@F, ", nestings[i], 20000, "more than 200 levels deep");
    expect_too_large("", "                ", PROGRAM_BYTE_LIMIT / 16, "q: a query is at most 1 MB");
    expect_too_large("r(@F, ", "1, ", 100, "at most 100 fields");
    expect_too_large("r(@F, f_concat(", "1, ", 100, "from 1 to 100 arguments");
    expect_too_large("r(@F) :- ", "true, ", 101, "at most 100 terms");
    expect_too_large("r(@F, ", "V%zu, ", 1000, "at most 1000 variables");
    expect_too_large("", "input r%zu.", 1000, "at most 1000 relations");
}

Test(query_language, a_damaged_program_is_refused_or_parsed_and_never_crashes) {
    static const char sound[] =
        "relation e(a: int, ts: int). adapter(e, \"csv\", \"*\"). materialize(e, 9, 9, keys(2)).\n"
        "input go. alert o. x o(@F, A, avg<B>) :- go(@Me, F, P), e{@Me, a:-1, ts: B}, A := "
        "f_len(P),\n"
        "  periodic(@Me, _, 1, 2), notin e(@Me, A, _), B in [1, A * 2.5). // end";
    engines_open(sound, 1);
    for (size_t i = 0; i < 600; i++) {
        char text[sizeof sound];
        size_t size = sizeof sound - 1 - (i % 4 ? 0 : i % 200);
        memcpy(text, sound, sizeof text);
        for (size_t n = i % 3; n > 0; n--)
            text[random_below(&engines.random, size)] = sound[random_below(&engines.random, size)];
        struct program *program = program_parse("q", (struct slice){text, size}, &engines.err);
        if (!program) cr_assert(strncmp(engines.err.message, "q:", 2) == 0);
        program_free(program);
    }
}

static const char *compute(const char *expression) {
    char *text = memory_format("output r. r(@\"front\", %s).", expression);
    engines_open(text, 0);
    free(text);
    engines.round.now_ms = 42;
    engines_run();
    return engines_answer("r");
}

Test(query_language, expressions_have_these_values) {
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const char *answer = compute(values[i][0]);
        expect_text(answer, arena_format(&engines.arena, "%s\n", values[i][1]));
    }
}

Test(query_language, a_failing_expression_drops_its_binding_and_is_counted) {
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        expect_text(compute(failures[i].expression), "");
        cr_assert_eq(engines_dropped(failures[i].cause), 1, "%s", failures[i].expression);
    }
}

#define ARGUMENTS(...)                                                                            \
    ((struct text_list){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), \
                        0})

static void expect_bad_call(struct text_list arguments, const char *words) {
    expect_failure(request_check(engines.program, &arguments, false, &engines.err), &engines.err,
                   words);
}

Test(query_language, an_argument_takes_the_type_of_its_use) {
    engines_open(
        "input ask. output r.\n"
        "wanted(@Me, F, T, P, N) :- ask(@Me, F, T, P, N).\n"
        "r(@F, Op, N + 1) :- wanted(@Me, F, T, P, N), TraceEdge(@Me, T, Op, _, _), f_match(Op, P).",
        1);
    engines_add_lines(1, "TraceEdge", "1E5\t404\t\t\n100000\t4040\t\t\n");
    engines.arguments = ARGUMENTS("1E5", "404", "007");
    engines_run();
    expect_text(engines_answer("r"), "404\t8\n");
    expect_bad_call(ARGUMENTS("a", "(", "1"), "q: argument 2 (P): missing closing parenthesis");
    expect_bad_call(ARGUMENTS("a", "b"), "q: argument 3 (N) is missing");
    expect_bad_call(ARGUMENTS("a", "b", "c", "d"), "q takes 3 arguments, not 4");
}

Test(query_language, a_declared_input_has_types_and_defaults) {
    engines_open("input ask. output ask. relation ask(f: string, id: string, top: int = 10).", 0);
    engines.arguments = ARGUMENTS("007");
    engines_run();
    expect_text(engines_answer("ask"), "front\t007\t10\n");
    expect_bad_call(ARGUMENTS("a", "1.5"), "argument 2 (top): give a whole number");
}

Test(query_language, only_rows_from_other_nodes_call_for_a_new_stratum) {
    engines_open("input go. output d. a(@Me, F) :- go(@Me, F). b(@Me, F, count<*>) :- a(@Me, F).\n"
                 "c(@F, N) :- b(@Me, F, N), notin a(@Me, N). d(@F, N, sum<N>, N + 1) :- c(@F, N).",
                 0);
    cr_assert_eq(engines.program->stratum_count, 2);
    const struct query_column *columns = engines.program->outputs.items[0]->columns;
    expect_text(
        arena_format(&engines.arena, "%s %s %s", columns[0].name, columns[1].name, columns[2].name),
        "N sumN field4");
}

Test(query_language, a_one_shot_query_cannot_read_what_rules_store) {
    engines_open("materialize(r, 5, 5, keys()). output r. r(@F, 1) :- r(@F, _).", 0);
    expect_bad_call((struct text_list){0},
                    "q:1:53: the rows that rules give r can be read only in the next");
    cr_assert(request_check(engines.program, &(struct text_list){0}, true, &engines.err));
}
