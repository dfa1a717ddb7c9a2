#include "debugger/query/language/strata.h"

/* A relation, in Tarjan's search for those that depend on each other. */
struct vertex {
    struct rule_list rules; /* Those with it as their head. */
    size_t order, lowest;   /* From 1; 0 before it is visited. */
    size_t component;       /* From 1; 0 while it is on the stack. */
    size_t complete_at;     /* The first stratum in which later rules can read all of it. */
};

struct arrangement {
    struct program *program;
    struct vertex *vertices;
    struct number_list stack;
    size_t visited_count, component_count;
    struct error *err;
};

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* What the term must wait for, or NULL. */
static struct vertex *awaited(const struct arrangement *arrangement, const struct term *term) {
    const struct relation *relation = term->atom.relation;
    if (!relation || relation_is_deferred(relation)) return NULL;
    return &arrangement->vertices[relation->number];
}

/* Gives the rule the first stratum in which all that it reads from other components is complete. */
static bool place_rule(struct arrangement *arrangement, struct rule *rule) {
    rule->component = arrangement->component_count;
    LIST_EACH (term, &rule->body) {
        const struct vertex *read = awaited(arrangement, term);
        if (!read) continue;
        if (read->component != rule->component) {
            rule->stratum = larger(rule->stratum, read->complete_at);
            continue;
        }
        if (term->kind == TERM_NEGATION || rule->is_aggregate)
            return program_error(arrangement->program, term->atom.position, arrangement->err,
                                 "%.60s depends on this rule's own head, so it is never complete "
                                 "enough to %s; put the result in a relation of its own",
                                 term->atom.relation->name,
                                 term->kind == TERM_NEGATION ? "negate" : "aggregate");
        rule->is_recursive = term->is_recursive = true;
    }
    return true;
}

static bool place_component(struct arrangement *arrangement, const struct rule_list *rules,
                            size_t *complete_at) {
    /* Rows may reach a recursion while it runs, but groups exist only after their stratum. */
    size_t recursion_at = 0;
    LIST_EACH (rule, rules) {
        if (!place_rule(arrangement, *rule)) return false;
        recursion_at =
            larger(recursion_at, (*rule)->stratum + ((*rule)->is_aggregate && !(*rule)->is_local));
    }
    *complete_at = 0;
    LIST_EACH (rule, rules) {
        if ((*rule)->is_recursive) (*rule)->stratum = recursion_at;
        *complete_at = larger(*complete_at, (*rule)->stratum + !(*rule)->is_local);
    }
    return true;
}

/* Takes a component off the stack, down to `root`. All that it depends on is placed already. */
static bool close_component(struct arrangement *arrangement, size_t root) {
    struct number_list *stack = &arrangement->stack;
    struct rule_list rules = {0};
    size_t end = stack->count, complete_at = 0;
    arrangement->component_count++;
    do {
        struct vertex *member = &arrangement->vertices[stack->items[--stack->count]];
        member->component = arrangement->component_count;
        LIST_EACH (rule, &member->rules) LIST_PUSH(&rules, *rule);
    } while (stack->items[stack->count] != root);
    bool succeeded = place_component(arrangement, &rules, &complete_at);
    for (size_t i = stack->count; i < end; i++)
        arrangement->vertices[stack->items[i]].complete_at = complete_at;
    LIST_FREE(&rules);
    return succeeded;
}

static bool visit(struct arrangement *arrangement, struct vertex *vertex) {
    size_t number = (size_t)(vertex - arrangement->vertices);
    vertex->order = vertex->lowest = ++arrangement->visited_count;
    LIST_PUSH_IN(&arrangement->program->arena, &arrangement->stack, number);
    LIST_EACH (rule, &vertex->rules) {
        LIST_EACH (term, &(*rule)->body) {
            struct vertex *read = awaited(arrangement, term);
            if (!read) continue;
            if (!read->order && !visit(arrangement, read)) return false;
            if (!read->component && read->lowest < vertex->lowest) vertex->lowest = read->lowest;
        }
    }
    return vertex->lowest != vertex->order || close_component(arrangement, number);
}

static int compare_rules(const void *left, const void *right) {
    const struct rule *a = *(struct rule *const *)left, *b = *(struct rule *const *)right;
    if (a->stratum != b->stratum) return a->stratum < b->stratum ? -1 : 1;
    if (a->component != b->component) return a->component < b->component ? -1 : 1;
    if (a->is_recursive != b->is_recursive) return a->is_recursive - b->is_recursive;
    return (a->number > b->number) - (a->number < b->number);
}

bool strata_arrange(struct program *program, struct error *err) {
    struct rule_list *rules = &program->rules;
    struct vertex *vertices =
        arena_zeroed(&program->arena, program->relations.count, sizeof *vertices);
    struct arrangement arrangement = {.program = program, .vertices = vertices, .err = err};
    LIST_EACH (rule, rules)
        LIST_PUSH_IN(&program->arena, &vertices[(*rule)->head.relation->number].rules, *rule);
    for (size_t i = 0; i < program->relations.count; i++) {
        if (!vertices[i].order && !visit(&arrangement, &vertices[i])) return false;
    }
    if (rules->count) qsort(rules->items, rules->count, sizeof *rules->items, compare_rules);
    for (size_t i = 0; i < rules->count; i++) rules->items[i]->number = i;
    program->stratum_count = rules->count ? rules->items[rules->count - 1]->stratum + 1 : 1;
    return true;
}
