#include "core/client/versions/changes.h"

#include "core/base/encoding/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/named_values.h"
#include "debugger/diff.h"

DEFINE_SCHEMA(file_change, FIELD(file_change, name), FIELD(file_change, change),
              FIELD(file_change, diff));

DEFINE_SCHEMA(param_change, FIELD(param_change, name), FIELD(param_change, before),
              FIELD(param_change, after));

DEFINE_SCHEMA(version_changes, FIELD(version_changes, version),
              FIELD_LIST_OF(version_changes, files, file_change),
              FIELD_LIST_OF(version_changes, params, param_change));

static const char CHANGED[] = "changed", ADDED[] = "added", REMOVED[] = "removed";
static const struct source_file ABSENT_FILE = {.name = "/dev/null"};

static void append_label(struct buffer *out, const char *sign, const char *name) {
    buffer_format(out, "%s ", sign);
    text_append_printable(out, slice_of_text(name), false);
    buffer_append_byte(out, '\n');
}

static void add_file(struct version_changes *changes, const char *change,
                     const struct source_file *before, const struct source_file *after,
                     struct arena *arena) {
    struct buffer diff = {0};
    append_label(&diff, "---", before->name);
    append_label(&diff, "+++", after->name);
    diff_append_hunks(&diff, before->text, after->text);
    struct file_change file = {change == REMOVED ? before->name : after->name, change,
                               arena_copy(arena, buffer_slice(&diff))};
    LIST_PUSH_IN(arena, &changes->files, file);
    buffer_free(&diff);
}

static void compare_files(struct version_changes *changes, const struct version *before,
                          const struct version *after, struct arena *arena) {
    LIST_EACH (file, &after->files) {
        const struct source_file *old = version_module(before, file->module);
        if (!old) {
            add_file(changes, ADDED, &ABSENT_FILE, file, arena);
        } else if (!slice_equal(old->text, file->text)) {
            add_file(changes, CHANGED, old, file, arena);
        }
    }
    LIST_EACH (old, &before->files) {
        if (!version_module(after, old->module))
            add_file(changes, REMOVED, old, &ABSENT_FILE, arena);
    }
}

/* They may be large, so no lines are shown. */
static void add_side_file(struct version_changes *changes, const char *noun, const char *change,
                          const char *name, struct arena *arena) {
    struct buffer line = {0};
    append_label(&line, arena_format(arena, "%s %s:", noun, change), name);
    LIST_PUSH_IN(arena, &changes->files,
                 (struct file_change){name, change, arena_copy(arena, buffer_slice(&line))});
    buffer_free(&line);
}

static void compare_side_files(struct version_changes *changes, const char *noun,
                               const struct side_file_list *before,
                               const struct side_file_list *after, struct arena *arena) {
    LIST_EACH (file, after) {
        const struct side_file *old = side_file_named(before, file->name);
        if (file == side_file_named(after, file->name) &&
            (!old || strcmp(old->digest, file->digest) != 0))
            add_side_file(changes, noun, old ? CHANGED : ADDED, file->name, arena);
    }
    LIST_EACH (old, before) {
        if (old == side_file_named(before, old->name) && !side_file_named(after, old->name))
            add_side_file(changes, noun, REMOVED, old->name, arena);
    }
}

static void compare_params(struct version_changes *changes, const struct version *before,
                           const struct version *after, struct arena *arena) {
    struct named_value_list old_params = named_values_of(before->params, arena);
    struct named_value_list params = named_values_of(after->params, arena);
    LIST_EACH (param, &params) {
        const struct named_value *old = named_values_find(&old_params, param->name);
        if (old && slice_equal(old->value.bytes, param->value.bytes)) continue;
        struct param_change change = {.name = param->name, .after = param->value};
        if (old) change.before = old->value;
        LIST_PUSH_IN(arena, &changes->params, change);
    }
    LIST_EACH (old, &old_params) {
        if (named_values_find(&params, old->name)) continue;
        LIST_PUSH_IN(arena, &changes->params,
                     (struct param_change){.name = old->name, .before = old->value});
    }
}

struct version_changes version_changes_between(const struct version *before,
                                               const struct version *after, struct arena *arena) {
    struct version_changes changes = {.version = before->number};
    compare_side_files(&changes, "side file", &before->side_files, &after->side_files, arena);
    compare_side_files(&changes, "C module", &before->c_modules, &after->c_modules, arena);
    compare_files(&changes, before, after, arena);
    compare_params(&changes, before, after, arena);
    return changes;
}

static void append_tally(struct buffer *out, size_t count, const char *noun, const char *change) {
    if (count == 0) return;
    buffer_format(out, "%s%s %s", out->size ? ", " : "", text_counted(count, noun).text, change);
}

const char *version_changes_note(const struct version_changes *changes, struct arena *arena) {
    static const char *const KINDS[] = {CHANGED, ADDED, REMOVED};
    struct buffer note = {0};
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        size_t count = 0;
        LIST_EACH (file, &changes->files) count += strcmp(file->change, KINDS[kind]) == 0;
        append_tally(&note, count, "file", KINDS[kind]);
    }
    append_tally(&note, changes->params.count, "parameter", CHANGED);
    const char *text = arena_copy(arena, buffer_slice(&note)).data;
    buffer_free(&note);
    return text;
}

static void append_value(struct buffer *out, struct packed value) {
    struct pack_reader reader = {0};
    msgpack_object object;
    if (value.bytes.size && pack_read(&reader, value.bytes, &object)) {
        json_append(out, &object, JSON_REPLACE_INVALID, true);
    } else {
        buffer_append_text(out, "(none)");
    }
    pack_reader_free(&reader);
}

void version_changes_append_diff(struct buffer *out, const struct version_changes *changes) {
    LIST_EACH (param, &changes->params) {
        buffer_append_text(out, "parameter ");
        text_append_printable(out, slice_of_text(param->name), false);
        buffer_append_text(out, ": ");
        append_value(out, param->before);
        buffer_append_text(out, " -> ");
        append_value(out, param->after);
        buffer_append_byte(out, '\n');
    }
    LIST_EACH (file, &changes->files) buffer_append_slice(out, file->diff);
}
