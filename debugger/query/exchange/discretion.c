#include "debugger/query/exchange/discretion.h"

#include "core/base/memory.h"
#include "debugger/query/language/functions.h"

/* What is known of a column, a variable or an expression. Zeroed, nothing has reached it yet. */
struct nature {
    /* If not NULL, it has one value, which is not from the records. Two that have the same origin
     * have the same value. */
    const void *origin;
    bool varies;
    bool may_be_text;
};

struct relation_nature {
    bool is_raw;
    struct nature *columns;
};

struct survey {
    const struct program *program;
    struct arena arena;
    struct relation_nature *relations;
    struct nature *variables; /* Of the rule at hand. */
    bool has_changed;
};

static const char THIS_NODE;
static const struct nature ANYTHING = {.varies = true, .may_be_text = true};

static bool gives_text(const struct query_function *function, size_t operand) {
    return strchr("?v", function_operand_type(function, operand)) &&
           function != function_find("f_int") && function != function_find("f_float");
}

static struct nature nature_of(const struct survey *survey, const struct expression *expression) {
    if (expression->kind == EXPRESSION_VARIABLE) return survey->variables[expression->variable];
    struct nature nature = {.origin = expression};
    if (expression->kind != EXPRESSION_CALL) {
        nature.may_be_text = expression->constant.kind == VALUE_STRING;
        return nature;
    }
    nature.may_be_text = expression->function->gives_string;
    nature.varies = expression->function == function_find("f_now");
    for (size_t i = 0; i < expression->operands.count; i++) {
        struct nature operand = nature_of(survey, expression->operands.items[i]);
        nature.varies |= operand.varies;
        nature.may_be_text |= operand.may_be_text && gives_text(expression->function, i);
    }
    return nature;
}

/* A variable is all that it is bound to at once. Returns whether that says more of it. */
static bool narrow(struct survey *survey, const struct expression *target, struct nature bound) {
    if (!target || target->kind != EXPRESSION_VARIABLE) return false;
    struct nature *variable = &survey->variables[target->variable], before = *variable;
    if (variable->varies && !bound.varies) variable->origin = bound.origin;
    variable->varies &= bound.varies;
    variable->may_be_text &= bound.may_be_text;
    return variable->varies != before.varies || variable->may_be_text != before.may_be_text;
}

static bool narrow_by(struct survey *survey, const struct term *term) {
    if (term->kind == TERM_ASSIGNMENT)
        return narrow(survey, term->target, nature_of(survey, term->expression));
    bool has_narrowed = false;
    for (size_t i = 0; term->kind == TERM_ATOM && i < term->atom.arguments.count; i++) {
        has_narrowed |= narrow(survey, term->atom.arguments.items[i],
                               survey->relations[term->atom.relation->number].columns[i]);
    }
    return has_narrowed;
}

static void bind_variables(struct survey *survey, const struct rule *rule) {
    for (size_t i = 0; i < rule->variables.count; i++) survey->variables[i] = ANYTHING;
    narrow(survey, rule->location, (struct nature){&THIS_NODE, .may_be_text = true});
    for (bool has_narrowed = true; has_narrowed;) {
        has_narrowed = false;
        LIST_EACH (term, &rule->body) has_narrowed |= narrow_by(survey, term);
    }
}

static bool reads_raw(const struct survey *survey, const struct rule *rule) {
    LIST_EACH (term, &rule->body) {
        if (term->atom.relation && survey->relations[term->atom.relation->number].is_raw)
            return true;
    }
    return false;
}

static bool picks_a_value(enum aggregate_kind kind) {
    return kind == AGGREGATE_MIN || kind == AGGREGATE_MAX;
}

/* The first part of the head that keeps the rule from being a summary, or NULL. */
static const struct expression *find_leak(const struct survey *survey, const struct rule *rule) {
    if (nature_of(survey, rule->head.location).varies) return rule->head.location;
    for (size_t i = 0; i < rule->head.arguments.count; i++) {
        struct nature nature = nature_of(survey, rule->head.arguments.items[i]);
        enum aggregate_kind kind = rule->aggregates.items[i];
        bool shows = kind == AGGREGATE_NONE || (picks_a_value(kind) && nature.may_be_text);
        if (shows && nature.varies) return rule->head.arguments.items[i];
    }
    return NULL;
}

/* A column is any one of the things that reach it. */
static void widen(struct survey *survey, struct nature *column, struct nature added) {
    struct nature before = *column;
    column->varies |=
        added.varies || (column->origin && added.origin && column->origin != added.origin);
    column->may_be_text |= added.may_be_text;
    if (!column->origin) column->origin = added.origin;
    survey->has_changed |= column->varies != before.varies || column->origin != before.origin ||
                           column->may_be_text != before.may_be_text;
}

static void survey_rule(struct survey *survey, const struct rule *rule) {
    struct relation_nature *head = &survey->relations[rule->head.relation->number];
    bind_variables(survey, rule);
    if (!head->is_raw && reads_raw(survey, rule) && find_leak(survey, rule)) {
        head->is_raw = survey->has_changed = true;
    }
    for (size_t i = 0; i < rule->head.arguments.count; i++) {
        struct nature nature = nature_of(survey, rule->head.arguments.items[i]);
        enum aggregate_kind kind = rule->aggregates.items[i];
        nature.varies |= kind != AGGREGATE_NONE || !rule->is_local;
        nature.may_be_text &= kind == AGGREGATE_NONE || picks_a_value(kind);
        widen(survey, &head->columns[i], nature);
    }
}

static struct relation_nature nature_before_rules(const struct relation *relation,
                                                  struct arena *arena) {
    struct nature *columns = arena_zeroed(arena, relation->width, sizeof *columns);
    for (size_t i = 0; i < relation->width; i++) {
        enum column_type type = relation->columns[i].type;
        bool may_be_text = type == COLUMN_STRING || type == COLUMN_ANY;
        if (relation->is_input)
            columns[i] = (struct nature){&columns[i], .may_be_text = may_be_text};
        columns[i].varies = relation->has_source || relation->period_ms;
        columns[i].may_be_text |= relation->has_source && may_be_text;
    }
    return (struct relation_nature){relation->has_source, columns};
}

static bool check_rule(struct survey *survey, const struct rule *rule, struct error *err) {
    bind_variables(survey, rule);
    const struct expression *leak = find_leak(survey, rule);
    if (rule->is_local || !leak || !reads_raw(survey, rule)) return true;
    return program_error(survey->program, leak->position, err,
                         "the node releases only aggregates, and %s could send its records in %s; "
                         "aggregate numbers, and group only by the node, constants and arguments",
                         rule->title,
                         leak->kind == EXPRESSION_VARIABLE ? rule->variables.items[leak->variable]
                                                           : "this field");
}

bool discretion_allows(const struct program *program, struct error *err) {
    struct survey survey = {.program = program, .has_changed = true};
    struct arena *arena = &survey.arena;
    survey.relations = arena_zeroed(arena, program->relations.count, sizeof *survey.relations);
    survey.variables = arena_zeroed(arena, PROGRAM_VARIABLE_LIMIT, sizeof *survey.variables);
    LIST_EACH (relation, &program->relations) {
        survey.relations[(*relation)->number] = nature_before_rules(*relation, arena);
    }
    while (survey.has_changed) {
        survey.has_changed = false;
        LIST_EACH (rule, &program->rules) survey_rule(&survey, *rule);
    }
    bool is_allowed = true;
    LIST_EACH (rule, &program->rules) is_allowed = is_allowed && check_rule(&survey, *rule, err);
    arena_free(arena);
    return is_allowed;
}
