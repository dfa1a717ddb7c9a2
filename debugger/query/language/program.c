#include "debugger/query/language/program.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/query/language/check.h"
#include "debugger/query/language/parser.h"
#include "debugger/query/language/strata.h"
#include "storage/telemetry/tables.h"

#include <stdarg.h>
#include <stdio.h>

enum { DEFAULT_PERIOD_MS = 1000 };

static void add_builtin(struct parser *parser, const struct telemetry_layout *table) {
    static const enum column_type types[] = {[TELEMETRY_INT] = COLUMN_INTEGER,
                                             [TELEMETRY_FLOAT] = COLUMN_FLOAT,
                                             [TELEMETRY_STRING] = COLUMN_STRING};
    struct relation *relation =
        parser_add_relation(parser, &(struct lexeme){.text = slice_of_text(table->name)});
    relation->builtin = table;
    relation->is_declared = relation->has_source = true;
    relation->width = table->column_count;
    relation->columns = arena_zeroed(parser->arena, relation->width, sizeof *relation->columns);
    for (size_t i = 0; i < relation->width; i++) {
        const struct telemetry_column *column = &table->columns[i];
        relation->columns[i] = (struct query_column){column->name, types[column->type]};
    }
}

static bool skip_statement(struct parser *parser) {
    while (!parser_accept(parser, ".") && parser_take(parser)->kind != LEXEME_END) continue;
    return true;
}

/* Declarations are read in a pass of their own, so that they can follow their uses. */
static bool parse_pass(struct parser *parser, bool (*on_declaration)(struct parser *),
                       bool (*on_other)(struct parser *)) {
    for (parser->next = 0; parser_peek(parser, 0)->kind != LEXEME_END;) {
        if (!(parser_sees_declaration(parser) ? on_declaration : on_other)(parser)) return false;
    }
    return true;
}

static bool parse(struct program *program, struct slice text, struct error *err) {
    if (text.size > PROGRAM_BYTE_LIMIT)
        return error_set(err, "%s: a query is at most %s; read its facts with an adapter",
                         program->name, text_bytes(PROGRAM_BYTE_LIMIT).text);
    struct parser parser = {.program = program, .arena = &program->arena, .err = err};
    for (size_t i = 0; i < TELEMETRY_TABLE_COUNT; i++) add_builtin(&parser, &telemetry_layouts[i]);
    bool succeeded = lexer_split(program, text, &parser.lexemes, err) &&
                     parse_pass(&parser, parse_declaration, skip_statement) &&
                     parse_pass(&parser, skip_statement, parse_statement);
    LIST_FREE(&parser.lexemes);
    return succeeded;
}

static bool check(struct program *program, struct error *err) {
    if (!check_relations(program, err)) return false;
    LIST_EACH (rule, &program->rules) {
        if (!check_rule(program, *rule, err)) return false;
    }
    if (!strata_arrange(program, err)) return false;
    return program->outputs.count ||
           program_error(
               program, (struct text_position){1, 1}, err,
               "the query has no answer; name a relation with output, alert or invariant");
}

struct program *program_parse(const char *name, struct slice text, struct error *err) {
    struct program *program = memory_zeroed(1, sizeof *program);
    program->name = arena_copy_text(&program->arena, name);
    if (parse(program, text, err) && check(program, err)) return program;
    program_free(program);
    return NULL;
}

void program_free(struct program *program) {
    if (!program) return;
    arena_free(&program->arena);
    free(program);
}

struct relation *program_find_relation(const struct program *program, const char *name) {
    LIST_EACH (relation, &program->relations) {
        if (strcmp((*relation)->name, name) == 0) return *relation;
    }
    return NULL;
}

const char *program_closest_relation(const struct program *program,
                                     const struct relation *unknown) {
    struct text_list names = {0};
    LIST_EACH (each, &program->relations) {
        const struct relation *other = *each;
        if (other != unknown && (other->is_declared || other->is_derived || other->is_input))
            LIST_PUSH(&names, other->name);
    }
    const char *closest = text_closest(unknown->name, names.items, names.count);
    LIST_FREE(&names);
    return closest;
}

bool column_type_admits(enum column_type type, struct value value) {
    if (value.kind == VALUE_NULL) return true;
    switch (type) {
    case COLUMN_BOOLEAN: return value.kind == VALUE_BOOLEAN;
    case COLUMN_INTEGER: return value.kind == VALUE_INTEGER;
    case COLUMN_FLOAT: return value_is_number(value);
    case COLUMN_STRING: return value.kind == VALUE_STRING;
    default: return true;
    }
}

size_t relation_find_column(const struct relation *relation, struct slice name) {
    for (size_t column = 0; column < relation->width; column++) {
        if (slice_equal(name, slice_of_text(relation->columns[column].name))) return column;
    }
    return NO_COLUMN;
}

bool expression_is_bound(const struct expression *expression, const bool *is_bound) {
    if (expression->kind == EXPRESSION_VARIABLE) return is_bound[expression->variable];
    LIST_EACH (operand, &expression->operands) {
        if (!expression_is_bound(*operand, is_bound)) return false;
    }
    return true;
}

void program_format_error(const struct program *program, struct text_position position,
                          struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    error_format_prefix(err, "%s:%u:%u", program->name, position.line, position.column);
}

bool program_next_tick(const struct program *program, uint64_t after_ms, uint64_t *tick_ms) {
    *tick_ms =
        program->has_periodic ? UINT64_MAX : (after_ms / DEFAULT_PERIOD_MS + 1) * DEFAULT_PERIOD_MS;
    LIST_EACH (each, &program->relations) {
        uint64_t period_ms = (*each)->period_ms;
        if (period_ms == 0) continue;
        uint64_t past_count = after_ms / period_ms + 1;
        if (past_count < (*each)->tick_limit && past_count * period_ms < *tick_ms)
            *tick_ms = past_count * period_ms;
    }
    return *tick_ms != UINT64_MAX;
}
