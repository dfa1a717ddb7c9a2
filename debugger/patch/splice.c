#include "debugger/patch/splice.h"

#include "debugger/patch/syntax.h"
#include "lua/inspection/tokens.h"

/* Copies a text from front to back, with changes on the way. */
struct rewriter {
    struct slice original;
    const char *copied; /* Up to here. */
    bool uses_crlf;
    struct buffer out;
    struct arena *arena;
};

static const char *end_of(struct slice text) {
    return text.data + text.size;
}

/* Two words that come to touch are kept apart. */
static void append(struct rewriter *rewriter, struct slice text) {
    struct buffer *out = &rewriter->out;
    if (out->size && text.size && token_is_word_byte(out->data[out->size - 1]) &&
        token_is_word_byte(*text.data)) {
        buffer_append_byte(out, ' ');
    }
    buffer_append_slice(out, text);
}

static struct slice with_crlf(const char *text, struct arena *arena) {
    char *copy = arena_allocate(arena, 2 * strlen(text));
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '\n' && (at == text || at[-1] != '\r')) copy[size++] = '\r';
        copy[size++] = *at;
    }
    return (struct slice){copy, size};
}

static void replace(struct rewriter *rewriter, struct slice old, const char *text) {
    append(rewriter, (struct slice){rewriter->copied, (size_t)(old.data - rewriter->copied)});
    append(rewriter, rewriter->uses_crlf ? with_crlf(text, rewriter->arena) : slice_of_text(text));
    rewriter->copied = end_of(old);
}

static void insert(struct rewriter *rewriter, const char *place, const char *text) {
    replace(rewriter, (struct slice){place, 0}, text);
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* `part` with the rest of its lines, if it has them to itself. */
static struct slice with_its_lines(struct slice text, struct slice part) {
    const char *start = part.data, *end = end_of(part);
    while (start > text.data && is_blank(start[-1])) start--;
    while (end < end_of(text) && is_blank(*end)) end++;
    if (start == text.data || start[-1] != '\n' || end == end_of(text) || *end != '\n') return part;
    return (struct slice){start, (size_t)(end + 1 - start)};
}

static void remove_definition(struct rewriter *rewriter, const struct definition *old) {
    struct slice after =
        slice_after(rewriter->original, (size_t)(end_of(old->whole) - rewriter->original.data));
    if (old->form == FORM_SHARED) {
        replace(rewriter, old->value, "nil");
    } else if (old->form != FORM_FIELD && token_is(token_take(&after), "(")) {
        replace(rewriter, old->whole, ";"); /* Or the statement before would become a call. */
    } else {
        replace(rewriter, with_its_lines(rewriter->original, old->whole), "");
    }
}

static const char *as_value(const struct definition *typed, struct arena *arena) {
    if (typed->body.size == 0) return arena_copy(arena, typed->value).data;
    struct slice rest = slice_after(typed->body, strlen("(")), ahead = rest;
    const char *self = token_is(token_take(&ahead), ")") ? "self" : "self, ";
    return arena_format(arena, "function(%s%.*s", typed->is_method ? self : "", (int)rest.size,
                        rest.data);
}

static const char *as_statement(const struct definition *typed, const char *name,
                                struct arena *arena) {
    if (typed->body.size == 0 || strchr(name, '[')) {
        return arena_format(arena, "%s = %s", name, as_value(typed, arena));
    }
    char *header = (char *)arena_copy_text(arena, name), *dot = strrchr(header, '.');
    if (typed->is_method && dot) *dot = ':';
    return arena_format(arena, "function %s%.*s", header, (int)typed->body.size, typed->body.data);
}

static void rewrite(struct rewriter *rewriter, const struct definition *old,
                    const struct definition *typed) {
    /* Only as a statement can a local function call itself. */
    bool is_statement =
        old->form == FORM_STATEMENT ||
        (old->is_local && old->form == FORM_ASSIGNMENT && typed->form == FORM_STATEMENT);
    if (!is_statement) {
        replace(rewriter, old->value, as_value(typed, rewriter->arena));
        return;
    }
    replace(rewriter, old->whole,
            arena_format(rewriter->arena, "%s%s", old->is_local ? "local " : "",
                         as_statement(typed, old->name, rewriter->arena)));
}

/* What the file returns has no name to add a function to, so it is given one. */
static void add_to_unnamed(struct rewriter *rewriter, const struct splice *splice,
                           const char *field) {
    struct arena *arena = rewriter->arena;
    const struct outline *outline = splice->outline;
    const char *table = *splice->file->module ? "M" : "job";
    const char *function =
        as_statement(splice->typed, arena_format(arena, "%s.%s", table, field), arena);
    replace(rewriter, slice_at_most(outline->return_statement, strlen("return")),
            arena_format(arena, "local %s =", table));
    insert(rewriter, end_of(outline->return_value),
           arena_format(arena, "\n\n%s%s\n\nreturn %s", splice->helpers, function, table));
}

static void add_at_end(struct rewriter *rewriter, const struct splice *splice) {
    struct slice name = slice_of_text(splice->location->name);
    struct slice unnamed = slice_of_text(OUTLINE_RETURNED ".");
    if (slice_starts_with(name, unnamed)) {
        add_to_unnamed(rewriter, splice, name.data + unnamed.size);
        return;
    }
    struct slice ending = splice->outline->return_statement;
    const char *function = as_statement(splice->typed, name.data, rewriter->arena);
    insert(rewriter, ending.data,
           arena_format(rewriter->arena, ending.size ? "%s%s\n\n" : "\n%s%s\n", splice->helpers,
                        function));
}

static bool is_declared_before(const struct outline *outline, const char *name,
                               const struct definition *old) {
    LIST_EACH (local, &outline->definitions) {
        if (local->is_local && (!local->is_nested || local->outermost == old->outermost) &&
            end_of(local->whole) <= old->whole.data && strcmp(local->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* A local of the file that the new function uses and would not see in the old one's place. */
static const struct definition *find_unseen_local(const struct splice *splice,
                                                  struct arena *arena) {
    const struct definition *old = splice->location->old;
    const char *code =
        arena_format(arena, "%sreturn %s", splice->helpers, as_value(splice->typed, arena));
    LIST_EACH (local, &splice->outline->definitions) {
        if (local->is_local && !local->is_nested && local != old &&
            !is_declared_before(splice->outline, local->name, old) &&
            syntax_uses_local(code, local->name)) {
            return local;
        }
    }
    return NULL;
}

static bool redefine(struct rewriter *rewriter, const struct splice *splice, struct error *err) {
    const struct definition *old = splice->location->old;
    const struct definition *unseen = find_unseen_local(splice, rewriter->arena);
    if (!unseen) {
        insert(rewriter, old->outermost, splice->helpers);
        rewrite(rewriter, old, splice->typed);
        return true;
    }
    if (!strchr(old->name, '.') || old->is_nested) {
        const struct source_file *file = splice->file;
        return error_set(err,
                         "%s:%zu: %s comes before the local %s of line %zu, and cannot use it; "
                         "reorder them in the file, and run 'darn patch'",
                         file->name, locate_line(file, old->whole.data), splice->typed->name,
                         unseen->name, locate_line(file, unseen->whole.data));
    }
    remove_definition(rewriter, old);
    add_at_end(rewriter, splice);
    return true;
}

bool splice_apply(const struct splice *splice, struct arena *arena, struct slice *text,
                  struct error *err) {
    struct slice original = splice->file->text;
    struct rewriter rewriter = {
        .original = original,
        .copied = original.data,
        .uses_crlf = memmem(original.data, original.size, "\r\n", 2) != NULL,
        .arena = arena,
    };
    bool is_done = true;
    if (splice->typed->kind == VALUE_NIL) {
        remove_definition(&rewriter, splice->location->old);
    } else if (splice->location->old) {
        is_done = redefine(&rewriter, splice, err);
    } else {
        add_at_end(&rewriter, splice);
    }
    insert(&rewriter, end_of(original), "");
    *text = arena_copy(arena, buffer_slice(&rewriter.out));
    buffer_free(&rewriter.out);
    return is_done;
}
