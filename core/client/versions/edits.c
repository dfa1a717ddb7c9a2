#include "core/client/versions/edits.h"

#include "core/base/file.h"
#include "debugger/patch/three_way.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>
#include <unistd.h>

/* Saving makes no version, so this machine notes which one it was. */
static const char *find_note(struct session *session) {
    const char *folder;
    if (!session_own_folder(session, &folder)) return NULL;
    return arena_format(&session->arena, "%s/" RUN_FOLDER_SAVED, folder);
}

static struct slice note_for(struct session *session, const struct version *version) {
    return slice_of_text(arena_format(&session->arena, "%" PRIu32 "\n", version->number));
}

/* A file that is absent is empty. */
static bool read_if_present(struct session *session, const char *path, struct slice *text) {
    *text = slice_of_text("");
    return access(path, F_OK) != 0 || file_load(path, &session->arena, text, &session->err);
}

static bool has_edits(const struct version *version) {
    LIST_EACH (file, &version->files) {
        if (file->is_edited) return true;
    }
    return false;
}

static void set_origin(struct source_file *file, struct slice origin) {
    struct slice text = file->text;
    file->is_edited = false;
    file->text = origin;
    source_file_edit(file, text);
}

bool edits_forget_saved(struct session *session, struct version *current) {
    if (!has_edits(current)) return true;
    const char *path = find_note(session);
    struct slice note;
    if (!path || !read_if_present(session, path, &note)) return false;
    if (!slice_equal(note, note_for(session, current))) return true;
    LIST_EACH (file, &current->files) set_origin(file, file->text);
    return true;
}

bool edits_merge(struct session *session, const struct version *current, struct source_file *file) {
    struct slice working;
    if (!read_if_present(session, file->path, &working)) return false;
    struct buffer merged = {0};
    size_t line;
    bool is_merged = three_way_merge(file->origin, file->text, working, &merged, &line);
    file->text = arena_copy(&session->arena, buffer_slice(&merged));
    buffer_free(&merged);
    set_origin(file, working);
    if (is_merged) return true;
    const char *option = session_run_option(session);
    return error_set(
        &session->err,
        "%s has changed near line %zu, and so has the run's copy, in an edit that was not saved; "
        "both are as they were\n"
        "'darn diff %" PRIu32
        "%s' compares them. Make the file agree there, or undo its change, and then 'darn save%s' "
        "or 'darn patch%s' will merge the rest; 'darn patch --discard-edits%s' ships the file as "
        "it is.",
        file->name, line, current->number, option, option, option, option);
}

bool edits_save(struct session *session, const struct version *current, struct text_list *names) {
    struct arena *arena = &session->arena;
    struct source_file_list merged = {0};
    LIST_EACH (file, &current->files) {
        if (!file->is_edited) continue;
        LIST_PUSH_IN(arena, &merged, *file);
        if (!edits_merge(session, current, &merged.items[merged.count - 1])) return false;
    }
    LIST_EACH (file, &merged) {
        if (file->is_edited && !file_replace(file->path, file->text, &session->err))
            return session_fail(session);
        LIST_PUSH_IN(arena, names, file->name);
    }
    if (merged.count == 0) return true;
    const char *path = find_note(session);
    return (path && file_replace(path, note_for(session, current), &session->err)) ||
           session_fail(session);
}

void edits_revive(struct session *session, const struct version *current,
                  struct source_file *file) {
    const struct source_file *known = version_module(current, file->module);
    struct slice origin = {0};
    if (known && strcmp(known->path, file->path) == 0) {
        origin = source_file_origin(known);
    } else {
        read_if_present(session, file->path, &origin);
    }
    set_origin(file, origin);
}

void edits_remark(struct session *session, const struct source_file_list *files, uint32_t number) {
    LIST_EACH (file, files) {
        if (!file->is_edited) continue;
        const char *option = session_run_option(session);
        session_remark(
            session, arena_format(&session->arena,
                                  "v%" PRIu32
                                  " has an edit that %s lacks; 'darn save%s' writes it there, and "
                                  "'darn patch --discard-edits%s' drops it",
                                  number, file->name, option, option));
    }
}
