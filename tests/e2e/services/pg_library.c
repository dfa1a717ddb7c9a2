/* What darn.pg sends and gives back. */
#include "tests/e2e/engine_rig.h"
#include "tests/e2e/services/postgres_rig.h"

TestSuite(pg_library, .init = postgres_setup, .fini = postgres_teardown, .timeout = 120);

/* `checks` is one record, with `pg`, and fails(words, f, ...) for a call that must raise. */
static void check_in_record(const char *checks) {
    write_job("job.input = darn.range(1, 1) local pg = darn.pg "
              "local function fails(words, ...) local ok, why = pcall(...) "
              "  if ok or not why:find(words, 1, true) then error(tostring(why), 2) end end "
              "function job.map()\n%s\nend",
              checks);
    darn(EXIT_DONE, "run job.lua -w 1");
}

Test(pg_library, values_keep_their_types_and_text_stays_text) {
    check_in_record(
        "local r = pg.query([[SELECT $1::bigint i, $2::float8 f, $3::numeric n, $4::bool b, "
        "  $5::text t, $6::bytea y, $7::jsonb j, $8::text[] a, $9::int z, $10::int w, "
        "  '[0:1][1:1]={{1},{NULL}}'::int[] m, date '2018-03-02' d]], math.mininteger, 0.1, "
        "  '1.100000000000000000000001', false, [['); DROP --\\]], pg.bytea('\\0\\255'), "
        "  '{\"id\": 1618065507111835497}', {'NULL', darn.null, 'a,\"\\\\}', ''}, nil, 6 / 2)[1]\n"
        "assert(r.i == math.mininteger and r.f == 0.1 and r.n == '1.100000000000000000000001')\n"
        "assert(r.b == false and r.t == [['); DROP --\\]] and r.y == '\\0\\255' and r.w == 3)\n"
        "assert(r.j.id == 1618065507111835497 and r.z == darn.null and r.d == '2018-03-02')\n"
        "assert(r.a[1] == 'NULL' and r.a[2] == darn.null and r.a[3] == 'a,\"\\\\}' and #r.a == 4)\n"
        "assert(r.m[1][1] == 1 and r.m[2][1] == darn.null and #pg.query('SELECT 1 WHERE false') == "
        "0)\n"
        "assert(pg.identifier('a\"b', 'c') == '\"a\"\"b\".\"c\"')\n"
        "fails('parameter $1 holds a NUL', pg.query, 'SELECT $1::text', 'a\\0b')\n"
        "fails('darn.json.encode', pg.query, 'SELECT $1::json', {a = 1})\n"
        "fails('two columns are named', pg.query, 'SELECT 1 a, 2 a')\n"
        "fails('division by zero (SQLSTATE 22012)', pg.query, 'SELECT 1 / 0')\n"
        "fails('use darn.pg.copy', pg.execute, 'COPY pg_class TO STDOUT')");
}

/* localedef writes a locale that lacks most categories, but exits with 1. */
Test(pg_library, a_float_keeps_its_fraction_under_a_locale_with_a_decimal_comma) {
    scratch_write(
        "comma.txt",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    shell("localedef -c -i ./comma.txt ./comma 2>/dev/null; test -f comma/LC_NUMERIC");
    setenv("LOCPATH", scratch_path("."), true);
    darn_use_release(); /* Under LOCPATH, the C library's newlocale() leaks. */
    check_in_record("assert(os.setlocale('comma', 'numeric'))\n"
                    "assert(pg.query('SELECT $1::float8 f', 3 / 2)[1].f == 3 / 2)");
}

Test(pg_library, an_ambiguous_date_is_refused_only_where_it_would_be_read_as_a_date) {
    sql("CREATE DOMAIN day AS date; CREATE TABLE t (d day, note char(10))");
    check_in_record(
        "local date, why = '03/02/2024', \"the date '03/02/2024' is ambiguous\"\n"
        "fails(why, pg.execute, 'INSERT INTO t (note, d) VALUES ($1, $2)', date, date)\n"
        "fails(why, pg.rows, 'SELECT $1::timestamp[]', {date .. ' 10:00'})\n"
        "fails(why, pg.copy, 't', {'note', 'd'}, {{date, '2024-02-03'}, {'', date}})\n"
        "pg.copy('t', {'note', 'd'}, {{date, '2024-02-03'}})\n"
        "pg.execute([[INSERT INTO t VALUES (to_date($1, 'DD/MM/YYYY'), $2)]], date, date)");
    expect_text(sql("TABLE t"), "2024-02-03|03/02/2024\n2024-02-03|03/02/2024");
    write_job("job.input = darn.pg.table({query = 'SELECT * FROM t WHERE d = $1', "
              "params = {'03/02/2024'}}) job.map = print");
    expect_in(darn(EXIT_REFUSED, "run job.lua").err, "is ambiguous");
}

Test(pg_library, rows_stream_into_a_copy_that_succeeds_or_fails_whole) {
    sql("CREATE TABLE \"T t\" (n int PRIMARY KEY, s text)");
    check_in_record(
        "local source = pg.rows([[SELECT n, repeat(E'\\t\\\\N\\n', 600) s FROM generate_series(1, "
        "$1) n]], 2500)\n"
        "assert(pg.copy('public.T t', {'n', 's'}, source) == 2500)\n"
        "for row in pg.rows('SELECT * FROM \"T t\" ORDER BY n') do\n"
        "  assert(row.s == ('\\t\\\\N\\n'):rep(600)) if row.n == 1001 then break end end\n"
        "assert(#pg.query([[SELECT name FROM pg_cursors WHERE name <> '']]) == 0)\n"
        "fails('Key (n)=(7) already exists', pg.copy, 'T t', {'n'}, {{9000}, {7}})\n"
        "fails(\"row 1 has no 's'\", pg.copy, 'T t', {'n', 's'}, {{n = 9000, z = 1}})\n"
        "assert(pg:copy('T t', {'n', 's'}, {{9001}, {9002, ''}}) == 2)");
    expect_text(sql("SELECT count(*), count(s), max(n) FROM \"T t\""), "2502|2501|9002");
}

Test(pg_library, a_records_own_transaction_stays_within_it) {
    sql("CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE u (n int)");
    check_in_record(
        "local function put(n) return pg.execute('INSERT INTO t VALUES ($1)', n) end\n"
        "put(1) fails('23505', put, 1) put(2)\n"
        "pg.execute('BEGIN') put(3) pg.execute('rollback')\n"
        "pg.execute('BEGIN') put(4) pg.execute('; /* /* */ */ COMMIT WORK;')\n"
        "pg.execute('BEGIN') put(5) fails('23505', put, 1) pg.execute('COMMIT')\n"
        "fails('multiple commands', pg.execute, 'SELECT 1; COMMIT')\n"
        "fails('darn manages', pg.execute, 'COMMIT AND CHAIN')\n"
        "local other = pg.connect('dbname=postgres')\n"
        "assert(#other.query('SELECT n FROM t') == 0)\n"
        "fails('another PostgreSQL connection', other.execute, 'INSERT INTO u VALUES (1)')\n"
        "pg.execute('SET search_path = nowhere')");
    expect_text(sql("SELECT array_agg(n ORDER BY n), (SELECT count(*) FROM u) FROM t"),
                "{1,2,4}|0");
}

Test(pg_library, sessions_are_kept_and_start_clean_and_reading_leaves_no_trace) {
    write_job("job.input = darn.range(1, 3) job.combine = 'sum' function job.map(n, emit) "
              "local row = darn.pg.query([[SELECT pg_backend_pid() p, current_setting('work_mem') "
              "m]])[1] "
              "darn.pg.execute([[SET work_mem = '77MB']]) emit(row.p .. ' ' .. row.m, 1) end");
    expect_in(darn(EXIT_DONE, "run job.lua -w 1 --split-size 1").out, " 4MB\t3\n");
    expect_text(sql("SELECT to_regclass('darn_commits') IS NULL"), "t");
    darn(EXIT_DONE, "retry --from-start");

    darn(EXIT_DONE, "eval 'darn.pg.execute(\"CREATE TABLE t (n int); INSERT INTO t VALUES (1)\")'");
    expect_in(darn(ANY_STATUS, "eval 'darn.pg.execute(\"BEGIN; DELETE FROM t\")'").err,
              "rolled back");
    expect_text(sql("SELECT n FROM t"), "1");
}

Test(pg_library, only_records_write_and_setup_may_create) {
    sql("CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
    write_job(
        "darn.pg.execute('DELETE FROM t') job.input = darn.range(1, 1) function job.map() end");
    expect_in(darn(EXIT_REFUSED, "run job.lua").err, "so it may only read");
    write_job("job.input = darn.items(darn.pg.query('SELECT n FROM t')) function job.map() end "
              "function job.setup() darn.pg.execute('TRUNCATE t') end");
    expect_in(darn(EXIT_HELD, "run job.lua").err, "setup runs many times");
    expect_text(sql("SELECT n FROM t"), "1");

    write_job("job.input = darn.range(1, 8) local kept = {} "
              "function job.setup() darn.pg.execute('CREATE TABLE IF NOT EXISTS u (n int)') end "
              "function job.map(n) kept[#kept + 1] = {n} end "
              "function job.teardown() darn.pg.copy('u', {'n'}, kept) end");
    darn(EXIT_DONE, "run job.lua --sample 3");
    expect_text(sql("SELECT to_regclass('u') IS NULL"), "t");
    darn(EXIT_DONE, "run job.lua -w 4 --split-size 1");
    expect_text(sql("SELECT count(*), sum(n) FROM u"), "8|36");
}

Test(pg_library, a_refused_password_holds_early_and_is_never_shown) {
    sql("CREATE USER guarded PASSWORD 'right'");
    write_job("job.input = darn.range(1, 500) function job.map() "
              "darn.pg.connect(darn.secret('DB')).query('SELECT 1') end");
    setenv("DB", "user=guarded password=hunter2", true);
    const char *said = darn(EXIT_HELD, "run job.lua -w 1 --split-size 500").err;
    expect_in(said, "password authentication failed");
    expect_accounts("map", "10 = 0 + 0 + 10 + 0");
    setenv("DB", "postgresql://guarded:x@hunter2@/postgres", true);
    said = darn(EXIT_HELD, "run job.lua -w 1 --split-size 500").err;
    expect_in(said, "malformed");
    expect_not_in(said, "hunter2");
    shell("! grep -r hunter2 .darn");
}
