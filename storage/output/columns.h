/* Lays a result's key and value out as the cells of one row.
 *
 * The key takes the first cells, one for each element if it is an array. Where there are columns,
 * the value fills the rest: a table's fields by name, a list's elements in order, and anything else
 * as one. Where there are none, the value is one cell. */
#pragma once

#include "core/base/encoding/pack.h"
#include "core/base/error.h"
#include "core/base/list.h"

/* A zeroed one with its `names` set is ready. */
struct columns {
    struct text_list names; /* Borrowed. May be empty. */

    /* Of the last pair. They point into it, and last until the next. */
    bool has_key;
    msgpack_object key, value;
    DEFINE_LIST(cell_list, msgpack_object) cells; /* Nil for a field that the value lacks. */

    struct pack_reader key_reader, value_reader;
    struct buffer key_scratch, packed_key;
    struct column_place *places; /* In order of name. */
};

void columns_free(struct columns *columns);

/* Takes an encoded key, which may be absent, and a MessagePack value. Fails if a part of them would
 * have no column, with a sentence that says what to change. */
bool columns_fit(struct columns *columns, struct slice key, struct slice value, struct error *err);
