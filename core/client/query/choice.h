/* A query's --on: names, KEY=VALUE labels, "workers" and "all", with commas between. A node is
 * chosen if any of them fits it. */
#pragma once

#include "core/net/messages/querying.h"

bool choice_includes(const char *on, const struct listed_node *node);
/* Fails if a part of it fits no node, since that is more likely a slip than a wish. */
bool choice_check(const char *on, const struct listed_node_list *nodes, struct error *err);
