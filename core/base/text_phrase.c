/* The pieces of a message: amounts, and guesses at what a misspelt word meant. */
#include "core/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

enum { MOST_SLIPS = 3, SHORTEST_STEM = 3 };

__attribute__((format(printf, 1, 2))) static struct short_text phrase(const char *format, ...) {
    struct short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct short_text text_count(uint64_t number) {
    if (number < 1000) return phrase("%" PRIu64, number);
    return phrase("%s,%03" PRIu64, text_count(number / 1000).text, number % 1000);
}

struct short_text text_counted(uint64_t number, const char *noun) {
    int length = (int)strlen(noun);
    const char *ending = number == 1 ? "" : "s";
    if (number != 1 && length >= 2) {
        const char *last = noun + length - 1;
        if (*last == 'y' && !strchr("aeiou", last[-1])) {
            ending = "ies";
            length--;
        } else if (strchr("sx", *last) || (*last == 'h' && strchr("cs", last[-1]))) {
            ending = "es";
        }
    }
    return phrase("%s %.*s%s", text_count(number).text, length, noun, ending);
}

struct short_text text_bytes(uint64_t bytes) {
    static const char *const UNITS[] = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1023.5; unit++) amount /= 1024;
    unsigned tenths = (unsigned)(amount * 10 + 0.5);
    if (tenths >= 100 || tenths % 10 == 0) return phrase("%.0f %s", amount, UNITS[unit]);
    return phrase("%u.%u %s", tenths / 10, tenths % 10, UNITS[unit]);
}

struct short_text text_duration(uint64_t milliseconds) {
    uint64_t seconds = milliseconds / 1000;
    uint64_t minutes = seconds / 60;
    if (seconds < 10) return phrase("%" PRIu64 ".%" PRIu64 "s", seconds, milliseconds / 100 % 10);
    if (minutes == 0) return phrase("%" PRIu64 "s", seconds);
    if (minutes < 60) return phrase("%" PRIu64 "m%02" PRIu64 "s", minutes, seconds % 60);
    return phrase("%" PRIu64 "h%02" PRIu64 "m", minutes / 60, minutes % 60);
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest letters added, dropped, changed or swapped that turn `a` into `b`, or `limit` + 1 if
 * that is more than `limit`. */
static size_t count_slips(const char *a, const char *b, size_t limit) {
    while (*a && same_letter(*a, *b)) a++, b++;
    if (!*a || !*b) return MIN(strlen(a) + strlen(b), limit + 1);
    if (limit == 0) return 1;
    size_t added = count_slips(a + 1, b, limit - 1);
    size_t dropped = count_slips(a, b + 1, limit - 1);
    size_t step = same_letter(a[0], b[1]) && same_letter(a[1], b[0]) ? 2 : 1;
    size_t changed = count_slips(a + step, b + step, limit - 1);
    return 1 + MIN(changed, MIN(added, dropped));
}

/* As "map" and "mapper" do. */
static bool share_stem(const char *a, const char *b) {
    size_t shorter = MIN(strlen(a), strlen(b));
    return shorter >= SHORTEST_STEM && strncasecmp(a, b, shorter) == 0;
}

const char *text_closest(const char *word, const char *const *candidates, size_t count) {
    size_t limit = MIN((strlen(word) + 1) / 3, MOST_SLIPS);
    const char *closest = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t slips = count_slips(word, candidates[i], limit);
        if (slips < fewest && (slips <= limit || share_stem(word, candidates[i]))) {
            closest = candidates[i];
            fewest = slips;
        }
    }
    return closest;
}
