#include "debugger/query/engine/stock.h"

#include "core/base/memory.h"
#include "debugger/query/engine/soft_table.h"

enum { ROW_EFFORT = 16 };

/* A round works on a copy, so that one which is given up leaves no trace. */
struct shelf {
    struct soft_table *kept, *working;
};

struct stock {
    const struct program *program;
    struct shelf *shelves; /* By relation. */
    size_t filled_count;
    struct row_feed feed; /* Of the relation being filled. */
    bool is_needed[PROGRAM_WIDTH_LIMIT];
};

struct stock *stock_make(const struct program *program, const struct row_source_list *sources) {
    struct stock *stock = memory_zeroed(1, sizeof *stock);
    stock->program = program;
    stock->shelves = memory_zeroed(program->relations.count, sizeof *stock->shelves);
    stock->feed.sources = sources;
    stock->feed.request.is_needed = stock->is_needed;
    memset(stock->is_needed, true, sizeof stock->is_needed);
    return stock;
}

void stock_free(struct stock *stock) {
    row_feed_close(&stock->feed);
    for (size_t i = 0; i < stock->program->relations.count; i++) {
        soft_table_free(stock->shelves[i].kept);
        soft_table_free(stock->shelves[i].working);
    }
    free(stock->shelves);
    free(stock);
}

void stock_begin_round(struct stock *stock, int64_t now_ms) {
    row_feed_close(&stock->feed);
    stock->filled_count = 0;
    LIST_EACH (relation, &stock->program->relations) {
        if (!(*relation)->retention) continue;
        struct shelf *shelf = &stock->shelves[(*relation)->number];
        soft_table_free(shelf->working);
        shelf->working = soft_table_make(*relation, shelf->kept, now_ms);
    }
}

static enum walk_status read_records(struct stock *stock, const struct relation *relation,
                                     struct round_state *round, struct walk_context *context) {
    struct soft_table *working = stock->shelves[relation->number].working;
    stock->feed.request.relation = relation;
    enum row_scan_status status;
    while ((status = row_feed_next(&stock->feed, context->err)) == ROW_SCAN_ROW) {
        if (working) {
            soft_table_insert(working, stock->feed.row);
        } else {
            row_table_add(&round->relations[relation->number].rows, stock->feed.row, NULL);
        }
        if (!round_check_memory(round, working ? soft_table_bytes(working) : 0, relation->name,
                                context->err))
            return WALK_FAILED;
        context->effort_left -= ROW_EFFORT;
        if (context->effort_left <= 0) return WALK_PAUSED;
    }
    if (status != ROW_SCAN_END) return status == ROW_SCAN_PAUSE ? WALK_PAUSED : WALK_FAILED;
    row_feed_close(&stock->feed);
    return WALK_ENDED;
}

enum walk_status stock_fill(struct stock *stock, struct round_state *round,
                            struct walk_context *context) {
    for (; stock->filled_count < stock->program->relations.count; stock->filled_count++) {
        const struct relation *relation = stock->program->relations.items[stock->filled_count];
        if (!relation_is_used(relation)) continue;
        if (relation->has_source && !relation_is_streamed(relation)) {
            enum walk_status status = read_records(stock, relation, round, context);
            if (status != WALK_ENDED) return status;
        }
        if (!relation->retention) continue;
        soft_table_show(stock->shelves[relation->number].working,
                        &round->relations[relation->number].rows);
        if (!round_check_memory(round, 0, relation->name, context->err)) return WALK_FAILED;
    }
    return WALK_ENDED;
}

void stock_end_round(struct stock *stock, struct round_state *round) {
    LIST_EACH (each, &stock->program->relations) {
        const struct relation *relation = *each;
        /* The sources of a built-in table give all its rows again. */
        if (!relation->retention || relation->builtin) continue;
        struct shelf *shelf = &stock->shelves[relation->number];
        struct relation_rows *tables = &round->relations[relation->number];
        row_table_sort(&tables->deferred);
        for (size_t i = 0; i < tables->deferred.count; i++)
            soft_table_insert(shelf->working, row_table_row(&tables->deferred, i));
        row_table_free(&tables->rows);
        if (relation->is_output) soft_table_show(shelf->working, &tables->rows);
        soft_table_free(shelf->kept);
        *shelf = (struct shelf){.kept = shelf->working};
    }
}
