#include "core/client/start/start.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/interrupt.h"
#include "core/base/token.h"
#include "core/client/follow/output.h"
#include "core/client/home.h"
#include "core/client/input/database.h"
#include "core/client/input/inputs.h"
#include "core/client/input/upload.h"
#include "core/client/start/cluster.h"
#include "core/client/start/own_zone.h"
#include "core/client/start/partitions_in.h"
#include "core/net/cluster_secret.h"
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "storage/stores/run_folder.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

struct start {
    const struct start_request *request;
    struct arena *arena;
    const char *home;
    struct reservation reservation; /* For a remote run, it only stages what is uploaded. */
    struct session *remote;         /* NULL for a run of this machine. */
    uint64_t id;
    struct text_list *paths;          /* To read, for each input. */
    struct text_list protected_paths; /* From the output. */
    struct run run;
    struct run_input input;
};

static bool plan_input(struct start *start, struct error *err) {
    struct inputs_request request = {&start->run, start->request->proposal, start->home,
                                     start->reservation.folder, start->remote};
    if (!inputs_plan(&request, start->paths, start->arena, &start->input, err)) return false;
    LIST_EACH (file, &start->input.plan.files) {
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
        if (start->remote && *file->origin)
            LIST_PUSH_IN(start->arena, &start->protected_paths, file->origin);
    }
    return true;
}

static void protect_standard_input(struct start *start) {
    char source[PATH_MAX];
    for (size_t i = 0; i < start->request->proposal->version.shape.inputs.count; i++) {
        if (!text_list_has(&start->paths[i], "-") || !realpath("/dev/stdin", source)) continue;
        LIST_PUSH_IN(start->arena, &start->protected_paths, arena_copy_text(start->arena, source));
    }
}

static void protect_secret(struct start *start, const char *given) {
    char *path = cluster_secret_path(given, start->home), real[PATH_MAX];
    if (realpath(path, real))
        LIST_PUSH_IN(start->arena, &start->protected_paths, arena_copy_text(start->arena, real));
    free(path);
}

static bool resolve_output(struct start *start, struct error *err) {
    return output_resolve(start->request->output, start->run.id, start->home,
                          &start->protected_paths, start->arena, &start->run.output, err);
}

/* The option is often added to a command that has made the whole result before. */
static bool check_sample_replaces_nothing(const struct run *run, struct error *err) {
    struct file_facts facts;
    if (!run->sample || !*run->output.path) return true;
    if (!filesystem_describe(run->output.path, &facts, err)) return false;
    return facts.kind == FILE_ABSENT ||
           error_set(err,
                     "--sample would replace %s with part of a result; remove it, name "
                     "another, or leave out -o",
                     run->output.name);
}

static bool reach_storage(struct start *start, struct error *err) {
    struct settings *settings = &start->run.settings;
    for (size_t i = 0; i < start->request->proposal->version.shape.inputs.count; i++) {
        LIST_EACH (path, &start->paths[i]) {
            if (!access_settle(*path, &settings->storage, start->arena, err)) return false;
        }
    }
    if (!access_settle(start->request->output ?: "", &settings->storage, start->arena, err))
        return false;
    if (!partitions_in_settle(settings, start->arena, err)) return false;
    access_use_own(&settings->storage);
    if (!partitions_in_check(&start->run, err)) return false;
    LIST_EACH (entry, &settings->environment) {
        if (!environment_entry_check(entry, access_secrets(), err))
            return error_prefix(err, "--env");
    }
    return true;
}

static bool keep_side_files(struct start *start, struct error *err) {
    const struct version *version = &start->request->proposal->version;
    LIST_EACH (file, &version->side_files)
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
    LIST_EACH (file, &version->c_modules)
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
    start->run.settings.side_folder =
        arena_format(start->arena, "%s/" RUN_FOLDER_SIDE, start->reservation.folder);
    return proposal_keep_files(version, start->run.settings.side_folder, err);
}

/* See `struct creation`. Returns its path, or NULL. */
static const char *make_beacon(const struct run_output *output, struct arena *arena,
                               struct error *err) {
    if (!*output->path || filesystem_is_remote(output->path)) return "";
    const char *path = arena_format(arena, "%s-%s", output->draft, token_make().text);
    return file_replace(path, (struct slice){0}, err) ? path : NULL;
}

static bool create_remotely(struct session *session, const struct start *start) {
    struct creation creation = {start->run, start->request->proposal->version, start->input, ""};
    if (!upload_side_files(session, &creation.version, start->run.settings.side_folder))
        return false;
    creation.beacon = make_beacon(&start->run.output, start->arena, &session->err);
    if (!creation.beacon) return false;
    bool ok = session_consult(session, MESSAGE_CREATE_RUN, &creation, &(struct notice){0});
    if (*creation.beacon) unlink(creation.beacon);
    return ok;
}

static bool take_id(struct session *session, struct start *start) {
    struct run_place place = {.id = start->reservation.id};
    if (start->remote && !session_consult(session, MESSAGE_RESERVE_RUN, NULL, &place)) return false;
    start->id = place.id;
    start->run.id = arena_format(start->arena, "%" PRIu64, place.id);
    return true;
}

static bool fill_folder(struct session *session, struct start *start) {
    struct error *err = &session->err;
    const struct version *version = &start->request->proposal->version;
    if (!take_id(session, start)) return false;
    checkout_mark_submitter(&start->run, start->arena);
    start->run.settings.may_roam = start->run.crew != CREW_LOCAL;
    if (start->run.settings.may_roam) own_zone_pass_on(&start->run.settings, start->arena);
    start->run.started_ms = clock_wall_ms();
    LIST_EACH (file, &version->files) {
        LIST_PUSH_IN(start->arena, &start->protected_paths, file->path);
    }
    if (!keep_side_files(start, err)) return false;
    protect_standard_input(start);
    protect_secret(start, session->venue.secret_file);
    /* The output is checked before a pipe is used up, and again once the inputs are known. */
    if (!resolve_output(start, err) || !check_sample_replaces_nothing(&start->run, err) ||
        !plan_input(start, err) || !resolve_output(start, err)) {
        return false;
    }
    /* Ctrl-C also ends what feeds a pipe, so the copy of it may be cut short. */
    if (interrupt_is_requested()) return error_set(err, "interrupted");
    if (crew_is_managed(start->run.crew) &&
        !cluster_prepare(&start->request->cluster, start->home, start->reservation.folder, err)) {
        return false;
    }
    if (start->remote) return create_remotely(session, start);
    return run_folder_create(start->reservation.folder, &start->run, version, &start->input, err) ||
           session_fail(session);
}

bool start_run(struct session *session, const struct start_request *request) {
    struct start start = {.request = request,
                          .arena = &session->arena,
                          .run = request->run,
                          .remote = session_is_remote(session) ? session : NULL};
    if (!output_check_format(&request->proposal->version.shape.output, request->output,
                             &session->err) ||
        !database_check_output(&request->run, &request->proposal->version, request->output,
                               &session->err) ||
        !inputs_assign_paths(&request->proposal->version, &request->inputs, start.arena,
                             &start.paths, &session->err) ||
        !reach_storage(&start, &session->err)) {
        return false;
    }
    if (!home_create(start.arena, &start.home, &session->err)) return false;
    if (!home_reserve(start.home, start.arena, &start.reservation, &session->err)) {
        return session_fail(session);
    }
    bool ok = fill_folder(session, &start);
    if (ok && !start.remote) {
        home_keep(&start.reservation, start.arena);
    } else {
        home_give_back(start.home, &start.reservation, start.arena);
    }
    /* Hanging up would do too, but the next run should find the id free. */
    if (!ok && session->venue.reception) {
        venue_ask(&session->venue, MESSAGE_GIVE_UP_RUN, NULL, start.arena, &(struct notice){0},
                  &(bool){false}, &(struct error){0});
    }
    if (ok) session_switch(session, start.id);
    return ok;
}
