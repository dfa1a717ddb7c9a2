/* A file of any bytes gives rows of the declared types, and asking a scan for some of them loses
 * none of those. */
#include "debugger/query/adapters/adapters.h"

#include "debugger/query/language/query_regex.h"
#include "tests/unit/fuzz/fuzz.h"

#define COLUMNS "relation r(text: string, ts: int, line: int, level: string, n: float, b: bool). "
#define READS(relation) " output found. found(@Me) :- " relation "{@Me}."

static const struct {
    const char *relation, *query;
} KINDS[] = {
    {"Log", READS("Log")},
    {"r", COLUMNS "adapter(r, \"csv\", \"*\")." READS("r")},
    {"r", COLUMNS "adapter(r, \"csv\", \"*\", \"text=1, ts=2, n=3\")." READS("r")},
    {"r", COLUMNS "adapter(r, \"jsonl\", \"*\", \"n=a.b\")." READS("r")},
    {"r", COLUMNS "adapter(r, \"regex\", \"*\", \"^(.*?),(.*),(.*),(.*),(.*)\")." READS("r")},
    {"r", "relation r(text: string, ts: int, host: string, program: string, pid: int)."
          "adapter(r, \"syslog\", \"*\")." READS("r")},
    {"r", "relation r(args: string, ts: int, call: string, result: int, seconds: float)."
          "adapter(r, \"strace\", \"*\")." READS("r")},
    {"TraceTask", "adapter(TraceTask, \"xtrace\", \"*\")." READS("TraceTask")},
    {"TraceEdge", "adapter(TraceEdge, \"xtrace\", \"*\")." READS("TraceEdge")},
};

struct wish {
    struct scan_demand demand;
    struct query_regex *regex;
};

static bool meets(const struct wish *wish, struct value value) {
    struct value wanted = wish->demand.value;
    if (value.kind == VALUE_NULL) return false;
    if (wish->demand.kind == DEMAND_EQUAL) return value_equal(value, wanted);
    if (wish->regex)
        return query_regex_search(wish->regex, value_bytes(value)) == QUERY_REGEX_MATCHED;
    return memmem(value.data, value.size, wanted.data, wanted.size);
}

static struct slice scan_rows(struct adapters *adapters, const struct relation *relation,
                              struct wish *wish, bool tells_source) {
    bool is_needed[PROGRAM_WIDTH_LIMIT];
    memset(is_needed, true, sizeof is_needed);
    struct scan_request request = {relation, is_needed, {&wish->demand, tells_source, 1}};
    struct row_source *source = adapters_source(adapters);
    struct row_scan *scan = source->open(source, &request);
    struct value row[PROGRAM_WIDTH_LIMIT] = {0};
    struct buffer out = {0};
    for (enum row_scan_status status;
         (status = scan->next(scan, row, &fuzz_error)) != ROW_SCAN_END;) {
        REQUIRE(status != ROW_SCAN_FAILED);
        for (size_t i = 0; status == ROW_SCAN_ROW && i < relation->width; i++) {
            REQUIRE(column_type_admits(relation->columns[i].type, row[i]));
            if (!meets(wish, row[wish->demand.column])) continue;
            value_append_text(&out, row[i]);
            buffer_append_byte(&out, '|');
        }
    }
    scan->close(scan);
    return fuzz_keep(&out);
}

/* Its `regex` is the caller's to free. */
static struct wish make_wish(struct slice *input, const struct relation *relation) {
    static const enum demand_kind DEMANDS[] = {DEMAND_CONTAINS, DEMAND_EQUAL, DEMAND_MATCHES};
    struct wish wish = {.demand.kind = DEMANDS[fuzz_choose(input, COUNT_OF(DEMANDS))]};
    size_t column = fuzz_choose(input, relation->width);
    while (relation->columns[column].type != COLUMN_STRING) column = (column + 1) % relation->width;
    struct slice text = fuzz_take_bytes(input, 15);
    wish.demand.column = column;
    wish.demand.value = value_string(text);
    if (wish.demand.kind != DEMAND_MATCHES) return wish;
    wish.regex = query_regex_compile(text, QUERY_REGEX_ONE_TEXT, &fuzz_error);
    if (!wish.regex) wish.demand.kind = DEMAND_CONTAINS;
    return wish;
}

void fuzz_adapters(struct slice input) {
    static struct program *programs[COUNT_OF(KINDS)];
    size_t kind = fuzz_choose(&input, COUNT_OF(KINDS));
    if (!programs[kind])
        programs[kind] = program_parse("q", slice_of_text(KINDS[kind].query), &fuzz_error);
    REQUIRE(programs[kind]);
    const struct relation *relation = program_find_relation(programs[kind], KINDS[kind].relation);
    struct wish wish = make_wish(&input, relation);
    fuzz_write_file(input);
    const char *folder = fuzz_folder();
    struct adapters *adapters =
        adapters_open(programs[kind], &(struct text_list){&folder, 1, 1}, false, &fuzz_error);
    REQUIRE(adapters && adapters_begin_round(adapters, &fuzz_error));
    struct slice rows = scan_rows(adapters, relation, &wish, false);
    REQUIRE_SAME(rows, scan_rows(adapters, relation, &wish, true));
    adapters_close(adapters);
    query_regex_free(wish.regex);
}
