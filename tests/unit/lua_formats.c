#include "core/base/memory.h"
#include "storage/input/lines.h"
#include "storage/input/plan.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_formats);

/* What `map` emits for the file, then each failure after a '!'; or why the job or file is refused.
 */
static const char *run_with(const char *input, const char *map, const char *text) {
    const char *refusal = rig_inspect(arena_format(
        &rig.arena, "job.input = darn.%s\nfunction job.map(row, emit)\n%s\nend", input, map));
    if (refusal) return refusal;
    cr_assert(rig_restart());
    struct error err;
    struct input_file *file = arena_zeroed(&rig.arena, 1, sizeof *file);
    if (!plan_survey_file("in", scratch_write("in", text), rig.version.shape.inputs.items,
                          &rig.arena, file, &err)) {
        return arena_copy_text(&rig.arena, err.message);
    }
    struct lines *lines =
        lines_open(&(struct split){.file_count = 1, .part_count = 1}, file, BYTES(""));
    struct line line;
    for (uint64_t filtered; lines_next(lines, UINT64_MAX, &line, &filtered, &err) == LINES_LINE;) {
        rig_add_record(RECORD_TEXT, arena_copy(&rig.arena, line.text));
        rig.records.items[rig.records.count - 1].file = file;
    }
    lines_close(lines);
    const char *outcome = arena_copy_text(&rig.arena, rig_run());
    for (size_t i = 0; i < rig.halts.count; i++) {
        outcome = arena_format(&rig.arena, "%s!%s", outcome, rig_message(i));
    }
    return outcome;
}

static const char *run(const char *input, const char *text) {
    return run_with(input, "emit(row)", text);
}

#define VOTES "csv{columns = {party = 'string', votes = 'integer'}}"

Test(lua_formats, the_forms_that_people_save_give_one_result) {
    static const char *const FORMS[] = {
        "party,votes\nA,1\n",
        "votes;note, if any;party\r\n1;;A\r\n;;\r\n",
        "\uFEFF\"Party\"\t VOTES\u00a0\rA\t 1\r",
        "note, votes, \"party\"\n\"x, y\", 1, \"A\"\n",
        "sep=:\nparty:votes\nA:1",
        "Votes,,\nby party, 2024\n\n,party,votes\n,A,\"1\"\n\n",
        "party|x|votes|x\nA||+1.0|",
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        expect_text(run(VOTES, FORMS[i]), "{\"party\":\"A\",\"votes\":1};");
    }
    expect_text(run(VOTES, ""), "");
}

Test(lua_formats, a_file_that_leaves_a_doubt_is_refused) {
    expect_text(run(VOTES, "party,vote\nA,1\n"),
                "in has no column 'votes'; it has 'party', 'vote'");
    expect_in(run(VOTES, "party,votes,votes\nA,1,2\n"), "it has 'party', 'votes_2', 'votes_3'");
    expect_in(run(VOTES, "party,Votes,VOTES\nA,1,2\n"), "no column 'votes'");
    expect_in(run("csv{}", "Report,,\n\na,b,c\n1,2,3\n"), "in:1 looks like a title");
    expect_in(run("csv{}", "Report, 2024\na;b;c\n1;2;3\n"), "as in header = 2");
    expect_in(run("csv{header = false}", "1,5;2\n3,5;4\n"), "with ',' or with ';'");
    expect_in(run("csv{}", "a,\"b\n1,2\n"), "in:1: cell 2 of the header opens a quote");
    expect_in(run("jsonl{}", "[\n  {\"a\": 1}\n]\n"), "in is one JSON array");
    expect_in(run("jsonl{}", "[{\"a\":1},{\"a\":2}]\n"), "in is one JSON array");
    expect_in(run("jsonl{}", "{\n  \"a\": 1\n}\n"), "in is JSON spread over several lines");
}

Test(lua_formats, a_header_can_be_placed_named_or_absent) {
    expect_text(run("csv{header = 2}", "Report\na,b\n1,2\n"), "{\"a\":\"1\",\"b\":\"2\"};");
    expect_text(run("csv{header = {'a', 'b'}}", "1;2\n"), "{\"a\":\"1\",\"b\":\"2\"};");
    expect_text(run("csv{header = false}", "x,x\n"), "{\"_1\":\"x\",\"_2\":\"x\"};");
    expect_text(run("csv{}", "a,a,a_1\n1,2,3\n"),
                "{\"a_1_1\":\"1\",\"a_1_3\":\"3\",\"a_2\":\"2\"};");
    expect_text(run("csv{}", "name\n\"x, \"\"y\"\"\"\n"), "{\"name\":\"x, \\\"y\\\"\"};");
}

Test(lua_formats, malformed_rows_fail_alone_and_by_cause) {
    const char *outcome = run("csv{}", "a,b\n1\n1,2,3\n\"1\"x,2\n1,2\r3\na,b\n4,5\n");
    expect_in(outcome, "{\"a\":\"4\",\"b\":\"5\"};!");
    expect_in(rig_message(0), "the row has 1 cell, but the file has 2 columns");
    expect_in(rig_message(1), "the row has 3 cells");
    expect_in(rig_message(2), "cell 1 goes on after its closing quote");
    expect_in(rig_message(3), "cell 2 holds a line end");
    expect_in(rig_message(4), "repeats the header");
    cr_assert_eq(rig.halts.items[0].signature, rig.halts.items[1].signature);
    cr_assert_neq(rig.halts.items[0].signature, rig.halts.items[2].signature);
}

Test(lua_formats, cells_are_read_exactly_or_not_at_all) {
    static const struct {
        const char *type, *options, *cell, *outcome;
    } CASES[] = {
        {"integer", "", "-9223372036854775808", "-9223372036854775808;"},
        {"integer", "", "9223372036854775808", "is beyond 64 bits"},
        {"integer", "", "1.5", "is not an integer"},
        {"integer", "", "1.000", "may have a fraction or thousands"},
        {"integer", "", "0x10", "is not a number"},
        {"integer", "", " ", "column 'v' is empty"},
        {"integer", "thousands = ','", "1,234,567", "1234567;"},
        {"integer", "thousands = ','", "1,5", "is not a number as the job spells them"},
        {"integer?", "missing = {'NA'}", "NA", "\"nil\";"},
        {"string?", "", "", "\"nil\";"},
        {"number", "", "0.1", "0.1;"},
        {"number", "", "-1.7976931348623157e308", "-1.7976931348623157e+308;"},
        {"number", "", "1e999", "too large"},
        {"number", "", "nan", "is not a number"},
        {"number", "", "1,5", "decimal = \",\""},
        {"number", "", "1.234", "may have a fraction or thousands"},
        {"number", "decimal = '.'", "1.234", "1.234;"},
        {"number", "decimal = ','", "1.234", "is not a number"},
        {"number", "thousands = '.'", "1.234,5", "1234.5;"},
        {"boolean", "", "No", "false;"},
        {"boolean", "", "2", "is none of true"},
        {"date", "", "2024-03-01 23:00", "\"2024-03-01\";"},
        {"date", "", "01/02/2024", "ambiguous"},
        {"date? %d/%m/%Y", "", "01/02/2024", "\"2024-02-01\";"},
        {"time", "", "1970-01-01T02:00:00+01:00", "3600;"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *input = arena_format(&rig.arena, "csv{columns = {v = '%s'}, %s}", CASES[i].type,
                                         CASES[i].options);
        expect_in(run_with(input, "emit(row.v == nil and 'nil' or row.v)",
                           arena_format(&rig.arena, "k;v\nk;%s\n", CASES[i].cell)),
                  CASES[i].outcome);
    }
}

Test(lua_formats, reading_an_absent_column_lists_the_others) {
    expect_in(run_with("csv{}", "emit(row.c)", "a,b\n1,2\n"),
              "job.lua:3: in has no column 'c'; it has 'a', 'b'");
    expect_in(run_with("csv{columns = {'a'}}", "emit(row.b)", "a,b\n1,2\n"),
              "'columns' has no column 'b'; it has 'a'");
    expect_in(run_with("jsonl{columns = {'a'}}", "emit(row.b)", "{\"b\":1}"), "has no column 'b'");
    expect_text(run("jsonl{columns = {'a'}}", "{\"b\":1}\n\n{\"a\":[]}"), "{};{\"a\":[]};");
}

Test(lua_formats, wrong_options_are_named) {
    expect_in(run("csv{seperator = ';'}", ""), "did you mean 'separator'?");
    expect_in(run("csv{separator = '::'}", ""), "'separator' must be one byte");
    expect_in(run("csv{columns = {a = 'int'}}", ""), "column 'a' has the unknown type 'int'");
    expect_in(run("csv{missing = {'NA'}}", ""), "'missing' acts only on typed columns");
    expect_in(run("csv{decimal = ','}", ""), "'decimal' acts only on typed columns");
    expect_in(run("csv{decimal = ',', thousands = ','}", ""), "'thousands' must be");
    expect_in(run("jsonl{columns = {a = 'integer'}}", ""), "must be a list of names");
}

Test(lua_formats, building_only_the_fields_that_map_reads_changes_nothing) {
    static const char *const CASES[][2] = {
        {"local x, y = row.a, row['b'] emit(x .. y)", "\"12\";\"34\";"},
        {"emit('' .. row.a) local n = 0 for _ in pairs(row) do n = n + 1 end emit(n)",
         "\"1\";2;\"3\";2;"},
        {"local key = 'b' emit(row[key])", "\"2\";\"4\";"},
        {"emit(row['\\98'])", "\"2\";\"4\";"},
        {"if last then emit(last.a) end last = row", "\"1\";"},
        {"if last then emit(last()) end last = function() return row.a end", "\"1\";"},
        {"emit(select(2, debug.getlocal(1, 1)).b)", "\"2\";\"4\";"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_text(run_with("csv{}", CASES[i][0], "a,b\n1,2\n3,4\n"), CASES[i][1]);
        expect_text(run_with("jsonl{}", CASES[i][0],
                             "{\"a\":\"1\",\"b\":\"2\"}\n{\"a\":\"3\",\"b\":\"4\"}"),
                    CASES[i][1]);
    }
    expect_in(run_with("csv{}", "if row.a == '1' then row.c, _G['x'] = 'new', 1 end emit(row.c)",
                       "a,b\n1,2\n3,4\n"),
              "\"new\";!job.lua:3: in has no column 'c'");
    expect_text(run_with("jsonl{}", "emit(row.a or 'none')", "[1]\n{\"a\":7}"), "\"none\";7;");
}

Test(lua_formats, a_halt_shows_the_whole_row) {
    static const char *const FILES[][2] = {{"csv{}", "a,b\n1,unread\n"},
                                           {"jsonl{}", "{\"a\":1,\"b\":\"unread\"}"}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        run_with(FILES[i][0], "error(row.a)", FILES[i][1]);
        const struct variable *row = rig.halts.items->variables.items;
        expect_in(arena_copy(&rig.arena, row->value).data, "unread");
    }
}
