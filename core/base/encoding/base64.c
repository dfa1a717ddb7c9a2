#include "core/base/encoding/base64.h"

#include <stdint.h>

void base64_append(struct buffer *out, struct slice bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        struct slice group = slice_at_most(slice_after(bytes, at), 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < group.size ? (uint8_t)group.data[i] : 0);
        for (size_t i = 0; i < 4; i++) {
            buffer_append_byte(out, i <= group.size ? DIGITS[bits >> (18 - 6 * i) & 63] : '=');
        }
    }
}
