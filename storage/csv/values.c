#include "storage/csv/values.h"

#include "core/base/memory.h"
#include "core/base/plain_float.h"

#include <math.h>
#include <strings.h>

enum { GROUP_DIGITS = 3, EXACT_DIGITS = 15 };

/* The parts of a number, as it is written. */
struct numeral {
    bool is_negative;
    struct slice whole; /* With any thousands marks. */
    struct slice fraction;
    struct slice exponent; /* With its letter. */
    size_t digit_count;    /* In the first two, */
    uint64_t digits;       /* which are this, modulo 2^64. */
};

struct number_style number_style_of(const struct csv_options *options, char separator) {
    bool point_groups = slice_equal(options->thousands_mark, slice_of_text("."));
    return (struct number_style){
        .decimal_mark = (char)(options->decimal_mark
                                   ?: point_groups ? ','
                                                   : '.'),
        .thousands_mark = options->thousands_mark,
        .point_is_in_doubt =
            separator == ';' && !options->decimal_mark && options->thousands_mark.size == 0,
    };
}

static inline bool is_digit(char byte) {
    return (unsigned)(byte - '0') <= 9;
}

static inline bool take_byte(struct slice *text, char byte) {
    if (text->size == 0 || *text->data != byte) return false;
    *text = slice_after(*text, 1);
    return true;
}

static inline struct slice take_digits(struct slice *text, struct numeral *numeral) {
    struct slice run = {text->data, 0};
    for (; run.size < text->size && is_digit(run.data[run.size]); run.size++) {
        numeral->digits = numeral->digits * 10 + (uint64_t)(run.data[run.size] - '0');
    }
    numeral->digit_count += run.size;
    *text = slice_after(*text, run.size);
    return run;
}

static inline bool could_be_first_group(struct slice digits) {
    return digits.size > 0 && digits.size <= GROUP_DIGITS && *digits.data != '0';
}

static inline bool take_whole(struct slice *text, struct slice mark, struct numeral *numeral) {
    numeral->whole = take_digits(text, numeral);
    if (mark.size == 0 || !could_be_first_group(numeral->whole)) return true;
    while (slice_starts_with(*text, mark)) {
        *text = slice_after(*text, mark.size);
        if (take_digits(text, numeral).size != GROUP_DIGITS) return false;
        numeral->whole.size += mark.size + GROUP_DIGITS;
    }
    return true;
}

static bool is_exponent(struct slice text) {
    if (!take_byte(&text, 'e') && !take_byte(&text, 'E')) return false;
    if (!take_byte(&text, '-')) take_byte(&text, '+');
    return take_digits(&text, &(struct numeral){0}).size > 0 && text.size == 0;
}

static inline bool read_numeral(struct slice text, const struct number_style *style,
                                struct numeral *numeral) {
    *numeral = (struct numeral){.is_negative = take_byte(&text, '-')};
    if (!numeral->is_negative) take_byte(&text, '+');
    if (!take_whole(&text, style->thousands_mark, numeral)) return false;
    if (take_byte(&text, style->decimal_mark)) numeral->fraction = take_digits(&text, numeral);
    numeral->exponent = text;
    return numeral->digit_count > 0 && (text.size == 0 || is_exponent(text));
}

static bool could_be_thousands(const struct numeral *numeral) {
    return numeral->fraction.size == GROUP_DIGITS && could_be_first_group(numeral->whole) &&
           numeral->exponent.size == 0;
}

#define SAY_WHICH                                                                               \
    "give darn.csv the file's marks, as in thousands = \",\" for 1,234.5, or decimal = \",\", " \
    "thousands = \".\" for 1.234,5"

/* Whether it is digits with some kind of marks between them. */
static bool looks_numeric(struct slice text) {
    static const char MARKS[] = "+-.,' _\xc2\xa0\xe2\x80\xaf\x99";
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]) && !memchr(MARKS, text.data[i], sizeof MARKS - 1)) return false;
    }
    return text.size > 0 && is_digit(text.data[text.size - 1]);
}

static const char *describe_misfit(struct slice text) {
    return looks_numeric(text) ? "is not a number as the job spells them; " SAY_WHICH
                               : "is not a number; correct it, or list it in darn.csv's 'missing'";
}

__attribute__((noinline)) static const char *
read_any_integer(struct slice text, const struct number_style *style, int64_t *value) {
    struct numeral numeral;
    if (!read_numeral(text, style, &numeral)) return describe_misfit(text);
    if (could_be_thousands(&numeral) && style->thousands_mark.size == 0) {
        return "may have a fraction or thousands; " SAY_WHICH;
    }
    bool is_whole = numeral.exponent.size == 0;
    for (size_t i = 0; i < numeral.fraction.size; i++) is_whole &= numeral.fraction.data[i] == '0';
    if (!is_whole) return "is not an integer; correct it, or make the column a \"number\"";

    /* It is gathered below zero, where there is room for one more. */
    int64_t total = 0;
    bool overflows = false;
    for (size_t i = 0; i < numeral.whole.size; i++) {
        if (!is_digit(numeral.whole.data[i])) continue;
        overflows |= __builtin_mul_overflow(total, 10, &total);
        overflows |= __builtin_sub_overflow(total, numeral.whole.data[i] - '0', &total);
    }
    overflows |= __builtin_mul_overflow(total, numeral.is_negative ? 1 : -1, value);
    return overflows ? "is beyond 64 bits; make the column a \"string\"" : NULL;
}

/* Most are a few digits and nothing else. */
const char *cell_read_integer(struct slice text, const struct number_style *style, int64_t *value) {
    struct numeral numeral = {0};
    struct slice rest = text;
    size_t digit_count = take_digits(&rest, &numeral).size;
    if (rest.size > 0 || digit_count == 0 || digit_count > EXACT_DIGITS)
        return read_any_integer(text, style, value);
    *value = (int64_t)numeral.digits;
    return NULL;
}

static double convert_slowly(const struct numeral *numeral) {
    struct buffer text = {0};
    for (size_t i = 0; i < numeral->whole.size; i++) {
        if (is_digit(numeral->whole.data[i])) buffer_append_byte(&text, numeral->whole.data[i]);
    }
    buffer_append_byte(&text, '.');
    buffer_append_slice(&text, numeral->fraction);
    buffer_append_slice(&text, numeral->exponent);
    double magnitude = plain_float_read(buffer_text(&text));
    buffer_free(&text);
    return magnitude;
}

const char *cell_read_number(struct slice text, const struct number_style *style, double *value) {
    static const double POWERS[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    struct numeral numeral;
    if (!read_numeral(text, style, &numeral)) return describe_misfit(text);
    if (style->point_is_in_doubt && could_be_thousands(&numeral)) {
        return "may have a fraction or thousands; give darn.csv decimal = \".\" or thousands = "
               "\".\"";
    }
    /* Both operands are then exact, so the quotient is rounded only once. */
    bool is_short = numeral.digit_count <= EXACT_DIGITS && numeral.exponent.size == 0;
    double magnitude = is_short ? (double)numeral.digits / POWERS[numeral.fraction.size]
                                : convert_slowly(&numeral);
    *value = numeral.is_negative ? -magnitude : magnitude;
    return isinf(magnitude) ? "is too large for a float; make the column a \"string\"" : NULL;
}

const char *cell_read_boolean(struct slice text, bool *value) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", "f", "t", "n", "y", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (text.size != strlen(WORDS[i]) || strncasecmp(text.data, WORDS[i], text.size) != 0)
            continue;
        *value = i % 2;
        return NULL;
    }
    return "is none of true, false, yes, no, t, f, y, n, 1 and 0; correct it, or make the column "
           "a \"string\"";
}
