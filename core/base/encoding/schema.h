/* Describes a struct's fields once, so that it can be sent, stored, copied and shown as JSON. A
 * struct travels as a MessagePack map by field name: a field that the reader does not know is
 * passed over, and one that is missing reads as zero, or as "" for text. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/list.h"

/* A value that is already MessagePack and travels as itself. Empty stands for nil. */
struct packed {
    struct slice bytes;
};

enum field_type {
    FIELD_BOOLEAN,
    FIELD_UINT32, /* Enums too. */
    FIELD_UINT64,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_TEXT,  /* NULL is written as "". */
    FIELD_BYTES, /* A struct slice. */
    FIELD_PACKED,
    FIELD_STRUCT,
};

struct field {
    const char *name;
    size_t offset;
    enum field_type type;
    bool is_list;
    const struct schema *schema; /* For FIELD_STRUCT. */
};

struct schema {
    const char *name;
    size_t size;
    const struct field *fields;
    size_t field_count;
};

// clang-format off
#define FIELD_TYPE_OF(value) _Generic((value), \
    bool: FIELD_BOOLEAN,                       \
    uint32_t: FIELD_UINT32,                    \
    uint64_t: FIELD_UINT64,                    \
    int64_t: FIELD_INT64,                      \
    double: FIELD_DOUBLE,                      \
    const char *: FIELD_TEXT,                  \
    struct slice: FIELD_BYTES,                 \
    struct packed: FIELD_PACKED)

/* In each of these, `owner` and `item` are struct tags. */
#define FIELD(owner, name) \
    {#name, offsetof(struct owner, name), FIELD_TYPE_OF(((struct owner *)0)->name), false, NULL}
#define FIELD_LIST(owner, name) \
    {#name, offsetof(struct owner, name), FIELD_TYPE_OF(*((struct owner *)0)->name.items), true, NULL}
#define FIELD_STRUCT_OF(owner, name, item) \
    {#name, offsetof(struct owner, name), FIELD_STRUCT, false, &item##_schema}
#define FIELD_LIST_OF(owner, name, item) \
    {#name, offsetof(struct owner, name), FIELD_STRUCT, true, &item##_schema}
// clang-format on

/* Defines `owner_schema` from a list of the macros above. */
#define DEFINE_SCHEMA(owner, ...)                                                       \
    static const struct field owner##_fields[] = {__VA_ARGS__};                         \
    const struct schema owner##_schema = {#owner, sizeof(struct owner), owner##_fields, \
                                          sizeof owner##_fields / sizeof *owner##_fields}

void schema_encode(const struct schema *schema, const void *value, struct buffer *out);

/* Fills `value`. Its text, bytes and lists belong to `arena`. */
bool schema_decode(const struct schema *schema, struct slice bytes, struct arena *arena,
                   void *value, struct error *err);
/* The same, except that FIELD_BYTES are not copied and point into `bytes`. */
bool schema_decode_borrowing(const struct schema *schema, struct slice bytes, struct arena *arena,
                             void *value, struct error *err);

/* Makes `copy` a deep copy of `value` in `arena`. They may be the same struct. */
void schema_copy(const struct schema *schema, const void *value, struct arena *arena, void *copy);
