#include "lua/patterns/program.h"

#include "lua/values/stack.h"

enum { BYTE_VALUES = UINT8_MAX + 1 };

/* A step before its class has been looked up. */
struct draft {
    enum step_kind kind;
    int mark;
    struct slice class;
};

struct parser {
    struct slice rest;
    struct draft drafts[PROGRAM_STEP_LIMIT];
    int count;
    int open_captures[PROGRAM_CAPTURE_LIMIT];
    int open_count;
    int capture_count;
    bool is_position[PROGRAM_CAPTURE_LIMIT];
};

static bool take_byte(struct parser *parser, char byte) {
    if (parser->rest.size == 0 || *parser->rest.data != byte) return false;
    parser->rest = slice_after(parser->rest, 1);
    return true;
}

static bool add(struct parser *parser, struct draft draft) {
    if (parser->count == PROGRAM_STEP_LIMIT) return false;
    parser->drafts[parser->count++] = draft;
    return true;
}

/* The length of the class that `text` starts with, or 0 if it is not a plain one. */
static size_t class_bytes(struct slice text) {
    if (*text.data == '%') {
        if (text.size < 2) return 0;
        char letter = text.data[1];
        return letter == 'b' || letter == 'f' || (letter >= '0' && letter <= '9') ? 0 : 2;
    }
    if (*text.data != '[') return 1;
    size_t first = text.size > 1 && text.data[1] == '^' ? 2 : 1;
    for (size_t at = first; at < text.size; at += text.data[at] == '%' ? 2 : 1) {
        if (at > first && text.data[at] == ']') return at + 1;
    }
    return 0;
}

static bool parse_class(struct parser *parser) {
    struct draft draft = {STEP_ONE, .class = {parser->rest.data, class_bytes(parser->rest)}};
    if (draft.class.size == 0) return false;
    parser->rest = slice_after(parser->rest, draft.class.size);
    if (take_byte(parser, '+')) {
        if (!add(parser, draft)) return false;
        draft.kind = STEP_LONGEST;
    } else if (take_byte(parser, '*')) {
        draft.kind = STEP_LONGEST;
    } else if (take_byte(parser, '-')) {
        draft.kind = STEP_SHORTEST;
    } else if (take_byte(parser, '?')) {
        draft.kind = STEP_OPTIONAL;
    }
    return add(parser, draft);
}

static bool parse_item(struct parser *parser) {
    if (take_byte(parser, '(')) {
        if (parser->capture_count == PROGRAM_CAPTURE_LIMIT) return false;
        int capture = parser->capture_count++;
        parser->is_position[capture] = take_byte(parser, ')');
        if (!parser->is_position[capture]) parser->open_captures[parser->open_count++] = capture;
        return add(parser, (struct draft){STEP_MARK, .mark = 2 * capture});
    }
    if (take_byte(parser, ')')) {
        if (parser->open_count == 0) return false;
        int capture = parser->open_captures[--parser->open_count];
        return add(parser, (struct draft){STEP_MARK, .mark = 2 * capture + 1});
    }
    if (parser->rest.size == 1 && take_byte(parser, '$')) {
        return add(parser, (struct draft){.kind = STEP_END});
    }
    return parse_class(parser);
}

static bool parse(struct parser *parser) {
    while (parser->rest.size > 0) {
        if (!parse_item(parser)) return false;
    }
    return parser->open_count == 0 && add(parser, (struct draft){.kind = STEP_ACCEPT});
}

/* Finds each run of members in the string of all bytes. [-0, +0, m] */
static void ask_for_members(lua_State *L, struct slice class, lua_CFunction stock_match,
                            bool *has) {
    char all[BYTE_VALUES];
    for (int byte = 0; byte < BYTE_VALUES; byte++) all[byte] = (char)byte;
    for (int next = 0; next < BYTE_VALUES;) {
        lua_pushcfunction(L, stock_match);
        lua_pushlstring(L, all, sizeof all);
        stack_push_slice(L, class);
        lua_pushliteral(L, "+");
        lua_concat(L, 2);
        lua_pushinteger(L, next + 1);
        lua_call(L, 3, 1);
        struct slice run = stack_slice(L, -1);
        for (size_t i = 0; i < run.size; i++) has[(uint8_t)run.data[i]] = true;
        next = run.size ? (uint8_t)run.data[run.size - 1] + 1 : BYTE_VALUES;
        lua_pop(L, 1);
    }
}

/* [-0, +0, m] */
static void fill_step(lua_State *L, const struct draft *draft, lua_CFunction stock_match,
                      struct step *step) {
    *step = (struct step){.kind = draft->kind, .mark = draft->mark};
    if (draft->class.size == 0) return;
    if (draft->class.size > 1) {
        ask_for_members(L, draft->class, stock_match, step->has);
    } else if (*draft->class.data == '.') {
        memset(step->has, true, sizeof step->has);
    } else {
        step->has[(uint8_t)*draft->class.data] = true;
    }
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        step->member_count += step->has[byte];
        if (!step->has[byte]) step->outsider = byte;
    }
}

static const struct step *skip_marks(const struct step *step) {
    while (step->kind == STEP_MARK) step++;
    return step;
}

/* A shorter run leaves a member next, which helps only if what follows can start with one. */
static bool never_gives_back(const struct step *step) {
    const struct step *next = skip_marks(step + 1);
    if (next->kind != STEP_ONE) return next->kind == STEP_END || next->kind == STEP_ACCEPT;
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        if (step->has[byte] && next->has[byte]) return false;
    }
    return true;
}

static bool is_one_run(const struct program *program) {
    bool is_captured = program->capture_count == 1 && !program->is_position[0];
    if (program->capture_count > 0 && !is_captured) return false;
    const struct step *steps = program->steps + is_captured;
    return steps == program->opening && steps[1].kind == STEP_RUN &&
           skip_marks(&steps[2])->kind == STEP_ACCEPT &&
           memcmp(steps[0].has, steps[1].has, sizeof steps->has) == 0;
}

const struct program *program_compile(lua_State *L, struct slice pattern,
                                      lua_CFunction stock_match) {
    struct parser parser = {.rest = pattern};
    bool is_anchored = take_byte(&parser, '^');
    if (!parse(&parser)) {
        lua_pushnil(L);
        return NULL;
    }
    struct program *program =
        lua_newuserdatauv(L, sizeof *program + (size_t)parser.count * sizeof(struct step), 0);
    *program = (struct program){.is_anchored = is_anchored, .capture_count = parser.capture_count};
    memcpy(program->is_position, parser.is_position, sizeof parser.is_position);
    for (int i = parser.count - 1; i >= 0; i--) {
        struct step *step = &program->steps[i];
        fill_step(L, &parser.drafts[i], stock_match, step);
        if (step->kind == STEP_LONGEST && never_gives_back(step)) step->kind = STEP_RUN;
    }
    const struct step *first = skip_marks(program->steps);
    if (first->kind == STEP_ONE) program->opening = first;
    program->is_one_run = is_one_run(program);
    return program;
}
