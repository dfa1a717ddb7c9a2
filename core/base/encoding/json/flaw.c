#include "core/base/encoding/json/flaw.h"

#include "core/base/encoding/json/tape.h"
#include "core/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { EXCERPT_BYTES = 24 };

/* Each check returns NULL, or what is wrong at `at`. */
struct scan {
    struct slice text;
    size_t at;
    struct buffer *quoted; /* Or NULL. It has the text up to `copied`. */
    size_t copied;
    bool is_well_formed; /* The flaw is a value that cannot be held. */
};

static int peek(const struct scan *scan) {
    return scan->at < scan->text.size ? (uint8_t)scan->text.data[scan->at] : -1;
}

static bool take_one_of(struct scan *scan, const char *bytes) {
    bool is_there = peek(scan) > 0 && strchr(bytes, peek(scan));
    scan->at += is_there;
    return is_there;
}

static bool take_run(struct scan *scan, const char *bytes) {
    size_t start = scan->at;
    while (take_one_of(scan, bytes)) continue;
    return scan->at > start;
}

static bool take_word(struct scan *scan, const char *word) {
    bool is_there = slice_starts_with(slice_after(scan->text, scan->at), slice_of_text(word));
    if (is_there) scan->at += strlen(word);
    return is_there;
}

static bool take_token(struct scan *scan, const char *token) {
    take_run(scan, " \t\r\n");
    return take_word(scan, token);
}

/* The code after \u, or -1. */
static long take_code(struct scan *scan) {
    char digits[5] = {0};
    for (int i = 0; i < 4; i++, scan->at++) {
        if (!isxdigit(peek(scan))) return -1;
        digits[i] = (char)peek(scan);
    }
    return strtol(digits, NULL, 16);
}

static const char *check_escape(struct scan *scan) {
    if (take_one_of(scan, "\"\\/bfnrt")) return NULL;
    if (!take_word(scan, "u")) return "a backslash starts no known escape";
    long code = take_code(scan);
    if (code < 0) return "expected four hexadecimal digits";
    if (code >> 11 != 0xd800 >> 11) return NULL;
    bool is_paired =
        code < 0xdc00 && take_word(scan, "\\u") && take_code(scan) >> 10 == 0xdc00 >> 10;
    return is_paired ? NULL : "an escape gives half of a surrogate pair";
}

static const char *check_string(struct scan *scan) {
    while (!take_word(scan, "\"")) {
        size_t start = scan->at;
        if (peek(scan) < 0) return "expected a closing quote";
        if (peek(scan) < ' ') return "a control character in a string must be escaped";
        size_t size = text_character_bytes(slice_after(scan->text, start));
        if (size == 0) return "the text is not UTF-8";
        scan->at += size;
        const char *flaw = scan->text.data[start] == '\\' ? check_escape(scan) : NULL;
        if (flaw) {
            scan->at = start;
            return flaw;
        }
    }
    return NULL;
}

static bool is_big(struct slice integer) {
    struct slice limit =
        slice_of_text(integer.data[0] == '-' ? "-9223372036854775808" : "9223372036854775807");
    return integer.size == limit.size ? slice_compare(integer, limit) > 0
                                      : integer.size > limit.size;
}

static bool is_infinite(struct slice number) {
    struct buffer copy = {0};
    buffer_append_slice(&copy, number);
    bool is_too_large = isinf(strtod(buffer_text(&copy), NULL));
    buffer_free(&copy);
    return is_too_large;
}

static const char *check_range(struct scan *scan, size_t start, bool is_integer) {
    struct slice number = {scan->text.data + start, scan->at - start};
    if (is_integer ? !is_big(number) : !is_infinite(number)) return NULL;
    if (is_integer && scan->quoted) {
        buffer_append(scan->quoted, scan->text.data + scan->copied, start - scan->copied);
        buffer_format(scan->quoted, "\"%.*s\"", (int)number.size, number.data);
        scan->copied = scan->at;
        return NULL;
    }
    scan->at = start;
    scan->is_well_formed = true;
    return is_integer ? "the integer does not fit in 64 bits with a sign; darn.json.decode(text, "
                        "{ big_integers = \"text\" }) gives its digits as a string"
                      : "the number is too large for a float";
}

static const char *check_number(struct scan *scan) {
    static const char DIGITS[] = "0123456789";
    size_t start = scan->at;
    take_word(scan, "-");
    if (!take_word(scan, "0") && !take_run(scan, DIGITS)) return "expected a digit";
    if (isdigit(peek(scan))) return "a number cannot start with 0";
    size_t integer_end = scan->at;
    if (take_word(scan, ".") && !take_run(scan, DIGITS)) return "expected a digit";
    if (take_one_of(scan, "eE")) {
        take_one_of(scan, "+-");
        if (!take_run(scan, DIGITS)) return "expected a digit";
    }
    return check_range(scan, start, scan->at == integer_end);
}

static const char *check_value(struct scan *scan, int depth);

static const char *check_name(struct scan *scan) {
    if (!take_token(scan, "\"")) return "expected a name in double quotes";
    const char *flaw = check_string(scan);
    return flaw || take_token(scan, ":") ? flaw : "expected ':'";
}

static const char *check_container(struct scan *scan, bool is_object, int depth) {
    const char *end = is_object ? "}" : "]";
    if (depth == TAPE_DEPTH_LIMIT) {
        scan->is_well_formed = true;
        return "it nests more than 1,023 deep";
    }
    if (take_token(scan, end)) return NULL;
    do {
        const char *flaw = is_object ? check_name(scan) : NULL;
        if (!flaw) flaw = check_value(scan, depth + 1);
        if (flaw) return flaw;
    } while (take_token(scan, ","));
    if (take_token(scan, end)) return NULL;
    return is_object ? "expected ',' or '}'" : "expected ',' or ']'";
}

static const char *check_value(struct scan *scan, int depth) {
    if (take_token(scan, "{")) return check_container(scan, true, depth);
    if (take_word(scan, "[")) return check_container(scan, false, depth);
    if (take_word(scan, "\"")) return check_string(scan);
    if (peek(scan) == '-' || isdigit(peek(scan))) return check_number(scan);
    if (take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null")) return NULL;
    return "expected a value";
}

static const char *check_text(struct scan *scan) {
    const char *flaw = check_value(scan, 0);
    if (flaw) return flaw;
    take_run(scan, " \t\r\n");
    return peek(scan) < 0 ? NULL : "more follows the value";
}

static void append_place(struct buffer *out, const struct scan *scan) {
    size_t line = 1;
    size_t line_start = 0;
    for (size_t i = 0; i < scan->at; i++) {
        if (scan->text.data[i] != '\n') continue;
        line++;
        line_start = i + 1;
    }
    if (line > 1) buffer_format(out, "line %zu, ", line);
    buffer_format(out, "byte %zu", scan->at - line_start + 1);
    if (peek(scan) < 0) {
        buffer_append_text(out, ", where the text ends");
        return;
    }
    buffer_append_text(out, ", before '");
    text_append_excerpt(out, slice_after(scan->text, scan->at), EXCERPT_BYTES);
    buffer_append_byte(out, '\'');
}

static bool report(const struct scan *scan, const char *flaw, struct error *err) {
    struct buffer place = {0};
    append_place(&place, scan);
    error_format(err, "%s JSON at %s: %s", scan->is_well_formed ? "cannot read the" : "invalid",
                 buffer_text(&place), flaw);
    buffer_free(&place);
    return false;
}

bool json_explain_flaw(struct slice text, struct error *err) {
    if (text.size == 0) return error_set(err, "invalid JSON: the text is empty");
    struct scan scan = {.text = text};
    const char *flaw = check_text(&scan);
    if (flaw) return report(&scan, flaw, err);
    return error_set(err, "cannot read the JSON: it is too large; divide it");
}

bool json_quote_big_integers(struct slice text, struct buffer *out, struct error *err) {
    if (text.size == 0) return json_explain_flaw(text, err);
    struct scan scan = {.text = text, .quoted = out};
    const char *flaw = check_text(&scan);
    if (flaw) return report(&scan, flaw, err);
    buffer_append_slice(out, slice_after(text, scan.copied));
    return true;
}
