#include "storage/side/index.h"
#include "tests/unit/lua_rig.h"

RIG_SUITE(lua_lookup);

/* Submits a job that has the lookup `side`. Returns the error, or NULL. */
static const char *submit(const char *arguments, const char *statements) {
    const char *error = rig_inspect(
        arena_format(&rig.arena, "local side = darn.lookup(%s) function job.map(line, emit) %s end",
                     arguments, statements));
    struct error err;
    rig.settings.side_folder = scratch_path("side");
    if (error || side_index_prepare(rig.settings.side_folder, &rig.version.side_files, &err))
        return error;
    return arena_copy_text(&rig.arena, err.message);
}

/* The output, or the record's error. */
static const char *outcome_of(const char *arguments, const char *statements) {
    const char *error = submit(arguments, statements);
    cr_assert_null(error, "%s", error);
    cr_assert(rig_restart());
    const char *output = rig_map("");
    return rig.halts.count > 0 ? rig_message(0) : output;
}

Test(lua_lookup, rows_come_by_key_from_each_format) {
    scratch_write("a.csv", "\xef\xbb\xbf"
                           "Code,name\r\nIT,\"Italy,\nreally\"\r\n\r\n\"a\"\"b\",x\r\n,none\r\n");
    expect_text(
        outcome_of("'a.csv', {key = 'code'}",
                   "emit{side.IT.name, side['a\"b'].name, side[''].name, side.it == nil, #side}"),
        "[\"Italy,\\nreally\",\"x\",\"none\",true,3];");
    scratch_write("spaced.csv", "name, code\n\"Italy, really\", \"IT\"\nFrance, FR\n");
    expect_text(outcome_of("'spaced.csv', {key = 'code'}", "emit{side.IT.name, side.FR.code}"),
                "[\"Italy, really\",\"FR\"];");
    scratch_write("b.tsv", "k\tv,w\na\t1,2\n");
    expect_text(outcome_of("'b.tsv', {key = 'k'}", "emit(side.a)"),
                "{\"k\":\"a\",\"v,w\":\"1,2\"};");
    scratch_write(
        "c.jsonl",
        "{\"x\": {\"id\": 1}, \"id\": 1618065507111835497}\n{\"id\": \"b\", \"x\": {}}\n");
    expect_text(outcome_of("'c.jsonl', {key = 'id'}",
                           "emit{side[1618065507111835497].x, side.b.x, "
                           "side[1618065507111835498], side[darn.null]}"),
                "[{\"id\":1},{}];");
    expect_text(outcome_of("'c.jsonl', {key = 'id'}", "for key in pairs(side) do emit(key) end"),
                "\"1618065507111835497\";\"b\";");
}

Test(lua_lookup, a_number_finds_its_spellings_and_text_only_itself) {
    scratch_write("a.csv", "k,v\n007,a\n 2.50,b\n-0,c\n100,d\n1,e\n1.0,f\n-7,g\n");
    expect_text(outcome_of("'a.csv', {key = 'k'}",
                           "for _, k in ipairs{7, 7.0, 2.5, 0, 100, 10, -7, '007', '7', '1.0'} do "
                           "emit(side[k] and side[k].v or '-') end"),
                "\"a\";\"a\";\"b\";\"c\";\"d\";\"-\";\"g\";\"a\";\"-\";\"f\";");
    expect_in(outcome_of("'a.csv', {key = 'k'}", "emit(side[1])"), "lines 6 and 7 of a.csv spell");
    scratch_write("b.csv", "k;v\n1.234;2,5\n5;x\n");
    const char *typed = "'b.csv', {key = 'k', input = darn.csv{thousands = '.', decimal = ',', "
                        "columns = {k = 'integer', v = 'number'}}}";
    expect_text(outcome_of(typed, "emit(side[1234])"), "{\"k\":1234,\"v\":2.5};");
    expect_in(outcome_of(typed, "emit(side[5])"), "b.csv:3: column 'v' holds 'x'");
}

Test(lua_lookup, a_repeated_key_is_refused_unless_its_rows_are_wanted_as_a_list) {
    struct buffer text = {0};
    buffer_append_text(&text, "k,v\n");
    for (int i = 0; i < 30000; i++) buffer_format(&text, "k%d,%d\n", i % 10000, i);
    scratch_write("a.csv", buffer_text(&text));
    buffer_free(&text);
    expect_in(submit("'a.csv', {key = 'k'}", ""), "a.csv:10002: the key 'k0' is also on line 2");
    expect_text(
        outcome_of("'a.csv', {key = 'k', many = true}",
                   "for i = 0, 9999 do local rows = side['k' .. i]\n"
                   "  assert(#rows == 3 and rows[1].v + 0 == i and rows[3].v + 0 == i + 20000)\n"
                   "  assert(not side['j' .. i])\n"
                   "end emit(#side)"),
        "30000;");
}

Test(lua_lookup, flaws_show_before_the_run_and_misuse_is_named) {
    scratch_write("a.csv", "k,v\na,1\n");
    scratch_write("b.csv", "k,v\na,1\nb,2\nc\nd,4\n");
    scratch_write("c.jsonl", "{\"k\": 1}\n\n{\"j\": 2}\n");
    expect_in(submit("'none.csv', {key = 'k'}", ""), "none.csv: No such file");
    expect_in(submit("'.', {key = 'k'}", ""), "not a plain file");
    expect_in(submit("'a.csv'", ""), "name the key's column");
    expect_in(submit("'a.csv', {key = 'k', input = darn.lines{}}", ""), "must be darn.csv");
    expect_in(submit("'a.csv', {key = 'id'}", ""), "'id'");
    expect_in(submit("'b.csv', {key = 'k'}", ""), "b.csv:4: the row has 1 cell");
    expect_in(submit("'c.jsonl', {key = 'k'}", ""), "c.jsonl:3: the row has no string or number");
    expect_in(outcome_of("'a.csv', {key = 'k'}", "side.b = 1"), "read-only");
    expect_in(outcome_of("'a.csv', {key = 'k'}", "emit(side[nil])"), "is nil");
    expect_in(outcome_of("'a.csv', {key = 'k'}", "emit(side.a.w)"), "'w'");
    expect_in(outcome_of("'a.csv', {key = 'k'}", "darn.lookup('b.csv', {key = 'k'})"),
              "not part of the run");
    expect_text(outcome_of("'a.csv', {key = 'k'}", "emit(darn.lookup('a.csv', {key = 'v'})[1].k)"),
                "\"a\";");
}

Test(lua_lookup, a_file_that_changes_while_it_is_submitted_is_refused) {
    struct error err;
    scratch_write("a.csv", "k,v\na,1\n");
    cr_assert_null(
        rig_inspect("assert(darn.lookup('a.csv', {key = 'k'}).a.v == '1') job.map = print"));
    scratch_append("a.csv", "b,2\n");
    expect_failure(side_index_prepare(scratch_path("side"), &rig.version.side_files, &err), &err,
                   "a.csv changed while");
}
