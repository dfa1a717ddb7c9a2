#include "core/base/memory.h"
#include "tests/support/cap.h"
#include "tests/unit/adapter_rig.h"

#include <time.h>
#include <utime.h>

TestSuite(adapter_kinds, .init = adapter_rig_setup, .fini = adapter_rig_teardown, .timeout = 60);

/* 2024-03-04 14:05:09 UTC, and an hour later. */
#define MOMENT "1709561109"
enum { WRITTEN_SECONDS = 1709564709 };

static void write_aged(const char *name, const char *text) {
    scratch_write(name, text);
    cr_assert_eq(utime(name, &(struct utimbuf){WRITTEN_SECONDS, WRITTEN_SECONDS}), 0);
}

Test(adapter_kinds, plain_lines_get_their_time_and_level) {
    static const char *const CASES[][2] = {
        {"2024-03-04T14:05:09.250Z ERROR disk full", MOMENT "250|error\n"},
        {"2024-03-04 15:05:09,007 +0100 WARNING root: low", MOMENT "007|warn\n"},
        {"2024-03-04 14:05:09 -12 degrees, and no error found", MOMENT "000|null\n"},
        {"2024-03-04 14:05:09.5 UTC [81] FATAL:  no such role", MOMENT "500|fatal\n"},
        {"2024/03/04 14:05:09 [crit] 7#7: out of files", MOMENT "000|fatal\n"},
        {"[Mon Mar 04 14:05:09.123456 2024] [core:notice] up", MOMENT "123|notice\n"},
        {"::1 - - [04/Mar/2024:09:05:09 -0500] \"GET /ERROR/x\" 200", MOMENT "000|null\n"},
        {"Mar  4 14:05:09 web sshd[7]: closed", MOMENT "000|null\n"},
        {"Dec 31 23:59:59 web cron: last year", "1704067199000|null\n"},
        {"E0304 14:05:09.001000 12 pod.go:7] lost", MOMENT "001|error\n"},
        {"{\"level\":\"info\",\"time\":\"2024-03-04T14:05:09Z\"}", MOMENT "000|info\n"},
        {"time=2024-03-04T14:05:09Z level=debug msg=ERROR", MOMENT "000|debug\n"},
        {MOMENT ".042 17 10.0.0.1 TCP_MISS", MOMENT "042|null\n"},
        {"\x1b[2m2024-03-04T14:05:09Z\x1b[0m \x1b[1;33mWARN\x1b[0m low", MOMENT "000|warn\n"},
        {"2024-02-30 14:05:09 INFO no such day", "null|info\n"},
        {"04.03.2024 14:05:09,120 INFO in Vienna", MOMENT "120|info\n"},
        {"4.03.2024 14:05:09 INFO in Vienna", MOMENT "000|info\n"},
        {"v4.3.24 1.2.3 14:05:09 versions", "null|null\n"},
        {"2024-03-04 02:05:09 PM INFO after lunch", MOMENT "000|info\n"},
        {"2024-03-04 14:05:09 PM: suspend", MOMENT "000|null\n"},
        {"Mar 04, 2024 2:05:09 PM org.Main run", MOMENT "000|null\n"},
        {"04/03/2024 14:05:09 could be April", "null|null\n"},
        {"\tat Main.run(Main.java:7) ERROR_CODE", "null|null\n"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_aged("logs/a", CASES[i][0]);
        adapt("r", "relation r(ts: int, level: string). adapter(r, \"log\", \"a\").");
        expect_text(rows(), CASES[i][1]);
    }
}

Test(adapter_kinds, a_time_without_an_offset_is_in_the_nodes_zone) {
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    scratch_write("logs/a", "2024-03-04 15:05:09 winter\n2024-07-01 02:00:00 summer\n");
    adapt("r", "relation r(ts: int). adapter(r, \"log\", \"a\").");
    expect_text(rows(), MOMENT "000\n1719792000000\n");
}

Test(adapter_kinds, a_date_is_read_if_its_order_is_sure_and_explained_if_not) {
    scratch_write("logs/a", "day\n04.03.2024 14:05:09\n4.3.2024\n25/03/2024 14:05:09\n");
    adapt("r", "relation r(day: int). adapter(r, \"csv\", \"a\").");
    expect_text(rows(), MOMENT "000\n1709510400000\n");
    expect_in(notes(), "a:4: a date like '25/03/2024 14:05:09' may have the day or the month");
    adapt("r", "relation r(ts: int). adapter(r, \"log\", \"a\").");
    expect_text(rows(), "null\n" MOMENT "000\nnull\nnull\n");
    expect_in(notes(), "a: its dates may have the day or the month first, so ts is null");
}

Test(adapter_kinds, csv_values_take_the_declared_types) {
    scratch_write("logs/a.csv", "id,ts,load,up,note\n"
                                "00000012," MOMENT ".645,1e2,yes,\"a, \"\"b\"\"\nc\"\n"
                                "1E000005,2024-03-04 14:05:09,,,\n"
                                "short,1\n"
                                "\n"
                                "x," MOMENT "123456,fast,no,\n"
                                "y," MOMENT "123456,N/A,no,last");
    adapt("r", "relation r(line: int, id: string, ts: int, load: float, up: bool, note: string,"
               "           size: int). adapter(r, \"csv\", \"*.csv\").");
    for (int scan = 0; scan < 2; scan++) {
        expect_text(rows(), "2|00000012|" MOMENT "645|100.0|true|a, \"b\"\nc|null\n"
                            "4|1E000005|" MOMENT "000|null|null||null\n"
                            "8|y|" MOMENT "123|null|false|last|null\n");
    }
    cr_assert_eq(tally().bad_records, 2);
    expect_text(notes(), "a.csv: it has no column 'size', so that field is empty\n"
                         "a.csv:5: the row has 2 cells, but the file has 5 columns\n");
}

Test(adapter_kinds, csv_is_read_as_spreadsheets_save_it) {
    scratch_write("logs/a", "\xef\xbb\xbfLoad report\r\n\r\nHOST;CPU %\r\nn1;88,5\r\nn2;1,234\r\n");
    scratch_write("logs/b", "colour,size\nred,1\n");
    adapt("r", "relation r(host: string, cpu: float). adapter(r, \"csv\", \"*\", \"cpu=CPU %\").");
    expect_text(rows(), "n1|88.5\n");
    expect_in(notes(), "a:5: '1,234' is not clearly a float");
    expect_in(notes(), "b: no column is named after a field of r");
}

Test(adapter_kinds, csv_without_a_header_is_read_by_number) {
    scratch_write("logs/a",
                  MOMENT ".000, Linux, 8.5, \n" MOMENT ".382, Linux, 4, \n45355.586, Excel, 1, \n");
    adapt("r", "relation r(cpu: float, ts: int). adapter(r, \"csv\", \"a\", \"ts=1, cpu=3\").");
    expect_text(rows(), "8.5|" MOMENT "000\n4.0|" MOMENT "382\n");
    expect_in(notes(), "a:3: '45355.586' is not clearly a time");
}

Test(adapter_kinds, json_members_are_found_by_key_or_path) {
    scratch_write("logs/a", "{\"ID\":12,\"@t\":" MOMENT ".5,\"http\":{\"status\":\"200\"}}\n"
                            "{\"id\":123456789012345678901234,\"http.status\":404.0}\n"
                            "\n"
                            "{\"id\":[1]}\n"
                            "{\"id\":\"cut\n"
                            "{\"id\":\"a\\tb\",\"@t\":null,\"http\":7}\n");
    adapt("r", "relation r(id: string, ts: int, status: int, usr: string)."
               "adapter(r, \"jsonl\", \"a\", \"ts=@t, status=http.status\").");
    expect_text(rows(), "12|" MOMENT "500|200|\n123456789012345678901234|null|404|\n"
                        "a\tb|null|null|\n");
    cr_assert_eq(tally().bad_records, 2);
    expect_in(notes(), "a: no line has the key 'usr'");
    expect_in(notes(), "a:4: 'id' holds several values");
}

Test(adapter_kinds, groups_fill_fields_in_order) {
    scratch_write("logs/a", "GET 12\r\nGET 12\r\nnoise\r\nPUT\r\n");
    adapt("r", "relation r(verb: string, file: string, size: int, line: int)."
               "adapter(r, \"regex\", \"a\", \"^([A-Z]+) ?([0-9]+)?$\").");
    expect_text(rows(), "GET|a|12|1\nGET|a|12|2\nPUT|a|null|4\n");
    expect_text(notes(), "a:3: the line does not match the adapter's pattern\n");
}

Test(adapter_kinds, syslog_is_read_in_each_of_its_forms) {
    write_aged("logs/a", "Mar  4 14:05:09 web postfix/smtpd[71]: warning: no name\n"
                         "2024-03-04T15:05:09.250000+01:00 web kernel: [1.5] up\n"
                         "<11>Mar 04 14:05:09 web last message repeated 2 times\n"
                         "<165>1 2024-03-04T14:05:09Z db app 9 ID7 [a b=\"\\]\"][c] started\n"
                         "<14>1 - db app - - -\n");
    adapt("r", "relation r(ts: int, host: string, program: string, pid: int, level: string,"
               "           text: string). adapter(r, \"syslog\", \"a\").");
    expect_text(rows(), MOMENT "000|web|postfix/smtpd|71|warn|warning: no name\n" MOMENT
                               "250|web|kernel|null|null|[1.5] up\n" MOMENT
                               "000|web||null|error|last message repeated 2 times\n" MOMENT
                               "000|db|app|9|notice|started\n"
                               "null|db|app|null|info|\n");
}

Test(adapter_kinds, strace_gives_a_row_for_each_call_that_returns) {
    write_aged("logs/a",
               "71  14:05:09.250000 write(1, \"f(x) = 1\", 8) = 8 <0.000012>\n"
               "[pid    72] " MOMENT ".001000 read(3,  <unfinished ...>\n"
               "71  23:59:59 --- SIGCHLD {si_signo=SIGCHLD} ---\n"
               "[pid    72] " MOMENT ".002000 <... read resumed>\"\", 9) = 0 <0.5>\n"
               "71  23:59:59 access(\"/x\", R_OK) = -1 ENOENT (No such file or directory)\n"
               "     0.000071 brk(NULL)                               = 0x55d0\n"
               "exit_group(0)                           = ?\n"
               "+++ exited with 0 +++\n");
    adapt("r", "relation r(pid: int, ts: int, call: string, args: string, result: int,"
               "           error: string, seconds: float). adapter(r, \"strace\", \"a\").");
    expect_text(rows(), "71|" MOMENT "250|write|1, \"f(x) = 1\", 8|8||1.2e-05\n"
                        "72|" MOMENT "002|read|\"\", 9|0||0.5\n"
                        "71|1709510399000|access|\"/x\", R_OK|-1|ENOENT|null\n"
                        "null|null|brk|NULL|21968||null\n"
                        "null|null|exit_group|0|null||null\n");
    expect_text(notes(), "");
}

Test(adapter_kinds, xtrace_reports_fill_both_trace_tables) {
    scratch_write("logs/a",
                  "X-Trace Report ver 1.0\r\nHost: r1\r\nAgent: Job: 7\r\nLabel: start\r\n"
                  "Timestamp: " MOMENT ".645\r\nX-Trace: 00aaaaaaaa00000012\r\n\r\n\r\n"
                  "X-Trace Report ver 1.0\nX-Trace: 01AB\n\n"
                  "X-Trace Report ver 1.0\nEdge: 00000012, next\nNextHost: r2\n"
                  "Edge: 0000abcd, down\nX-Trace: 19BBBBBBBBBBBBBBBB1111111122222222");
    const char *directive = "adapter(TraceTask, \"xtrace\", \"a\").";
    adapt("TraceTask", directive);
    expect_text(rows(), "AAAAAAAA|00000012|r1||Job: 7|start|" MOMENT "645\n"
                        "BBBBBBBBBBBBBBBB|1111111122222222||r2|||null\n");
    adapt("TraceEdge", directive);
    expect_text(rows(), "AAAAAAAA|00000012|next|00000000\n"
                        "BBBBBBBBBBBBBBBB|1111111122222222|next|00000012\n"
                        "BBBBBBBBBBBBBBBB|1111111122222222|down|0000ABCD\n");
    expect_in(notes(), "a:9: the report's X-Trace value has fewer hex digits");
}

static void adapt_by_lua(const char *source) {
    char *directives = memory_format("relation r(word: string, n: int, line: int)."
                                     "adapter(r, \"lua\", \"*\", \"%s\").",
                                     source);
    adapt("r", directives);
    free(directives);
}

Test(adapter_kinds, lua_gives_any_number_of_rows_for_a_line) {
    scratch_write("logs/a", "one\nnone\nlist\nraise\nstray\n");
    scratch_write("logs/b", "one\n");
    adapt_by_lua("local n = 0 return function(line) n = n + 1"
                 " if line == 'one' then return { word = 12, n = n } end"
                 " if line == 'list' then return { {'b', '7'}, {'a'}, {'b', 7.0} }, {'c'}, {} end"
                 " if line == 'raise' then error('no good') end"
                 " if line == 'stray' then return { wrod = 1 } end end");
    expect_text(rows(), "12|1|1\na|null|3\nb|7|3\nc|null|3\n12|1|1\n");
    cr_assert_eq(tally().bad_records, 2);
    expect_text(notes(), "a:4: adapter:1: no good\n");
}

Test(adapter_kinds, lua_can_reach_nothing_outside) {
    scratch_write("logs/a", "\n");
    adapt_by_lua("function() local rows = {}"
                 " for name in pairs(_G) do rows[#rows + 1] = name end"
                 " table.sort(rows) return { table.concat(rows, ' ') } end");
    expect_text(rows(), "_G _VERSION assert error getmetatable ipairs math next pairs pcall "
                        "rawequal rawget rawlen rawset select setmetatable string table tonumber "
                        "tostring type utf8 xpcall|null|1\n");
}

Test(adapter_kinds, lua_is_stopped_where_no_hook_would_run) {
    cap_test(512, 10);
    scratch_write("logs/a", "x\n");
    adapt_by_lua("function() setmetatable({}, { __gc = function() while true do end end })"
                 " while true do pcall(string.find, ('a'):rep(99), ('a*'):rep(50) .. 'b') end end");
    expect_in(scan_failure(), "a:1: the Lua adapter of r: it ran for over 1");
    adapt_by_lua("function(line) return { line:rep(1 << 30) } end");
    expect_in(scan_failure(), "it needs over 256 MB");
}

Test(adapter_kinds, a_directive_that_cannot_work_is_refused_with_its_place) {
    static const char *const CASES[][2] = {
        {"\"tsv\", \"*\"", "there is no adapter \"tsv\"; choose among \"csv\""},
        {"\"csv\", \"../*\"", "must name files below a node's log folders"},
        {"\"csv\", \"/var/log/*\"", "must name files below a node's log folders"},
        {"\"csv\", \"*\", \"b=2\"", "r has no field 'b'"},
        {"\"jsonl\", \"*\", \"a\"", "should pair a field with its name"},
        {"\"regex\", \"*\"", "needs a pattern"},
        {"\"regex\", \"*\", \"(a\"", "missing closing parenthesis"},
        {"\"regex\", \"*\", \"(a)(b)\"", "has 2 groups, but r has 1 field"},
        {"\"syslog\", \"*\"", "no field 'a'; choose among priority, ts, host"},
        {"\"log\", \"*\", \"x\"", "takes no fourth argument"},
        {"\"xtrace\", \"*\"", "fills TraceTask and TraceEdge"},
        {"\"lua\", \"*\", \"function(line) return\"", "adapter:1: 'end' expected"},
        {"\"lua\", \"*\", \"12\"", "it gives a number"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *directives = memory_format("relation r(a: int).\nadapter(r, %s).", CASES[i][0]);
        const char *message = refusal_of(directives);
        expect_in(message, "query:2:");
        expect_in(message, CASES[i][1]);
        free(directives);
    }
}
