#include "core/base/spelling.h"

#include <ctype.h>
#include <strings.h>

static const char HEX_DIGITS[] = "0123456789abcdef";

static char json_letter(char byte) {
    switch (byte) {
    case '\n': return 'n';
    case '\r': return 'r';
    case '\t': return 't';
    case '"':
    case '\\':
    case '/': return byte;
    default: return '\0';
    }
}

/* How many bytes at the start of `text` spell `byte`, or 0. */
static size_t spelt_bytes(struct slice text, char byte) {
    if (text.size == 0) return 0;
    if (*text.data == '%' && text.size >= 3) {
        char digits[] = {HEX_DIGITS[(unsigned char)byte >> 4], HEX_DIGITS[byte & 15]};
        if (strncasecmp(text.data + 1, digits, sizeof digits) == 0) return 3;
    }
    if (*text.data == '\\' && text.size >= 2 && text.data[1] && text.data[1] == json_letter(byte)) {
        return 2;
    }
    return *text.data == byte || (*text.data == '+' && byte == ' ');
}

static size_t spelling_bytes(struct slice text, struct slice wanted) {
    size_t total = 0;
    for (size_t i = 0; i < wanted.size; i++) {
        size_t size = spelt_bytes(slice_after(text, total), wanted.data[i]);
        if (size == 0) return 0;
        total += size;
    }
    return total;
}

/* Whether every encoder leaves it as it is. */
static bool is_plain(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!isalnum((unsigned char)text.data[i])) return false;
    }
    return true;
}

struct slice spelling_find(struct slice text, struct slice wanted) {
    if (text.size < wanted.size) return (struct slice){0};
    if (is_plain(wanted)) {
        return (struct slice){memmem(text.data, text.size, wanted.data, wanted.size), wanted.size};
    }
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte != *wanted.data && byte != '%' && byte != '\\' && byte != '+') continue;
        struct slice rest = slice_after(text, at);
        size_t size = spelling_bytes(rest, wanted);
        if (size == 0 && slice_starts_with(rest, wanted)) size = wanted.size;
        if (size > 0) return slice_at_most(rest, size);
    }
    return (struct slice){0};
}
