/* Users' bytes, escaped for a TSV file or a terminal. */
#include "core/base/text.h"

/* The letter that follows the backslash, or 0 for a byte that stands for itself. */
static const char ESCAPES[256] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\'};

void text_append_field(struct buffer *out, struct slice bytes) {
    char *next = buffer_reserve(out, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        char byte = bytes.data[i];
        if (__builtin_expect(ESCAPES[(uint8_t)byte], 0)) {
            *next++ = '\\';
            byte = ESCAPES[(uint8_t)byte];
        }
        *next++ = byte;
    }
    out->size = (size_t)(next - out->data);
}

size_t text_character_bytes(struct slice bytes) {
    static const uint32_t LOWEST_OF_LENGTH[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes.size == 0) return 0;
    uint8_t first = (uint8_t)bytes.data[0];
    if (first < 0x80) return 1;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (first < 0xc0 || first >= 0xf8 || length > bytes.size) return 0;
    uint32_t code = first & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes.data[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes.data[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < LOWEST_OF_LENGTH[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

/* U+202A to U+202E and U+2066 to U+2069, which make the rest of a line show in another order. */
static bool sets_direction(const uint8_t *character) {
    if (character[0] != 0xe2) return false;
    unsigned code = 0x2000 | (character[1] & 0x3f) << 6 | (character[2] & 0x3f);
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* `character` is whole. */
static bool is_control(const uint8_t *character) {
    return character[0] < ' ' || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0) || sets_direction(character);
}

/* Appends the first character of `bytes`, and returns the rest. */
static struct slice append_character(struct buffer *out, struct slice bytes, bool keep_layout) {
    uint8_t first = (uint8_t)bytes.data[0];
    size_t length = text_character_bytes(bytes);
    bool is_layout = first == '\t' || first == '\n';
    if (length > 0 && (!is_control((const uint8_t *)bytes.data) || (keep_layout && is_layout))) {
        buffer_append(out, bytes.data, length);
        return slice_after(bytes, length);
    }
    if (ESCAPES[first]) {
        buffer_format(out, "\\%c", ESCAPES[first]);
    } else {
        buffer_format(out, "\\x%02x", first);
    }
    return slice_after(bytes, 1);
}

void text_append_printable(struct buffer *out, struct slice bytes, bool keep_layout) {
    while (bytes.size > 0) bytes = append_character(out, bytes, keep_layout);
}

void text_append_excerpt(struct buffer *out, struct slice bytes, size_t limit) {
    size_t start = out->size;
    while (bytes.size > 0 && out->size - start < limit) bytes = append_character(out, bytes, false);
    if (bytes.size > 0) buffer_append_text(out, "...");
}
