#include "debugger/query/language/check.h"

struct rule_check {
    const struct program *program;
    struct rule *rule;
    bool is_bound[PROGRAM_VARIABLE_LIMIT];
    bool is_assigned[PROGRAM_VARIABLE_LIMIT];
    struct error *err;
};

static bool is_same_location(const struct expression *a, const struct expression *b) {
    return a->kind == b->kind && a->variable == b->variable &&
           value_equal(a->constant, b->constant);
}

static bool settle_location(struct rule_check *check) {
    struct rule *rule = check->rule;
    LIST_EACH (term, &rule->body) {
        struct expression *location = term->atom.location;
        if (!rule->location) rule->location = location;
        if (location && !is_same_location(location, rule->location))
            return program_error(check->program, location->position, check->err,
                                 "a body is matched on one node, and this is a second location; "
                                 "send the rows there with a rule of their own");
    }
    rule->is_local = rule->location && is_same_location(rule->location, rule->head.location);
    return true;
}

static void mark_bound(struct rule_check *check, const struct expression *argument) {
    if (argument->kind == EXPRESSION_VARIABLE) check->is_bound[argument->variable] = true;
}

static bool note_assignments(struct rule_check *check) {
    LIST_EACH (term, &check->rule->body) {
        if (term->kind != TERM_ASSIGNMENT) continue;
        size_t variable = term->target->variable;
        if (check->is_bound[variable] || check->is_assigned[variable])
            return program_error(
                check->program, term->target->position, check->err,
                "%.60s has a value already; compare with ==, or use a new variable",
                check->rule->variables.items[variable]);
        check->is_assigned[variable] = true;
    }
    return true;
}

static void bind_assigned(struct rule_check *check) {
    for (bool has_bound = true; has_bound;) {
        has_bound = false;
        LIST_EACH (term, &check->rule->body) {
            if (term->kind != TERM_ASSIGNMENT || check->is_bound[term->target->variable] ||
                !expression_is_bound(term->expression, check->is_bound))
                continue;
            mark_bound(check, term->target);
            has_bound = true;
        }
    }
}

/* An assigned variable is unbound only because another is, or because of a circle. So those are
 * blamed last. */
static bool require_bound(struct rule_check *check, const struct expression *expression,
                          bool blames_assigned) {
    LIST_EACH (operand, &expression->operands) {
        if (!require_bound(check, *operand, blames_assigned)) return false;
    }
    if (expression->kind != EXPRESSION_VARIABLE || check->is_bound[expression->variable])
        return true;
    const char *name = check->rule->variables.items[expression->variable];
    if (!check->is_assigned[expression->variable])
        return program_error(check->program, expression->position, check->err,
                             "nothing gives %.60s a value; put it in an atom that is not under "
                             "notin, or set it with :=",
                             name);
    return !blames_assigned ||
           program_error(check->program, expression->position, check->err,
                         "the value of %.60s depends on a circle of := terms; break the circle",
                         name);
}

static bool require_atom_bound(struct rule_check *check, const struct atom *atom) {
    LIST_EACH (argument, &atom->arguments) {
        if (!require_bound(check, *argument, false)) return false;
    }
    return require_bound(check, atom->location, false);
}

static bool require_body_bound(struct rule_check *check, bool blames_assigned) {
    LIST_EACH (term, &check->rule->body) {
        if (term->expression ? !require_bound(check, term->expression, blames_assigned)
                             : !require_atom_bound(check, &term->atom))
            return false;
    }
    return true;
}

/* A constant of the wrong type would match nothing, and say nothing. */
static bool check_constants(struct rule_check *check, const struct atom *atom) {
    for (size_t i = 0; i < atom->arguments.count; i++) {
        const struct expression *argument = atom->arguments.items[i];
        const struct query_column *column = &atom->relation->columns[i];
        if (argument->kind == EXPRESSION_CONSTANT &&
            !column_type_can_equal(column->type, argument->constant))
            return program_error(check->program, argument->position, check->err,
                                 "this can never equal %.60s of %.60s, which has another type; %s",
                                 column->name, atom->relation->name,
                                 column->type == COLUMN_STRING ? "put it in quotes" : "change it");
    }
    return true;
}

bool check_rule(struct program *program, struct rule *rule, struct error *err) {
    struct rule_check check = {.program = program, .rule = rule, .err = err};
    if (!settle_location(&check)) return false;
    LIST_EACH (term, &rule->body) {
        if (!check_constants(&check, &term->atom)) return false;
        if (term->kind != TERM_ATOM) continue;
        mark_bound(&check, term->atom.location);
        LIST_EACH (argument, &term->atom.arguments) mark_bound(&check, *argument);
    }
    const struct expression *location = rule->location;
    if ((location && !require_bound(&check, location, false)) || !note_assignments(&check))
        return false;
    bind_assigned(&check);
    return require_body_bound(&check, false) && require_atom_bound(&check, &rule->head) &&
           require_body_bound(&check, true);
}
