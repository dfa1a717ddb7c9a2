#include "debugger/query/language/parser.h"

#include "core/base/memory.h"
#include "storage/telemetry/tables.h"

static const char *const type_names[] = {
    [COLUMN_BOOLEAN] = "bool",
    [COLUMN_INTEGER] = "int",
    [COLUMN_FLOAT] = "float",
    [COLUMN_STRING] = "string",
};

DEFINE_LIST(column_list, struct query_column);
DEFINE_LIST(default_list, struct value);

static bool parse_type(struct parser *parser, enum column_type *type) {
    for (*type = COLUMN_BOOLEAN; *type < COUNT_OF(type_names); ++*type) {
        if (parser_accept(parser, type_names[*type])) return true;
    }
    return parser_unexpected(parser, "a type: int, float, string or bool");
}

static bool parse_default(struct parser *parser, enum column_type type,
                          struct default_list *defaults) {
    struct text_position position = parser_peek(parser, 0)->position;
    if (!parser_accept(parser, "="))
        return defaults->count == 0 ||
               parser_unexpected(parser, "a default, as the field before has");
    struct value value;
    if (!parse_constant(parser, &value)) return false;
    LIST_PUSH_IN(parser->arena, defaults, value);
    return column_type_admits(type, value) ||
           parser_error(parser, position, "this default is no %s", type_names[type]);
}

static bool parse_column(struct parser *parser, struct column_list *columns,
                         struct default_list *defaults) {
    const struct lexeme *name =
        parser_expect_kind(parser, LEXEME_NAME, "the name of a field (the location is left out)");
    if (!name) return false;
    if (columns->count == PROGRAM_WIDTH_LIMIT)
        return parser_error(parser, name->position, "a relation has at most %d fields after its @",
                            PROGRAM_WIDTH_LIMIT);
    LIST_EACH (earlier, columns) {
        if (strcmp(earlier->name, name->text.data) == 0)
            return parser_error(parser, name->position, "two fields are named %.60s; rename one",
                                earlier->name);
    }
    struct query_column column = {.name = name->text.data};
    if (!parser_expect(parser, ":") || !parse_type(parser, &column.type)) return false;
    LIST_PUSH_IN(parser->arena, columns, column);
    return parse_default(parser, column.type, defaults);
}

bool parser_sees_declaration(const struct parser *parser) {
    return parser_sees(parser, 0, "relation") && parser_peek(parser, 1)->kind == LEXEME_NAME;
}

bool parse_declaration(struct parser *parser) {
    parser_take(parser);
    struct text_position position = parser_peek(parser, 0)->position;
    struct relation *relation = parser_take_relation(parser);
    if (!relation) return false;
    /* The tables that only darn fills have everyday names, which a query on other data may want. */
    if (relation->builtin && relation->number > TELEMETRY_LOG) {
        *relation = (struct relation){
            .name = relation->name, .number = relation->number, .position = position};
    }
    if (relation->is_declared)
        return parser_error(parser, position, "%.60s is %s; choose another name", relation->name,
                            relation->builtin ? "built in" : "declared already");
    struct column_list columns = {0};
    struct default_list defaults = {0};
    if (!parser_expect(parser, "(")) return false;
    do {
        if (!parse_column(parser, &columns, &defaults)) return false;
    } while (parser_accept(parser, ","));
    relation->is_declared = true;
    relation->columns = columns.items;
    relation->width = columns.count;
    relation->defaults = defaults.items;
    relation->default_count = defaults.count;
    return parser_end_list(parser, ")") && parser_expect(parser, ".");
}

static bool parse_roles(struct parser *parser) {
    bool is_input = parser_sees(parser, 0, "input"), is_alert = parser_sees(parser, 0, "alert");
    parser_take(parser);
    do {
        struct relation *relation = parser_take_relation(parser);
        if (!relation) return false;
        relation->is_input |= is_input;
        relation->is_alert |= is_alert;
        if (!is_input) parser_mark_output(parser, relation);
    } while (parser_accept(parser, ","));
    return parser_end_list(parser, ".");
}

bool parser_read_seconds(struct parser *parser, struct value seconds, struct text_position position,
                         uint64_t *milliseconds) {
    double exact = value_is_number(seconds) ? value_as_double(seconds) * 1000 : 0;
    if (exact < 1 || exact > 1e15)
        return parser_error(parser, position, "expected a number of seconds, from 0.001 to 1e12");
    *milliseconds = (uint64_t)llround(exact);
    return true;
}

static bool parse_age(struct parser *parser, uint64_t *age_ms) {
    struct text_position position = parser_peek(parser, 0)->position;
    struct value seconds;
    *age_ms = UINT64_MAX;
    return parser_accept(parser, "infinity") ||
           (parse_constant(parser, &seconds) &&
            parser_read_seconds(parser, seconds, position, age_ms));
}

static bool parse_count(struct parser *parser, const char *wanted, uint64_t *count) {
    struct value number;
    const struct lexeme *next = parser_peek(parser, 0);
    if (next->kind != LEXEME_NUMBER || !value_read_number(next->text, &number) ||
        number.kind != VALUE_INTEGER || number.integer < 1)
        return parser_unexpected(parser, wanted);
    *count = (uint64_t)number.integer;
    return parser_take(parser);
}

/* They stay as written until the relation's width is known. */
static bool parse_keys(struct parser *parser, struct number_list *keys) {
    if (!parser_expect(parser, "keys") || !parser_expect(parser, "(")) return false;
    if (parser_accept(parser, ")")) return true;
    do {
        uint64_t field = 0;
        if (!parse_count(parser, "the number of a field, from 1", &field)) return false;
        LIST_PUSH_IN(parser->arena, keys, field);
    } while (parser_accept(parser, ","));
    return parser_end_list(parser, ")");
}

static bool parse_materialize(struct parser *parser) {
    struct retention *retention = arena_allocate(parser->arena, sizeof *retention);
    *retention = (struct retention){.position = parser_take(parser)->position, .rows = UINT64_MAX};
    parser_take(parser);
    struct relation *relation = parser_take_relation(parser);
    if (!relation) return false;
    if (relation->retention)
        return parser_error(parser, retention->position, "%.60s is materialized twice; remove one",
                            relation->name);
    relation->retention = retention;
    return parser_expect(parser, ",") && parse_age(parser, &retention->age_ms) &&
           parser_expect(parser, ",") &&
           (parser_accept(parser, "infinity") ||
            parse_count(parser, "a number of rows from 1, or infinity", &retention->rows)) &&
           parser_expect(parser, ",") && parse_keys(parser, &retention->keys) &&
           parser_expect(parser, ")") && parser_expect(parser, ".");
}

static bool parse_text(struct parser *parser, const char *wanted, const char **text) {
    if (!parser_expect(parser, ",")) return false;
    const struct lexeme *string = parser_expect_kind(parser, LEXEME_STRING, wanted);
    if (!string) return false;
    *text = string->text.data;
    return strlen(*text) == string->text.size ||
           parser_error(parser, string->position, "this string cannot hold a NUL byte");
}

static bool parse_adapter(struct parser *parser) {
    struct adapter_directive adapter = {.position = parser_take(parser)->position};
    parser_take(parser);
    adapter.relation = parser_take_relation(parser);
    if (!adapter.relation) return false;
    if (!adapter.relation->is_declared)
        return parser_error(
            parser, adapter.position,
            "an adapter needs the names and types of its fields; declare them as in "
            "relation %.60s(name: string, size: int).",
            adapter.relation->name);
    if (!parse_text(parser, "the adapter's kind, in quotes", &adapter.kind) ||
        !parse_text(parser, "a pattern of file names, in quotes", &adapter.glob) ||
        (parser_sees(parser, 0, ",") && !parse_text(parser, "a string", &adapter.detail)))
        return false;
    adapter.relation->has_source = true;
    LIST_PUSH_IN(parser->arena, &parser->program->adapters, adapter);
    return parser_expect(parser, ")") && parser_expect(parser, ".");
}

/* A directive's word can also name a rule or a relation, and a location then follows. */
bool parse_statement(struct parser *parser) {
    if (parser_sees(parser, 1, "(") && !parser_sees(parser, 2, "@")) {
        if (parser_sees(parser, 0, "materialize")) return parse_materialize(parser);
        if (parser_sees(parser, 0, "adapter")) return parse_adapter(parser);
    }
    bool has_role_word = parser_sees(parser, 0, "input") || parser_sees(parser, 0, "output") ||
                         parser_sees(parser, 0, "alert");
    if (has_role_word && !parser_sees(parser, 2, "@") && !parser_sees(parser, 3, "@"))
        return parse_roles(parser);
    return parse_rule(parser);
}
