#include "core/client/start.h"

#include "core/base/clock.h"
#include "core/client/home.h"
#include "core/client/interrupt.h"
#include "core/client/output.h"
#include "storage/plan.h"
#include "storage/run_folder.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

struct start {
    const struct start_request *request;
    struct arena *arena;
    const char *home;
    struct reservation reservation;
    struct text_list paths;           /* To read. */
    struct text_list protected_paths; /* From the output. */
    struct run run;
    struct run_input input;
};

static bool contains(const struct text_list *texts, const char *wanted) {
    LIST_EACH (text, texts) {
        if (strcmp(*text, wanted) == 0) return true;
    }
    return false;
}

static bool choose_paths(struct start *start, struct error *err) {
    const struct version *version = &start->request->proposal->version;
    const char *job = version->files.items[0].name;
    start->paths = start->request->inputs;
    if (version->shape.input != INPUT_LINES) {
        if (start->paths.count == 0) return true;
        return error_set(err, "%s reads a %s and no files; leave out '%s'", job,
                         version->shape.input == INPUT_RANGE ? "range" : "list",
                         start->paths.items[0]);
    }
    if (start->paths.count > 0) return true;
    if (isatty(STDIN_FILENO)) {
        return error_set(err, "%s reads lines; name files or folders after it, or pipe lines in",
                         job);
    }
    LIST_PUSH_IN(start->arena, &start->paths, "-");
    return true;
}

/* Whether a folder or glob took in one of darn's own files. A spooled stream is such a file too,
 * but its name leads elsewhere. */
static bool is_stray(const struct start *start, const struct input_file *file) {
    char path[PATH_MAX];
    return home_owns(start->home, file->path, start->arena) &&
           !contains(&start->paths, file->name) && realpath(file->name, path) &&
           strcmp(path, file->path) == 0;
}

static bool find_files(struct start *start, struct error *err) {
    struct input_file_list found, *files = &start->input.plan.files;
    const char *spool =
        arena_format(start->arena, "%s/" RUN_FOLDER_SPOOL, start->reservation.folder);
    if (!plan_find_files(&start->paths, spool, start->arena, &found, err)) return false;
    LIST_EACH (file, &found) {
        if (is_stray(start, file)) continue;
        LIST_PUSH_IN(start->arena, files, *file);
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
    }
    if (files->count > 0) return true;
    return error_set(err, "%s holds only darn's own files, which are read only if named",
                     start->paths.items[0]);
}

static bool plan_input(struct start *start, struct error *err) {
    const struct proposal *proposal = start->request->proposal;
    const struct run *run = &start->run;
    struct input_plan *plan = &start->input.plan;
    if (proposal->version.shape.input == INPUT_LINES) {
        return find_files(start, err) &&
               plan_split_files(plan, run->split_size, run->partition_count, start->arena, err);
    }
    start->input.items = proposal->items;
    return plan_split_items(plan, proposal->version.shape.item_count, run->split_size,
                            run->partition_count, start->arena, err);
}

static bool resolve_output(struct start *start, struct error *err) {
    return output_resolve(start->request->output, start->run.id, start->home,
                          &start->protected_paths, start->arena, &start->run.output, err);
}

static bool fill_folder(struct session *session, struct start *start) {
    struct error *err = &session->err;
    const struct version *version = &start->request->proposal->version;
    start->run.id = arena_format(start->arena, "%" PRIu64, start->reservation.id);
    start->run.started_ms = clock_wall_ms();
    LIST_EACH (file, &version->files) {
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
    }
    char source[PATH_MAX];
    if (contains(&start->paths, "-") && realpath("/dev/stdin", source)) {
        LIST_PUSH_IN(start->arena, &start->protected_paths, arena_copy_text(start->arena, source));
    }
    /* The output is checked before a pipe is used up, and again once the inputs are known. */
    if (!resolve_output(start, err) || !plan_input(start, err) || !resolve_output(start, err)) {
        return false;
    }
    /* Ctrl-C also ends what feeds a pipe, so the copy of it may be cut short. */
    if (interrupt_is_requested()) return error_set(err, "interrupted");
    return run_folder_create(start->reservation.folder, &start->run, version, &start->input, err) ||
           session_fail(session);
}

bool start_run(struct session *session, const struct start_request *request) {
    struct start start = {.request = request, .arena = &session->arena, .run = request->run};
    if (!choose_paths(&start, &session->err)) return false;
    if (!home_create(start.arena, &start.home, &session->err)) return false;
    if (!home_reserve(start.home, start.arena, &start.reservation, &session->err)) {
        return session_fail(session);
    }
    if (!fill_folder(session, &start)) {
        home_give_back(start.home, &start.reservation, start.arena);
        return false;
    }
    home_keep(&start.reservation, start.arena);
    session_switch(session, start.reservation.id);
    return true;
}
