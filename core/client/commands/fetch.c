/* Gives this machine what a run keeps. */
#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/follow/delivery.h"
#include "core/client/follow/output.h"
#include "core/client/versions/checkout.h"
#include "storage/fs/filesystem.h"
#include "storage/side/store.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct working_file {
    const char *name, *path;
    struct slice text;
    const char *digest; /* Of a side file or C module, which has no text; otherwise NULL. */
};
DEFINE_LIST(working_file_list, struct working_file);

static struct working_file_list working_files_of(const struct version *version,
                                                 struct arena *arena) {
    struct working_file_list files = {0};
    LIST_EACH (file, &version->files)
        LIST_PUSH_IN(arena, &files,
                     (struct working_file){file->name, file->path, file->text, NULL});
    const struct side_file_list *kept[] = {&version->side_files, &version->c_modules};
    for (size_t i = 0; i < sizeof kept / sizeof(void *); i++) {
        LIST_EACH (file, kept[i]) {
            if (file != side_file_named(kept[i], file->name)) continue;
            LIST_PUSH_IN(arena, &files,
                         (struct working_file){file->name, file->path, {0}, file->digest});
        }
    }
    return files;
}

static bool is_in_place(const struct working_file *file, struct arena *arena) {
    struct error ignored;
    const char *digest;
    if (file->digest)
        return side_digest(file->path, arena, &digest, &ignored) &&
               strcmp(digest, file->digest) == 0;
    struct slice text;
    return file_load(file->path, arena, &text, &ignored) && slice_equal(text, file->text);
}

/* A failure shows when the file is written. */
static void make_parents(const char *path, struct arena *arena) {
    char *folder = (char *)arena_copy_text(arena, path);
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0777);
    }
}

static bool write_working_file(struct session *session, const struct working_file *file) {
    struct arena *arena = &session->arena;
    make_parents(file->path, arena);
    if (!file->digest) return file_replace(file->path, file->text, &session->err);
    return delivery_copy(session, arena_format(arena, RUN_FOLDER_SIDE "/%s", file->digest),
                         file->path);
}

static bool fetch_job(struct session *session, const struct run *run) {
    struct arena *arena = &session->arena;
    struct version version;
    struct checkout checkout;
    if (!ask_version(session, 0, &version) ||
        !checkout_make_here(run, &version, arena, &checkout, &session->err)) {
        return false;
    }
    checkout_place_version(&checkout, &version, arena);
    struct working_file_list files = working_files_of(&version, arena), missing = {0};
    LIST_EACH (file, &files) {
        if (is_in_place(file, arena)) continue;
        if (!checkout_holds(&checkout, file->path)) {
            console_say("%s lies outside this folder, and is not written", file->name);
        } else if (access(file->path, F_OK) != 0) {
            LIST_PUSH_IN(arena, &missing, *file);
        } else {
            return error_set(&session->err,
                             "%s differs from the run's, so nothing was written; move it away, or "
                             "fetch into an empty folder",
                             file->path);
        }
    }
    LIST_EACH (file, &missing) {
        if (!write_working_file(session, file)) return session_fail(session);
        console_say("wrote %s", file->path);
    }
    if (missing.count == 0) console_say("this folder has the files of v%" PRIu32, version.number);
    return true;
}

static bool check_same_format(const struct output_shape *shape, const char *made_for,
                              const char *name, struct error *err) {
    struct output_shape made, wanted;
    if (!output_shape_settle(shape, made_for, &made, err) ||
        !output_shape_settle(shape, name, &wanted, err)) {
        return false;
    }
    return (made.format == wanted.format && made.packing == wanted.packing) ||
           error_set(err, "the result was written for %s; give -o a name that ends likewise",
                     *made_for ? made_for : "standard output, as .tsv");
}

static bool fetch_result(struct session *session, const struct run *run, const char *name) {
    struct version version;
    if (!ask_version(session, 0, &version)) return false;
    const struct output_shape *shape = &version.shape.output;
    bool fills_table = shape->table.mode != LOAD_NONE && !run->sample;
    if (fills_table || filesystem_is_remote(run->output.path)) {
        return error_set(&session->err, "the result goes to %s, and the run keeps no copy",
                         fills_table ? shape->table.name : run->output.name);
    }
    if (!name && !*run->output.name) return output_deliver(session, run);
    if (!name && isatty(STDOUT_FILENO))
        return error_set(&session->err, "the result is a file; name a place for it with -o");
    return (!name || check_same_format(shape, run->output.name, name, &session->err)) &&
           delivery_copy_result(session, run, name);
}

static bool fetch_rejects(struct session *session, const char *name) {
    struct run_status status;
    if (!ask_status(session, &status)) return false;
    if (!*status.rejects) return error_set(&session->err, "run %s has skipped nothing", status.id);
    if (!name && isatty(STDOUT_FILENO))
        return error_set(&session->err, "the rejects are a file; name a place for it with -o");
    return delivery_copy(session, RUN_FOLDER_REJECTS, name);
}

static bool fetch(struct session *session, const char *what, const char *name) {
    struct run run;
    if (strcmp(what, "rejects") == 0) return fetch_rejects(session, name);
    if (strcmp(what, "result") == 0)
        return ask_run(session, &run) && fetch_result(session, &run, name);
    if (strcmp(what, "job") != 0)
        return error_set(&session->err, "fetch takes job, result or rejects, not '%s'", what);
    if (name) return error_set(&session->err, "the job goes into the current folder; leave out -o");
    return ask_run(session, &run) && fetch_job(session, &run);
}

enum exit_status command_fetch(struct session *session, const struct arguments *arguments) {
    return fetch(session, arguments->operands.items[0], arguments_text(arguments, OPTION_OUTPUT))
               ? EXIT_DONE
               : session_complain(session);
}
