#include "core/net/messages/querying.h"

struct listed_node *listed_node_find(const struct listed_node_list *nodes, const char *name) {
    LIST_EACH (node, nodes) {
        if (strcmp(node->name, name) == 0) return node;
    }
    return NULL;
}

DEFINE_SCHEMA(listed_node, FIELD(listed_node, name), FIELD_LIST(listed_node, labels),
              FIELD(listed_node, has_logs), FIELD(listed_node, is_absent));

DEFINE_SCHEMA(node_roll, FIELD_LIST_OF(node_roll, nodes, listed_node));

DEFINE_SCHEMA(node_call, FIELD(node_call, node), FIELD(node_call, run), FIELD(node_call, ticket));

DEFINE_SCHEMA(query_order, FIELD(query_order, name), FIELD(query_order, text),
              FIELD_LIST(query_order, arguments), FIELD(query_order, row_limit),
              FIELD(query_order, is_standing));

DEFINE_SCHEMA(round_order, FIELD(round_order, round), FIELD(round_order, try_number),
              FIELD(round_order, now_ms), FIELD(round_order, since_ms), FIELD(round_order, tick_ms),
              FIELD_LIST(round_order, nodes));

DEFINE_SCHEMA(row_batch, FIELD(row_batch, try_number), FIELD(row_batch, to),
              FIELD(row_batch, bytes));

DEFINE_SCHEMA(idleness, FIELD(idleness, try_number), FIELD(idleness, stratum),
              FIELD(idleness, batches));

DEFINE_SCHEMA(rule_report, FIELD(rule_report, rule), FIELD(rule_report, derived),
              FIELD_LIST(rule_report, dropped));

DEFINE_SCHEMA(round_report, FIELD(round_report, bytes_read),
              FIELD_LIST_OF(round_report, rules, rule_report), FIELD_LIST(round_report, notes));
