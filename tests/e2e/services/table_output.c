/* A table as a job's output. */
#include "tests/e2e/services/table_rig.h"

TestSuite(table_output, .init = postgres_setup, .fini = postgres_teardown, .timeout = 120);

Test(table_output, values_and_names_arrive_exactly) {
    sql("CREATE SCHEMA \"My Data\"; CREATE DOMAIN blob AS bytea; CREATE TABLE \"My Data\".\"a;b\" "
        "(id serial, \"se\"\"lect\" text, big bigint, whole int, exact numeric, real float8, "
        "yes boolean, bytes blob, doc jsonb, words text[], kept text DEFAULT 'default', "
        "emptied text DEFAULT 'default')");
    WRITE_JOB(
        "job.input, job.output = darn.range(1, 1), {table = 'My Data.a;b', mode = 'append'}\n"
        "function job.map(_, emit) emit({['se\"lect'] = '\\\\N\\t\\n\\\\.\\n\\r',\n"
        "  big = math.mininteger, whole = 4 / 2, exact = '1.10', real = 0.1, yes = false,\n"
        "  bytes = '\\0\\255', doc = {a = {1, 'x\\t'}}, words = {'a,\"b', darn.null, 'NULL'},\n"
        "  emptied = darn.null}) end");
    struct ending done = darn(EXIT_DONE, "run job.lua");
    expect_text(done.out, "");
    expect_in(done.err, "result: 1 row into table My Data.a;b");
    expect_text(sql("SELECT *, emptied IS NULL FROM \"My Data\".\"a;b\""),
                "1|\\N\t\n\\.\n\r|-9223372036854775808|2|1.10|0.1|f|\\x00ff|{\"a\": [1, \"x\\t\"]}|"
                "{\"a,\\\"b\",NULL,\"NULL\"}|default||t");
}

Test(table_output, each_refused_row_is_parked_alone_until_repaired_or_skipped) {
    sql("CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents VALUES (1);"
        "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL CHECK (n >= 0), "
        "parent int REFERENCES parents DEFERRABLE INITIALLY DEFERRED);"
        "INSERT INTO t VALUES (50, 0, 1);"
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "IF NEW.id IN (70, 71) THEN RAISE 'not %%', NEW.id; END IF; RETURN NEW; END $$;"
        "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()");
    WRITE_JOB("job.input, job.output = darn.range(1, 1000), {table = 't', mode = 'append'}\n"
              "local odd = {[10] = {n = 'x'}, [11] = {n = 'y'}, [20] = {n = darn.null},\n"
              "  [30] = {n = -1}, [40] = {parent = 2}, [60] = {id = 59}, [80] = {stray = 1}}\n"
              "function job.map(id, emit)\n"
              "  local row = {id = id, n = id, parent = 1}\n"
              "  for name, value in pairs(odd[id] or {}) do row[name] = value end\n"
              "  emit(row)\n"
              "end");
    struct ending held = darn(EXIT_HELD, "run job.lua --split-size 100");
    expect_in(held.err, "held in load: 990 rows done, 10 parked");
    expect_text(darn_json("events", "map([.records[].line]) | sort"),
                "[[10,11],[20],[30],[40],[50,60],[70,71],[80]]");
    expect_in(darn_json("events", ".[].message"), "(SQLSTATE 23503); detail: Key (parent)=(2)");
    expect_text(sql("SELECT count(*) FROM t"), "1");
    expect_in(darn_fed("", ANY_STATUS, "debug E2").out, "no job code");

    sql("DROP TRIGGER f ON t; INSERT INTO parents VALUES (2)");
    darn(EXIT_HELD, "skip %s", darn_json("events", ".[] | select(.records[0].line == 10) | .id"));
    darn(EXIT_HELD, "retry");
    expect_load("1000 = 993 + 5 + 2");
    expect_text(sql("SELECT count(*) FROM t"), "1");

    sql("INSERT INTO t VALUES (900, 0, 1)");
    for (int i = 0; i < 3; i++)
        darn(EXIT_HELD, "skip %s",
             darn_json("events", "map(select(.records[0].line != 50))[0].id"));
    darn(EXIT_HELD, "skip %s", darn_json("events", ".[0].id"));
    expect_load("1000 = 992 + 1 + 7");
    darn(EXIT_DONE, "skip %s", darn_json("events", ".[0].id"));
    expect_load("1000 = 992 + 0 + 8");
    expect_text(sql("SELECT count(*) FROM t"), "994");
    expect_text(shell("cut -f3 '%s' | xargs", darn_json("status", ".rejects")),
                "line 10 11 20 30 50 60 80 900");
}

Test(table_output, a_patch_makes_the_rows_again_and_an_append_is_not_repeated_unasked) {
    sql("CREATE TABLE t (word text, n int CHECK (n > 0))");
    WRITE_JOB(
        "job.input, job.output = darn.items({'a', 'b', 'a'}), {table = 't', mode = 'append'}\n"
        "job.params, job.combine = {step = -1}, 'sum'\n"
        "function job.map(word, emit) emit(word, darn.params.step) end");
    expect_text(darn(EXIT_DONE, "run job.lua --sample 2").out, "a\t-1\nb\t-1\n");
    expect_text(sql("SELECT to_regclass('darn_commits') IS NULL"), "t");
    darn(EXIT_HELD, "run job.lua");
    darn(EXIT_DONE, "patch --redo -p step=1");
    expect_in(darn(EXIT_REFUSED, "patch --redo -p step=2").err, "--repeat-writes");
    expect_in(darn(EXIT_REFUSED, "retry --from-start").err, "--repeat-writes");
    expect_text(sql("TABLE t"), "a|2\nb|1");
    darn(EXIT_DONE, "retry --from-start --repeat-writes");
    expect_text(sql("TABLE t"), "a|2\nb|1\na|2\nb|1");
}

Test(table_output, replacing_keeps_the_table_and_what_an_earlier_reader_sees) {
    sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (2), (9); "
        "CREATE VIEW v AS TABLE t; GRANT SELECT ON t TO PUBLIC");
    WRITE_JOB("job.params, job.output = {last = 3}, {table = 't', mode = 'replace'}\n"
              "job.input = darn.range(1, darn.params.last)\n"
              "function job.map(id, emit) emit(id) end");
    sql("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    darn(EXIT_DONE, "run job.lua");
    expect_text(sql("TABLE v"), "2\n9");
    expect_text(sql("COMMIT; TABLE v"), "1\n2\n3");
    expect_text(sql("SELECT relhasindex, has_table_privilege('public', oid, 'SELECT') FROM "
                    "pg_class WHERE relname = 't'"),
                "t|t");
}

Test(table_output, a_result_without_rows_empties_a_table_only_if_the_job_allows_it) {
    sql("CREATE TABLE t (id int CHECK (id > 0))");
    shell(": >none.jsonl; echo 0 >refused.jsonl");
    WRITE_JOB("job.input, job.params = darn.jsonl{}, {empties = false}\n"
              "job.output = {table = 't', mode = 'replace', allow_empty = darn.params.empties}\n"
              "function job.map(id, emit) emit(id) end");
    darn(EXIT_DONE, "run job.lua none.jsonl");
    sql("INSERT INTO t VALUES (7)");
    expect_in(darn(EXIT_HELD, "run job.lua refused.jsonl --on-error skip").err, "has no rows");
    expect_in(darn(EXIT_HELD, "run job.lua none.jsonl").err, "allow_empty = true");
    expect_text(sql("TABLE t"), "7");
    darn(EXIT_DONE, "patch --redo -p empties=true");
    expect_text(sql("TABLE t"), "");
}

Test(table_output, an_ambiguous_date_is_parked_whatever_the_server_would_make_of_it) {
    sql("CREATE DOMAIN day AS date; CREATE TABLE t (d day, at timestamptz[], note text)");
    WRITE_JOB(
        "job.output = {table = 't', mode = 'append'}\n"
        "job.input = darn.items({{d = '03/02/2024'}, {d = '25.03.24'}, {d = '03-Feb-24'},\n"
        "  {at = {'2024-02-03', '10:00 3-2-2024'}}, {d = '3 Feb 2024', note = '03/02/2024'},\n"
        "  {d = '2024-02-03', at = {'2024-02-03 10:11:12.5 -03', 'Sat 3 Feb 10:11 2024'}}})\n"
        "function job.map(row, emit) emit(row) end");
    expect_in(darn(EXIT_HELD, "run job.lua").err, "column 'd': the date '03/02/2024' is ambiguous");
    expect_text(darn_json("events", "map([.records[].line]) | sort"), "[[1,2,3],[4]]");
    darn(EXIT_HELD, "skip E1");
    darn(EXIT_DONE, "skip E2");
    expect_text(sql("SELECT d, note FROM t"), "2024-02-03|03/02/2024\n2024-02-03|");
}

Test(table_output, an_upsert_keeps_the_last_row_of_a_key_and_the_other_columns) {
    sql("CREATE TABLE t (id int UNIQUE, n int CHECK (n > 0), note text); INSERT INTO t VALUES (1, "
        "1, 'kept')");
    WRITE_JOB(
        "job.params, job.output = {n = 4}, {table = 't', mode = 'upsert', key = {'id'}}\n"
        "job.input = darn.items({{id = 1, n = 2}, {id = 2, n = 3}, {id = 3, n = darn.params.n},\n"
        "  {id = 2, n = 5}, {n = 6}, {n = 7}})\n"
        "function job.map(row, emit) emit(row) end");
    darn(EXIT_DONE, "run job.lua");
    expect_text(sql("SELECT * FROM t ORDER BY n"), "1|2|kept\n3|4|\n2|5|\n|6|\n|7|");
    sql("DELETE FROM t");
    darn(EXIT_DONE, "run job.lua -p n=0 --on-error skip");
    expect_load("6 = 5 + 0 + 1");
    expect_text(sql("SELECT * FROM t ORDER BY n"), "1|2|\n2|5|\n|6|\n|7|");
}

Test(table_output, a_row_may_refer_to_a_later_one_though_others_are_refused) {
    sql("CREATE TABLE t (id int PRIMARY KEY, next int REFERENCES t)");
    WRITE_JOB("job.input, job.output = darn.range(0, 300), {table = 't', mode = 'append'}\n"
              "function job.map(id, emit) emit({id, id == 0 and -1 or math.min(id + 1, 300)}) end");
    darn(EXIT_DONE, "run job.lua --on-error skip");
    expect_load("301 = 300 + 0 + 1");
    expect_text(sql("SELECT count(*), min(id) FROM t"), "300|1");
}

/* A sequence is not rolled back, so it counts every row that the server has begun. */
Test(table_output, finding_many_refused_rows_sends_each_row_a_few_times) {
    darn_use_release();
    sql("CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents VALUES (1); "
        "CREATE TABLE t (sent serial, n int CHECK (n %% 101 > 0), parent int REFERENCES parents)");
    WRITE_JOB("job.input, job.output = darn.range(1, 100000), {table = 't', mode = 'append'}\n"
              "function job.map(n, emit) emit({n = n, parent = n % 997 == 0 and 2 or 1}) end");
    darn(EXIT_HELD, "run job.lua");
    expect_load("100000 = 98910 + 1090 + 0");
    cr_assert_lt(sql_number("SELECT last_value FROM t_sent_seq"), 500000);
}

Test(table_output, a_table_that_refuses_everything_holds_the_run_early) {
    darn_use_release();
    sql("CREATE TABLE t (n int CHECK (n <= 5))");
    WRITE_JOB("job.input, job.output = darn.range(1, 10100), {table = 't', mode = 'append'}\n"
              "function job.map(n, emit) emit(n) end");
    expect_not_in(darn(EXIT_HELD, "run job.lua").err, "COPY");
    expect_load("10005 = 5 + 10000 + 0");
    darn(EXIT_HELD, "skip E1");
    expect_load("10100 = 5 + 95 + 10000");
}

static void expect_refusal(const char *output, const char *words) {
    shell("echo 'return {input = require(\"darn\").range(1, 1), map = print, output = {%s}}' "
          ">job.lua",
          output);
    expect_in(darn(EXIT_REFUSED, "run job.lua").err, words);
}

Test(table_output, what_cannot_work_is_refused_before_any_work) {
    sql("CREATE TABLE t (id int PRIMARY KEY, n int); CREATE VIEW v AS TABLE t; "
        "CREATE TABLE children (id int REFERENCES t ON DELETE CASCADE); CREATE USER visitor");
    expect_refusal("table = \"t\"", "output.mode must be");
    expect_refusal("mode = \"append\"", "name one in output.table");
    expect_refusal("table = \"t\", mode = \"upsert\"", "needs output.key");
    expect_refusal("table = \"T\", mode = \"append\"", "has no table 'T'");
    expect_refusal("table = \"v\", mode = \"append\"", "not an ordinary table");
    expect_refusal("table = \"t\", mode = \"append\", columns = {\"m\"}",
                   "no column 'm' that can be written; it has \"id\", \"n\"");
    expect_refusal("table = \"t\", mode = \"upsert\", key = {\"n\"}", "CREATE UNIQUE INDEX");
    expect_refusal("table = \"t\", mode = \"replace\"", "those of children");
    expect_refusal("table = \"t\", mode = \"append\", connection = \"user=visitor\"",
                   "grant INSERT");
    expect_refusal("table = \"t\", mode = \"append\", connection = \"password=x\"", "darn.secret");
    expect_in(darn(EXIT_DONE, "runs --json").out, "[]");
}

Test(table_output, a_password_is_used_and_never_stored) {
    sql("CREATE USER guarded SUPERUSER PASSWORD 'open sesame'; CREATE TABLE t (id int); INSERT "
        "INTO t VALUES (1)");
    setenv("DATABASE", "postgresql://guarded:open%20sesame@/postgres", true);
    WRITE_JOB("job.input = darn.pg.table({table = 't', connection = darn.secret('DATABASE')})\n"
              "job.output = {table = 't', mode = 'append', connection = darn.secret('DATABASE')}\n"
              "function job.map(row, emit) emit(row) end");
    darn(EXIT_DONE, "run job.lua");
    expect_text(sql("TABLE t"), "1\n1");
    expect_text(shell("grep -rl sesame \"${DARN_HOME:-.darn}\" | wc -l"), "0");
}

Test(table_output, an_upsert_finds_a_refused_row_without_a_search) {
    sql("CREATE TABLE t (n int PRIMARY KEY CHECK (n %% 100 <> 37)); CREATE SEQUENCE merges; "
        "CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN PERFORM nextval('merges'); RETURN NULL; END $$; "
        "CREATE TRIGGER tick BEFORE INSERT ON t EXECUTE FUNCTION tick()");
    WRITE_JOB("job.input = darn.range(1, 5000) function job.map(n, emit) emit({n = n}) end\n"
              "job.output = {table = 't', mode = 'upsert', key = {'n'}}");
    darn(EXIT_HELD, "run job.lua");
    expect_load("5000 = 4950 + 50 + 0");
    cr_assert_lt(sql_number("SELECT last_value FROM merges"), 50L * 4);
    darn(EXIT_DONE, "skip E1");
    expect_text(sql("SELECT count(*) FROM t"), "4950");
}

Test(table_output, a_field_without_a_column_is_named) {
    sql("CREATE TABLE t (n int, name text)");
    WRITE_JOB("job.input, job.output = darn.range(1, 1), {table = 't', mode = 'append'}\n"
              "function job.map(n, emit) emit({n = n, Name = 'a'}) end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 1").err, "public.t has no column 'Name'");
}
