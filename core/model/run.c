#include "core/model/run.h"

#include "core/base/credential.h"

#include <libgen.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

DEFINE_SCHEMA(environment_entry, FIELD(environment_entry, node), FIELD(environment_entry, name),
              FIELD(environment_entry, value), FIELD(environment_entry, is_unset));

DEFINE_SCHEMA(storage_settings, FIELD(storage_settings, s3_region),
              FIELD(storage_settings, s3_endpoint), FIELD(storage_settings, aws_profile),
              FIELD(storage_settings, hadoop_user));

DEFINE_SCHEMA(settings, FIELD(settings, workers), FIELD(settings, memory_bytes),
              FIELD(settings, timeout_ms), FIELD(settings, silence_ms), FIELD(settings, grace_ms),
              FIELD(settings, http_rate), FIELD(settings, on_error), FIELD(settings, max_skip),
              FIELD(settings, on_event), FIELD(settings, directory), FIELD(settings, may_roam),
              FIELD(settings, side_folder), FIELD_LIST(settings, libs),
              FIELD(settings, module_path), FIELD(settings, module_cpath),
              FIELD(settings, log_level), FIELD_STRUCT_OF(settings, storage, storage_settings),
              FIELD(settings, partitions_in), FIELD(settings, partition_url),
              FIELD_LIST_OF(settings, environment, environment_entry),
              FIELD_LIST(settings, secret_names), FIELD_LIST_OF(settings, secrets, secret));

DEFINE_SCHEMA(run_output, FIELD(run_output, name), FIELD(run_output, path),
              FIELD(run_output, draft), FIELD(run_output, is_folder), FIELD(run_output, delivery));

DEFINE_SCHEMA(run, FIELD(run, id), FIELD(run, token), FIELD(run, crew), FIELD(run, submitter),
              FIELD(run, directory_mark), FIELD(run, started_ms), FIELD(run, split_size),
              FIELD(run, partition_count), FIELD(run, sample),
              FIELD_STRUCT_OF(run, output, run_output), FIELD_STRUCT_OF(run, settings, settings));

DEFINE_SCHEMA(run_input, FIELD_STRUCT_OF(run_input, plan, input_plan), FIELD(run_input, items));

const char *crew_kind_name(enum crew_kind kind) {
    switch (kind) {
    case CREW_POOL: return "pool";
    case CREW_SLURM: return "slurm";
    case CREW_YARN: return "yarn";
    default: return "local";
    }
}

bool environment_entry_check(const struct environment_entry *entry,
                             const struct secret_list *secrets, struct error *err) {
    if (!*entry->name || strchr(entry->name, '=')) {
        return error_set(err, "an environment variable needs a name, without '='");
    }
    LIST_EACH (secret, secrets) {
        if (!memmem(entry->value, strlen(entry->value), secret->value.data, secret->value.size)) {
            continue;
        }
        return error_set(err,
                         "%s holds the secret %s, and would be stored with the run; let the job "
                         "read darn.secret(\"%s\") instead",
                         entry->name, secret->name, secret->name);
    }
    return !credential_is_in_variable(entry->name, entry->value) ||
           error_set(
               err,
               "%s holds a password or token, and would be stored with the run; set it in the "
               "environment of `darn run` or `darn retry`, where darn.secret(\"%s\") also finds it",
               entry->name, entry->name);
}

void settings_apply_environment(const struct settings *settings, const char *node) {
    LIST_EACH (entry, &settings->environment) {
        if (*entry->node && strcmp(entry->node, node) != 0) continue;
        if (entry->is_unset) {
            unsetenv(entry->name);
        } else {
            setenv(entry->name, entry->value, true);
        }
    }
    tzset();
}

const char *settings_workplace(const struct settings *settings, struct arena *arena) {
    if (!settings->may_roam || access(settings->directory, X_OK) == 0) return settings->directory;
    const char *parent = dirname((char *)arena_copy_text(arena, settings->side_folder));
    const char *folder = arena_format(arena, "%s/work", parent);
    mkdir(parent, 0700); /* Entering it shows a failure. */
    mkdir(folder, 0700);
    return folder;
}
