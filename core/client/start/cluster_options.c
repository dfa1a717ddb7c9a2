#include "core/base/memory.h"
#include "core/client/start/cluster.h"
#include "core/net/address.h"

#include <ctype.h>
#include <limits.h>

enum {
    DEFAULT_IDLE_MS = 600000,
    OVERHEAD_BYTES = 512 << 20, /* For the worker and its evaluator, beside the job's own. */
};

static const enum option DEPENDENT[] = {
    OPTION_QUEUE, OPTION_ACCOUNT,    OPTION_TIME,       OPTION_CLUSTER_OPTION,   OPTION_NODE_DIR,
    OPTION_IDLE,  OPTION_MASTER_JOB, OPTION_RUN_LISTEN, OPTION_MASTER_ADVERTISE,
};

static bool take_number(const char **text, uint64_t *number) {
    char *rest;
    if (!isdigit((unsigned char)**text)) return false;
    *number = strtoull(*text, &rest, 10);
    *text = rest;
    return *number <= INT_MAX;
}

/* A bare number is refused, since Slurm would read minutes and darn's other options seconds. */
static bool parse_duration(const char *text, uint64_t *seconds) {
    static const char UNITS[] = "smhd";
    static const uint64_t SECONDS[] = {1, 60, 3600, 86400};
    uint64_t first, minutes, rest;
    if (!take_number(&text, &first) || !*text) return false;
    const char *unit = strchr(UNITS, *text);
    if (unit) {
        *seconds = first * SECONDS[unit - UNITS];
        return !text[1];
    }
    if (*text++ != ':' || !take_number(&text, &minutes) || *text++ != ':' ||
        !take_number(&text, &rest)) {
        return false;
    }
    *seconds = first * 3600 + minutes * 60 + rest;
    return !*text;
}

static bool read_duration(const struct arguments *arguments, enum option option, uint64_t *ms,
                          struct error *err) {
    const char *text = arguments_text(arguments, option);
    if (!text) return true;
    uint64_t seconds;
    if (!parse_duration(text, &seconds) || seconds == 0) {
        return error_set(err, "%s takes a time such as 30s, 90m, 12h, 2d or 1:30:00, not '%s'",
                         OPTION_FORMS[option].name, text);
    }
    *ms = seconds * 1000;
    return true;
}

static bool read_hosts(const struct arguments *arguments, struct arena *arena,
                       struct cluster_request *request, struct error *err) {
    const char *listen = arguments_text(arguments, OPTION_RUN_LISTEN);
    const char *advertised = arguments_text(arguments, OPTION_MASTER_ADVERTISE);
    struct address address = {0};
    if (listen && !address_parse(listen, &address, err)) return error_prefix(err, "--listen");
    if (*address.run) return error_set(err, "--listen takes HOST:PORT, with nothing after it");
    bool is_everywhere = strcmp(address.host, "0.0.0.0") == 0 || strcmp(address.host, "::") == 0;
    request->port = address.port;
    request->listen_host = arena_copy_text(arena, address.host);
    request->advertised_host = advertised ?: is_everywhere ? "" : request->listen_host;
    return arguments_check_advertised(advertised, err);
}

static bool check_for_slurm(const struct cluster_request *request, struct error *err) {
    LIST_EACH (option, &request->options) {
        if (**option == '-') continue;
        return error_set(err,
                         "--cluster-option takes one of sbatch's options as a single word, as in "
                         "--cluster-option=--qos=long, not '%s'",
                         *option);
    }
    return true;
}

static bool check_for_yarn(const struct arguments *arguments, struct error *err) {
    static const struct {
        enum option option;
        const char *reason;
    } LACKING[] = {
        {OPTION_ACCOUNT, "YARN charges a --queue"},
        {OPTION_NODE_DIR, "YARN gives each worker a folder on its node"},
        {OPTION_MASTER_JOB,
         "YARN's nodes do not share the run's folder; --detach outlives a logout"},
    };
    for (size_t i = 0; i < COUNT_OF(LACKING); i++) {
        if (!arguments_has(arguments, LACKING[i].option)) continue;
        return error_set(err, "%s is only for Slurm: %s", OPTION_FORMS[LACKING[i].option].name,
                         LACKING[i].reason);
    }
    LIST_EACH (option, &arguments->values[OPTION_CLUSTER_OPTION]) {
        if (**option != '=' && strchr(*option, '=')) continue;
        return error_set(err, "--cluster-option takes a Hadoop setting as NAME=VALUE, not '%s'",
                         *option);
    }
    return true;
}

static bool check_none_depends(const struct arguments *arguments, struct error *err) {
    for (size_t i = 0; i < COUNT_OF(DEPENDENT); i++) {
        if (!arguments_has(arguments, DEPENDENT[i])) continue;
        return error_set(err, "%s needs --cluster slurm or --cluster yarn",
                         OPTION_FORMS[DEPENDENT[i]].name);
    }
    return true;
}

bool cluster_read_request(const struct arguments *arguments, const struct settings *settings,
                          struct arena *arena, struct cluster_request *request, struct error *err) {
    const char *name = arguments_text(arguments, OPTION_CLUSTER);
    *request = (struct cluster_request){
        .queue = arguments_text(arguments, OPTION_QUEUE) ?: "",
        .account = arguments_text(arguments, OPTION_ACCOUNT) ?: "",
        .options = arguments->values[OPTION_CLUSTER_OPTION],
        .node_folder = arguments_text(arguments, OPTION_NODE_DIR) ?: "",
        .idle_ms = DEFAULT_IDLE_MS,
    };
    if (!name) return check_none_depends(arguments, err);
    bool is_yarn = strcmp(name, crew_kind_name(CREW_YARN)) == 0;
    if (!is_yarn && strcmp(name, crew_kind_name(CREW_SLURM)) != 0) {
        return error_set(err, "--cluster must be slurm or yarn, not '%s'", name);
    }
    if (!arguments_has(arguments, OPTION_WORKERS)) {
        return error_set(err, "--cluster needs -w N, the number of workers to ask for");
    }
    request->crew = is_yarn ? CREW_YARN : CREW_SLURM;
    /* A Slurm that does not count memory refuses any job that asks for some. */
    if (is_yarn || arguments_has(arguments, OPTION_MEMORY)) {
        request->memory_bytes = settings->memory_bytes + OVERHEAD_BYTES;
    }
    cluster_request_complete(request, arena);
    return arguments_exclude(arguments, OPTION_CLUSTER, OPTION_MASTER, err) &&
           (is_yarn ? check_for_yarn(arguments, err) : check_for_slurm(request, err)) &&
           read_duration(arguments, OPTION_TIME, &request->time_ms, err) &&
           read_duration(arguments, OPTION_IDLE, &request->idle_ms, err) &&
           read_hosts(arguments, arena, request, err);
}
