#include "debugger/query/language/check.h"

static bool check_supply(const struct program *program, const struct relation *relation,
                         struct error *err) {
    if (relation->has_source || relation->is_derived || relation->is_input || relation->period_ms)
        return true;
    if (!relation_is_used(relation) && relation->is_declared) return true;
    const char *closest =
        relation->is_declared ? NULL : program_closest_relation(program, relation);
    if (closest)
        return program_error(program, relation->position, err,
                             "there is no relation %.60s; did you mean %s?", relation->name,
                             closest);
    return program_error(program, relation->position, err,
                         "nothing fills the relation %.60s; give it a rule or an adapter, or make "
                         "it an input",
                         relation->name);
}

static bool check_input(struct program *program, struct relation *input, struct error *err) {
    if (input->has_source || input->retention)
        return program_error(program, input->position, err,
                             "%.60s cannot be an input and also %s; use two relations", input->name,
                             input->has_source ? "hold records" : "be materialized");
    if (!input->columns) {
        input->width = 1;
        input->columns = arena_allocate(&program->arena, sizeof *input->columns);
        *input->columns = (struct query_column){.name = "Front"};
    }
    if (input->width > input->default_count &&
        column_type_admits(input->columns[0].type, value_text("")))
        return true;
    return program_error(program, input->position, err,
                         "an input's first field after the @ is the front's name, a string with no "
                         "default; write %.60s(@Me, Front, ...)",
                         input->name);
}

/* Turns field numbers, of which the first is the location, into columns. */
static bool settle_keys(struct program *program, const struct relation *relation,
                        struct error *err) {
    struct retention *retention = relation->retention;
    LIST_EACH (field, &retention->keys) {
        if (*field > relation->width + 1)
            return program_error(program, retention->position, err,
                                 "%.60s has no field %llu; its keys are from 1 to %zu",
                                 relation->name, (unsigned long long)*field, relation->width + 1);
    }
    struct number_list columns = {0};
    for (size_t column = 0; column < relation->width; column++) {
        if (retention->keys.count == 0 || number_list_has(&retention->keys, column + 2))
            LIST_PUSH_IN(&program->arena, &columns, column);
    }
    retention->keys = columns;
    return true;
}

static bool check_relation(struct program *program, struct relation *relation, struct error *err) {
    if (!check_supply(program, relation, err)) return false;
    if (relation->is_input && !check_input(program, relation, err)) return false;
    if (relation->default_count && !relation->is_input)
        return program_error(program, relation->position, err,
                             "only an input's fields have defaults; remove them from %.60s",
                             relation->name);
    if (relation->is_output && relation->has_source && !relation->is_derived)
        return program_error(program, relation->position, err,
                             "the rows of %.60s stay on their nodes; output a relation to which a "
                             "rule sends them, with @Front in its head",
                             relation->name);
    return !relation->retention || settle_keys(program, relation, err);
}

bool check_relations(struct program *program, struct error *err) {
    LIST_EACH (relation, &program->relations) {
        if (!check_relation(program, *relation, err)) return false;
    }
    return true;
}
