/* Finding the nodes that can be queried, and what a query's front and their respondents say. */
#pragma once

#include "core/base/encoding/schema.h"

/* The node at which answers are gathered. It holds no records. */
#define QUERY_FRONT "front"

struct listed_node {
    const char *name;
    struct text_list labels; /* Each is KEY=VALUE. */
    bool has_logs;
    bool is_absent; /* It should be there, and is not connected. */
};
DEFINE_LIST(listed_node_list, struct listed_node);

/* NULL if there is none of that name. */
struct listed_node *listed_node_find(const struct listed_node_list *nodes, const char *name);

struct node_roll {
    struct listed_node_list nodes;
};
extern const struct schema node_roll_schema;

struct node_call {
    const char *node;
    const char *run;    /* The token of the run that the query is about, or "". */
    const char *ticket; /* Given by the switchboard. */
};
extern const struct schema node_call_schema;

struct query_order {
    const char *name; /* For messages. */
    struct slice text;
    struct text_list arguments;
    uint64_t row_limit;
    bool is_standing;
};
extern const struct schema query_order_schema;

/* Begins a round and its first stratum. A round that loses a node is begun again as a new *try*, on
 * the same snapshot, and whatever belongs to an earlier try is ignored. */
struct round_order {
    uint64_t round, try_number; /* Both count from 1, through the whole query. */
    int64_t now_ms;
    uint64_t since_ms, tick_ms;
    struct text_list nodes;
};
extern const struct schema round_order_schema;

struct row_batch {
    uint64_t try_number;
    const char *to;
    struct slice bytes;
};
extern const struct schema row_batch_schema;

/* A node has nothing to do, after taking in this many batches in this try. */
struct idleness {
    uint64_t try_number, stratum, batches;
};
extern const struct schema idleness_schema;

/* What a rule has done on a node. */
struct rule_report {
    uint64_t rule, derived;
    struct number_list dropped; /* By `enum drop_cause`. */
};
DEFINE_LIST(rule_report_list, struct rule_report);

struct round_report {
    uint64_t bytes_read;
    struct rule_report_list rules; /* Those that did anything. */
    struct text_list notes;        /* For the user, such as that records were skipped. */
};
extern const struct schema round_report_schema;
