#include "tests/unit/fuzz/cluster.h"

#include "debugger/query/language/request.h"
#include "tests/unit/fuzz/fuzz.h"

enum { NODE_COUNT = 3, TABLE_ROWS = 4, ROW_LIMIT = 200, STEP_LIMIT = 200, ROUND_MS = 1000 };

static const char *NAMES[NODE_COUNT] = {"front", "n1", "n2"};

struct node {
    struct engine *engine;
    struct row_source source;
    struct row_scan scan;
    const struct scan_request *request;
    size_t number, next_row;
    bool is_choosy, is_busy;
};

static struct value make_value(enum column_type type, size_t pick) {
    static const char *const TEXTS[] = {"n1", "n2", "a b", ""};
    if (pick == COUNT_OF(TEXTS)) return value_null();
    switch (type) {
    case COLUMN_BOOLEAN: return value_boolean(pick % 2);
    case COLUMN_INTEGER: return value_integer((int64_t)pick);
    case COLUMN_FLOAT: return value_float((double)pick - 0.5);
    default: return value_text(TEXTS[pick]);
    }
}

static bool may_pass_over(const struct scan_request *request, const struct value *row) {
    LIST_EACH (demand, &request->demands) {
        struct value value = row[demand->column];
        if (value.kind == VALUE_NULL ||
            (demand->kind == DEMAND_EQUAL && !value_equal(value, demand->value)))
            return true;
    }
    return false;
}

static enum row_scan_status next_row(struct row_scan *scan, struct value *row, struct error *err) {
    (void)err;
    struct node *node = CONTAINER_OF(scan, struct node, scan);
    const struct relation *relation = node->request->relation;
    if (node->next_row++ == TABLE_ROWS) return ROW_SCAN_END;
    for (size_t i = 0; i < relation->width; i++)
        row[i] = make_value(relation->columns[i].type, (node->next_row * i + node->number) % 5);
    if (!node->is_choosy) return ROW_SCAN_ROW;
    if (may_pass_over(node->request, row)) return ROW_SCAN_PAUSE;
    for (size_t i = 0; i < relation->width; i++) {
        if (!node->request->is_needed[i]) row[i] = value_null();
    }
    return ROW_SCAN_ROW;
}

static void close_scan(struct row_scan *scan) {
    CONTAINER_OF(scan, struct node, scan)->request = NULL;
}

static enum row_supply supply(struct row_source *source, const struct relation *relation) {
    bool has_rows = CONTAINER_OF(source, struct node, source)->number > 0 && relation->has_source;
    return has_rows ? ROW_SUPPLY_REPEATING : ROW_SUPPLY_NONE;
}

static struct row_scan *open_scan(struct row_source *source, const struct scan_request *request) {
    struct node *node = CONTAINER_OF(source, struct node, source);
    REQUIRE(!node->request);
    node->request = request;
    node->next_row = 0;
    return &node->scan;
}

static bool step(struct node *nodes, struct node *node) {
    enum engine_status status = engine_step(node->engine, &fuzz_error);
    if (status == ENGINE_FAILED) return false;
    node->is_busy = status == ENGINE_BUSY;
    for (struct engine_batch batch; engine_take_batch(node->engine, &batch);) {
        struct node *receiver = nodes;
        while (strcmp(NAMES[receiver->number], batch.node) != 0) receiver++;
        REQUIRE(receiver != node);
        receiver->is_busy = true;
        if (engine_receive(receiver->engine, fuzz_isolate(batch.bytes), &fuzz_error)) continue;
        REQUIRE(strstr(fuzz_error.message, "--max-rows"));
        return false;
    }
    return true;
}

static bool run_stratum(struct node *nodes, size_t stratum, bool is_backwards) {
    for (size_t i = 0; i < NODE_COUNT; i++) {
        engine_begin_stratum(nodes[i].engine, stratum);
        nodes[i].is_busy = true;
    }
    for (size_t turn = 0, resting = 0; resting < NODE_COUNT; turn++) {
        struct node *node = &nodes[(is_backwards ? STEP_LIMIT - turn : turn) % NODE_COUNT];
        resting = node->is_busy ? 0 : resting + 1;
        if (turn == STEP_LIMIT || (node->is_busy && !step(nodes, node))) return false;
    }
    return true;
}

/* 1 and 1.0 are one value, and whichever comes first stands for both. */
static void append_answer(struct buffer *out, struct answer_rows rows) {
    for (size_t i = 1; i < rows.count; i++) {
        const struct value *row = rows.values + i * rows.width;
        REQUIRE(value_compare_rows(row - rows.width, row, rows.width) < 0);
    }
    buffer_format(out, "%zu rows:", rows.count);
    for (size_t i = 0; i < rows.count * rows.width; i++) {
        struct value value = rows.values[i];
        buffer_append_byte(out, ' ');
        if (value_is_number(value)) {
            buffer_format(out, "%.9g", value_as_double(value) + 0.0);
        } else {
            value_append_text(out, value);
        }
    }
}

static bool run_round(const struct program *program, const struct cluster_options *options,
                      struct node *nodes, uint64_t tick_ms, struct buffer *out) {
    struct engine_round round = {(int64_t)tick_ms, {NAMES, NODE_COUNT, 0}, tick_ms > 0, tick_ms};
    for (size_t i = 0; i < NODE_COUNT; i++) engine_begin_round(nodes[i].engine, &round);
    if (!engine_receive(nodes->engine, options->stray_batch, &fuzz_error)) return false;
    for (size_t stratum = 0; stratum < program->stratum_count; stratum++) {
        if (!run_stratum(nodes, stratum, options->is_contrary)) return false;
    }
    for (size_t i = 0; i < NODE_COUNT; i++) engine_end_round(nodes[i].engine);
    LIST_EACH (output, &program->outputs) append_answer(out, engine_answer(nodes->engine, *output));
    return true;
}

/* As many ones as the query takes. */
static bool find_arguments(const struct program *program, struct text_list *arguments) {
    while (!request_check(program, arguments, true, &fuzz_error)) {
        if (!strstr(fuzz_error.message, "is missing; give it")) return false;
        LIST_PUSH_IN(&fuzz_arena, arguments, "1");
    }
    return true;
}

bool cluster_answer(const struct program *program, const struct cluster_options *options,
                    struct slice *answers) {
    struct engine_options common = {.program = program, .front = NAMES[0], .row_limit = ROW_LIMIT};
    if (!find_arguments(program, &common.arguments)) return false;
    struct node nodes[NODE_COUNT];
    for (size_t i = 0; i < NODE_COUNT; i++) {
        nodes[i] = (struct node){.source = {supply, open_scan},
                                 .scan = {next_row, close_scan},
                                 .number = i,
                                 .is_choosy = options->is_contrary};
        struct row_source *source = &nodes[i].source;
        common.node = NAMES[i];
        common.sources = (struct row_source_list){&source, 1, 1};
        nodes[i].engine = engine_open(&common, &fuzz_error);
        REQUIRE(nodes[i].engine);
    }
    struct buffer out = {0};
    bool succeeded = run_round(program, options, nodes, 0, &out) &&
                     run_round(program, options, nodes, ROUND_MS, &out);
    for (size_t i = 0; i < NODE_COUNT; i++) {
        engine_close(nodes[i].engine);
        REQUIRE(!nodes[i].request);
    }
    *answers = fuzz_keep(&out);
    return succeeded;
}
