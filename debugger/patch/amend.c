#include "debugger/patch/amend.h"

#include "debugger/patch/splice.h"
#include "debugger/patch/syntax.h"
#include "lua/job/modules.h"

struct amender {
    struct slice code;
    struct outline typed;
    struct source_file_list files;
    struct outline *outlines;
    const char *helpers; /* Those that have not been put in a file yet. */
    struct text_list notes;
    struct arena *arena;
};

static void outline_file(struct amender *amender, size_t file) {
    amender->outlines[file] =
        outline_of(modules_code_of(&amender->files.items[file]), amender->arena);
}

/* False if the code does not compile. */
static bool begin(struct amender *amender, const struct source_file_list *files, struct slice code,
                  struct arena *arena) {
    *amender = (struct amender){.code = code, .helpers = "", .arena = arena};
    if (!syntax_is_sound(code)) return false;
    amender->typed = outline_of(code, arena);
    amender->outlines = arena_zeroed(arena, files->count, sizeof *amender->outlines);
    LIST_EACH (file, files) {
        LIST_PUSH_IN(arena, &amender->files, *file);
        outline_file(amender, amender->files.count - 1);
    }
    return true;
}

static struct location_list locations_of(const struct amender *amender,
                                         const struct definition *typed) {
    bool is_alone = typed->form == FORM_STATEMENT || typed->form == FORM_ASSIGNMENT;
    bool is_removal = typed->kind == VALUE_NIL && !typed->is_local;
    if (!is_alone || typed->is_nested || (typed->kind != VALUE_FUNCTION && !is_removal)) {
        return (struct location_list){0};
    }
    return locate_name(typed->name, &amender->files, amender->outlines, amender->arena);
}

bool amend_applies(const struct source_file_list *files, struct slice code) {
    struct arena arena = {0};
    struct amender amender;
    bool applies = false;
    if (begin(&amender, files, code, &arena)) {
        LIST_EACH (typed, &amender.typed.definitions)
            applies |= locations_of(&amender, typed).count > 0;
    }
    arena_free(&arena);
    return applies;
}

static bool can_be_helper(const struct definition *typed) {
    return typed->kind == VALUE_FUNCTION && typed->body.size > 0 && !strpbrk(typed->name, ".[") &&
           typed->form != FORM_SHARED;
}

static void add_helper(struct amender *amender, const struct definition *typed) {
    struct arena *arena = amender->arena;
    amender->helpers = arena_format(arena, "%slocal function %s%.*s\n\n", amender->helpers,
                                    typed->name, (int)typed->body.size, typed->body.data);
    LIST_PUSH_IN(arena, &amender->notes, arena_format(arena, "%s added", typed->name));
}

/* Sets the helpers aside, and lists the rest in `placed`. */
static bool sort_definitions(struct amender *amender, struct definition_list *placed,
                             struct error *err) {
    bool is_mixed = amender->typed.has_other_code;
    bool has_function = false;
    LIST_EACH (typed, &amender->typed.definitions) {
        if (locations_of(amender, typed).count > 0) {
            LIST_PUSH_IN(amender->arena, placed, *typed);
            has_function |= typed->kind == VALUE_FUNCTION;
        } else if (can_be_helper(typed)) {
            add_helper(amender, typed);
        } else {
            is_mixed = true;
        }
    }
    if (placed->count == 0)
        return error_set(err, "this defines no function of the job or its modules");
    if (!is_mixed && (has_function || !*amender->helpers)) return true;
    return error_set(
        err,
        "this changes %s in the job's source, so it can hold only definitions of the "
        "job's functions; enter the rest by itself, or edit the file and run 'darn patch'",
        placed->items[0].name);
}

/* Whether a comment that holds just `label` comes right before the definition. */
static bool is_picked(const struct amender *amender, const struct definition *typed,
                      const char *label) {
    struct slice before = {amender->code.data, (size_t)(typed->whole.data - amender->code.data)};
    while (before.size && (unsigned char)before.data[before.size - 1] <= ' ') before.size--;
    struct slice comment = slice_of_text(arena_format(amender->arena, "--[[%s]]", label));
    return before.size >= comment.size &&
           slice_equal(slice_after(before, before.size - comment.size), comment);
}

static const struct location *choose(const struct amender *amender, const struct definition *typed,
                                     struct error *err) {
    struct arena *arena = amender->arena;
    struct location_list locations = locations_of(amender, typed);
    if (locations.count == 0 || (typed->kind == VALUE_NIL && !locations.items[0].old)) {
        error_format(err, "the job's source has no definition of %s to change", typed->name);
        return NULL;
    }
    if (locations.count == 1) return locations.items;
    const char *labels = "", *label = "";
    LIST_EACH (location, &locations) {
        label = location_label(location, &amender->files, arena);
        if (is_picked(amender, typed, label)) return location;
        labels = arena_format(arena, "%s%s%s", labels, *labels ? " or " : "", label);
    }
    error_format(err,
                 "%s could mean the one in %s; to choose, put its place in a comment before it, as "
                 "in --[[%s]]",
                 typed->name, labels, label);
    return NULL;
}

static const char *verb_for(const struct definition *typed, const struct location *location) {
    if (typed->kind == VALUE_NIL) return "removed";
    return location->old ? "redefined" : "added";
}

static bool apply(struct amender *amender, const struct definition *typed, struct error *err) {
    struct arena *arena = amender->arena;
    const struct location *location = choose(amender, typed, err);
    if (!location) return false;
    struct source_file *file = &amender->files.items[location->file];
    struct splice splice = {file, &amender->outlines[location->file], location, typed,
                            amender->helpers};
    struct slice text;
    if (!splice_apply(&splice, arena, &text, err)) return false;
    LIST_PUSH_IN(arena, &amender->notes,
                 arena_format(arena, "%s %s", typed->name, verb_for(typed, location)));
    if (typed->kind == VALUE_FUNCTION) amender->helpers = "";
    source_file_edit(file, text);
    outline_file(amender, location->file);
    return true;
}

bool amend_files(const struct source_file_list *files, struct slice code, struct arena *arena,
                 struct amendment *amendment, struct error *err) {
    struct amender amender;
    struct definition_list placed = {0};
    if (memchr(code.data, '\0', code.size)) {
        return error_set(err, "the definition holds a NUL byte; write it as \\0");
    }
    if (!begin(&amender, files, code, arena))
        return error_set(err, "the definition does not compile");
    if (!sort_definitions(&amender, &placed, err)) return false;
    LIST_EACH (typed, &placed) {
        if (!apply(&amender, typed, err)) return false;
    }
    *amendment = (struct amendment){amender.files, ""};
    LIST_EACH (note, &amender.notes) {
        amendment->note =
            arena_format(arena, "%s%s%s", amendment->note, *amendment->note ? ", " : "", *note);
    }
    return true;
}
