#include "core/client/input/inputs.h"

#include "core/client/input/database.h"
#include "storage/csv/headings.h"
#include "storage/fs/access.h"
#include "storage/input/plan.h"
#include "storage/stores/run_folder.h"

#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/input/planning.h"
#include "core/client/input/upload.h"
#include "storage/fs/filesystem.h"
#include <glob.h>
#include <unistd.h>

static const char *job_name(const struct version *version) {
    return version->files.items[0].name;
}

/* As in "orders=PATH users=PATH". */
static const char *usage_of(const struct job_shape *shape, struct arena *arena) {
    const char *usage = "";
    LIST_EACH (input, &shape->inputs) {
        if (!input_takes_paths(input)) continue;
        usage = arena_format(arena, "%s%s%s=PATH", usage, *usage ? " " : "", input->name);
    }
    return *usage ? usage : "none";
}

/* A path without a name goes with the last name before it, so that a shell's glob can follow. */
static bool assign_named(const struct version *version, const struct text_list *operands,
                         struct arena *arena, struct text_list *paths, struct error *err) {
    const struct job_shape *shape = &version->shape;
    const struct input_shape *input = NULL;
    LIST_EACH (operand, operands) {
        struct slice name = {*operand, strcspn(*operand, "=")};
        const struct input_shape *named =
            name.data[name.size] ? shape_input(shape, arena_copy(arena, name).data) : NULL;
        const char *path = named ? name.data + name.size + 1 : *operand;
        bool is_misspelt = !named && name.data[name.size] && access(path, F_OK) != 0 &&
                           !memchr(name.data, '/', name.size);
        if (named) input = named;
        if (!input || is_misspelt || !input_takes_paths(input)) {
            return error_set(err, "%s has no input for '%s'; it takes %s", job_name(version),
                             *operand, usage_of(shape, arena));
        }
        if (*path) LIST_PUSH_IN(arena, &paths[input - shape->inputs.items], path);
    }
    LIST_EACH (each, &shape->inputs) {
        if (!input_takes_paths(each) || paths[each - shape->inputs.items].count > 0) continue;
        return error_set(err, "%s has no path for its input '%s'; it takes %s", job_name(version),
                         each->name, usage_of(shape, arena));
    }
    return true;
}

static const char *noun_for(enum input_kind kind) {
    if (kind == INPUT_POSTGRES) return "database";
    return kind == INPUT_RANGE ? "range" : "list";
}

bool inputs_assign_paths(const struct version *version, const struct text_list *operands,
                         struct arena *arena, struct text_list **paths, struct error *err) {
    const struct input_shape *first = &version->shape.inputs.items[0];
    struct text_list *lists = *paths =
        arena_zeroed(arena, version->shape.inputs.count, sizeof **paths);
    if (*first->name) return assign_named(version, operands, arena, lists, err);
    if (!input_takes_paths(first)) {
        return operands->count == 0 ||
               error_set(err, "%s reads a %s and no files; leave out '%s'", job_name(version),
                         noun_for(first->kind), operands->items[0]);
    }
    lists[0] = *operands;
    if (operands->count > 0) return true;
    if (isatty(STDIN_FILENO)) {
        return error_set(err, "%s reads lines; name files or folders after it, or pipe lines in",
                         job_name(version));
    }
    LIST_PUSH_IN(arena, &lists[0], "-");
    return true;
}

static const char *spool_folder(const struct inputs_request *request, struct arena *arena) {
    return arena_format(arena, "%s/" RUN_FOLDER_SPOOL, request->run_folder);
}

static struct snapshots snapshots_for(const struct inputs_request *request, struct arena *arena) {
    return (struct snapshots){.run = request->run,
                              .version = &request->proposal->version,
                              .spool_folder = spool_folder(request, arena)};
}

static bool is_here(const char *path) {
    glob_t matches = {0};
    bool is_found = access(path, F_OK) == 0 || glob(path, GLOB_NOSORT, NULL, &matches) == 0;
    globfree(&matches);
    return is_found;
}

/* For a remote run, files from `first` on are yet to be placed at the master. */
static void mark_for_upload(const struct inputs_request *request, struct input_file_list *files,
                            size_t first) {
    for (size_t i = first; request->remote && i < files->count; i++) {
        files->items[i].origin = files->items[i].path;
        files->items[i].path = "";
    }
}

/* A relative path is never tried at the master, where it would mean another folder. */
static bool find_for_remote(const struct inputs_request *request, const struct input_shape *input,
                            const char *path, struct arena *arena, struct input_file_list *files,
                            struct error *err) {
    size_t first = files->count;
    if (filesystem_is_remote(path) || (*path == '/' && !is_here(path))) {
        LIST_PUSH_IN(
            arena, files,
            (struct input_file){.name = path, .path = "", .origin = "", .input = input->name});
        return true;
    }
    if (strcmp(path, "-") != 0 && !is_here(path)) {
        return error_set(
            err, "this machine has no %s; if only the cluster has it, give its absolute path",
            path);
    }
    if (!planning_find_files(request->home, request->run_folder, input,
                             &(struct text_list){&path, 1, 1}, arena, files, err)) {
        return false;
    }
    mark_for_upload(request, files, first);
    return true;
}

static bool find_files(const struct inputs_request *request, const struct input_shape *input,
                       const struct text_list *paths, struct arena *arena,
                       struct input_file_list *files, struct error *err) {
    if (!request->remote)
        return planning_find_files(request->home, request->run_folder, input, paths, arena, files,
                                   err);
    LIST_EACH (path, paths) {
        if (!find_for_remote(request, input, *path, arena, files, err)) return false;
    }
    return true;
}

static bool take_snapshot(const struct inputs_request *request, struct snapshots *snapshots,
                          const struct input_shape *input, struct arena *arena,
                          struct input_file_list *files, struct error *err) {
    size_t first = files->count;
    if (!snapshots_take(snapshots, input, arena, files, err)) return false;
    mark_for_upload(request, files, first);
    return true;
}

static bool split(const struct inputs_request *request, struct arena *arena,
                  struct run_input *input, struct error *err) {
    const struct job_shape *shape = &request->proposal->version.shape;
    input->items = request->proposal->items;
    if (!request->remote) return planning_split(request->run, shape, arena, &input->plan, err);
    /* Ctrl-C also ends what feeds a pipe, so the copy of it may be cut short. */
    if (interrupt_is_requested()) return error_set(err, "interrupted");
    struct plan_request wish = {*request->run, *shape, input->plan.files};
    access_gather(&wish.run.settings.storage, arena, &wish.run.settings.secrets);
    return upload_inputs(request->remote, spool_folder(request, arena), &wish.files) &&
           session_consult(request->remote, MESSAGE_PLAN_INPUT, &wish, &input->plan);
}

bool inputs_plan(const struct inputs_request *request, const struct text_list *paths,
                 struct arena *arena, struct run_input *input, struct error *err) {
    const struct input_shape_list *shapes = &request->proposal->version.shape.inputs;
    *input = (struct run_input){0};
    struct snapshots snapshots = snapshots_for(request, arena);
    struct input_file_list *files = &input->plan.files;
    bool ok = true;
    for (size_t i = 0; ok && i < shapes->count; i++) {
        const struct input_shape *shape = &shapes->items[i];
        if (input_takes_paths(shape)) ok = find_files(request, shape, &paths[i], arena, files, err);
        if (shape->kind == INPUT_POSTGRES)
            ok = take_snapshot(request, &snapshots, shape, arena, files, err);
    }
    snapshots_close(&snapshots);
    return ok && split(request, arena, input, err);
}

static bool check_same_sources(const struct job_shape *before, const struct job_shape *after,
                               struct error *err) {
    bool are_same = before->inputs.count == after->inputs.count;
    LIST_EACH (input, &after->inputs) {
        const struct input_shape *old = shape_input(before, input->name);
        are_same = are_same && old && input_takes_paths(old) == input_takes_paths(input);
    }
    return are_same || error_set(err, "this changes which inputs the run has paths for; start a "
                                      "new one with 'darn run'");
}

bool inputs_change_a_query(const struct job_shape *before, const struct job_shape *after) {
    LIST_EACH (input, &after->inputs) {
        const struct input_shape *old = shape_input(before, input->name);
        if (input->kind == INPUT_POSTGRES && old && !query_shapes_equal(&old->query, &input->query))
            return true;
    }
    return false;
}

static bool survey_again(const struct inputs_request *request, const struct input_shape *input,
                         const struct input_file_list *old, struct arena *arena,
                         struct input_file_list *files, struct error *err) {
    size_t first = files->count;
    LIST_EACH (file, old) {
        if (strcmp(file->input, input->name) == 0) LIST_PUSH_IN(arena, files, *file);
    }
    return files->count == first || request->remote ||
           plan_survey_files(files->items + first, files->count - first, input, arena, err);
}

bool inputs_plan_again(const struct inputs_request *request, const struct version *base,
                       const struct input_file_list *files, struct arena *arena,
                       struct run_input *input, struct error *err) {
    const struct job_shape *shape = &request->proposal->version.shape;
    *input = (struct run_input){0};
    if (!check_same_sources(&base->shape, shape, err)) return false;
    access_use_own(&request->run->settings.storage);
    /* All are taken anew or none, so that they stay of one moment. */
    bool needs_snapshots = inputs_change_a_query(&base->shape, shape);
    struct snapshots snapshots = snapshots_for(request, arena);
    bool ok = true;
    for (size_t i = 0; ok && i < shape->inputs.count; i++) {
        const struct input_shape *each = &shape->inputs.items[i];
        ok = needs_snapshots && each->kind == INPUT_POSTGRES
                 ? take_snapshot(request, &snapshots, each, arena, &input->plan.files, err)
                 : survey_again(request, each, files, arena, &input->plan.files, err);
    }
    snapshots_close(&snapshots);
    return ok && split(request, arena, input, err);
}

static void remark_on_origin(struct session *session, const struct run_description *description) {
    LIST_EACH (file, &description->files) {
        if (!*file->origin || strcmp(file->origin, file->path) == 0) continue;
        session_remark(session,
                       arena_format(&session->arena,
                                    "this reads the input as it was uploaded; to have a correction "
                                    "read, make it in %s on %s, and give this command there",
                                    file->origin, description->run.submitter));
        return;
    }
}

bool inputs_send_corrections(struct session *session, bool rereads,
                             struct input_file_list *corrected) {
    struct arena *arena = &session->arena;
    struct run_description description;
    struct run_place place;
    *corrected = (struct input_file_list){0};
    if (!session_is_remote(session)) return true;
    if (!ask(session, MESSAGE_GET_RUN, NULL, MESSAGE_RUN, arena, &description)) return false;
    if (!checkout_is_at_submitter(&description.run, arena)) {
        if (rereads) remark_on_origin(session, &description);
        return true;
    }
    upload_mark_corrected(&description.files);
    LIST_EACH (file, &description.files) {
        if (!*file->path) LIST_PUSH_IN(arena, corrected, *file);
    }
    return corrected->count == 0 ||
           (session_find_run(session, &place) && upload_inputs(session, NULL, corrected));
}

const struct input_file *inputs_find_misfit(const struct job_shape *shape,
                                            const struct input_file_list *files) {
    LIST_EACH (file, files) {
        const struct input_shape *input = shape_input(shape, file->input);
        if (!input || file->headings.count == 0) continue;
        if (headings_first_absent(&file->headings, &input->columns)) return file;
    }
    return NULL;
}
