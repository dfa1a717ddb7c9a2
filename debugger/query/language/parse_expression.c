#include "debugger/query/language/parser.h"

#include "core/base/memory.h"
#include "debugger/query/language/functions.h"

#include <ctype.h>

/* Loosest first. */
static const char *const operator_levels[][7] = {
    {"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"},
};

struct expression *parser_new_expression(struct parser *parser, enum expression_kind kind,
                                         struct text_position position) {
    struct expression *expression = arena_allocate(parser->arena, sizeof *expression);
    *expression = (struct expression){.kind = kind, .position = position};
    return expression;
}

static bool refuse_nesting(struct parser *parser, struct text_position position) {
    return parser_error(parser, position,
                        "this expression is more than %d levels deep; name its parts with :=",
                        PROGRAM_NESTING_LIMIT);
}

/* Accepts NULL, which comes from a failure. */
static bool add_operand(struct parser *parser, struct expression *call,
                        struct expression *operand) {
    if (!operand) return false;
    LIST_PUSH_IN(parser->arena, &call->operands, operand);
    if (operand->height >= call->height) call->height = operand->height + 1;
    return call->height <= PROGRAM_NESTING_LIMIT || refuse_nesting(parser, call->position);
}

static struct expression *new_call(struct parser *parser, const char *name,
                                   struct text_position position) {
    struct expression *call = parser_new_expression(parser, EXPRESSION_CALL, position);
    call->function = function_find(name);
    return call;
}

struct expression *parser_join(struct parser *parser, const char *symbol, struct expression *left,
                               struct expression *right) {
    if (!left) return NULL;
    struct expression *call = new_call(parser, symbol, left->position);
    return add_operand(parser, call, left) && add_operand(parser, call, right) ? call : NULL;
}

static bool parse_number(struct parser *parser, struct value *number) {
    const char *sign = parser_accept(parser, "-") ? "-" : "";
    const struct lexeme *digits = parser_expect_kind(parser, LEXEME_NUMBER, "a number");
    if (!digits) return false;
    const char *numeral = arena_format(parser->arena, "%s%s", sign, digits->text.data);
    if (value_read_number(slice_of_text(numeral), number) &&
        (number->kind == VALUE_INTEGER || strpbrk(numeral, ".eE")))
        return true;
    return parser_error(parser, digits->position,
                        "this number does not fit in 64 bits; if it is an id, put it in quotes");
}

bool parse_constant(struct parser *parser, struct value *constant) {
    const struct lexeme *next = parser_peek(parser, 0);
    if (next->kind == LEXEME_NUMBER || parser_sees(parser, 0, "-"))
        return parse_number(parser, constant);
    if (next->kind == LEXEME_STRING) {
        *constant = value_string(next->text);
        constant->is_kept = true;
    } else if (parser_sees(parser, 0, "true") || parser_sees(parser, 0, "false")) {
        *constant = value_boolean(parser_sees(parser, 0, "true"));
    } else if (parser_sees(parser, 0, "null")) {
        *constant = value_null();
    } else if (parser_sees(parser, 0, "not")) {
        return parser_error(parser, next->position,
                            "write notin before an atom, and ! before a test");
    } else if (parser_sees(parser, 0, "count") || parser_sees(parser, 0, "sum")) {
        return parser_error(parser, next->position,
                            "an aggregate stands in a head, as count<*> or sum<X>");
    } else if (next->kind == LEXEME_NAME && islower((unsigned char)next->text.data[0])) {
        return parser_error(parser, next->position,
                            "%.60s is no value; start a variable with a capital letter, a function "
                            "with f_, and put a string in quotes",
                            next->text.data);
    } else {
        return parser_unexpected(parser, "a value");
    }
    return parser_take(parser);
}

bool parser_sees_variable(const struct parser *parser, size_t ahead) {
    const struct lexeme *lexeme = parser_peek(parser, ahead);
    return lexeme->kind == LEXEME_NAME && isupper((unsigned char)lexeme->text.data[0]);
}

struct expression *parse_variable(struct parser *parser) {
    const struct lexeme *name = parser_take(parser);
    struct text_list *variables = &parser->rule->variables;
    struct expression *use = parser_new_expression(parser, EXPRESSION_VARIABLE, name->position);
    for (; use->variable < variables->count; use->variable++) {
        if (strcmp(variables->items[use->variable], name->text.data) == 0) return use;
    }
    if (variables->count == PROGRAM_VARIABLE_LIMIT) {
        (void)parser_error(parser, name->position, "a rule has at most %d variables; split it",
                           PROGRAM_VARIABLE_LIMIT);
        return NULL;
    }
    LIST_PUSH_IN(parser->arena, variables, name->text.data);
    return use;
}

static bool check_pattern(struct parser *parser, const struct expression *pattern) {
    if (pattern->kind != EXPRESSION_CONSTANT || pattern->constant.kind != VALUE_STRING) return true;
    struct error cause;
    return query_regex_check(value_bytes(pattern->constant), &cause) ||
           parser_error(parser, pattern->position, "%s", cause.message);
}

static bool check_operands(struct parser *parser, const struct expression *call) {
    const struct query_function *function = call->function;
    size_t least = function_least_operands(function), count = call->operands.count;
    if (function_is_variadic(function) && (count < least || count > PROGRAM_WIDTH_LIMIT))
        return parser_error(parser, call->position, "%s takes from %zu to %d arguments, not %zu",
                            function->name, least, PROGRAM_WIDTH_LIMIT, count);
    if (!function_is_variadic(function) && count != least)
        return parser_error(parser, call->position, "%s takes %zu argument%s, not %zu",
                            function->name, least, least == 1 ? "" : "s", count);
    for (size_t i = 0; i < count; i++) {
        if (function_operand_type(function, i) == 'p' &&
            !check_pattern(parser, call->operands.items[i]))
            return false;
    }
    return true;
}

static bool parse_operands(struct parser *parser, struct expression *call) {
    if (!parser_expect(parser, "(")) return false;
    if (parser_accept(parser, ")")) return true;
    do {
        if (!add_operand(parser, call, parse_expression(parser))) return false;
    } while (parser_accept(parser, ","));
    return parser_end_list(parser, ")");
}

static struct expression *parse_call(struct parser *parser) {
    const struct lexeme *name = parser_take(parser);
    struct expression *call = new_call(parser, name->text.data, name->position);
    if (call->function)
        return parse_operands(parser, call) && check_operands(parser, call) ? call : NULL;
    const char *closest = function_closest(name->text.data);
    (void)parser_error(parser, name->position, "there is no function %.60s; %s", name->text.data,
                       closest ? arena_format(parser->arena, "did you mean %s?", closest)
                               : "docs/reference/query-language.md lists them");
    return NULL;
}

static struct expression *parse_primary(struct parser *parser) {
    const struct lexeme *next = parser_peek(parser, 0);
    if (parser_accept(parser, "(")) {
        struct expression *inner = parse_expression(parser);
        return inner && parser_expect(parser, ")") ? inner : NULL;
    }
    if (parser_sees_atom(parser, 0) && parser_sees(parser, 2, "@")) {
        (void)parser_error(parser, next->position,
                           "an atom cannot be part of an expression; set it off with commas, and "
                           "negate it with notin");
        return NULL;
    }
    if (next->kind == LEXEME_NAME && strncmp(next->text.data, "f_", 2) == 0)
        return parse_call(parser);
    if (parser_sees_variable(parser, 0)) return parse_variable(parser);
    struct expression *literal = parser_new_expression(parser, EXPRESSION_CONSTANT, next->position);
    return parse_constant(parser, &literal->constant) ? literal : NULL;
}

static struct expression *parse_unary(struct parser *parser) {
    struct text_position position = parser_peek(parser, 0)->position;
    if (parser->depth == PROGRAM_NESTING_LIMIT) {
        refuse_nesting(parser, position);
        return NULL;
    }
    parser->depth++;
    bool negates = parser_sees(parser, 0, "-") && parser_peek(parser, 1)->kind != LEXEME_NUMBER;
    struct expression *result;
    if (negates || parser_sees(parser, 0, "!")) {
        parser_take(parser);
        result = new_call(parser, negates ? "negate" : "!", position);
        if (!add_operand(parser, result, parse_unary(parser))) result = NULL;
    } else {
        result = parse_primary(parser);
    }
    parser->depth--;
    return result;
}

static const char *take_operator(struct parser *parser, size_t level) {
    for (const char *const *symbol = operator_levels[level]; *symbol; symbol++) {
        if (parser_accept(parser, *symbol)) return *symbol;
    }
    return NULL;
}

static struct expression *parse_level(struct parser *parser, size_t level) {
    if (level == COUNT_OF(operator_levels)) return parse_unary(parser);
    struct expression *left = parse_level(parser, level + 1);
    for (const char *symbol; left && (symbol = take_operator(parser, level));)
        left = parser_join(parser, symbol, left, parse_level(parser, level + 1));
    return left;
}

struct expression *parse_expression(struct parser *parser) {
    return parse_level(parser, 0);
}
