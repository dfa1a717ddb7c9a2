#include "core/base/encoding/key_pack.h"

#include "core/base/encoding/pack.h"

/* Of the array whose start has just been taken from `rest`. */
static size_t count_elements(struct slice rest, struct buffer *scratch) {
    size_t count = 0;
    for (size_t depth = 1; depth > 0;) {
        enum key_kind kind = key_take(&rest, scratch).kind;
        if (kind == KEY_END) break;
        count += depth == 1 && kind != KEY_ARRAY_END;
        if (kind == KEY_ARRAY_START) depth++;
        if (kind == KEY_ARRAY_END) depth--;
    }
    return count;
}

void key_pack(struct slice key, struct buffer *scratch, struct buffer *out) {
    msgpack_packer packer = pack_into(out);
    for (;;) {
        struct key_token token = key_take(&key, scratch);
        switch (token.kind) {
        case KEY_END: return;
        case KEY_BOOLEAN: (token.boolean ? msgpack_pack_true : msgpack_pack_false)(&packer); break;
        case KEY_INTEGER: msgpack_pack_int64(&packer, token.integer); break;
        case KEY_FLOAT: msgpack_pack_double(&packer, token.real); break;
        case KEY_STRING: pack_string(&packer, token.string); break;
        case KEY_ARRAY_START: msgpack_pack_array(&packer, count_elements(key, scratch)); break;
        case KEY_ARRAY_END: break;
        }
    }
}
