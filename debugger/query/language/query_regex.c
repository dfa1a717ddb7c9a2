#include "debugger/query/language/query_regex.h"

#include "core/base/memory.h"
#include "debugger/query/language/posix_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

enum { FIRST_STACK_BYTES = 32 << 10, STACK_BYTE_LIMIT = 64 << 20 };

struct query_regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    const char *text; /* Of the last search. */
};

static pcre2_code *compile(struct slice pattern, enum query_regex_mode mode, struct error *err) {
    uint32_t options =
        PCRE2_NEVER_UTF |
        (mode == QUERY_REGEX_LINES ? PCRE2_MULTILINE : PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY);
    int cause;
    PCRE2_SIZE offset;
    struct buffer translated = {0};
    posix_pattern_translate(pattern, &translated);
    const char *text = buffer_text(&translated);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, translated.size, options, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(cause, message, sizeof message);
        error_format(err, "%s, after byte %zu of the pattern", (const char *)message, offset);
        if (!slice_equal(pattern, buffer_slice(&translated)))
            error_format(err, "%s", (const char *)message);
    }
    buffer_free(&translated);
    return code;
}

struct query_regex *query_regex_compile(struct slice pattern, enum query_regex_mode mode,
                                        struct error *err) {
    pcre2_code *code = compile(pattern, mode, err);
    if (!code) return NULL;
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* Without it, matching is only slower. */
    struct query_regex *regex = memory_zeroed(1, sizeof *regex);
    *regex = (struct query_regex){
        .code = code,
        .match = pcre2_match_data_create_from_pattern(code, NULL),
        .context = pcre2_match_context_create(NULL),
        .stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, STACK_BYTE_LIMIT, NULL),
    };
    if (!regex->match || !regex->context) memory_exhausted(pattern.size);
    pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
    return regex;
}

bool query_regex_check(struct slice pattern, struct error *err) {
    pcre2_code *code = compile(pattern, QUERY_REGEX_ONE_TEXT, err);
    if (!code) return false;
    pcre2_code_free(code);
    return true;
}

void query_regex_free(struct query_regex *regex) {
    if (!regex) return;
    pcre2_jit_stack_free(regex->stack);
    pcre2_match_context_free(regex->context);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

size_t query_regex_group_count(const struct query_regex *regex) {
    return pcre2_get_ovector_count(regex->match) - 1;
}

enum query_regex_outcome query_regex_search(struct query_regex *regex, struct slice text) {
    regex->text = text.size ? text.data : "";
    int result = pcre2_match(regex->code, (PCRE2_SPTR)regex->text, text.size, 0, 0, regex->match,
                             regex->context);
    if (result >= 0) return QUERY_REGEX_MATCHED;
    return result == PCRE2_ERROR_NOMATCH ? QUERY_REGEX_MISSED : QUERY_REGEX_RAN_AWAY;
}

struct slice query_regex_group(const struct query_regex *regex, size_t group) {
    if (group > query_regex_group_count(regex)) return (struct slice){0};
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    if (bounds[0] == PCRE2_UNSET || bounds[0] > bounds[1]) return (struct slice){0};
    return (struct slice){regex->text + bounds[0], bounds[1] - bounds[0]};
}
