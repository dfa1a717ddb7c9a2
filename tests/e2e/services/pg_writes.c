/* A job's writes land once, whatever becomes of its records. */
#include "tests/e2e/engine_rig.h"
#include "tests/e2e/services/postgres_rig.h"

static void setup(void) {
    postgres_setup();
    sql("CREATE TABLE t (n int)");
}

TestSuite(pg_writes, .init = setup, .fini = postgres_teardown, .timeout = 120);

#define INSERT "darn.pg.execute('INSERT INTO t VALUES ($1)', n) "

static void expect_rows(const char *expected) {
    expect_text(sql("SELECT array_agg(n ORDER BY n) FROM t"), expected);
}

Test(pg_writes, a_parked_record_leaves_none) {
    write_job("job.input = darn.range(1, 7) function job.map(n) " INSERT
              "if exists('fixed') then return end "
              "if n == 1 or n == 3 then pcall(darn.pg.query, 'SELECT 1 / 0') error('no') end "
              "if n == 4 then pcall(darn.pg.query, 'SELECT pg_sleep(100)') end "
              "if n == 6 then os.execute('kill -9 $PPID') end end");
    expect_in(darn(EXIT_HELD, "run job.lua -w 1 --split-size 7 --timeout 1").err, "timed out");
    expect_rows("{2,5,7}");
    scratch_write("fixed", "");
    darn(EXIT_DONE, "retry");
    expect_rows("{1,2,3,4,5,6,7}");
}

Test(pg_writes, repeating_them_must_be_asked_for_and_checking_makes_none) {
    write_job("job.input = darn.range(1, 3) function job.map(n) assert(n ~= 2) " INSERT "end");
    darn(EXIT_HELD, "run job.lua --split-size 3");
    expect_in(darn(EXIT_REFUSED, "retry --from-start").err, "--repeat-writes");
    expect_in(darn(EXIT_REFUSED, "retry --partitions").err, "--repeat-writes");

    postgres_stop();
    edit_file("job.lua", "', n)", "', n * 10)");
    const char *said = darn(EXIT_REFUSED, "patch").err;
    expect_in(said, "INSERT INTO t VALUES ($1)");
    expect_in(said, "'10'");
    expect_in(darn(EXIT_REFUSED, "patch --redo").err, "--repeat-writes");
    edit_file("job.lua", "n * 10", "n");
    edit_file("job.lua", "assert(n ~= 2)", "");
    expect_in(darn(EXIT_DONE, "patch").err, "same output");
    postgres_start();

    darn(EXIT_DONE, "retry");
    expect_rows("{1,2,3}");
    darn(EXIT_DONE, "retry --from-start --repeat-writes");
    expect_rows("{1,1,2,2,3,3}");
}

Test(pg_writes, the_debuggers_commit_can_ask_to_repeat_them) {
    write_job("job.input = darn.range(1, 2) function job.map(n) assert(n ~= 2) " INSERT "end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 2");
    edit_file("job.lua", "assert(n ~= 2)", "");
    darn_fed("commit --redo --repeat-writes\n", EXIT_DONE, "debug E1");
    expect_rows("{1,1,2}");
}

Test(pg_writes, workers_that_want_the_same_rows_take_turns) {
    sql("CREATE TABLE totals (k int PRIMARY KEY, n int)");
    write_job("job.input = darn.range(0, 199) function job.map(n) "
              "darn.pg.execute('INSERT INTO totals VALUES ($1, 1) ON CONFLICT (k) DO UPDATE "
              "SET n = totals.n + 1', (n + n // 100) %% 2) "
              "if n %% 100 == 0 then gate('at' .. n) end end");
    struct background *run = darn_start("run job.lua -w 2 --split-size 100");
    gate_await("at0");
    gate_await("at100");
    gate_open("at0");
    gate_open("at100");
    darn_finish(run, EXIT_DONE);
    expect_text(sql("SELECT n FROM totals"), "100\n100");
    cr_assert_gt(count_logged("rolled back and runs again"), 0);
}

Test(pg_writes, a_lost_connection_reruns_the_stretch_a_bounded_number_of_times) {
    write_job("job.input = darn.range(1, 3) function job.map(n) " INSERT
              "if n == 2 and not exists('fixed') then "
              "pcall(darn.pg.query, 'SELECT pg_terminate_backend(pg_backend_pid())') end end");
    expect_in(darn(EXIT_HELD, "run job.lua --split-size 3").err, "57P01");
    cr_assert_eq(count_logged("rolled back and runs again"), 7);
    expect_rows("");
    scratch_write("fixed", "");
    darn(EXIT_DONE, "retry");
    expect_rows("{1,2,3}");
}

Test(pg_writes, a_deferred_constraint_is_pinned_to_its_record) {
    sql("INSERT INTO t VALUES (2); ALTER TABLE t ADD UNIQUE (n) DEFERRABLE INITIALLY DEFERRED");
    write_job("job.input = darn.range(1, 3) function job.map(n) " INSERT "end");
    expect_in(darn(EXIT_HELD, "run job.lua --split-size 3").err, "Key (n)=(2) already exists");
    expect_accounts("map", "3 = 2 + 0 + 1 + 0");
    expect_rows("{1,2,3}");
}

Test(pg_writes, a_large_output_is_kept_whole_by_the_master) {
    write_job(
        "job.input = darn.range(1, 3) function job.map(n, emit) " INSERT
        "for key = 1, 100 do emit(key, ('x'):rep(70000)) end end "
        "function job.reduce(key, values, emit) assert(exists('fixed')) "
        "local bytes = 0 for value in values do bytes = bytes + #value end emit(key, bytes) end");
    darn(EXIT_HELD, "run job.lua --split-size 3");
    shell("rm -r .darn/*/workers && touch fixed");
    darn(EXIT_DONE, "retry >result");
    expect_text(shell("grep -c '\t210000$' result"), "100");
    expect_rows("{1,2,3}");
}

Test(pg_writes, a_corrected_file_is_not_written_again_unasked) {
    scratch_write("in.txt", "1\n2\nx\n");
    write_job("function job.map(n) " INSERT "end");
    darn(EXIT_HELD, "run job.lua in.txt");
    scratch_write("in.txt", "1\n2\n33\n");
    expect_in(darn(EXIT_REFUSED, "retry --partitions").err, "--repeat-writes");
    sql("TRUNCATE t");
    darn(EXIT_DONE, "retry --partitions --repeat-writes");
    expect_rows("{1,2,33}");
}

Test(pg_writes, a_failed_write_elsewhere_costs_no_other_row) {
    sql("CREATE TABLE u (n int PRIMARY KEY)");
    write_job(
        "job.input = darn.range(1, 5) local other = darn.pg.connect('application_name=b') "
        "function job.map(n) " INSERT "if n %% 2 == 0 then return end "
        "assert(select(2, pcall(other.execute, 'INSERT INTO u VALUES (1), (1)')):find('23505')) "
        "assert(#other.query('TABLE u') == 0) end");
    darn(EXIT_DONE, "run job.lua --split-size 5");
    expect_rows("{1,2,3,4,5}");
}

Test(pg_writes, a_lost_session_is_set_up_again) {
    sql("CREATE SCHEMA s; CREATE TABLE s.t (n int)");
    write_job("job.input = darn.range(1, 1) local other = darn.pg.connect('application_name=b') "
              "function job.setup() darn.pg.execute('SET search_path = s') darn.pg.execute('SET "
              "application_name = a') end "
              "function job.map(n) "
              "  while not exists('cut') and #other.query([[SELECT pg_terminate_backend(pid), "
              "    pg_stat_clear_snapshot() FROM pg_stat_activity WHERE application_name = 'a']]) "
              "> 0 do end "
              "  io.open('cut', 'w'):close() " INSERT "end");
    darn(EXIT_DONE, "run job.lua -w 1");
    expect_text(sql("SELECT (SELECT count(*) FROM s.t), (SELECT count(*) FROM public.t)"), "1|0");
}

Test(pg_writes, they_outlast_a_crash_of_a_server_that_commits_lazily) {
    sql("ALTER SYSTEM SET wal_writer_delay = '10s'");
    sql("ALTER SYSTEM SET synchronous_commit = off");
    postgres_stop();
    postgres_start();
    write_job("job.input = darn.range(1, 3) function job.map(n) " INSERT "end");
    darn(EXIT_DONE, "run job.lua");
    postgres_crash();
    postgres_start();
    expect_rows("{1,2,3}");
}

Test(pg_writes, each_sqlstate_is_its_own_event) {
    write_job("job.input = darn.items{'x', 1 << 40, 'y'} function job.map(n) " INSERT "end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 3");
    expect_text(darn_json("events", "map(.count)"), "[2,1]");
    expect_in(darn_fed("quit\n", EXIT_DONE, "debug E2 2>&1").out, "matched");
}
