/* What nodes record, as the ready queries and `darn trace` show it. */
#include "debugger/query/ready.h"
#include "tests/e2e/engine_rig.h"

#include <signal.h>

TestSuite(traces, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

/* The query's rows, passed through an awk program. No rule may have dropped a binding. */
static const char *ask(const char *query, const char *awk) {
    struct ending ending = darn(EXIT_DONE, "query %s", query);
    expect_not_in(ending.err, "dropped");
    scratch_write("rows.tsv", ending.out);
    return shell("awk -F '\\t' '%s' rows.tsv", awk);
}

/* Four map tasks, of which the third holds for a repair and the last naps. Key 0 is hot. */
static void run_with_a_repair(void) {
    write_job("job.input = darn.range(1, 400)\n"
              "function job.map(n, emit)\n"
              "  darn.span('check', function() assert(n ~= 250, 'bad record') end)\n"
              "  if n == 400 then darn.span('nap', darn.span, 'inner', darn.sleep, 0.4) end\n"
              "  if n %% 100 == 0 then print('reached ' .. n) darn.count('hundreds') end\n"
              "  emit(n > 20 and 0 or n, ('x'):rep(100))\n"
              "end\n"
              "function job.reduce(key, _, emit) emit(key) end");
    darn(EXIT_HELD, "run job.lua -w 2 --split-size 100 --partitions 4");
    edit_file("job.lua", "n ~= 250", "n");
    darn(EXIT_DONE, "patch --retry");
}

static void expect_paths(void) {
    expect_text(ask("path 'map 3'", "$5 !~ /span/ { sub(/w[12]/, \"w\", $4); print $4, $5 }"),
                "master schedule\nw run start\nw run end\nmaster commit\n"
                "master schedule\nw run start\nw run end\nmaster commit");
    expect_text(ask("path", "$5 !~ /join/ { print $5 }"), "submit\nheld\npatch v2\nretry\ndone");
    const char *length = ask("path", "$5 == \"done\" { print $3 }");
    expect_text(ask("critical-path", "{ ms += 1000 * $2 } END { printf \"%.0f\", ms }"), length);
    expect_text(shell("cut -f 3,5 rows.tsv | grep -o 'patch v2\\|^output 1.commit'"),
                "patch v2\noutput 1\tcommit");
    expect_text(ask("slow-paths 0", "/map [34]/ { print $2, $3 | \"sort\" }"), "map 3 2\nmap 4 1");
    expect_text(ask("slow-paths 100", "1"), "");
}

static void expect_totals(void) {
    expect_text(
        ask("operations", "!/^fetch/ { print $1, $2 }"),
        "map task 5\noutput task 1\nreduce task 4\nspan check 401\nspan inner 1\nspan nap 1");
    expect_text(shell("awk -F '\\t' '/nap/ { print ($5 >= 400) }' rows.tsv"), "1");
    expect_text(
        ask("nodes", "{ n += $2; if ($4 > most) most = $4 } END { print n, (most >= 0.4) }"),
        "10 1");
    expect_text(ask("skew", "/^map.records/ { print $3, $4, $5 } /bytes/ { print $1, ($6 > 3) }"),
                "4 100 100\nreduce 1");
    expect_text(ask("compare", "{ print $1, $2, $3, $6 == \"\" }"), "map 399 1 1");
    expect_text(ask("grep 'reached [34]'", "{ print $2, $4 | \"sort\" }"),
                "job reached 300\njob reached 400");
    expect_text(
        ask("'input r. output o. o(@F, E, T, N) :- r(@M, F), Event{@M, event: E, task: T, "
            "records: N}. o(@F, C, \"\", sum<N>) :- r(@M, F), Counter{@M, name: C, value: N}.'",
            "1"),
        "E1\tmap 3\t1\nhundreds\t\t4");
}

static void expect_load(void) {
    expect_text(ask("cpu", "/map 4/ { print ($4 + $5 + $6 <= 100.2) }"), "1");
    const char *nap = ask("window", "/map 4/ { print $1 + 0.2, $1 + 0.2 }");
    expect_text(shell("wc -l <rows.tsv"), "10");
    char *query = memory_format("window %s", nap);
    expect_text(ask(query, "/map 4|reduce/ { print $4, ($6 < 50), ($9 != \"\") }"), "map 4 1 1");
    free(query);
}

static void expect_chrome_trace(void) {
    darn(EXIT_DONE, "trace >trace.json");
    const char *filter =
        ".traceEvents | map(select(.name == (\"map 4\", \"nap\", \"inner\") and .ph == \"X\")) as "
        "[$a, $b, $c] | [$a.name, $b.name, $c.name, $a.tid == $c.tid, $a.ts <= $b.ts, "
        "$b.ts + $b.dur <= $a.ts + $a.dur, $c.dur >= 400000, (map(.ph) | unique | add), "
        "(map(select(.cat == \"task\").args.records) | add)]";
    const char *found = shell("jq -c '%s' trace.json", filter);
    expect_in(found, "[\"map 4\",");
    expect_in(found, "true,true,true,true,\"CMXi\",422]");
}

Test(traces, the_ready_queries_tell_of_a_repaired_run) {
    run_with_a_repair();
    expect_paths();
    expect_totals();
    expect_load();
    expect_chrome_trace();
}

Test(traces, two_runs_are_compared) {
    write_job("job.input = darn.range(1, 4) job.params = { nap = 0 }\n"
              "function job.map() darn.sleep(darn.params.nap / 1000) end");
    darn(EXIT_DONE, "run job.lua -w 1");
    darn(EXIT_DONE, "run job.lua -w 1 -p nap=100");
    expect_text(ask("compare 1 2", "/^map/ { print $2, $3, ($5 >= 100000), ($8 < $5) }"),
                "4 4 1 1");
}

Test(traces, a_worker_that_waits_is_named_and_its_alert_clears_once_it_is_repaired) {
    darn_copy("samples/slow_disk.lua samples/waiting.ndlog");
    darn(EXIT_DONE, "run slow_disk.lua -w 2 --detach");
    darn(EXIT_DONE, "eval --on w2 'darn.setenv(\"DISK_DELAY\", \"0.1\")'");
    struct background *alerts = darn_start(
        "query waiting.ndlog --follow --on-alert 'echo $DARN_MESSAGE $DARN_STATE >>alerts.txt'");
    WAIT_UNTIL(scratch_exists("alerts.txt"));
    WAIT_UNTIL(!strcmp(ask("stragglers", "{ print $1, $2, ($5 < 25), $9 }"), "w2 map 1 waiting"));
    expect_text(ask("config-drift", "{ print $1, $2, $4 }"),
                "env.DISK_DELAY (unset) w1\nenv.DISK_DELAY 0.1 w2");

    darn(EXIT_DONE, "eval --on w2 'darn.setenv(\"DISK_DELAY\", nil)'");
    WAIT_UNTIL(strstr(scratch_read("alerts.txt"), "cleared"));
    expect_text(scratch_read("alerts.txt"), "w2 raised\nw2 cleared\n");
    expect_text(ask("operations --on w2", "/^span read/ { print ($5 >= 100) }"), "1");
    expect_state("running");
    darn_signal(alerts, SIGINT);
    darn_finish(alerts, ANY_STATUS);
    darn(EXIT_DONE, "cancel");
    WAIT_UNTIL(darn_is_idle());
}

Test(traces, a_killed_executor_leaves_its_attempt_and_secrets_leave_their_masks) {
    setenv("TOKEN", "hunter2-swordfish", true);
    setenv("TZ", "hunter2-swordfish", true);
    write_job("job.input = darn.range(1, 1) local token = darn.secret('TOKEN')\n"
              "function job.map()\n"
              "  if not exists('died') then io.open('died', 'w'):close() os.execute('kill -9 "
              "$PPID') end\n"
              "  for i = 1, 150 do darn.span(i == 1 and token or 'name ' .. i, type, 0) end\n"
              "  print(token)\n"
              "end");
    darn(EXIT_DONE, "run job.lua -w 1");
    expect_text(ask("window", "/map/ && !seen[$5]++ { print $5 }"), "crashed\ndone");
    expect_text(ask("operations", "/secret|other/ { print $1, $2 }"),
                "span (other) 50\nspan <secret TOKEN> 1");
    expect_text(ask("grep TOKEN", "{ print $4 }"), "<secret TOKEN>");
    expect_text(shell("grep -rl swordfish . || true"), "");
}

static size_t count_rules(const char *query) {
    return count_in(ready_find(query)->text, ":-");
}

Test(traces, the_queries_of_the_d3_paper_are_as_short_as_there) {
    cr_assert_eq(count_rules("grep"), 1);
    cr_assert_eq(count_rules("path"), 6);
    cr_assert_eq(count_rules("cpu"), 3);
}
