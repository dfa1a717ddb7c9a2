/* The order in which a body's terms are matched, and the index that each atom uses. A plan is made
 * when its rule is about to run, so it can go by the rows that are really there. */
#pragma once

#include "debugger/query/engine/interval_index.h"
#include "debugger/query/engine/row_feed.h"
#include "debugger/query/engine/row_table.h"

/* An atom, and where its rows are. */
struct goal {
    const struct relation *relation;
    struct expression_list arguments;
    bool is_negated;
    struct row_table *table; /* NULL for records that are read from their sources. */
    bool is_growing;         /* Its table gains rows while the rule is in use. */
    size_t begin, end;       /* The rows that take part. They may change between walks. */
};

DEFINE_LIST(goal_list, struct goal);

struct column_binding {
    size_t column, variable;
};

struct column_check {
    size_t column;
    const struct value *expected; /* A part of the step's key, or a variable. */
};

/* A test that sets something computed from a row against something known before it. */
struct row_constraint {
    const struct expression *of_row, *known;
};

struct planned_demand {
    enum demand_kind kind;
    size_t column;
    const struct expression *value;
};

DEFINE_LIST(column_binding_list, struct column_binding);
DEFINE_LIST(column_check_list, struct column_check);
DEFINE_LIST(row_constraint_list, struct row_constraint);
DEFINE_LIST(planned_demand_list, struct planned_demand);

enum plan_step_kind {
    PLAN_TEST,
    PLAN_ASSIGN,
    PLAN_EVERY_ROW,
    PLAN_BY_KEY,
    PLAN_BY_INTERVAL,
    PLAN_STREAM,
    PLAN_DISTINCT, /* Passes each of the streamed rows only once. */
};

struct plan_step {
    enum plan_step_kind kind;
    const struct term *term; /* Of a test or an assignment. */

    const struct goal *goal;
    bool is_once;                   /* Further matches would add nothing. */
    struct number_list key_columns; /* Ascending, */
    struct expression_list keys;    /* and what each must equal. */
    struct column_binding_list bindings;
    struct column_check_list checks;
    struct row_index *index;
    /* `of_row` is at most, and at least, `known`. Either may be absent. */
    struct row_constraint low, high;
    struct row_constraint_list equalities; /* Those whose `of_row` is more than a column. */
    struct term_list row_assignments;      /* Those that need only the row, in order. */

    /* The rest is the state of a walk. */
    struct value *key;
    size_t next_row;
    struct interval_index intervals;
    struct interval_search search;
    struct arena scratch; /* The strings that it computed when it was last entered. */
};

DEFINE_LIST(plan_step_list, struct plan_step);

struct body_plan {
    struct plan_step_list steps;
    /* For its one PLAN_STREAM, if it has one. */
    struct row_feed *feed;
    struct planned_demand_list demands;
    struct row_table streamed; /* What PLAN_DISTINCT has passed. */
};

/* What the plans of one rule share. */
struct plan_setting {
    const struct rule *rule;
    struct arena *arena; /* Holds the plans. */
    struct value *variables;
    bool *is_fixed;       /* The variables that have one value for the whole round. */
    const bool *is_used;  /* Those that occur more than once; any other is as good as `_`. */
    bool counts_bindings; /* The head counts or adds, so that no binding may be lost or repeated. */
    bool is_whole_body; /* Otherwise the plan only loads one atom, and skips what the head needs. */
    const struct row_source_list *sources;
    struct row_memory *memory;
};

/* Plans the goals, and each of the rule's tests and assignments whose variables they bind. `first`
 * is the goal to begin with, or NULL; only it may lack a table. The goals are borrowed. */
struct body_plan *body_plan_make(const struct plan_setting *setting, const struct goal_list *goals,
                                 const struct goal *first);
/* Releases what lies outside the arena. Accepts NULL. */
void body_plan_close(struct body_plan *plan);
