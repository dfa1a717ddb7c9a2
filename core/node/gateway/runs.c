#include "core/node/gateway/private.h"

enum { FIRST_WAIT_MS = 250, LONGEST_WAIT_MS = 60000 };

struct pool_run {
    struct arena arena;
    struct demand demand;
    struct reporter *reporter; /* Its master, while that is connected. */
    bool is_finished;          /* It is remembered only to tell agents when it is removed. */
    bool needs_revival;        /* Until a master has been told to go on. */
    uint64_t revive_at_ms, wait_ms;
    TAILQ_ENTRY(pool_run) among_runs;
};

struct reporter {
    struct gateway *gateway;
    struct link *link;
    struct pool_run *run; /* NULL until it has said. */
    TAILQ_ENTRY(reporter) among_reporters;
};

static struct pool_run *find_or_add(struct gateway *gateway, const struct demand *demand) {
    struct pool_run *run;
    TAILQ_FOREACH(run, &gateway->runs, among_runs) {
        if (strcmp(run->demand.token, demand->token) == 0) return run;
    }
    run = memory_zeroed(1, sizeof *run);
    run->demand.run = arena_copy_text(&run->arena, demand->run);
    run->demand.token = arena_copy_text(&run->arena, demand->token);
    TAILQ_INSERT_TAIL(&gateway->runs, run, among_runs);
    return run;
}

static void forget_run(struct gateway *gateway, struct pool_run *run) {
    TAILQ_REMOVE(&gateway->runs, run, among_runs);
    arena_free(&run->arena);
    free(run);
}

static bool is_over(const struct run_status *status) {
    return strcmp(status->state, STATE_DONE) == 0 || strcmp(status->state, STATE_CANCELLED) == 0;
}

void runs_recall(struct gateway *gateway, const char *id) {
    if (!gateway_has_run(gateway, id)) return;
    struct run_status status;
    struct error err;
    if (!run_folder_read_summary(gateway_path(gateway, id), &gateway->scratch, &status, &err)) {
        log_note("passing over run %s: %s", id, err.message);
        return;
    }
    if (strcmp(status.crew, crew_kind_name(CREW_POOL)) != 0) return;
    struct pool_run *run = find_or_add(gateway, &(struct demand){.run = id, .token = status.token});
    run->is_finished = is_over(&status);
    run->needs_revival =
        strcmp(status.state, STATE_RUNNING) == 0 || strcmp(status.state, STATE_INTERRUPTED) == 0;
}

static void take_demand(struct gateway *gateway, struct pool_run *run,
                        const struct demand *demand) {
    run->demand.is_working = demand->is_working || run->needs_revival;
    if (run->needs_revival) {
        run->needs_revival = false;
        link_send(run->reporter->link, MESSAGE_FOLLOW, &(struct follow_request){.detach = true});
    }
    if (demand->wants_workers == run->demand.wants_workers) return;
    run->demand.wants_workers = demand->wants_workers;
    log_note("run %s wants %s", demand->run, demand->wants_workers ? "workers" : "no more workers");
    recruits_send_roster(gateway);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct reporter *reporter = owner;
    if (frame->kind != MESSAGE_DEMAND) return false;
    if (reporter->gateway->service.is_stopping) return true;
    if (!reporter->run) {
        reporter->run = find_or_add(reporter->gateway, message);
        if (reporter->run->reporter) reporter->run->reporter->run = NULL;
        reporter->run->reporter = reporter;
        reporter->run->is_finished = false;
    }
    take_demand(reporter->gateway, reporter->run, message);
    return true;
}

static void forget_reporter(struct reporter *reporter) {
    TAILQ_REMOVE(&reporter->gateway->reporters, reporter, among_reporters);
    free(reporter);
}

static void on_end(void *owner) {
    struct reporter *reporter = owner;
    struct gateway *gateway = reporter->gateway;
    struct pool_run *run = reporter->run;
    forget_reporter(reporter);
    if (!run || gateway->service.is_stopping) return;
    run->reporter = NULL;
    run->needs_revival = run->demand.is_working;
    if (run->needs_revival) {
        log_note("the master of run %s died", run->demand.run);
    } else {
        take_demand(gateway, run, &(struct demand){.run = run->demand.run});
    }
}

void runs_accept_master(void *owner, int descriptor) {
    static const struct link_handlers HANDLERS = {on_message, on_end};
    struct gateway *gateway = owner;
    struct reporter *reporter = memory_zeroed(1, sizeof *reporter);
    reporter->gateway = gateway;
    reporter->link = link_adopt(&gateway->service.loop, descriptor, true, &HANDLERS, reporter);
    TAILQ_INSERT_TAIL(&gateway->reporters, reporter, among_reporters);
    if (gateway->service.is_stopping) link_send(reporter->link, MESSAGE_LEAVE, NULL);
}

/* A master that keeps dying is started less and less often. */
static void revive_if_due(struct gateway *gateway, struct pool_run *run) {
    uint64_t now_ms = uv_now(&gateway->service.loop);
    if (!run->needs_revival || now_ms < run->revive_at_ms) return;
    bool is_fresh = !run->wait_ms || now_ms > run->revive_at_ms + LONGEST_WAIT_MS;
    run->wait_ms = is_fresh ? FIRST_WAIT_MS : 2 * run->wait_ms;
    if (run->wait_ms > LONGEST_WAIT_MS) run->wait_ms = LONGEST_WAIT_MS;
    run->revive_at_ms = now_ms + run->wait_ms;
    if (is_fresh) log_note("reviving run %s", run->demand.run);
    summons_issue(gateway, run->demand.run, NULL);
}

enum fate { FATE_OPEN, FATE_FINISHED, FATE_REMOVED };

static enum fate fate_of(struct gateway *gateway, const struct pool_run *run) {
    const char *folder = gateway_path(gateway, run->demand.run);
    if (!gateway_has_run(gateway, run->demand.run)) return FATE_REMOVED;
    struct run_status status;
    struct error ignored; /* The next review tries again. */
    if (!run_folder_read_summary(folder, &gateway->scratch, &status, &ignored)) return FATE_OPEN;
    if (strcmp(status.token, run->demand.token) != 0) return FATE_REMOVED;
    return is_over(&status) ? FATE_FINISHED : FATE_OPEN;
}

/* Finished runs take turns, one a review, since a home may hold thousands. */
void runs_review(struct gateway *gateway) {
    bool has_news = false, is_turn_taken = false;
    for (struct pool_run *next = TAILQ_FIRST(&gateway->runs), *run; (run = next);) {
        next = TAILQ_NEXT(run, among_runs);
        if (run->reporter || (run->is_finished && is_turn_taken)) continue;
        enum fate fate = fate_of(gateway, run);
        if (fate == FATE_REMOVED) {
            log_note("run %s is removed", run->demand.run);
            forget_run(gateway, run);
            has_news = true;
        } else if (run->is_finished) {
            TAILQ_REMOVE(&gateway->runs, run, among_runs);
            TAILQ_INSERT_TAIL(&gateway->runs, run, among_runs);
            is_turn_taken = true;
        } else if (fate == FATE_FINISHED) {
            log_note("run %s is finished", run->demand.run);
            run->needs_revival = run->demand.wants_workers = false;
            run->is_finished = has_news = true;
        } else {
            revive_if_due(gateway, run);
        }
    }
    if (has_news) recruits_send_roster(gateway);
}

struct roster runs_roster(struct gateway *gateway) {
    struct roster roster = {.home = gateway->token.text};
    struct pool_run *run;
    TAILQ_FOREACH(run, &gateway->runs, among_runs) {
        if (run->is_finished) {
            LIST_PUSH_IN(&gateway->scratch, &roster.finished, run->demand.token);
        } else {
            LIST_PUSH_IN(&gateway->scratch, &roster.runs, run->demand);
        }
    }
    return roster;
}

void runs_dismiss_masters(struct gateway *gateway) {
    struct reporter *reporter;
    TAILQ_FOREACH(reporter, &gateway->reporters, among_reporters) {
        link_send(reporter->link, MESSAGE_LEAVE, NULL);
    }
}

void runs_close(struct gateway *gateway) {
    for (struct reporter *next = TAILQ_FIRST(&gateway->reporters), *reporter; (reporter = next);) {
        next = TAILQ_NEXT(reporter, among_reporters);
        link_close(reporter->link);
        forget_reporter(reporter);
    }
    for (struct pool_run *next = TAILQ_FIRST(&gateway->runs), *run; (run = next);) {
        next = TAILQ_NEXT(run, among_runs);
        forget_run(gateway, run);
    }
}
