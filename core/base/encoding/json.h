/* JSON text from MessagePack. Integers are exact and floats round-trip; NaN and the infinities,
 * which JSON lacks, become null. A byte that is not UTF-8 becomes U+FFFD unless kept as it is. */
#pragma once

#include "core/base/encoding/pack.h"
#include "core/base/encoding/schema.h"

enum json_bytes { JSON_REPLACE_INVALID, JSON_KEEP_INVALID };

void json_append_string(struct buffer *out, struct slice bytes, enum json_bytes invalid);
/* On one line, with every key in quotes. With `sort_keys`, equal maps give equal text. */
void json_append(struct buffer *out, const msgpack_object *value, enum json_bytes invalid,
                 bool sort_keys);
/* A struct as an object with its fields in order. */
void json_append_struct(struct buffer *out, const struct schema *schema, const void *value);
/* An array of such structs as a list. */
void json_append_structs(struct buffer *out, const struct schema *schema, const void *values,
                         size_t count);
