#include "core/client/ask.h"
#include "core/client/breakpoint.h"
#include "core/client/commands/commands.h"
#include "core/client/start/cluster.h"
#include "core/client/start/start.h"

static bool check_environment(const struct settings *settings, const struct version *version,
                              struct arena *arena, struct error *err) {
    struct secret_list secrets = secrets_gather(version, &settings->secret_names, arena);
    LIST_EACH (entry, &settings->environment) {
        if (!environment_entry_check(entry, &secrets, err)) return error_prefix(err, "--env");
    }
    return true;
}

static bool read_breakpoints(const struct arguments *arguments, const struct version *version,
                             struct arena *arena, struct breakpoint_list *breakpoints,
                             struct error *err) {
    LIST_EACH (place, &arguments->values[OPTION_BREAK]) {
        struct breakpoint breakpoint = breakpoint_plain();
        if (!breakpoint_place(&breakpoint, *place, version, err))
            return error_prefix(err, "--break");
        LIST_PUSH_IN(arena, breakpoints, breakpoint);
    }
    return true;
}

bool command_prepare_run(struct session *session, const struct arguments *arguments) {
    struct arena *arena = &session->arena;
    struct error *err = &session->err;
    struct start_request request;
    struct proposal proposal;
    struct breakpoint_list breakpoints = {0};
    if (!start_read_request(arguments, arena, &request, err) ||
        !proposal_draft_first(arguments->operands.items[0], &arguments->values[OPTION_PARAM],
                              &request.run.settings, arena, &proposal, err) ||
        !check_environment(&request.run.settings, &proposal.version, arena, err) ||
        !read_breakpoints(arguments, &proposal.version, arena, &breakpoints, err)) {
        return false;
    }
    request.proposal = &proposal;
    request.run.crew = request.cluster.crew;
    if (session_is_remote(session)) {
        if (request.run.crew != CREW_LOCAL)
            return error_set(err,
                             "--cluster starts the run here, and DARN_MASTER elsewhere; unset it");
        request.run.crew = CREW_POOL;
        if (!arguments_has(arguments, OPTION_WORKERS)) request.run.settings.workers = WORKER_LIMIT;
    }
    bool has_master_job = arguments_has(arguments, OPTION_MASTER_JOB);
    if (!start_run(session, &request) || (has_master_job && !cluster_submit_master(session)))
        return false;
    LIST_EACH (breakpoint, &breakpoints) {
        struct notice name;
        if (!ask_quietly_to(session, MESSAGE_SET_BREAK, breakpoint, &name)) return false;
    }
    return !has_master_job ||
           ask_to(session, MESSAGE_FOLLOW, &(struct follow_request){.detach = true});
}

enum exit_status command_run(struct session *session, const struct arguments *arguments) {
    if (!command_prepare_run(session, arguments)) return session_complain(session);
    return command_wait(session, arguments);
}
