/* A query, parsed and checked. It never changes afterwards, and the same text gives the same
 * numbering of relations, rules and strata on every node. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"
#include "debugger/query/language/value.h"

enum {
    PROGRAM_BYTE_LIMIT = 1 << 20,
    PROGRAM_RELATION_LIMIT = 1000,
    PROGRAM_WIDTH_LIMIT = 100, /* Columns of a relation, and arguments of a function. */
    PROGRAM_TERM_LIMIT = 100,  /* In one body. */
    PROGRAM_VARIABLE_LIMIT = 1000,
    PROGRAM_NESTING_LIMIT = 200,
};

/* Both count from 1, and a column is a character. */
struct text_position {
    uint32_t line, column;
};

/* Any column may also hold null. Only the columns of undeclared relations have COLUMN_ANY. */
enum column_type { COLUMN_ANY, COLUMN_BOOLEAN, COLUMN_INTEGER, COLUMN_FLOAT, COLUMN_STRING };

/* A field other than the location. Rows never hold their location, so column 0 is field 2. */
struct query_column {
    const char *name;
    enum column_type type;
};

/* What `materialize` says. */
struct retention {
    struct text_position position;
    uint64_t age_ms, rows;   /* UINT64_MAX for infinity. */
    struct number_list keys; /* Columns. With none, the table holds one row. */
};

struct relation {
    const char *name;
    size_t number; /* Its place in the program's `relations`. */
    struct text_position position;
    /* An undeclared relation's are named after the first head or atom that has it. */
    struct query_column *columns;
    size_t width;
    struct value *defaults; /* For the last `default_count` columns of an input. */
    size_t default_count;

    const struct telemetry_layout *builtin; /* Or NULL. */
    bool is_declared;                       /* It is built in, or has a `relation` directive. */
    bool has_source;                        /* It is built in, or has an adapter. */
    bool is_derived;                        /* It is the head of a rule. */
    bool is_read;                           /* It is in the body of a rule. */
    bool is_input, is_output;
    bool is_alert;     /* An alert is also an output. */
    bool is_invariant; /* An invariant is also an alert. */

    struct retention *retention;    /* NULL unless it is materialized. */
    uint64_t period_ms, tick_limit; /* Each `periodic` atom has a relation of its own. */
};

enum expression_kind {
    EXPRESSION_CONSTANT,
    EXPRESSION_VARIABLE,
    EXPRESSION_WILDCARD, /* Only as an atom's argument. */
    EXPRESSION_CALL,     /* Of a function or an operator. */
};

DEFINE_LIST(expression_list, struct expression *);

struct expression {
    enum expression_kind kind;
    struct text_position position;
    struct value constant;
    size_t variable; /* Its place in the rule's `variables`. */
    const struct query_function *function;
    struct expression_list operands;
    size_t height; /* Of the tree below it. */
};

struct atom {
    struct relation *relation;
    struct text_position position;
    struct expression *location;      /* A variable or a string. */
    struct expression_list arguments; /* One for each column. In a body, none is a call. */
};

enum term_kind { TERM_ATOM, TERM_NEGATION, TERM_ASSIGNMENT, TERM_TEST };

/* A test that is an `in` or a `&&` is split into a term for each half. */
struct term {
    enum term_kind kind;
    struct atom atom;              /* Of an atom or a negation. */
    struct expression *target;     /* The variable of an assignment. */
    struct expression *expression; /* Of an assignment or a test. */
    bool is_recursive;             /* Its relation depends on the head of its rule. */
};

enum aggregate_kind {
    AGGREGATE_NONE,
    AGGREGATE_COUNT,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_SUM,
    AGGREGATE_AVG,
};

DEFINE_LIST(term_list, struct term);
DEFINE_LIST(aggregate_list, enum aggregate_kind);

struct rule {
    const char *title; /* For messages: "rule child (line 7)", "the rule for path (line 8)". */
    size_t number;     /* Its place in the program's `rules`. */
    struct atom head;
    /* One for each column of the head, whose argument is then what is aggregated. count<*> counts
     * the constant `true`. */
    struct aggregate_list aggregates;
    bool is_aggregate;
    struct term_list body;
    struct text_list variables;
    /* Where the body is matched. NULL if it has no atom, and then the front runs the rule. */
    struct expression *location;
    bool is_local;     /* Its rows never leave the node that derives them. */
    bool is_recursive; /* Its body reads a relation that depends on its head. */
    size_t component;  /* Shared by the rules whose heads depend on each other. */
    size_t stratum;
};

struct adapter_directive {
    struct relation *relation; /* Declared or built in. */
    struct text_position position;
    const char *kind, *glob; /* The parser does not check them. */
    const char *detail;      /* The fourth argument, or NULL. */
};

DEFINE_LIST(relation_list, struct relation *);
DEFINE_LIST(rule_list, struct rule *);
DEFINE_LIST(adapter_directive_list, struct adapter_directive);

struct program {
    struct arena arena;
    const char *name;
    /* The built-in ones first, in the order of telemetry_layouts. */
    struct relation_list relations;
    struct relation_list outputs; /* In the order written; at least one. */
    struct rule_list rules;       /* Each after the rules that it depends on, but for recursion. */
    struct adapter_directive_list adapters;
    size_t stratum_count; /* At least 1. */
    bool has_periodic;
};

/* Copies both. An error reads "NAME:LINE:COLUMN: cause; next step". */
struct program *program_parse(const char *name, struct slice text, struct error *err);
/* Accepts NULL. */
void program_free(struct program *program);

/* Returns NULL if there is none. */
struct relation *program_find_relation(const struct program *program, const char *name);

/* The name of a relation with rows that `unknown` is probably a misspelling of, or NULL. */
const char *program_closest_relation(const struct program *program, const struct relation *unknown);

/* Whether a column of that type can hold the value. */
bool column_type_admits(enum column_type type, struct value value);

/* Whether it can hold an equal one, as a column of integers can for 1.0. */
static inline bool column_type_can_equal(enum column_type type, struct value value) {
    return column_type_admits(type == COLUMN_INTEGER ? COLUMN_FLOAT : type, value);
}

#define NO_COLUMN SIZE_MAX

/* Returns NO_COLUMN if there is none. */
size_t relation_find_column(const struct relation *relation, struct slice name);

static inline bool relation_is_used(const struct relation *relation) {
    return relation->is_read || relation->is_output;
}

/* Rules' rows for it are stored when the round ends, and bodies see them in the next. */
static inline bool relation_is_deferred(const struct relation *relation) {
    return relation->retention && relation->is_derived;
}

/* Whether rules read the relation straight from its sources, so that it is never held whole. */
static inline bool relation_is_streamed(const struct relation *relation) {
    return relation->has_source && !relation->is_derived && !relation->retention;
}

/* Whether all its variables are marked in `is_bound`. */
bool expression_is_bound(const struct expression *expression, const bool *is_bound);

/* Writes an error about a place in the program's text. */
__attribute__((format(printf, 4, 5))) void program_format_error(const struct program *program,
                                                                struct text_position position,
                                                                struct error *err,
                                                                const char *format, ...);
/* The same, and evaluates to false. */
#define program_error(...) (program_format_error(__VA_ARGS__), error_outcome())

/* The first moment after `after_ms` at which a standing query has a round, both counted from its
 * start. The first round is at 0. False if every `periodic` has run out by then. */
bool program_next_tick(const struct program *program, uint64_t after_ms, uint64_t *tick_ms);
