#pragma once

#include "core/base/memory.h"
#include "core/net/gate.h"
#include "core/net/relay.h"
#include "core/node/log.h"
#include "core/node/service.h"

struct summons;
struct reception;
struct recruit;
struct pool_run;
struct reporter;

struct gateway {
    struct service service;
    const char *home;
    struct token token;
    struct arena scratch; /* Emptied at each tick. */
    uv_timer_t ticker;
    uint64_t stop_by_ms;
    struct gate *gate;
    struct listener *listener; /* For masters. */
    struct relay_chain relays;
    TAILQ_HEAD(, summons) summonses;
    struct number_list children; /* The masters that it started and has yet to collect. */
    TAILQ_HEAD(, reception) receptions;
    TAILQ_HEAD(, recruit) recruits;
    struct switchboard *switchboard; /* NULL until the first agent or query comes. */
    TAILQ_HEAD(, pool_run) runs;
    TAILQ_HEAD(, reporter) reporters;
};

static inline const char *gateway_path(struct gateway *gateway, const char *name) {
    return arena_format(&gateway->scratch, "%s/%s", gateway->home, name);
}

/* gateway.c: a run of another user does not count, since it holds code that darn would run. */
bool gateway_has_run(struct gateway *gateway, const char *id);

/* summons.c: reaches a run's master, starting it if need be, and joins `visitor` to it if that is
 * not NULL. */
void summons_issue(struct gateway *gateway, const char *run, struct wire *visitor);
void summons_collect_masters(struct gateway *gateway);
void summons_close_all(struct gateway *gateway);

/* reception.c: a child process for each client that names no run. */
void reception_open(struct gateway *gateway, struct wire *visitor);
void reception_signal_all(struct gateway *gateway, int signal);

/* recruits.c: the agents, and queries on their way to them. */
void recruits_accept(struct gateway *gateway, struct wire *wire, const struct hello *hello);
void recruits_send_roster(struct gateway *gateway);
void recruits_close(struct gateway *gateway);

/* runs.c: the pool's runs, and the masters that report on them. */
void runs_recall(struct gateway *gateway, const char *id);
void runs_accept_master(void *owner, int descriptor);
/* Revives runs, and notices those that are finished or removed. */
void runs_review(struct gateway *gateway);
struct roster runs_roster(struct gateway *gateway);
void runs_dismiss_masters(struct gateway *gateway);
void runs_close(struct gateway *gateway);
