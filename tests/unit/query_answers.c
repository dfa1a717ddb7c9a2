/* Answers that other systems computed, on engines in one process. */
#include "core/base/memory.h"
#include "storage/csv/cells.h"
#include "tests/support/page.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"
#include "tests/unit/query_engines.h"

enum { ORACLE_COLUMN_LIMIT = 8 };

static struct arena arena;

static void tear_down(void) {
    engines_close();
    scratch_remove();
    arena_free(&arena);
}

TestSuite(query_answers, .fini = tear_down);

#define SOURCE_PATH(format, ...) \
    arena_format(&arena, "%s/" format, getenv("DARN_SOURCE"), __VA_ARGS__)

/* The manual's examples, against SWI-Prolog */

static const char *example_with(const char *words) {
    struct page page = page_read(&arena, "docs/reference/query-language.md");
    LIST_EACH (block, &page.blocks) {
        if (strcmp(block->kind, "ndlog") == 0 && strstr(block->text, words)) return block->text;
    }
    cr_assert_fail("no example has <%s>", words);
    return "";
}

static struct value read_cell(const struct query_column *column, struct csv_cell cell) {
    char *text = arena_allocate(&arena, cell.text.size);
    return engines_read_field(column, (struct slice){text, csv_undouble(cell.text, text)});
}

static void add_facts(size_t node, const char *name) {
    const struct relation *relation = program_find_relation(engines.program, name);
    struct slice rest =
        scratch_read_bytes(SOURCE_PATH("tests/data/query-oracle/facts/n%zu/%s.csv", node, name));
    struct csv_cell headings[ORACLE_COLUMN_LIMIT], cells[ORACLE_COLUMN_LIMIT];
    size_t count;
    csv_cut(slice_take_line(&rest), ',', headings, ORACLE_COLUMN_LIMIT, &count);
    while (rest.size) {
        struct value row[PROGRAM_WIDTH_LIMIT] = {0};
        csv_cut(slice_take_line(&rest), ',', cells, ORACLE_COLUMN_LIMIT, &count);
        for (size_t i = 0, column = 0; i < count; i++) {
            while (!slice_equal(headings[i].text, slice_of_text(relation->columns[column].name)))
                column++;
            row[column] = read_cell(&relation->columns[column], cells[i]);
        }
        engines_add(node, name, row);
    }
}

static void expect_rows(const char *output, const char *path) {
    struct answer_rows rows =
        engine_answer(engines.engine[0], program_find_relation(engines.program, output));
    struct buffer text = {0};
    for (size_t i = 0; i < rows.count * rows.width; i++) {
        if (rows.values[i].kind == VALUE_FLOAT) {
            buffer_format(&text, "%.6f", rows.values[i].real);
        } else {
            value_append_text(&text, rows.values[i]);
        }
        buffer_append_byte(&text, (i + 1) % rows.width ? '\t' : '\n');
    }
    expect_buffer(&text, scratch_read(path));
}

Test(query_answers, the_manuals_examples_agree_with_prolog_on_three_nodes_and_after_one_is_lost) {
    static const struct example {
        const char *output, *file;
        const char *arguments[3];
    } examples[] = {
        {"taskFound", "taskFound", {"C"}},
        {"path", "path-A", {"A"}},
        {"path", "path-C", {"C"}},
        {"runCpu", "runCpu", {0}},
        {"nodeTime", "nodeTime", {0}},
        {"nodeCpu", "nodeCpu", {0}},
        {"allTime", "allTime", {0}},
        {"unfinished", "unfinished", {0}},
        {"moved", "moved", {"A", "B", "0.25"}},
        {"slowDisk", "slowDisk", {0}},
    };
    for (const struct example *example = examples; example < examples + COUNT_OF(examples);
         example++) {
        engines_open(example_with(arena_format(&arena, "%s(@", example->output)), 3);
        for (size_t i = 0; i < COUNT_OF(example->arguments) && example->arguments[i]; i++)
            LIST_PUSH_IN(&arena, &engines.arguments, example->arguments[i]);
        engines.round.now_ms = 1700000120000;
        for (size_t node = 1; node <= 3; node++) {
            add_facts(node, "TraceTask");
            add_facts(node, "TraceEdge");
            add_facts(node, "Resource");
        }
        for (; engines.node_count >= 2; engines.node_count--) {
            engines_run();
            expect_rows(example->output,
                        SOURCE_PATH("tests/data/query-oracle/expected/%s/%s.tsv",
                                    engines.node_count == 3 ? "all" : "n3-dead", example->file));
        }
    }
}

/* Cases from the tests of Soufflé. Each relation's name is that of its file. */

#define GIVEN(name, fields) \
    "relation " name "(x: string" fields "). adapter(" name ", \"csv\", \"*\").\n"
#define PAIRS(name) GIVEN(name, ", y: string")
#define WEIGHTED(name) GIVEN(name, ", y: string, weight: int")
/* Every node has a row of `peer` for each, so that a rule can tell all nodes. */
#define PEERS \
    "input go. node(@F, Me) :- go(@Me, F), Me != F. peer(@A, B) :- node(@F, A), node(@F, B).\n"
#define CLOSURE(name, edge)                                                                       \
    PEERS PAIRS(edge) "reach(@N, X, Y) :- " edge "(@Me, X, Y), peer(@Me, N).\n"                   \
                      "reach(@N, X, Z) :- reach(@Me, X, Y), " edge "(@Me, Y, Z), peer(@Me, N).\n" \
                      "output " name ". " name "(@\"front\", X, Y) :- reach(@Me, X, Y).\n"

// clang-format off
static const struct { const char *name, *program; } souffle_cases[] = {
    {"tc", CLOSURE("tc", "base")},
    {"clique", CLOSURE("reachable", "edge")
        "output same_clique. same_clique(@F, X, Y) :- reachable(@F, X, Y), reachable(@F, Y, X)."},
    {"andersen", PEERS PAIRS("AddressOf") PAIRS("Assign") PAIRS("Load") PAIRS("Store")
        "to(@Me, Y, X) :- AddressOf(@Me, Y, X).\n"
        "to(@Me, Y, X) :- Assign(@Me, Y, Z), to(@Me, Z, X).\n"
        "to(@Me, Y, W) :- Load(@Me, Y, X), to(@Me, X, Z), to(@Me, Z, W).\n"
        "to(@Me, Z, W) :- Store(@Me, Y, X), to(@Me, Y, Z), to(@Me, X, W).\n"
        "to(@N, Y, X) :- to(@Me, Y, X), peer(@Me, N).\n"
        "output PointsTo. PointsTo(@\"front\", Y, X) :- to(@Me, Y, X)."},
    {"degree", WEIGHTED("Edge") "output InDegree, OutDegree.\n"
        "InDegree(@\"front\", Y, count<*>) :- Edge(@Me, _, Y, _).\n"
        "OutDegree(@\"front\", X, count<*>) :- Edge(@Me, X, _, _)."},
    {"shortest_path", PEERS WEIGHTED("Edge")
        "way(@N, X, Y, W) :- Edge(@Me, X, Y, W), peer(@Me, N).\n"
        "way(@N, X, Z, V + W) :- way(@Me, X, Y, V), Edge(@Me, Y, Z, W), peer(@Me, N).\n"
        "output ShortestPath. ShortestPath(@\"front\", X, Y, min<W>) :- way(@Me, X, Y, W)."},
    {"indirect_negation", PEERS PAIRS("edge") GIVEN("mark", "")
        "leads(@N, X) :- edge(@Me, X, _), peer(@Me, N).\n"
        "output MarkedNoInA. MarkedNoInA(@\"front\", X) :- mark(@Me, X), notin leads(@Me, X)."},
};
// clang-format on

static struct slice read_case_file(const char *folder, const char *relation) {
    const char *facts = arena_format(&arena, "%s/%s.facts", folder, relation);
    return scratch_read_bytes(
        scratch_exists(facts) ? facts : arena_format(&arena, "%s/%s.csv", folder, relation));
}

static void expect_same_lines(const char *actual, struct slice expected) {
    cr_assert_eq(strlen(actual), expected.size, "got:\n%s", actual);
    actual = arena_format(&arena, "\n%s", actual);
    while (expected.size) {
        const char *line = arena_copy(&arena, slice_take_line(&expected)).data;
        cr_assert(strstr(actual, arena_format(&arena, "\n%s\n", line)), "<%s> is missing", line);
    }
}

static void check_case(const char *folder, const char *program, size_t node_count) {
    engines_open(program, node_count);
    LIST_EACH (adapter, &engines.program->adapters) {
        struct slice rest = read_case_file(folder, adapter->relation->name);
        while (rest.size) {
            engines_add_lines(engines.records.count % node_count + 1, adapter->relation->name,
                              arena_copy(&arena, slice_take_line(&rest)).data);
        }
    }
    engines_run();
    LIST_EACH (output, &engines.program->outputs)
        expect_same_lines(engines_answer((*output)->name), read_case_file(folder, (*output)->name));
}

Test(query_answers, the_cases_of_souffle_match_on_one_node_and_spread_over_three) {
    for (size_t i = 0; i < COUNT_OF(souffle_cases); i++) {
        const char *folder = SOURCE_PATH("../shared/data/souffle/%s", souffle_cases[i].name);
        if (!scratch_exists(folder)) cr_skip_test("the cases are not beside the repository");
        check_case(folder, souffle_cases[i].program, 1);
        check_case(folder, souffle_cases[i].program, 3);
    }
}
