#include "core/base/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* Takes digits with at most one point off the front of `text`. strtod() alone would also accept
 * signs, spaces, exponents, "inf" and hexadecimal. */
static bool take_decimal(const char **text, double *number) {
    size_t length = strspn(*text, DIGITS);
    if ((*text)[length] == '.') length += 1 + strspn(*text + length + 1, DIGITS);
    char *end;
    *number = strtod(*text, &end);
    bool is_decimal = length > 0 && end == *text + length;
    *text = end;
    return is_decimal;
}

static bool to_integer(double whole, uint64_t *integer) {
    if (whole >= 0x1p63) return false;
    *integer = (uint64_t)whole;
    return true;
}

bool quantity_read_count(const char *text, uint64_t *count) {
    if (!*text || text[strspn(text, DIGITS)]) return false;
    errno = 0;
    *count = strtoull(text, NULL, 10);
    return errno == 0;
}

bool quantity_read_size(const char *text, uint64_t *size) {
    static const char PREFIXES[] = "kmgt";
    double number;
    if (!take_decimal(&text, &number)) return false;
    const char *prefix = *text ? strchr(PREFIXES, tolower((unsigned char)*text)) : NULL;
    if (prefix) {
        number = floor(ldexp(number, 10 * (int)(prefix - PREFIXES + 1)));
        text += strcasecmp(text + 1, "ib") == 0 ? 2 : 1;
    }
    if (*text && strcasecmp(text, "b") != 0) return false;
    return number == floor(number) && to_integer(number, size);
}

bool quantity_read_seconds(const char *text, uint64_t *milliseconds) {
    double seconds;
    if (!take_decimal(&text, &seconds) || (*text && strcmp(text, "s") != 0)) return false;
    return to_integer(seconds > 0 ? fmax(1, round(seconds * 1000)) : 0, milliseconds);
}

bool quantity_read_event(const char *text, uint32_t *event) {
    uint64_t number;
    if (*text == 'E' || *text == 'e') text++;
    if (!quantity_read_count(text, &number) || number == 0 || number > UINT32_MAX) return false;
    *event = (uint32_t)number;
    return true;
}
