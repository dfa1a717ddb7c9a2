#include "core/client/input/database.h"

#include "core/base/interrupt.h"
#include "storage/input/plan.h"
#include "storage/input/spool.h"
#include "storage/postgres/dial.h"
#include "storage/postgres/snapshot.h"
#include "storage/postgres/table.h"

static bool is_interrupted(void *context) {
    (void)context;
    return interrupt_is_requested();
}

static struct settings settings_with_secrets(const struct run *run, const struct version *version,
                                             struct arena *arena) {
    struct settings settings = run->settings;
    settings.secrets = secrets_gather(version, &settings.secret_names, arena);
    return settings;
}

static bool blame(const char *subject, const struct settings *settings, struct arena *arena,
                  struct error *err) {
    struct slice cause = arena_copy(arena, slice_of_text(err->message));
    return error_set(err, "%s: %s", subject, secrets_mask(&settings->secrets, cause, arena).data);
}

bool database_check_output(const struct run *run, const struct version *version,
                           const char *output_name, struct error *err) {
    const struct output_shape *output = &version->shape.output;
    if (output->table.mode == LOAD_NONE || run->sample) return true;
    if (output_name && *output_name) {
        return error_set(
            err, "-o %s conflicts with the job's output table '%s'; leave out one or the other",
            output_name, output->table.name);
    }
    struct arena arena = {0};
    struct settings settings = settings_with_secrets(run, version, &arena);
    struct postgres connection = {.should_stop = is_interrupted};
    struct postgres_table table;
    bool ok = (postgres_dial(&connection, output->table.connection, &settings, err) &&
               table_describe(&connection, output, &arena, &table, err)) ||
              blame("output", &settings, &arena, err);
    postgres_close(&connection);
    arena_free(&arena);
    return ok;
}

static struct postgres *connection_to(struct snapshots *snapshots, const char *target,
                                      const struct settings *settings, struct error *err) {
    for (size_t i = 0; i < snapshots->targets.count; i++) {
        if (strcmp(snapshots->targets.items[i], target) == 0)
            return &snapshots->connections.items[i];
    }
    LIST_PUSH(&snapshots->targets, target);
    LIST_PUSH(&snapshots->connections, (struct postgres){.should_stop = is_interrupted});
    struct postgres *connection = &snapshots->connections.items[snapshots->connections.count - 1];
    return postgres_dial(connection, target, settings, err) && snapshot_begin(connection, err)
               ? connection
               : NULL;
}

static bool write_snapshot(void *request, int descriptor, struct error *err) {
    return snapshot_write(request, descriptor, err);
}

/* What reports show in the place of a file's name. */
static const char *name_of(const struct input_shape *input) {
    if (*input->query.table) return input->query.table;
    return *input->name ? input->name : "query";
}

bool snapshots_take(struct snapshots *snapshots, const struct input_shape *input,
                    struct arena *arena, struct input_file_list *files, struct error *err) {
    struct settings settings = settings_with_secrets(snapshots->run, snapshots->version, arena);
    struct snapshot_request request = {
        .connection = connection_to(snapshots, input->query.connection, &settings, err),
        .query = &input->query,
        .secrets = &settings.secrets,
        .row_limit = snapshots->run->sample,
    };
    char *path = request.connection ? spool_make(write_snapshot, &request, name_of(input),
                                                 snapshots->spool_folder, err)
                                    : NULL;
    struct input_file file;
    bool ok = path && plan_survey_file(name_of(input), arena_copy_text(arena, path), input, arena,
                                       &file, err);
    free(path);
    if (ok) LIST_PUSH_IN(arena, files, file);
    return ok || blame(*input->name ? arena_format(arena, "input '%s'", input->name) : "input",
                       &settings, arena, err);
}

void snapshots_close(struct snapshots *snapshots) {
    LIST_EACH (connection, &snapshots->connections) postgres_close(connection);
    LIST_FREE(&snapshots->connections);
    LIST_FREE(&snapshots->targets);
}
