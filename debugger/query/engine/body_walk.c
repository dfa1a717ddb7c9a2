#include "debugger/query/engine/body_walk.h"

#include "debugger/query/engine/evaluation.h"

/* In the units of `effort_left`. */
enum { STREAMED_ROW_EFFORT = 8, STREAMED_BYTES_PER_EFFORT = 64 };

enum outcome { PASSED, EXHAUSTED, PAUSED, FAILED };

static bool drop(struct body_walk *walk) {
    walk->dropped[walk->context->functions.cause]++;
    return false;
}

/* Counts a failure as a dropped binding. */
static inline bool evaluate(struct body_walk *walk, const struct expression *expression,
                            struct value *result) {
    return evaluate_expression(&walk->context->functions, walk->variables, expression, result) ||
           drop(walk);
}

static inline void bind_row(struct body_walk *walk, const struct plan_step *step,
                            const struct value *row) {
    for (size_t i = 0; i < step->bindings.count; i++)
        walk->variables[step->bindings.items[i].variable] = row[step->bindings.items[i].column];
}

/* Binding comes first, since a variable that occurs twice is checked against its first place. */
static inline bool match_row(struct body_walk *walk, const struct plan_step *step,
                             const struct value *row) {
    bind_row(walk, step, row);
    for (size_t i = 0; i < step->checks.count; i++) {
        const struct column_check *check = &step->checks.items[i];
        if (!value_equal(row[check->column], *check->expected)) return false;
    }
    return true;
}

/* Intervals */

/* An absent side stays null. */
static bool compute_bound(struct body_walk *walk, const struct expression *expression,
                          struct value *bound) {
    *bound = value_null();
    return !expression || (evaluate(walk, expression, bound) && bound->kind != VALUE_NULL);
}

/* Adds one side of each equality to the hash of the key. */
static bool hash_equalities(struct body_walk *walk, const struct plan_step *step, bool is_of_row,
                            uint32_t *hash) {
    LIST_EACH (equality, &step->equalities) {
        struct value pair[2] = {value_integer(*hash)};
        if (!evaluate(walk, is_of_row ? equality->of_row : equality->known, &pair[1])) return false;
        *hash = row_hash(pair, 2);
    }
    return true;
}

/* A row that this leaves out would have failed the tests. */
static bool compute_interval(struct body_walk *walk, const struct plan_step *step,
                             struct interval *interval) {
    LIST_EACH (term, &step->row_assignments) {
        if (!evaluate(walk, term->expression, &walk->variables[term->target->variable]))
            return false;
    }
    return hash_equalities(walk, step, true, &interval->hash) &&
           compute_bound(walk, step->low.of_row, &interval->low) &&
           compute_bound(walk, step->high.of_row, &interval->high);
}

static void build_intervals(struct body_walk *walk, struct plan_step *step) {
    const struct row_table *table = step->goal->table;
    walk->context->functions.scratch = &step->intervals.strings;
    for (size_t number = 0; number < table->count; number++) {
        const struct value *row = row_table_row(table, number);
        struct interval interval = {.hash = row_hash_columns(row, &step->key_columns),
                                    .row = (uint32_t)number};
        bind_row(walk, step, row);
        if (compute_interval(walk, step, &interval))
            LIST_PUSH(&step->intervals.intervals, interval);
    }
    interval_index_seal(&step->intervals);
    walk->context->functions.scratch = &step->scratch;
}

static bool enter_intervals(struct body_walk *walk, struct plan_step *step) {
    if (!step->intervals.highest) build_intervals(walk, step);
    struct value low_up_to, high_from;
    uint32_t hash = row_hash(step->key, step->keys.count);
    if (step->intervals.intervals.count == 0 || !hash_equalities(walk, step, false, &hash) ||
        !compute_bound(walk, step->low.known, &low_up_to) ||
        !compute_bound(walk, step->high.known, &high_from))
        return false;
    /* With a bound of another type, let the tests meet the rows and count them as dropped. */
    const struct interval *sample = step->intervals.intervals.items;
    if (!function_can_order(sample->low, low_up_to)) low_up_to = value_null();
    if (!function_can_order(sample->high, high_from)) high_from = value_null();
    step->search = interval_index_search(&step->intervals, hash, low_up_to, high_from);
    return true;
}

/* Streams */

static bool suits(enum demand_kind kind, enum column_type type, struct value value) {
    return value.kind != VALUE_NULL && (kind == DEMAND_EQUAL || type == COLUMN_STRING) &&
           column_type_can_equal(type, value);
}

/* A demand that cannot be met in that form is left to the tests, which count what it drops. */
static void enter_stream(struct body_walk *walk, struct plan_step *step) {
    struct scan_request *request = &walk->plan->feed->request;
    request->demands = (struct scan_demand_list){0};
    LIST_EACH (planned, &walk->plan->demands) {
        struct scan_demand demand = {.kind = planned->kind, .column = planned->column};
        if (evaluate_expression(&walk->context->functions, walk->variables, planned->value,
                                &demand.value) &&
            suits(demand.kind, request->relation->columns[demand.column].type, demand.value))
            LIST_PUSH_IN(&step->scratch, &request->demands, demand);
    }
}

static enum outcome next_streamed(struct body_walk *walk, const struct plan_step *step) {
    struct row_feed *feed = walk->plan->feed;
    while (walk->context->effort_left > 0) {
        switch (row_feed_next(feed, walk->context->err)) {
        case ROW_SCAN_ROW: break;
        case ROW_SCAN_PAUSE: walk->context->effort_left = 0; return PAUSED;
        case ROW_SCAN_END: return EXHAUSTED;
        case ROW_SCAN_FAILED: return FAILED;
        }
        walk->context->effort_left -= STREAMED_ROW_EFFORT;
        if (!match_row(walk, step, feed->row)) continue;
        LIST_EACH (binding, &step->bindings)
            walk->context->effort_left -=
                feed->row[binding->column].size / STREAMED_BYTES_PER_EFFORT;
        return PASSED;
    }
    return PAUSED;
}

/* Atoms */

static bool enter_goal(struct body_walk *walk, struct plan_step *step) {
    for (size_t i = 0; i < step->keys.count; i++) {
        if (!evaluate(walk, step->keys.items[i], &step->key[i])) return false;
    }
    const struct goal *goal = step->goal;
    switch (step->kind) {
    case PLAN_BY_INTERVAL: return enter_intervals(walk, step);
    case PLAN_BY_KEY:
        step->next_row = row_index_last(step->index, goal->table, step->key, goal->end);
        break;
    case PLAN_STREAM: enter_stream(walk, step); break;
    default: step->next_row = goal->begin;
    }
    return true;
}

static inline size_t next_candidate(struct plan_step *step) {
    size_t number = step->next_row;
    if (step->kind == PLAN_EVERY_ROW) return number < step->goal->end ? step->next_row++ : NO_ROW;
    if (step->kind == PLAN_BY_KEY) {
        if (number != NO_ROW) step->next_row = step->index->earlier[number];
        return number;
    }
    const struct interval *interval = interval_index_next(&step->intervals, &step->search);
    return interval ? interval->row : NO_ROW;
}

static inline enum outcome next_match(struct body_walk *walk, struct plan_step *step) {
    if (step->kind == PLAN_STREAM) return next_streamed(walk, step);
    while (walk->context->effort_left > 0) {
        size_t number = next_candidate(step);
        if (number == NO_ROW) return EXHAUSTED;
        walk->context->effort_left--;
        if (match_row(walk, step, row_table_row(step->goal->table, number))) return PASSED;
    }
    return PAUSED;
}

/* Steps */

static bool run_filter(struct body_walk *walk, const struct plan_step *step) {
    if (step->kind == PLAN_DISTINCT)
        return row_table_add(&walk->plan->streamed, walk->plan->feed->row, NULL);
    walk->context->effort_left--;
    const struct term *term = step->term;
    struct value result;
    if (step->kind == PLAN_ASSIGN) {
        if (!evaluate(walk, term->expression, &result)) return false;
        walk->variables[term->target->variable] = result;
        return true;
    }
    if (!evaluate_condition(&walk->context->functions, walk->variables, term->expression, &result))
        return drop(walk);
    return value_is_true(result);
}

static inline enum outcome run_step(struct body_walk *walk, struct plan_step *step) {
    if (!walk->has_entered) {
        if (step->scratch.blocks) arena_reset(&step->scratch);
        walk->context->functions.scratch = &step->scratch;
        if (!step->goal) return run_filter(walk, step) ? PASSED : EXHAUSTED;
        if (!enter_goal(walk, step)) return EXHAUSTED;
        walk->has_entered = true;
    }
    enum outcome outcome = next_match(walk, step);
    if (!step->goal->is_negated || outcome == PAUSED) return outcome;
    return outcome == PASSED ? EXHAUSTED : PASSED;
}

/* Goes back to the nearest step that can give another row. False if there is none. */
static inline bool retreat(struct body_walk *walk) {
    walk->has_entered = true;
    while (walk->depth > 0) {
        const struct plan_step *step = &walk->plan->steps.items[--walk->depth];
        if (step->goal && !step->is_once) return true;
    }
    return false;
}

enum walk_status body_walk_next(struct body_walk *walk) {
    const struct plan_step_list *steps = &walk->plan->steps;
    if (walk->depth == steps->count && walk->has_entered && !retreat(walk)) return WALK_ENDED;
    while (walk->depth < steps->count) {
        switch (run_step(walk, &steps->items[walk->depth])) {
        case PASSED:
            walk->depth++;
            walk->has_entered = false;
            break;
        case EXHAUSTED:
            if (!retreat(walk)) return WALK_ENDED;
            break;
        case PAUSED: return WALK_PAUSED;
        case FAILED: return WALK_FAILED;
        }
    }
    walk->has_entered = true;
    return WALK_BINDING;
}
