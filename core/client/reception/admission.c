/* Makes a run for a client on another machine. */
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/client/input/planning.h"
#include "core/client/reception/private.h"
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "storage/input/plan.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

bool admission_give_up(struct reception *reception, const void *request, void *reply,
                       struct error *err) {
    (void)request, (void)reply, (void)err;
    intake_reset(&reception->intake);
    if (reception->reserved_home)
        home_give_back(reception->reserved_home, &reception->reservation, reception->arena);
    reception->reserved_home = reception->folder = NULL;
    return true;
}

bool admission_reserve(struct reception *reception, const void *request, void *reply,
                       struct error *err) {
    admission_give_up(reception, request, reply, err);
    struct reservation *reservation = &reception->reservation;
    const char *home;
    if (!home_create(reception->lasting, &home, err) ||
        !home_reserve(home, reception->lasting, reservation, err)) {
        return reception_fail(reception);
    }
    reception->reserved_home = home;
    reception->folder = reservation->folder;
    *(struct run_place *)reply =
        (struct run_place){.id = reservation->id, .token = "", .folder = reservation->folder};
    return true;
}

static bool find_files(struct reception *reception, const struct input_shape *input,
                       const char *name, struct input_file_list *files, struct error *err) {
    struct arena *arena = reception->arena;
    const char *home;
    if (!home_open(arena, &home, err)) return false;
    return planning_find_files(home, reception->folder, input, &(struct text_list){&name, 1, 1},
                               arena, files, err) ||
           (!filesystem_is_remote(name) &&
            error_prefix(err, "this machine has no %s, so the master's was tried", name));
}

/* Adds those from `*next` on that have a path and belong to `input`, and moves past them. */
static bool survey_files(const struct input_file_list *wanted, size_t *next,
                         const struct input_shape *input, struct arena *arena,
                         struct input_file_list *files, struct error *err) {
    size_t first = files->count;
    for (; *next < wanted->count; ++*next) {
        const struct input_file *file = &wanted->items[*next];
        if (!*file->path || strcmp(file->input, input->name) != 0) break;
        LIST_PUSH_IN(arena, files, *file);
    }
    return plan_survey_files(files->items + first, files->count - first, input, arena, err);
}

bool admission_plan(struct reception *reception, const void *request, void *reply,
                    struct error *err) {
    const struct plan_request *wish = request;
    struct input_plan *plan = reply;
    if (!reception_check_has_run(reception, err)) return false;
    access_use(&wish->run.settings);
    bool ok = true;
    for (size_t next = 0; ok && next < wish->files.count;) {
        const struct input_file *file = &wish->files.items[next];
        const struct input_shape *input = shape_input(&wish->shape, file->input);
        if (!input) return error_set(err, "the job has no input '%s'", file->input);
        if (*file->path) {
            ok = survey_files(&wish->files, &next, input, reception->arena, &plan->files, err);
        } else {
            ok = find_files(reception, input, file->name, &plan->files, err);
            next++;
        }
    }
    return ok && planning_split(&wish->run, &wish->shape, reception->arena, plan, err);
}

/* A result that this process wrote for another user might not be theirs to read. */
static bool sees_beacon(const char *beacon) {
    struct stat facts;
    return lstat(beacon, &facts) == 0 && facts.st_uid == geteuid();
}

static void settle_output(const char *beacon, const char *home, struct run_output *output) {
    if (!*beacon) return;
    bool touches_home =
        file_lies_within(output->path, home) || file_lies_within(home, output->path);
    if (sees_beacon(beacon) && !touches_home) return;
    output->delivery = output->path;
    output->path = output->draft = "";
}

bool admission_create(struct reception *reception, const void *request, void *reply,
                      struct error *err) {
    (void)reply;
    const struct creation *creation = request;
    const struct reservation *reservation = &reception->reservation;
    struct arena *arena = reception->arena;
    if (!reception->reserved_home) return error_set(err, "no run has been reserved");
    if (creation->version.files.count == 0) return error_set(err, "the run has no job");
    struct run run = creation->run;
    run.id = arena_format(arena, "%" PRIu64, reservation->id);
    run.started_ms = clock_wall_ms();
    run.settings.side_folder = arena_format(arena, "%s/" RUN_FOLDER_SIDE, reservation->folder);
    settle_output(creation->beacon, reception->reserved_home, &run.output);
    struct submission submission = {run.settings.storage, run.output.delivery, run.submitter, 0};
    if (!submission_write(reservation->folder, &submission, arena, err) ||
        !run_folder_create(reservation->folder, &run, &creation->version, &creation->input, err)) {
        return reception_fail(reception);
    }
    home_keep(reservation, arena);
    reception->reserved_home = NULL;
    return true;
}
