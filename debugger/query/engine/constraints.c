#include "debugger/query/engine/constraints.h"

#include "debugger/query/language/functions.h"

/* A test of two operands, read from one side. */
struct reading {
    enum function_role role;
    struct expression *subject, *other;
};

/* Each test has two readings, numbered from twice its place in the body. False if this is none. */
static bool read_test(const struct rule *rule, size_t number, struct reading *reading) {
    const struct term *term = &rule->body.items[number / 2];
    if (term->kind != TERM_TEST || term->expression->operands.count != 2) return false;
    struct expression *const *operands = term->expression->operands.items;
    enum function_role role = term->expression->function->role;
    bool is_reversed = number % 2;
    if (is_reversed && (role == FUNCTION_BELOW || role == FUNCTION_ABOVE)) {
        role = role == FUNCTION_BELOW ? FUNCTION_ABOVE : FUNCTION_BELOW;
    } else if (is_reversed && role != FUNCTION_EQUAL) {
        return false;
    }
    *reading = (struct reading){role, operands[is_reversed], operands[!is_reversed]};
    return true;
}

/* Whether the reading sets the variable `argument` against something that is known. */
static bool constrains(const struct binding_state *state, const struct reading *reading,
                       const struct expression *argument) {
    return argument->kind == EXPRESSION_VARIABLE && reading->subject->kind == EXPRESSION_VARIABLE &&
           reading->subject->variable == argument->variable &&
           expression_is_bound(reading->other, state->is_bound);
}

static struct expression *find_key(const struct binding_state *state, struct expression *argument) {
    if (argument->kind == EXPRESSION_WILDCARD) return NULL;
    if (expression_is_bound(argument, state->is_bound)) return argument;
    const struct rule *rule = state->setting->rule;
    struct reading reading;
    for (size_t i = 0; i < 2 * rule->body.count; i++) {
        if (read_test(rule, i, &reading) && reading.role == FUNCTION_EQUAL &&
            constrains(state, &reading, argument))
            return reading.other;
    }
    return NULL;
}

void constraints_find_keys(const struct binding_state *state, struct plan_step *step) {
    const struct expression_list *arguments = &step->goal->arguments;
    for (size_t column = 0; column < arguments->count; column++) {
        struct expression *key = find_key(state, arguments->items[column]);
        if (!key) continue;
        LIST_PUSH_IN(state->setting->arena, &step->key_columns, column);
        LIST_PUSH_IN(state->setting->arena, &step->keys, key);
    }
}

/* Marks the variables whose values follow from a row alone. Those of its key that are bound already
 * are left out, since computing from the row must not disturb them. */
static void mark_row_variables(const struct binding_state *state, struct plan_step *step,
                               bool *is_of_row) {
    const struct rule *rule = state->setting->rule;
    memcpy(is_of_row, state->is_constant, rule->variables.count);
    LIST_EACH (argument, &step->goal->arguments) {
        if ((*argument)->kind == EXPRESSION_VARIABLE && !state->is_bound[(*argument)->variable])
            is_of_row[(*argument)->variable] = true;
    }
    for (size_t known = SIZE_MAX; known != step->row_assignments.count;) {
        known = step->row_assignments.count;
        LIST_EACH (term, &rule->body) {
            if (term->kind != TERM_ASSIGNMENT || is_of_row[term->target->variable] ||
                !expression_is_bound(term->expression, is_of_row))
                continue;
            is_of_row[term->target->variable] = true;
            LIST_PUSH_IN(state->setting->arena, &step->row_assignments, *term);
        }
    }
}

static bool is_key(const struct plan_step *step, const struct expression *expression) {
    LIST_EACH (key, &step->keys) {
        if (*key == expression) return true;
    }
    return false;
}

void constraints_find_interval(const struct binding_state *state, struct plan_step *step) {
    const struct rule *rule = state->setting->rule;
    bool is_of_row[PROGRAM_VARIABLE_LIMIT];
    mark_row_variables(state, step, is_of_row);
    struct reading reading;
    for (size_t i = 0; i < 2 * rule->body.count; i++) {
        if (!read_test(rule, i, &reading) || !expression_is_bound(reading.subject, is_of_row) ||
            expression_is_bound(reading.subject, state->is_constant) ||
            !expression_is_bound(reading.other, state->is_bound) ||
            expression_is_bound(reading.other, state->is_constant))
            continue;
        struct row_constraint found = {reading.subject, reading.other};
        if (reading.role == FUNCTION_EQUAL && !is_key(step, reading.other))
            LIST_PUSH_IN(state->setting->arena, &step->equalities, found);
        if (reading.role == FUNCTION_BELOW && !step->low.of_row) step->low = found;
        if (reading.role == FUNCTION_ABOVE && !step->high.of_row) step->high = found;
    }
}

struct planned_demand_list constraints_find_demands(const struct binding_state *state,
                                                    const struct plan_step *step) {
    const struct rule *rule = state->setting->rule;
    struct arena *arena = state->setting->arena;
    struct planned_demand_list demands = {0};
    for (size_t i = 0; i < step->keys.count; i++) {
        LIST_PUSH_IN(
            arena, &demands,
            (struct planned_demand){DEMAND_EQUAL, step->key_columns.items[i], step->keys.items[i]});
    }
    struct reading reading;
    for (size_t i = 0; i < 2 * rule->body.count; i++) {
        if (!read_test(rule, i, &reading) ||
            (reading.role != FUNCTION_CONTAINS && reading.role != FUNCTION_MATCHES))
            continue;
        enum demand_kind kind = reading.role == FUNCTION_MATCHES ? DEMAND_MATCHES : DEMAND_CONTAINS;
        for (size_t column = 0; column < step->goal->arguments.count; column++) {
            if (constrains(state, &reading, step->goal->arguments.items[column]))
                LIST_PUSH_IN(arena, &demands, (struct planned_demand){kind, column, reading.other});
        }
    }
    return demands;
}
