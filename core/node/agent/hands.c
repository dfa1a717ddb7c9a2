#include "core/node/agent/hands.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/token.h"
#include "core/launch/process.h"
#include "core/node/log.h"
#include "core/node/worker/guest.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

enum { TICK_MS = 100, FIRST_WAIT_MS = 100, LONGEST_WAIT_MS = 30000 };
enum { STOP_PATIENCE_MS = GUEST_LEAVING_MS + 5000 };

/* One worker of one run, whether or not it has a process now. */
struct hand {
    struct hands *hands;
    const char *name;
    struct address master;
    struct process *process;
    uint64_t started_ms, start_at_ms, wait_ms;
    uint64_t kill_at_ms; /* 0 until it has been asked to stop. */
};
DEFINE_LIST(hand_list, struct hand *);

struct hands {
    uv_timer_t timer;
    const struct agent_plan *plan;
    struct recorder *recorder; /* The agent's own. */
    struct arena arena, scratch;
    struct roster roster; /* In `arena`. */
    struct hand_list all;
    bool needs_sweep, is_closing;
};

static const struct demand *find_run(const struct hands *hands, const char *token) {
    LIST_EACH (run, &hands->roster.runs) {
        if (strcmp(run->token, token) == 0) return run;
    }
    return NULL;
}

/* A NULL `name` stands for any. */
static bool has_hand(const struct hands *hands, const char *token, const char *name) {
    LIST_EACH (hand, &hands->all) {
        if (strcmp((*hand)->master.token, token) != 0) continue;
        if (!name || strcmp((*hand)->name, name) == 0) return true;
    }
    return false;
}

static const char *home_folder(struct hands *hands) {
    return arena_format(&hands->scratch, "%s/%s", hands->plan->folder, hands->roster.home);
}

/* A worker that keeps ending is started less and less often. */
static void rest(struct hand *hand) {
    uint64_t now_ms = uv_now(hand->hands->timer.loop);
    bool is_fresh = !hand->wait_ms || now_ms > hand->started_ms + LONGEST_WAIT_MS;
    hand->wait_ms = is_fresh ? FIRST_WAIT_MS : 2 * hand->wait_ms;
    if (hand->wait_ms > LONGEST_WAIT_MS) hand->wait_ms = LONGEST_WAIT_MS;
    hand->start_at_ms = now_ms + hand->wait_ms;
}

static void on_hand_exit(void *owner, int status, int signal) {
    struct hand *hand = owner;
    if (signal && !hand->kill_at_ms) {
        log_as(hand->name, "died in run %s: %s", hand->master.run, strsignal(signal));
    } else if (status && !hand->kill_at_ms) {
        log_as(hand->name, "failed in run %s, with status %d", hand->master.run, status);
    } else {
        log_as(hand->name, "left run %s", hand->master.run);
        hand->wait_ms = 0;
    }
    hand->process = NULL;
    hand->kill_at_ms = 0;
    rest(hand);
}

static bool spawn(struct hands *hands, struct hand *hand, struct error *err) {
    struct arena *scratch = &hands->scratch;
    const char *parent = arena_format(scratch, "%s/%s", home_folder(hands), hand->master.token);
    if (!file_make_folder(home_folder(hands), err) || !file_make_folder(parent, err)) return false;
    const char *fixed[] = {"darn",
                           "node",
                           "pool-worker",
                           arena_format(scratch, "%d", getpid()),
                           hand->name,
                           parent,
                           address_format(&hand->master, scratch),
                           hands->plan->advertise ?: "",
                           hands->plan->folder};
    struct text_list arguments = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) LIST_PUSH_IN(scratch, &arguments, fixed[i]);
    LIST_EACH (label, &hands->plan->labels) LIST_PUSH_IN(scratch, &arguments, *label);
    LIST_PUSH_IN(scratch, &arguments, NULL);
    hand->process =
        process_start_node(hands->timer.loop, arguments.items, on_hand_exit, hand, NULL, err);
    return hand->process != NULL;
}

static void start_if_due(struct hands *hands, struct hand *hand) {
    uint64_t now_ms = uv_now(hands->timer.loop);
    if (hand->process || now_ms < hand->start_at_ms) return;
    hand->started_ms = now_ms;
    struct error err;
    if (spawn(hands, hand, &err)) {
        log_as(hand->name, "working for run %s, as process %u", hand->master.run,
               process_pid(hand->process));
    } else {
        log_as(hand->name, "cannot work for run %s: %s", hand->master.run, err.message);
        rest(hand);
    }
}

static void stop(struct hand *hand) {
    uint64_t now_ms = uv_now(hand->hands->timer.loop);
    if (!hand->kill_at_ms) {
        hand->kill_at_ms = now_ms + STOP_PATIENCE_MS;
        process_signal(hand->process, SIGTERM);
    } else if (now_ms >= hand->kill_at_ms) {
        process_signal(hand->process, SIGKILL);
    }
}

/* False once the hand is of no more use. The run's own master dismisses a worker that it no longer
 * wants, so one is stopped from here only when its run is over. */
static bool tend(struct hands *hands, struct hand *hand) {
    const struct demand *run = hands->is_closing ? NULL : find_run(hands, hand->master.token);
    bool is_wanted = run && run->wants_workers;
    if (is_wanted) start_if_due(hands, hand);
    if (!run && hand->process) stop(hand);
    return is_wanted || hand->process;
}

/* What a job printed may quote its records, so it goes with the run's folder. */
static void forget_printed(struct hands *hands, const char *worker, const char *token) {
    if (!recording_is_on()) return;
    bool shares_store = strcmp(worker, hands->plan->name) == 0;
    struct telemetry_place place = telemetry_place_in(hands->plan->folder, worker, &hands->scratch);
    struct recorder *recorder = shares_store ? hands->recorder : recorder_open(&place);
    struct telemetry_writer *store = recorder_store(recorder);
    struct error err;
    if (store && !telemetry_writer_drop(store, TELEMETRY_LOG, token, &err))
        log_as(worker, "%s", err.message);
    if (!shares_store) recorder_close(recorder);
}

/* Queries read a finished run from the master's copy, except on a node with logs, which always
 * answers for itself. There the run's folder stays, empty, until the run is removed. */
static void clear_away(struct hands *hands, const char *token) {
    const struct agent_plan *plan = hands->plan;
    bool stays = plan->logs.count > 0 && text_list_has(&plan->workers, plan->name) &&
                 text_list_has(&hands->roster.finished, token);
    if (!stays) {
        LIST_EACH (worker, &plan->workers) forget_printed(hands, *worker, token);
    }
    const char *folder = arena_format(&hands->scratch, "%s/%s", home_folder(hands), token);
    struct error err;
    if (!file_remove_tree(folder, &err) || (stays && !file_make_folder(folder, &err)))
        log_as(plan->name, "%s", err.message);
}

/* The folders of other gateways' runs are left alone. */
static void sweep(struct hands *hands) {
    DIR *listing = opendir(home_folder(hands));
    if (!listing) return;
    struct text_list spent = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *token = entry->d_name;
        if (token_is_valid(token) && !find_run(hands, token) && !has_hand(hands, token, NULL))
            LIST_PUSH_IN(&hands->scratch, &spent, arena_copy_text(&hands->scratch, token));
    }
    closedir(listing);
    LIST_EACH (token, &spent) clear_away(hands, *token);
}

static void free_hands(uv_handle_t *timer) {
    struct hands *hands = timer->data;
    LIST_FREE(&hands->all);
    arena_free(&hands->arena);
    arena_free(&hands->scratch);
    free(hands);
}

static void on_tick(uv_timer_t *timer) {
    struct hands *hands = timer->data;
    size_t kept = 0;
    LIST_EACH (hand, &hands->all) {
        if (tend(hands, *hand)) {
            hands->all.items[kept++] = *hand;
        } else {
            free(*hand);
            hands->needs_sweep = true;
        }
    }
    hands->all.count = kept;
    if (hands->needs_sweep) sweep(hands);
    hands->needs_sweep = false;
    arena_reset(&hands->scratch);
    if (kept == 0) uv_timer_stop(timer);
    if (kept == 0 && hands->is_closing) uv_close((uv_handle_t *)timer, free_hands);
}

static void hire(struct hands *hands, const struct demand *run) {
    LIST_EACH (name, &hands->plan->workers) {
        if (has_hand(hands, run->token, *name)) continue;
        struct hand *hand = memory_zeroed(1, sizeof *hand);
        *hand = (struct hand){.hands = hands, .name = *name, .master = hands->plan->gateway};
        snprintf(hand->master.run, sizeof hand->master.run, "%s", run->run);
        snprintf(hand->master.token, sizeof hand->master.token, "%s", run->token);
        LIST_PUSH(&hands->all, hand);
    }
}

bool hands_follow(struct hands *hands, const struct roster *roster) {
    if (!token_is_valid(roster->home)) return false;
    LIST_EACH (run, &roster->runs) {
        if (!token_is_valid(run->token)) return false;
    }
    arena_reset(&hands->arena);
    schema_copy(&roster_schema, roster, &hands->arena, &hands->roster);
    LIST_EACH (run, &roster->runs) {
        if (run->wants_workers) hire(hands, run);
    }
    hands->needs_sweep = true;
    uv_timer_start(&hands->timer, on_tick, 0, TICK_MS);
    return true;
}

struct hands *hands_open(uv_loop_t *loop, const struct agent_plan *plan,
                         struct recorder *recorder) {
    struct hands *hands = memory_zeroed(1, sizeof *hands);
    hands->plan = plan;
    hands->recorder = recorder;
    uv_timer_init(loop, &hands->timer);
    hands->timer.data = hands;
    return hands;
}

void hands_close(struct hands *hands) {
    hands->is_closing = true;
    uv_timer_start(&hands->timer, on_tick, 0, TICK_MS);
}
