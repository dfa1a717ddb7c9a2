#include "debugger/query/engine/round.h"

#include "core/base/encoding/varint.h"
#include "core/base/memory.h"
#include "core/base/text.h"

struct round_state *round_make(const struct program *program, const char *node, const char *front,
                               const struct text_list *nodes, uint64_t row_limit) {
    if (row_limit == 0) row_limit = ENGINE_DEFAULT_ROW_LIMIT;
    if (row_limit > ENGINE_ROW_LIMIT_LIMIT) row_limit = ENGINE_ROW_LIMIT_LIMIT;
    struct round_state *round = memory_zeroed(1, sizeof *round);
    *round = (struct round_state){
        .program = program,
        .node = value_text(node),
        .row_limit = row_limit,
        .byte_limit = ENGINE_BYTES_PER_ROW *
                      (row_limit > ENGINE_DEFAULT_ROW_LIMIT ? row_limit : ENGINE_DEFAULT_ROW_LIMIT),
        .relations = memory_zeroed(program->relations.count, sizeof *round->relations),
        .rules = memory_zeroed(program->rules.count, sizeof *round->rules),
    };
    round->node.is_kept = true;
    LIST_EACH (relation, &program->relations) {
        struct row_table empty = {.width = (*relation)->width, .memory = &round->memory};
        struct relation_rows *tables = &round->relations[(*relation)->number];
        *tables = (struct relation_rows){empty, empty, empty};
        tables->sent.width++;
    }
    outbox_open(&round->outbox, front, nodes, &round->memory);
    return round;
}

static void free_groups(struct rule_yield *yield) {
    if (yield->groups) group_table_free(yield->groups);
    free(yield->groups);
    yield->groups = NULL;
}

void round_free(struct round_state *round) {
    if (!round) return;
    for (size_t i = 0; i < round->program->relations.count; i++) {
        row_table_free(&round->relations[i].rows);
        row_table_free(&round->relations[i].deferred);
        row_table_free(&round->relations[i].sent);
    }
    for (size_t i = 0; i < round->program->rules.count; i++) free_groups(&round->rules[i]);
    outbox_close(&round->outbox);
    arena_free(&round->memory.strings);
    free(round->relations);
    free(round->rules);
    free(round);
}

/* Limits */

bool round_check_memory(const struct round_state *round, uint64_t other_bytes, const char *doer,
                        struct error *err) {
    return row_memory_bytes(&round->memory) + other_bytes <= round->byte_limit ||
           error_set(err,
                     "%s: %s needs more than %s of memory on one node; narrow what it joins or "
                     "derives, or raise --max-rows",
                     round->program->name, doer, text_bytes(round->byte_limit).text);
}

static bool refuse_more_rows(const struct round_state *round, struct error *err) {
    size_t busiest = 0;
    for (size_t i = 1; i < round->program->rules.count; i++) {
        if (round->rules[i].tally.derived > round->rules[busiest].tally.derived) busiest = i;
    }
    const struct rule *rule = round->program->rules.items[busiest];
    return error_set(err,
                     "%s: more than %s on one node, and %s derived most (%s); %s, or raise "
                     "--max-rows",
                     round->program->name, text_counted(round->row_limit, "row").text, rule->title,
                     text_count(round->rules[busiest].tally.derived).text,
                     rule->is_recursive ? "bound its recursion with a test"
                                        : "narrow or aggregate it");
}

static bool count_derived(struct round_state *round, const struct rule *rule, size_t count,
                          struct error *err) {
    round->rules[rule->number].tally.derived += count;
    round->derived += count;
    if (round->derived > round->row_limit) return refuse_more_rows(round, err);
    return round_check_memory(round, 0, rule->title, err);
}

/* Returns true, for the query goes on. */
static bool drop(struct round_state *round, const struct rule *rule, enum drop_cause cause) {
    round->rules[rule->number].tally.dropped[cause]++;
    return true;
}

/* Rows */

static struct row_table *table_for(struct round_state *round, const struct rule *rule) {
    const struct relation *relation = rule->head.relation;
    struct relation_rows *tables = &round->relations[relation->number];
    return relation->retention ? &tables->deferred : &tables->rows;
}

bool round_flush(struct round_state *round, const struct rule *rule, struct error *err) {
    size_t count = round->waiting_count;
    round->waiting_count = 0;
    return count == 0 ||
           count_derived(round, rule,
                         row_table_add_batch(table_for(round, rule), round->waiting, count), err);
}

/* A row with a borrowed string cannot wait. */
static inline bool keep(struct round_state *round, const struct rule *rule, const struct value *row,
                        struct error *err) {
    size_t width = rule->head.arguments.count;
    struct value *copy = round->waiting + round->waiting_count++ * width;
    bool can_wait = round->waiting_count < ROW_TABLE_BATCH;
    for (size_t i = 0; i < width; i++) {
        copy[i] = row[i];
        can_wait &= row[i].kind != VALUE_STRING || row[i].is_kept;
    }
    return can_wait || round_flush(round, rule, err);
}

static bool send_row(struct round_state *round, const struct rule *rule, const struct value *head,
                     struct error *err) {
    if (!row_table_add(&round->relations[rule->head.relation->number].sent, head, NULL))
        return true;
    uint32_t node = outbox_find_node(&round->outbox, head[0]);
    if (node == NO_ROW) {
        drop(round, rule, DROP_UNKNOWN_NODE);
    } else {
        outbox_put_row(&round->outbox, node, rule, head + 1);
    }
    return count_derived(round, rule, 1, err);
}

/* Groups */

static struct group_table *groups_of(struct round_state *round, const struct rule *rule) {
    struct rule_yield *yield = &round->rules[rule->number];
    if (!yield->groups) {
        yield->groups = memory_zeroed(1, sizeof *yield->groups);
        *yield->groups = group_table_make(rule, &round->memory);
    }
    return yield->groups;
}

static bool aggregate(struct round_state *round, const struct rule *rule, const struct value *head,
                      struct error *err) {
    struct group_table *groups = groups_of(round, rule);
    size_t known = groups->keys.count;
    if (!group_table_add(groups, head)) return drop(round, rule, DROP_WRONG_TYPE);
    return groups->keys.count == known || count_derived(round, rule, 1, err);
}

bool round_send_groups(struct round_state *round, const struct rule *rule, size_t *next) {
    const struct group_table *groups = round->rules[rule->number].groups;
    for (; groups && *next < groups->keys.count; ++*next) {
        if (outbox_is_full(&round->outbox)) return false;
        struct value location = group_table_location(groups, *next);
        if (value_equal(location, round->node)) continue;
        uint32_t node = outbox_find_node(&round->outbox, location);
        if (node == NO_ROW) {
            drop(round, rule, DROP_UNKNOWN_NODE);
        } else {
            outbox_put_group(&round->outbox, node, groups, *next);
        }
    }
    return true;
}

void round_close_groups(struct round_state *round, const struct rule *rule) {
    struct rule_yield *yield = &round->rules[rule->number];
    struct value row[PROGRAM_WIDTH_LIMIT];
    for (size_t group = 0; yield->groups && group < yield->groups->keys.count; group++) {
        if (!value_equal(group_table_location(yield->groups, group), round->node)) continue;
        if (group_table_result(yield->groups, group, row)) {
            row_table_add(table_for(round, rule), row, NULL);
        } else {
            drop(round, rule, DROP_OVERFLOW);
        }
    }
    free_groups(yield);
}

/* The two ways in */

bool round_derive(struct round_state *round, const struct rule *rule, const struct value *head,
                  struct error *err) {
    if (head[0].kind != VALUE_STRING) return drop(round, rule, DROP_WRONG_TYPE);
    if (rule->is_aggregate) return aggregate(round, rule, head, err);
    if (!rule->is_local && !value_equal(head[0], round->node))
        return send_row(round, rule, head, err);
    return keep(round, rule, head + 1, err);
}

static bool take_entry(struct round_state *round, const struct rule *rule, struct slice *batch,
                       bool *is_new) {
    if (rule->is_aggregate) {
        struct group_table *groups = groups_of(round, rule);
        size_t known = groups->keys.count;
        if (!group_table_merge(groups, round->node, batch)) return false;
        *is_new = groups->keys.count > known;
        return true;
    }
    struct value row[PROGRAM_WIDTH_LIMIT];
    for (size_t i = 0; i < rule->head.arguments.count; i++) {
        if (!value_decode(batch, &row[i])) return false;
    }
    *is_new = row_table_add(table_for(round, rule), row, NULL);
    return true;
}

bool round_receive(struct round_state *round, struct slice batch, struct error *err) {
    const struct rule_list *rules = &round->program->rules;
    while (batch.size) {
        uint64_t number;
        bool is_new = false;
        if (!varint_take(&batch, &number) || number >= rules->count ||
            rules->items[number]->is_local ||
            !take_entry(round, rules->items[number], &batch, &is_new))
            return error_set(err,
                             "a node sent rows that do not fit the query; run the same version "
                             "of darn on every node");
        if (is_new && !count_derived(round, rules->items[number], 1, err)) return false;
    }
    return true;
}
