/* The engine against naive ways to the same answers, on random programs and records. */
#include "core/base/memory.h"
#include "debugger/query/engine/interval_index.h"
#include "tests/support/seeds.h"
#include "tests/unit/expect.h"
#include "tests/unit/query_naive.h"

TestSuite(query_random, .fini = engines_close);

/* Level 0 holds the records. Relation `n` of a level has `n` + 1 columns, and the first column of
 * the widest is a node's name. */
enum { LEVEL_COUNT = 4, PER_LEVEL = 3, TERM_LIMIT = 12, PROGRAM_COUNT = 200 };

struct writer {
    struct random random;
    struct buffer text;
    size_t level;
    const char *location;
    char bound[16]; /* The letters of the present rule's variables. */
    const char *terms[TERM_LIMIT];
    size_t term_count;
    struct arena arena;
};

#define PICK(writer, ...) \
    ((const char *[]){    \
        __VA_ARGS__})[random_below(&(writer)->random, COUNT_OF(((const char *[]){__VA_ARGS__})))]
#define FORMAT(writer, ...) arena_format(&(writer)->arena, __VA_ARGS__)

static bool chance(struct writer *writer, uint64_t odds) {
    return random_one_in(&writer->random, odds);
}

static const char *note_bound(struct writer *writer, const char *variable) {
    if (!strchr(writer->bound, *variable)) writer->bound[strlen(writer->bound)] = *variable;
    return variable;
}

static const char *variable(struct writer *writer) {
    if (!*writer->bound) return NULL;
    return FORMAT(writer, "%c",
                  writer->bound[random_below(&writer->random, strlen(writer->bound))]);
}

static const char *constant(struct writer *writer) {
    return PICK(writer, "0", "1", "1.0", "2", "3", "2.5", "null");
}

static const char *operand(struct writer *writer) {
    return *writer->bound && !chance(writer, 6) ? variable(writer) : constant(writer);
}

/* Every value that it can give lies in a small set, so that recursion ends. */
static const char *formula(struct writer *writer) {
    if (chance(writer, 2)) return operand(writer);
    const char *left = operand(writer), *sign = PICK(writer, "+", "-", "%");
    return FORMAT(writer, "(%s %s %s) %% 4", left, sign, operand(writer));
}

static const char *body_argument(struct writer *writer, bool is_node, bool is_negated) {
    if (chance(writer, is_negated ? 3 : 7)) return "_";
    if (is_node && is_negated) return strchr(writer->bound, 'N') ? "N" : "\"n1\"";
    if (is_node) return chance(writer, 8) ? writer->location : note_bound(writer, "N");
    if (chance(writer, 10)) return constant(writer);
    return is_negated ? operand(writer) : note_bound(writer, PICK(writer, "A", "B", "C", "D", "E"));
}

static void add_atom(struct writer *writer, size_t level_count, bool is_negated) {
    size_t level = random_below(&writer->random, level_count);
    if (chance(writer, 4)) level = 0;
    if (chance(writer, 4)) level = level_count - 1;
    size_t last = random_below(&writer->random, PER_LEVEL);
    const char *atom =
        FORMAT(writer, "%sr%zu%zu(@%s", is_negated ? "notin " : "", level, last, writer->location);
    for (size_t i = 0; i <= last; i++)
        atom =
            FORMAT(writer, "%s, %s", atom, body_argument(writer, last == 2 && i == 0, is_negated));
    writer->terms[writer->term_count++] = FORMAT(writer, "%s)", atom);
}

static void add_test(struct writer *writer) {
    const char *first = formula(writer), *second = formula(writer), *third = formula(writer);
    const char *sign = PICK(writer, "==", "==", "!=", "<", "<=", "<=", ">", ">=", ">=");
    const char *test = FORMAT(writer, "%s %s %s", first, sign, second);
    if (chance(writer, 6)) test = FORMAT(writer, "%s || %s < 2", test, third);
    if (chance(writer, 4)) {
        const char *open = PICK(writer, "[", "[", "("), *close = PICK(writer, "]", "]", ")");
        test = FORMAT(writer, "%s in %s%s, %s + 2%s", first, open, second, third, close);
    }
    writer->terms[writer->term_count++] = test;
}

static void add_assignment(struct writer *writer, const char *target) {
    writer->terms[writer->term_count++] = FORMAT(writer, "%s := %s", target, formula(writer));
    note_bound(writer, target);
}

static void write_head(struct writer *writer, size_t last, bool is_aggregate) {
    const char *other =
        strchr(writer->bound, 'N') ? "N" : PICK(writer, "\"n1\"", "\"n2\"", "\"front\"");
    buffer_format(&writer->text, "r%zu%zu(@%s", writer->level, last,
                  chance(writer, 3) ? writer->location : other);
    for (size_t i = 0; i <= last; i++) {
        const char *argument = operand(writer), *subject = variable(writer);
        if (last == 2 && i == 0) argument = chance(writer, 2) ? writer->location : other;
        if (is_aggregate && (i == last || chance(writer, 3))) {
            /* Nothing reads the last level, where a mean can do no harm by being inexact. */
            const char *kind = writer->level == LEVEL_COUNT - 1 && chance(writer, 3)
                                   ? "avg"
                                   : PICK(writer, "count", "min", "max", "sum");
            argument = subject && !chance(writer, 4) ? FORMAT(writer, "%s<%s>", kind, subject)
                                                     : "count<*>";
        }
        buffer_format(&writer->text, ", %s", argument);
    }
    buffer_append_text(&writer->text, ")");
}

static void write_rule(struct writer *writer, size_t last, bool may_recurse) {
    bool is_aggregate = writer->level > 0 && chance(writer, 4);
    size_t readable_count =
        writer->level + (may_recurse && !is_aggregate && writer->level < LEVEL_COUNT - 1);
    writer->location = chance(writer, 10) ? "\"n1\"" : "Me";
    writer->term_count = 0;
    memset(writer->bound, 0, sizeof writer->bound);
    for (size_t n = random_between(&writer->random, 1, 3); n > 0; n--)
        add_atom(writer, readable_count, false);
    if (chance(writer, 3)) add_assignment(writer, "X");
    if (chance(writer, 6)) add_assignment(writer, "Y");
    while (writer->term_count < 7 && chance(writer, 3)) add_test(writer);
    while (writer->level && writer->term_count < 9 && chance(writer, 4))
        add_atom(writer, writer->level, true);
    write_head(writer, last, is_aggregate);
    for (const char *joint = " :- "; writer->term_count; joint = ", ") {
        const char **term = &writer->terms[random_below(&writer->random, writer->term_count)];
        buffer_format(&writer->text, "%s%s", joint, *term);
        *term = writer->terms[--writer->term_count];
    }
    buffer_append_text(&writer->text, ".\n");
}

static void write_program(struct writer *writer) {
    buffer_append_text(
        &writer->text,
        "relation r00(a: float). adapter(r00, \"csv\", \"*\").\n"
        "relation r01(a: float, b: float). adapter(r01, \"csv\", \"*\").\n"
        "relation r02(n: string, a: float, b: float). adapter(r02, \"csv\", \"*\").\n");
    if (chance(writer, 5)) buffer_append_text(&writer->text, "r01(@\"n1\", 3, 0).\n");
    for (writer->level = 1; writer->level < LEVEL_COUNT; writer->level++) {
        for (size_t last = 0; last < PER_LEVEL; last++) {
            buffer_format(&writer->text, "output r%zu%zu.\n", writer->level, last);
            for (size_t n = random_between(&writer->random, 2, 3); n > 0; n--)
                write_rule(writer, last, n > 1);
        }
    }
}

static struct value random_field(struct random *random, const struct query_column *column) {
    if (column->type == COLUMN_STRING)
        return value_text(engines_names[random_below(random, COUNT_OF(engines_names))]);
    if (random_one_in(random, 12)) return value_null();
    int64_t number = (int64_t)random_below(random, 4);
    return random_one_in(random, 8) ? value_float((double)number / 2) : value_integer(number);
}

static bool has_record(size_t node, const struct relation *relation, const struct value *row) {
    LIST_EACH (record, &engines.records) {
        if (record->node == node && record->relation == relation &&
            value_rows_equal(record->row, row, relation->width))
            return true;
    }
    return false;
}

static void add_records(struct writer *writer) {
    engines.records_are_distinct = chance(writer, 2);
    for (size_t n = engines.node_count * random_between(&writer->random, 8, 20); n > 0; n--) {
        const struct relation *relation =
            program_find_relation(engines.program, PICK(writer, "r00", "r01", "r01", "r02", "r02"));
        size_t node = random_between(&writer->random, 1, engines.node_count);
        struct value row[PER_LEVEL];
        for (size_t i = 0; i < relation->width; i++)
            row[i] = random_field(&writer->random, &relation->columns[i]);
        if (!engines.records_are_distinct || !has_record(node, relation, row))
            engines_add(node, relation->name, row);
    }
}

static bool has_row(struct answer_rows rows, const struct value *row) {
    for (size_t i = 0; i < rows.count; i++) {
        if (value_rows_equal(rows.values + i * rows.width, row, rows.width)) return true;
    }
    return false;
}

static bool agrees(const struct record_list *expected, const struct relation *output, size_t node) {
    struct answer_rows rows = engine_answer(engines.engine[node], output);
    size_t count = 0;
    LIST_EACH (record, expected) {
        if (record->node != node || record->relation != output) continue;
        if (!has_row(rows, record->row)) return false;
        count++;
    }
    return count == rows.count;
}

/* Returns how many rows it derived. */
static size_t check_program(uint64_t seed) {
    struct writer writer = {.random = {seed}};
    write_program(&writer);
    engines_open(buffer_text(&writer.text), seed % 3 ? 3 : 1);
    engines.random.state = seed;
    add_records(&writer);
    engines_run();
    struct record_list expected = naive_evaluate(LEVEL_COUNT);
    size_t derived = 0;
    LIST_EACH (output, &engines.program->outputs) {
        for (size_t node = 0; node <= engines.node_count; node++) {
            if (!agrees(&expected, *output, node))
                cr_assert_fail("seed %llu: %s differs on %s:\n%s", (unsigned long long)seed,
                               (*output)->name, engines_names[node], buffer_text(&writer.text));
            derived += engine_answer(engines.engine[node], *output).count;
        }
    }
    buffer_free(&writer.text);
    arena_free(&writer.arena);
    return derived;
}

Test(query_random, programs_agree_with_a_naive_evaluator_on_one_node_and_on_three) {
    uint64_t count = 0, derived = 0, sent_bytes = 0;
    EACH_SEED (seed, PROGRAM_COUNT) {
        count++;
        derived += check_program(seed);
        sent_bytes += engines.sent_bytes;
    }
    if (count < PROGRAM_COUNT) return;
    cr_assert_gt(derived, 20 * count, "the programs derive too little to prove much");
    cr_assert_gt(sent_bytes, 50 * count, "the programs send too little to prove much");
}

static struct value random_bound(struct random *random) {
    return random_one_in(random, 8) ? value_null()
                                    : value_integer((int64_t)random_below(random, 20));
}

static void check_interval_search(const struct interval_index *index, struct random *random) {
    uint32_t hash = random_one_in(random, 2) ? 0 : UINT32_MAX;
    struct value up_to = random_bound(random), from = random_bound(random);
    struct interval_search search = interval_index_search(index, hash, up_to, from);
    LIST_EACH (interval, &index->intervals) {
        if (interval->hash != hash ||
            (up_to.kind != VALUE_NULL && interval->low.integer > up_to.integer) ||
            (from.kind != VALUE_NULL && interval->high.integer < from.integer))
            continue;
        if (interval_index_next(index, &search) != interval) cr_assert_fail("one was missed");
    }
    if (interval_index_next(index, &search)) cr_assert_fail("one too many was found");
}

Test(query_random, an_interval_index_finds_what_a_pass_over_all_finds) {
    struct random random = {1};
    for (uint32_t count = 0; count < 70; count++) {
        struct interval_index index = {0};
        for (uint32_t row = 0; row < count; row++) {
            struct interval interval = {.hash = random_one_in(&random, 2) ? 0 : UINT32_MAX,
                                        .row = row};
            interval.low = value_integer((int64_t)random_below(&random, 20));
            interval.high = value_integer((int64_t)random_below(&random, 20));
            LIST_PUSH(&index.intervals, interval);
        }
        interval_index_seal(&index);
        for (size_t i = 0; i < 50; i++) check_interval_search(&index, &random);
        interval_index_free(&index);
    }
}
