/* The limits of docs/limits.md that take a web server or PostgreSQL to reach. */
#include "tests/e2e/services/postgres_rig.h"
#include "tests/e2e/services/web_rig.h"

enum { CAP_SECONDS = 10 };

TestSuite(http_limits, .init = web_setup, .fini = web_teardown, .timeout = 120);

Test(http_limits, a_call_raises) {
    const char *const calls[][2] = {
        {"get(site .. '/bytes/33554433')", "the response is over 32 MB"},
        {"get(site .. '/headers/257')", "the response's headers are too large"},
        {"get(site .. ('/redirect/302/'):rep(11) .. '/echo')", "keeps redirecting"},
        {"get(site, {max_bytes = (1 << 30) + 1})", "'max_bytes' must be"},
        {"get(site, {retries = 101})", "from 0 to 100"},
        {"get(site, {timeout = 86401})", "up to a day"},
        {"all({site}, {concurrency = 129})", "from 1 to 128"},
    };
    darn_cap(128, CAP_SECONDS);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        write_job("job.input = darn.range(1, 1) local site = os.getenv('SITE')\n"
                  "function job.map() darn.http.%s end",
                  calls[i][0]);
        expect_in(darn(EXIT_HELD, "run job.lua -w 1").err, calls[i][1]);
    }
}

Test(http_limits, a_result_that_s3_does_not_take_is_kept) {
    darn_cap(128, CAP_SECONDS);
    forget_variables("AWS_*");
    setenv("HOME", scratch_make_folder("home"), true);
    setenv("AWS_ENDPOINT_URL_S3", shell("echo $SITE/bucket"), true);
    setenv("AWS_ACCESS_KEY_ID", "the-id", true);
    setenv("AWS_SECRET_ACCESS_KEY", "the-key", true);
    write_job("job.input = darn.range(1, 100) function job.map(n, emit) emit(n) end");
    expect_in(darn(EXIT_FAILED, "run job.lua -w 1 -o s3://bucket/out.tsv").err, "EntityTooLarge");
    expect_accounts("map", "100 = 100 + 0 + 0 + 0");
}

TestSuite(pg_limits, .init = postgres_setup, .fini = postgres_teardown, .timeout = 120);

Test(pg_limits, a_write_through_a_second_connection_parks_its_record) {
    darn_cap(64, CAP_SECONDS);
    sql("CREATE TABLE t (n int)");
    write_job("job.input = darn.range(1, 3) local other = darn.pg.connect('application_name=b')\n"
              "function job.map(n) darn.pg.execute('INSERT INTO t VALUES ($1)', n)\n"
              "  if n == 2 then other.execute('INSERT INTO t VALUES (0)') end end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 1 --split-size 3").err,
              "has written through another PostgreSQL connection");
    expect_text(sql("SELECT array_agg(n ORDER BY n) FROM t"), "{1,3}");
}

/* Loads `count` rows into t, which must hold the run. Returns the rows that were read and parked.
 */
static const char *load(unsigned count, const char *row) {
    darn_cap(400, CAP_SECONDS);
    write_job("job.input, job.output = darn.range(1, %u), {table = 't', mode = 'append'}\n"
              "local megabyte = ('x'):rep(1 << 20) function job.map(n, emit) emit(%s) end",
              count, row);
    darn(EXIT_HELD, "run job.lua -w 1");
    return darn_json("status", ".phases[] | select(.name == \"load\") | [.read, .parked]");
}

Test(pg_limits, a_load_stops_at_256_events) {
    sql("CREATE TABLE t (n int%s)", shell("seq -f ', CHECK (n <> %%g)' 300"));
    expect_text(load(300, "n"), "[256,256]");
}

Test(pg_limits, a_load_stops_at_64_mb_of_refused_rows) {
    sql("CREATE TABLE t (n int CHECK (n < 0), text text)");
    expect_text(load(70, "{n, megabyte}"), "[64,64]");
}

Test(pg_limits, rows_wait_for_later_ones_only_up_to_64_mb) {
    sql("CREATE TABLE t (id int PRIMARY KEY CHECK (id < 70), next int REFERENCES t, text text)");
    expect_text(load(70, "{n, 69, megabyte}"), "[64,64]");
    expect_in(darn_json("events", ".[0].message"), "23503");
}
