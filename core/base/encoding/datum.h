/* An emitted value. Numbers stay unpacked, since most are added to a total at once. */
#pragma once

#include "core/base/encoding/pack.h"

enum datum_kind { DATUM_INTEGER, DATUM_FLOAT, DATUM_PACKED };

struct datum {
    enum datum_kind kind;
    union {
        int64_t integer;
        double real;
        struct slice packed; /* MessagePack of anything but a number. */
    };
};

/* Appends the value as MessagePack. */
static inline void datum_append(struct buffer *out, const struct datum *value) {
    msgpack_packer packer = pack_into(out);
    switch (value->kind) {
    case DATUM_INTEGER: msgpack_pack_int64(&packer, value->integer); break;
    case DATUM_FLOAT: msgpack_pack_double(&packer, value->real); break;
    case DATUM_PACKED: buffer_append_slice(out, value->packed); break;
    }
}

/* The datum for one MessagePack value, which it may point into. */
struct datum datum_of(struct slice packed);
