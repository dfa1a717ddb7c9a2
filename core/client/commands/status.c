#include "core/client/view/status.h"

#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/home.h"
#include "core/client/overview.h"
#include "core/client/view/outcome.h"
#include "storage/run_folder.h"

#include <inttypes.h>

enum exit_status command_status(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct scene scene;
    if (!overview_fetch_now(session, &scene)) return session_complain(session);
    if (session->wants_json) {
        scene_append_json(&session->report, &scene);
        return session_conclude(session);
    }
    status_append(&session->report, &scene, clock_wall_ms());
    if (!session_print(session)) return session_complain(session);
    outcome_append_hints(&session->report, &scene, session_run_option(session));
    session_show(session);
    return EXIT_DONE;
}

/* One run that cannot be read must not hide the others. */
static struct run_status read_run(const char *home, uint64_t id, struct arena *arena) {
    struct run_status status;
    struct error err;
    if (run_folder_read_summary(home_run_folder(home, id, arena), arena, &status, &err)) {
        return status;
    }
    return (struct run_status){.id = arena_format(arena, "%" PRIu64, id),
                               .state = "unreadable",
                               .job = "",
                               .failure = arena_copy_text(arena, err.message)};
}

static void append_runs_json(struct buffer *out, const struct run_status_list *runs) {
    buffer_append_byte(out, '[');
    LIST_EACH (run, runs) {
        if (run != runs->items) buffer_append_byte(out, ',');
        json_append_struct(out, &run_status_schema, run);
    }
    buffer_append_text(out, "]\n");
}

enum exit_status command_runs(struct session *session, const struct arguments *arguments) {
    (void)arguments;
    struct arena *arena = &session->arena;
    const char *home;
    struct number_list ids;
    if (!home_open(arena, &home, &session->err) ||
        !home_list_runs(home, arena, &ids, &session->err)) {
        return session_complain(session);
    }
    struct run_status_list runs = {0};
    LIST_EACH (id, &ids) LIST_PUSH_IN(arena, &runs, read_run(home, *id, arena));
    if (session->wants_json) {
        append_runs_json(&session->report, &runs);
    } else if (runs.count) {
        status_append_runs(&session->report, &runs);
    } else {
        console_say("there are no runs in %s", home_name());
    }
    return session_conclude(session);
}
