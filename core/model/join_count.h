/* A join counts each side's values by the type of their key, in counters with names such as
 * "all orders (string keys)" and "unmatched users ([number, string] keys)". */
#pragma once

#include "core/base/buffer.h"

#define JOIN_COUNT_ALL "all"
#define JOIN_COUNT_UNMATCHED "unmatched"

/* Replaces `name`. `key` may be a sorting key, and only the first elements of an array count. */
void join_count_name(struct buffer *name, const char *what, const char *input, struct slice key);

/* The type that ends `name`, as in "string keys)". NULL unless it counts all of `input`. */
const char *join_count_type(const char *name, const char *input);

/* Whether two such types begin alike, and then one has a number where the other has a string. */
bool join_count_types_clash(const char *left, const char *right);
