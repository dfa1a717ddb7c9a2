/* Reads the options of `darn run`. */
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/client/start/cluster.h"
#include "core/client/start/partitions_in.h"
#include "core/client/start/start.h"
#include "storage/input/plan.h"

#include <limits.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_MEMORY_BYTES = 1 << 30, SAMPLE_LIMIT = 1000000000 };

/* A container sees all of its host's cores, and may have the time of only a few. */
static uint64_t cores_by_quota(void) {
    struct buffer text = {0};
    struct error ignored;
    uint64_t cores = UINT64_MAX;
    if (file_read("/sys/fs/cgroup/cpu.max", &text, &ignored)) {
        char *rest;
        uint64_t quota = strtoull(buffer_text(&text), &rest, 10), period = strtoull(rest, NULL, 10);
        if (quota && period) cores = howmany(quota, period);
    }
    buffer_free(&text);
    return cores;
}

static uint64_t available_cores(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t cores = count > 0 ? (uint64_t)count : 1, quota = cores_by_quota();
    return MIN(MIN(cores, quota), WORKER_LIMIT);
}

static bool read_policy_name(const char *name, enum error_policy *policy, struct error *err) {
    static const char *const NAMES[] = {
        [ON_ERROR_HOLD] = "hold", [ON_ERROR_FAIL] = "fail", [ON_ERROR_SKIP] = "skip"};
    for (*policy = 0; *policy < COUNT_OF(NAMES); ++*policy) {
        if (strcmp(name, NAMES[*policy]) == 0) return true;
    }
    return error_set(err, "--on-error must be hold, fail or skip, not '%s'", name);
}

static bool read_policy(const struct arguments *arguments, struct settings *settings,
                        struct error *err) {
    const char *name = arguments_text(arguments, OPTION_ON_ERROR);
    bool has_limit = arguments_has(arguments, OPTION_MAX_SKIP);
    settings->on_error = has_limit ? ON_ERROR_SKIP : ON_ERROR_HOLD;
    settings->max_skip = UINT64_MAX;
    if (name && !read_policy_name(name, &settings->on_error, err)) return false;
    if (has_limit && settings->on_error != ON_ERROR_SKIP) {
        return error_set(err, "--max-skip means --on-error skip; leave out one or the other");
    }
    return arguments_count(arguments, OPTION_MAX_SKIP, 0, UINT64_MAX, &settings->max_skip, err);
}

static bool read_http_rate(const struct arguments *arguments, double *rate, struct error *err) {
    const char *text = arguments_text(arguments, OPTION_HTTP_RATE);
    if (!text) return true;
    char *rest;
    *rate = strtod(text, &rest);
    return (!*rest && *rate > 0) ||
           error_set(err, "--http-rate must be a number above 0, such as 10 or 0.5, not '%s'",
                     text);
}

static bool read_folders(const struct arguments *arguments, struct arena *arena,
                         struct settings *settings, struct error *err) {
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory)) {
        return error_set_errno(err, "cannot find the current folder");
    }
    settings->directory = arena_copy_text(arena, directory);
    settings->libs = arguments->values[OPTION_LIB];
    LIST_EACH (lib, &settings->libs) {
        struct stat facts;
        if (stat(*lib, &facts) < 0) return error_set_errno(err, "--lib %s", *lib);
        if (!S_ISDIR(facts.st_mode)) {
            return error_set(err, "--lib %s is not a folder; name the folder that holds it", *lib);
        }
    }
    return true;
}

static bool read_environment(const struct arguments *arguments, struct arena *arena,
                             struct settings *settings, struct error *err) {
    LIST_EACH (given, &arguments->values[OPTION_ENV]) {
        struct slice name = {*given, strcspn(*given, "=")};
        struct environment_entry entry = {.node = "", .name = arena_copy(arena, name).data};
        entry.value = name.data[name.size] ? name.data + name.size + 1 : getenv(entry.name);
        if (!entry.value) {
            return error_set(err, "--env %s: no such variable is set; set it, or write %s=VALUE",
                             entry.name, entry.name);
        }
        LIST_PUSH_IN(arena, &settings->environment, entry);
    }
    settings->secret_names = arguments->values[OPTION_SECRET];
    LIST_EACH (name, &settings->secret_names) {
        struct secret secret;
        if (strchr(*name, '=')) {
            return error_set(err, "--secret takes only a name, since other users can see a "
                                  "command line; put the value in the environment");
        }
        if (secret_from_environment(*name, arena, &secret)) continue;
        return error_set(err,
                         "--secret %s: set the variable %s, or %s_FILE to a file that holds it",
                         *name, *name, *name);
    }
    return true;
}

static bool read_settings(const struct arguments *arguments, struct arena *arena,
                          struct settings *settings, struct error *err) {
    const char *on_event = arguments_text(arguments, OPTION_ON_EVENT);
    uint64_t workers = available_cores();
    if (!arguments_count(arguments, OPTION_WORKERS, 1, WORKER_LIMIT, &workers, err)) return false;
    *settings = (struct settings){.workers = (uint32_t)workers,
                                  .memory_bytes = DEFAULT_MEMORY_BYTES,
                                  .on_event = on_event ? on_event : ""};
    return arguments_size(arguments, OPTION_MEMORY, LEAST_MEMORY_BYTES, &settings->memory_bytes,
                          err) &&
           arguments_seconds(arguments, OPTION_TIMEOUT, &settings->timeout_ms, err) &&
           arguments_seconds(arguments, OPTION_SILENCE, &settings->silence_ms, err) &&
           arguments_seconds(arguments, OPTION_GRACE, &settings->grace_ms, err) &&
           read_http_rate(arguments, &settings->http_rate, err) &&
           read_policy(arguments, settings, err) && read_folders(arguments, arena, settings, err) &&
           partitions_in_read(arguments_text(arguments, OPTION_PARTITIONS_IN), arena, settings,
                              err) &&
           read_environment(arguments, arena, settings, err);
}

bool start_read_request(const struct arguments *arguments, struct arena *arena,
                        struct start_request *request, struct error *err) {
    *request = (struct start_request){.output = arguments_text(arguments, OPTION_OUTPUT)};
    for (size_t index = 1; index < arguments->operands.count; index++) {
        LIST_PUSH_IN(arena, &request->inputs, arguments->operands.items[index]);
    }
    uint64_t partitions = 0;
    if (!arguments_count(arguments, OPTION_PARTITION_COUNT, 1, PLAN_PARTITION_LIMIT, &partitions,
                         err)) {
        return false;
    }
    request->run.partition_count = (uint32_t)partitions;
    return arguments_size(arguments, OPTION_SPLIT_SIZE, 1, &request->run.split_size, err) &&
           arguments_count(arguments, OPTION_SAMPLE, 1, SAMPLE_LIMIT, &request->run.sample, err) &&
           read_settings(arguments, arena, &request->run.settings, err) &&
           cluster_read_request(arguments, &request->run.settings, arena, &request->cluster, err);
}
