/* The commands that make this machine part of a cluster. */
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/client/commands/commands.h"
#include "core/client/console.h"
#include "core/client/home.h"
#include "core/client/query/log_folders.h"
#include "core/net/cluster_secret.h"
#include "core/node/agent/agent.h"
#include "core/node/gateway/gateway.h"
#include "core/node/worker/guest.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_address(const struct arguments *arguments, enum option option,
                         struct address *address, struct error *err) {
    const char *text = arguments_text(arguments, option), *name = OPTION_FORMS[option].name;
    if (!text && option == OPTION_MASTER) text = getenv("DARN_MASTER");
    if (!text || !*text)
        return error_set(err, "darn %s needs %s HOST:PORT", arguments->command->name, name);
    return address_parse(text, address, err) &&
           (!strchr(text, '/') ||
            error_set(err, "%s takes HOST:PORT, with nothing after it", name));
}

static bool provide_secret(const struct arguments *arguments, const char *home, struct error *err) {
    const char *given = arguments_text(arguments, OPTION_SECRET_FILE);
    char *path = cluster_secret_path(given, home);
    bool is_new = access(path, F_OK) != 0, ok = cluster_secret_create(given, home, err);
    if (ok && is_new) console_say("made the secret %s; workers and clients need a copy", path);
    free(path);
    return ok;
}

enum exit_status command_master(struct session *session, const struct arguments *arguments) {
    struct error *err = &session->err;
    struct gateway_plan plan;
    bool ok = read_address(arguments, OPTION_LISTEN, &plan.address, err) &&
              home_create(&session->arena, &plan.home, err) &&
              provide_secret(arguments, plan.home, err) &&
              home_list_runs(plan.home, &session->arena, &plan.runs, err) &&
              gateway_serve(&plan, err);
    return ok ? EXIT_DONE : session_complain(session);
}

static bool read_name(const struct arguments *arguments, struct arena *arena, const char **name,
                      struct error *err) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    *name = arguments_text(arguments, OPTION_NAME);
    if (!*name) *name = arena_copy(arena, (struct slice){host, strcspn(host, ".")}).data;
    return worker_name_check(*name, err);
}

static bool read_workers(const struct arguments *arguments, struct arena *arena,
                         struct agent_plan *plan, struct error *err) {
    uint64_t count =
        !plan->releases_only_aggregates && !arguments_has(arguments, OPTION_QUERY_ONLY);
    if (!arguments_count(arguments, OPTION_RUN_WORKERS, 1, WORKER_LIMIT, &count, err)) return false;
    for (unsigned i = 1; i <= count; i++) {
        LIST_PUSH_IN(arena, &plan->workers,
                     count == 1 ? plan->name : arena_format(arena, "%s-%u", plan->name, i));
    }
    return true;
}

static bool read_query_options(const struct arguments *arguments, struct arena *arena,
                               struct agent_plan *plan, struct error *err) {
    static const enum option CLASHES[][2] = {
        {OPTION_SERVED_RUN, OPTION_SERVED_LOGS},      {OPTION_SERVED_RUN, OPTION_QUERY_ONLY},
        {OPTION_SERVED_RUN, OPTION_AGGREGATES_ONLY},  {OPTION_RUN_WORKERS, OPTION_QUERY_ONLY},
        {OPTION_RUN_WORKERS, OPTION_AGGREGATES_ONLY},
    };
    for (size_t i = 0; i < COUNT_OF(CLASHES); i++) {
        if (!arguments_exclude(arguments, CLASHES[i][0], CLASHES[i][1], err)) return false;
    }
    plan->releases_only_aggregates = arguments_has(arguments, OPTION_AGGREGATES_ONLY);
    LIST_EACH (folder, &arguments->values[OPTION_SERVED_LOGS]) {
        if (!log_folders_add(*folder, arena, &plan->logs, err)) return false;
    }
    return true;
}

static bool check_labels(const struct text_list *labels, struct error *err) {
    LIST_EACH (label, labels) {
        if (**label == '=' || !strchr(*label, '=')) {
            return error_set(err, "--label takes KEY=VALUE, as in rack=3, not '%s'", *label);
        }
    }
    return true;
}

static bool find_parent(const char *given, struct arena *arena, const char **parent,
                        struct error *err) {
    if (!given) return home_create(arena, parent, err);
    char path[PATH_MAX];
    if (!file_make_folder(given, err)) return false;
    if (!realpath(given, path)) return error_set_errno(err, "cannot open %s", given);
    *parent = arena_copy_text(arena, path);
    return true;
}

/* --dir may be a place such as /var/tmp, where anyone could have made the folder first. */
static bool make_own_folder(const struct arguments *arguments, const char *name,
                            struct arena *arena, const char **folder, struct error *err) {
    const char *parent;
    if (!find_parent(arguments_text(arguments, OPTION_DIR), arena, &parent, err)) return false;
    *folder = arena_format(arena, "%s/%s", parent, name);
    struct stat facts;
    return file_make_folder(*folder, err) &&
           ((lstat(*folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid()) ||
            error_set(err, "%s is not a folder of yours; give another --dir", *folder));
}

static bool read_plan(const struct arguments *arguments, struct arena *arena,
                      struct agent_plan *plan, struct error *err) {
    *plan = (struct agent_plan){.labels = arguments->values[OPTION_LABEL],
                                .advertise = arguments_text(arguments, OPTION_ADVERTISE)};
    return read_address(arguments, OPTION_MASTER, &plan->gateway, err) &&
           arguments_exclude(arguments, OPTION_SERVED_RUN, OPTION_RUN_WORKERS, err) &&
           read_query_options(arguments, arena, plan, err) &&
           read_name(arguments, arena, &plan->name, err) &&
           read_workers(arguments, arena, plan, err) && check_labels(&plan->labels, err) &&
           arguments_check_advertised(plan->advertise, err) &&
           cluster_secret_load(arguments_text(arguments, OPTION_SECRET_FILE), home_name(), err);
}

static enum exit_status serve_one_run(struct session *session, const struct arguments *arguments,
                                      const struct agent_plan *host) {
    struct arena *arena = &session->arena;
    const char *run = arguments_text(arguments, OPTION_SERVED_RUN);
    struct guest_plan plan = {
        .labels = host->labels,
        .name = host->name,
        .advertise = host->advertise,
        .master_address = arena_format(arena, "%s/%s", address_endpoint(&host->gateway).text, run),
    };
    struct address master;
    if (!address_parse(plan.master_address, &master, &session->err) ||
        !make_own_folder(
            arguments,
            arena_format(arena, "run-%s-%s", *master.token ? master.token : master.run, plan.name),
            arena, &plan.folder, &session->err)) {
        return session_complain(session);
    }
    int status = guest_main(&plan);
    rmdir(plan.folder);
    return (enum exit_status)status;
}

enum exit_status command_worker(struct session *session, const struct arguments *arguments) {
    struct arena *arena = &session->arena;
    struct agent_plan plan;
    if (!read_plan(arguments, arena, &plan, &session->err)) return session_complain(session);
    if (arguments_has(arguments, OPTION_SERVED_RUN))
        return serve_one_run(session, arguments, &plan);
    bool ok = make_own_folder(arguments, arena_format(arena, "worker-%s", plan.name), arena,
                              &plan.folder, &session->err) &&
              agent_serve(&plan, &session->err);
    return ok ? EXIT_DONE : session_complain(session);
}
