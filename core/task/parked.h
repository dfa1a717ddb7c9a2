/* The stored form of parked records: one after another, in order of ordinal. */
#pragma once

#include "core/model/input.h"

struct parked_record {
    uint64_t ordinal; /* In its split. */
    struct place place;
    /* A line, an item's MessagePack or an encoded key; empty for a partition or for finish. */
    struct slice bytes;
    struct slice message; /* Empty if it is that of its batch. */
    bool is_cut_short;    /* `bytes` are only the start of a line beyond the limit. */
};

void parked_append(struct buffer *out, const struct parked_record *record);
/* Takes a record off the front of `bytes`, into which it points. False at their end. */
bool parked_take(struct slice *bytes, struct parked_record *record);
