/* Work and memory on large inputs. Work is counted in steps, each of which is bounded. */
#include "core/base/memory.h"
#include "debugger/query/engine/outbox.h"
#include "tests/unit/expect.h"
#include "tests/unit/query_engines.h"

#include <stdio.h>

/* From AddressSanitizer, for which GCC has no header. */
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(readability-identifier-naming)

TestSuite(query_scale, .fini = engines_close);

/* A log whose lines are made up as they are read: line N has the time N and the text "line N". */
static struct {
    struct row_source source;
    struct row_scan scan;
    int64_t line, line_count;
    size_t early_bytes, late_bytes; /* On the heap, at a tenth of the last scan and at its end. */
    char text[32];
} made_up;

static enum row_scan_status next_line(struct row_scan *scan, struct value *row, struct error *err) {
    (void)scan, (void)err;
    if (made_up.line == made_up.line_count / 10)
        made_up.early_bytes = __sanitizer_get_current_allocated_bytes();
    if (made_up.line == made_up.line_count) {
        made_up.late_bytes = __sanitizer_get_current_allocated_bytes();
        return ROW_SCAN_END;
    }
    snprintf(made_up.text, sizeof made_up.text, "line %06lld", (long long)++made_up.line);
    row[0] = value_text("file");
    row[1] = row[2] = value_integer(made_up.line);
    row[3] = value_text(made_up.line % 2 ? "odd" : "even");
    row[4] = value_text(made_up.text);
    return ROW_SCAN_ROW;
}

static void close_lines(struct row_scan *scan) {
    (void)scan;
    made_up.line = 0;
}

static enum row_supply supply_lines(struct row_source *source, const struct relation *relation) {
    (void)source;
    return strcmp(relation->name, "Log") == 0 ? ROW_SUPPLY_DISTINCT : ROW_SUPPLY_NONE;
}

static struct row_scan *open_lines(struct row_source *source, const struct scan_request *request) {
    (void)source, (void)request;
    return &made_up.scan;
}

static void open_on_log(int64_t line_count, const char *rules) {
    char *text = memory_format("input go. output r. %s", rules);
    engines_open(text, 1);
    free(text);
    made_up.source = (struct row_source){supply_lines, open_lines};
    made_up.scan = (struct row_scan){next_line, close_lines};
    made_up.line_count = line_count;
    engines.extra_source = &made_up.source;
    engines.records_are_distinct = true;
}

static void expect_steady_memory(const char *rules, const char *answer) {
    open_on_log(100000, rules);
    engines_add_lines(1, "TraceEdge", "t\todd\t\t\nt\teven\t\t\n");
    engines_run();
    expect_text(engines_answer("r"), answer);
    cr_assert_lt(made_up.late_bytes, made_up.early_bytes + 200000, "%s", rules);
    cr_assert_lt(engines.sent_bytes, 100);
    cr_assert_gt(engines.step_count, 20, "the scan was not cut into steps");
}

Test(query_scale, a_large_table_passes_through_in_steady_memory) {
    expect_steady_memory(
        "r(@F, Level, count<*>, max<Loud>) :- go(@Me, F), Log{@Me, level: Level, text: Text},"
        "Loud := f_concat(Text, \"!\").",
        "even\t50000\tline 100000!\nodd\t50000\tline 099999!\n");
    expect_steady_memory(
        "r(@F, N) :- go(@Me, F), Log{@Me, line: N, text: T}, f_endswith(f_lower(T), \"77777\").",
        "77777\n");
    expect_steady_memory("r(@F, max<T>, count<*>) :- go(@Me, F), Log{@Me, level: L, text: T}, "
                         "TraceEdge{@Me, op: L}.",
                         "line 100000\t100000\n");
    expect_steady_memory(
        "materialize(Log, infinity, 2, keys()). r(@F, N) :- go(@Me, F), Log{@Me, line: N}.",
        "99999\n100000\n");
}

Test(query_scale, a_source_is_told_what_the_rule_needs_and_the_arguments_it_looks_for) {
    engines_open(
        "input ask. output r. r(@F, N) :- Log{@Me, file: _, line: N, ts: TS, level: \"error\", "
        "text: T},"
        "f_match(T, P), TS in [Since, 2 * Since], f_startswith(T, \"G\"), ask(@Me, F, P, Since).",
        1);
    LIST_PUSH_IN(&engines.arena, &engines.arguments, "50.");
    LIST_PUSH_IN(&engines.arena, &engines.arguments, "7");
    engines_run();
    cr_assert_eq(engines.scan_count, 1);
    expect_text(buffer_text(&engines.last_request),
                "needs line ts level text; level == error; text matches 50.; text contains G");
}

/* Trying every pair would take at least 2,500 steps. */
static void expect_indexed(const char *body, const char *count) {
    char *rules =
        memory_format("span(@Me, F, N, N + 2) :- go(@Me, F), Log{@Me, line: N}. span(@Me, F, 0, "
                      "99999) :- go(@Me, F).\n"
                      "point(@Me, F, N) :- go(@Me, F), Log{@Me, line: N}. r(@F, count<*>) :- %s.",
                      body);
    open_on_log(10000, rules);
    free(rules);
    engines_run();
    expect_text(engines_answer("r"), count);
    cr_assert_lt(engines.step_count, 50, "%s", body);
}

Test(query_scale, joins_on_intervals_and_computed_values_are_not_quadratic) {
    expect_indexed("span(@Me, F, Start, End), Log{@Me, ts: TS}, TS in [Start, End]", "39997\n");
    expect_indexed("span(@Me, F, Start, End), point(@Me, F, TS), TS in [Start, End)", "29999\n");
    expect_indexed("span(@Me, F, S, E), Log{@Me, ts: TS}, Low := S + 1, Low <= TS, E - 1 >= TS",
                   "19999\n");
    expect_indexed("point(@Me, F, A), point(@Me, F, B), B < A + 2, A < B + 2", "29998\n");
    expect_indexed("point(@Me, F, A), Log{@Me, ts: TS}, A * 2 == TS + 1", "5000\n");
    expect_indexed("point(@Me, F, A), point(@Me, F, B), span(@Me, F, A, B)", "9998\n");
}

Test(query_scale, rows_and_groups_that_fill_several_batches_all_arrive) {
    open_on_log(20000,
                "row(@F, T, N) :- go(@Me, F), Log{@Me, line: N, text: T}.\n"
                "group(@F, T, sum<N>) :- go(@Me, F), Log{@Me, line: N, text: T}.\n"
                "r(@F, count<*>, sum<N>) :- row(@F, T, N), group(@F, T, N), notin row(@F, T, 1).");
    engines_run();
    expect_text(engines_answer("r"), "19999\t200009999\n");
    cr_assert_gt(engines.sent_bytes, 2 * OUTBOX_FULL_BYTES);
}

Test(query_scale, a_runaway_recursion_stops_at_the_limit_and_names_its_rule) {
    engines_open("input go. output r. r(@F, N) :- hops(@Me, F, N), N % 2 == 0.\n"
                 "hops(@Me, F, 0) :- go(@Me, F).\n"
                 "onward hops(@F, Me, N) :- hops(@Me, F, M), N := M + 1.",
                 1);
    engines.row_limit = 2000;
    expect_failure(
        engines_try(), &engines.err,
        "q: more than 2,000 rows on one node, and rule onward (line 3) derived most (2,000); "
        "bound its recursion");
}

Test(query_scale, the_limit_admits_exactly_its_number_of_rows) {
    for (uint64_t limit = 99; limit <= 100; limit++) {
        open_on_log(100, "r(@F, N) :- go(@Me, F), Log{@Me, line: N}.");
        engines.row_limit = limit;
        cr_assert_eq(engines_try(), limit == 100);
    }
}
