#include "tests/unit/query_engines.h"

#include "core/base/memory.h"
#include "debugger/query/language/query_regex.h"
#include "tests/unit/expect.h"

struct engines engines;
const char *const engines_names[] = {"front", "n1", "n2", "n3"};

/* Records */

struct record_source {
    struct row_source source;
    size_t node;
    struct row_scan scan;
    const struct scan_request *request; /* NULL unless a scan is open. */
    size_t next;
    struct text_list lent; /* Freed at the next call, so that ASan sees a string kept uncopied. */
};

static struct record_source sources[1 + ENGINES_NODE_LIMIT];

static bool matches(struct value text, struct value pattern) {
    struct error err;
    struct query_regex *regex =
        query_regex_compile(value_bytes(pattern), QUERY_REGEX_ONE_TEXT, &err);
    bool is_match = !regex || query_regex_search(regex, value_bytes(text)) == QUERY_REGEX_MATCHED;
    query_regex_free(regex);
    return is_match;
}

static bool meets(const struct scan_demand *demand, struct value value) {
    if (value.kind == VALUE_NULL) return false;
    switch (demand->kind) {
    case DEMAND_EQUAL: return value_equal(value, demand->value);
    case DEMAND_CONTAINS:
        return memmem(value.data, value.size, demand->value.data, demand->value.size);
    default: return matches(value, demand->value);
    }
}

static bool is_wanted(const struct record_source *source, const struct record *record) {
    if (record->node != source->node || record->relation != source->request->relation) return false;
    LIST_EACH (demand, &source->request->demands) {
        if (!meets(demand, record->row[demand->column])) return false;
    }
    return true;
}

static void take_back_strings(struct record_source *source) {
    LIST_EACH (text, &source->lent) free((char *)*text);
    LIST_FREE(&source->lent);
}

static struct value lend(struct record_source *source, struct value value) {
    if (value.kind != VALUE_STRING) return value;
    char *copy = memcpy(memory_resize(NULL, value.size, 1), value.data, value.size);
    LIST_PUSH(&source->lent, copy);
    return value_string((struct slice){copy, value.size});
}

static enum row_scan_status next_record(struct row_scan *scan, struct value *row,
                                        struct error *err) {
    (void)err;
    struct record_source *source = CONTAINER_OF(scan, struct record_source, scan);
    take_back_strings(source);
    if (random_one_in(&engines.random, 50)) return ROW_SCAN_PAUSE;
    while (source->next < engines.records.count) {
        const struct record *record = &engines.records.items[source->next++];
        if (!is_wanted(source, record)) continue;
        for (size_t i = 0; i < record->relation->width; i++) {
            if (source->request->is_needed[i]) row[i] = lend(source, record->row[i]);
        }
        return ROW_SCAN_ROW;
    }
    return ROW_SCAN_END;
}

static void close_records(struct row_scan *scan) {
    struct record_source *source = CONTAINER_OF(scan, struct record_source, scan);
    take_back_strings(source);
    source->request = NULL;
}

static enum row_supply supply_records(struct row_source *base, const struct relation *relation) {
    struct record_source *source = CONTAINER_OF(base, struct record_source, source);
    if (source->node == 0 || !relation->has_source) return ROW_SUPPLY_NONE;
    return engines.records_are_distinct ? ROW_SUPPLY_DISTINCT : ROW_SUPPLY_REPEATING;
}

static void describe(const struct scan_request *request, struct buffer *out) {
    static const char *const kinds[] = {"==", "contains", "matches"};
    out->size = 0;
    buffer_append_text(out, "needs");
    for (size_t i = 0; i < request->relation->width; i++) {
        if (request->is_needed[i]) buffer_format(out, " %s", request->relation->columns[i].name);
    }
    LIST_EACH (demand, &request->demands) {
        buffer_format(out, "; %s %s ", request->relation->columns[demand->column].name,
                      kinds[demand->kind]);
        value_append_text(out, demand->value);
    }
}

static struct row_scan *open_records(struct row_source *base, const struct scan_request *request) {
    struct record_source *source = CONTAINER_OF(base, struct record_source, source);
    if (source->request) cr_assert_fail("two scans are open at once");
    source->request = request;
    source->next = 0;
    engines.scan_count++;
    describe(request, &engines.last_request);
    return &source->scan;
}

void engines_add(size_t node, const char *relation, const struct value *row) {
    struct record record = {node, program_find_relation(engines.program, relation), NULL};
    size_t bytes = record.relation->width * sizeof *row;
    record.row = memcpy(arena_allocate(&engines.arena, bytes), row, bytes);
    LIST_PUSH(&engines.records, record);
}

struct value engines_read_field(const struct query_column *column, struct slice text) {
    if (column->type == COLUMN_STRING) return value_string(arena_copy(&engines.arena, text));
    struct value number = value_null();
    cr_assert(text.size == 0 || value_read_number(text, &number));
    return number;
}

void engines_add_lines(size_t node, const char *relation, const char *lines) {
    const struct relation *target = program_find_relation(engines.program, relation);
    for (struct slice rest = slice_of_text(lines); rest.size;) {
        char *fields = (char *)arena_copy(&engines.arena, slice_take_line(&rest)).data;
        struct value row[PROGRAM_WIDTH_LIMIT] = {0};
        for (size_t i = 0; fields && i < target->width; i++)
            row[i] = engines_read_field(&target->columns[i], slice_of_text(strsep(&fields, "\t")));
        engines_add(node, relation, row);
    }
}

/* Rounds */

struct letter {
    size_t to;
    struct slice bytes;
};

DEFINE_LIST(letter_list, struct letter);

void engines_open(const char *text, size_t node_count) {
    engines_close();
    engines.node_count = node_count;
    engines.program = program_parse("q", slice_of_text(text), &engines.err);
    cr_assert(engines.program, "%s\n%s", engines.err.message, text);
}

void engines_close(void) {
    for (size_t node = 0; node <= ENGINES_NODE_LIMIT; node++) engine_close(engines.engine[node]);
    program_free(engines.program);
    LIST_FREE(&engines.records);
    arena_free(&engines.arena);
    buffer_free(&engines.last_request);
    engines = (struct engines){0};
}

static void begin_round(size_t node) {
    if (!engines.engine[node]) {
        sources[node] = (struct record_source){.source = {supply_records, open_records},
                                               .node = node,
                                               .scan = {next_record, close_records}};
        struct row_source *both[] = {&sources[node].source, engines.extra_source};
        struct engine_options options = {
            .program = engines.program,
            .node = engines_names[node],
            .front = engines_names[0],
            .arguments = engines.arguments,
            .sources = {both, node == 1 && engines.extra_source ? 2 : 1, 2},
            .row_limit = engines.row_limit,
        };
        engines.engine[node] = engine_open(&options, &engines.err);
        expect_success(engines.engine[node], &engines.err);
    }
    engines.round.nodes =
        (struct text_list){(const char **)engines_names + 1, engines.node_count, 0};
    engine_begin_round(engines.engine[node], &engines.round);
}

static void collect_letters(size_t node, struct letter_list *letters) {
    for (struct engine_batch batch; engine_take_batch(engines.engine[node], &batch);) {
        struct letter letter = {0, arena_copy(&engines.arena, batch.bytes)};
        while (strcmp(engines_names[letter.to], batch.node) != 0) letter.to++;
        if (letter.to == node || letter.to > engines.node_count) cr_assert_fail("misaddressed");
        engines.sent_bytes += batch.bytes.size;
        LIST_PUSH_IN(&engines.arena, letters, letter);
    }
}

/* Each bit of `busy` and `behind` is a node. One that is behind gets rows before its stratum. */
static bool run_stratum(size_t stratum) {
    struct letter_list letters = {0};
    unsigned busy = (2U << engines.node_count) - 1, behind = busy;
    while (busy || letters.count) {
        size_t pick = random_below(&engines.random, engines.node_count + 1 + letters.count);
        if (letters.count && pick > engines.node_count) {
            struct letter *letter = &letters.items[pick - engines.node_count - 1];
            if (!engine_receive(engines.engine[letter->to], letter->bytes, &engines.err))
                return false;
            busy |= 1U << letter->to;
            *letter = letters.items[--letters.count];
        } else if (busy & 1U << pick) {
            if (behind & 1U << pick) engine_begin_stratum(engines.engine[pick], stratum);
            behind &= ~(1U << pick);
            enum engine_status status = engine_step(engines.engine[pick], &engines.err);
            engines.step_count++;
            if (status == ENGINE_FAILED) return false;
            if (status == ENGINE_IDLE) busy &= ~(1U << pick);
            collect_letters(pick, &letters);
        }
    }
    return true;
}

bool engines_try(void) {
    for (size_t node = 0; node <= engines.node_count; node++) begin_round(node);
    for (size_t stratum = 0; stratum < engines.program->stratum_count; stratum++) {
        if (!run_stratum(stratum)) return false;
    }
    return true;
}

void engines_run(void) {
    expect_success(engines_try(), &engines.err);
    for (size_t node = 0; node <= engines.node_count; node++)
        engine_end_round(engines.engine[node]);
}

const char *engines_answer(const char *output) {
    struct answer_rows rows =
        engine_answer(engines.engine[0], program_find_relation(engines.program, output));
    struct buffer text = {0};
    for (size_t i = 0; i < rows.count * rows.width; i++) {
        value_append_text(&text, rows.values[i]);
        buffer_append_byte(&text, (i + 1) % rows.width ? '\t' : '\n');
    }
    const char *copy = arena_copy(&engines.arena, buffer_slice(&text)).data;
    buffer_free(&text);
    return copy;
}

uint64_t engines_dropped(enum drop_cause cause) {
    uint64_t count = 0;
    for (size_t node = 0; node <= engines.node_count; node++) {
        LIST_EACH (rule, &engines.program->rules)
            count += engine_tally(engines.engine[node], *rule).dropped[cause];
    }
    return count;
}
