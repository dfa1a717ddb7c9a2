#include "core/node/agent/agent.h"

#include "core/launch/respondents.h"
#include "core/net/link.h"
#include "core/node/agent/hands.h"
#include "core/node/log.h"
#include "core/node/service.h"
#include "core/node/telemetry/inventory.h"
#include "core/node/telemetry/monitor.h"

#include <unistd.h>

enum { FIRST_WAIT_MS = 50, LONGEST_WAIT_MS = 2000 };

struct agent {
    struct service service;
    const struct agent_plan *plan;
    const char *address;
    struct token instance;
    struct hands *hands;
    struct respondents respondents;
    struct recorder *recorder;
    struct monitor *monitor;
    struct link *link;
    uv_timer_t timer;
    uint64_t wait_ms; /* 0 while it is enlisted. */
    bool has_enlisted, is_refused;
    struct error trouble; /* The last one, which is not logged again while it lasts. */
};

static void give_up(struct agent *agent, const char *reason) {
    agent->is_refused = true;
    error_format(&agent->trouble, "%s", reason);
    service_stop(&agent->service);
}

static bool take_roster(struct agent *agent, const struct roster *roster) {
    if (agent->wait_ms) log_as(agent->plan->name, "joined %s", link_peer_name(agent->link));
    agent->wait_ms = 0;
    agent->has_enlisted = true;
    agent->trouble.message[0] = '\0';
    return hands_follow(agent->hands, roster);
}

/* A worker's telemetry is read from its store, so the worker need not be running. */
static void pick_up(struct agent *agent, const struct node_call *call) {
    const struct agent_plan *plan = agent->plan;
    bool is_worker = text_list_has(&plan->workers, call->node);
    bool is_own = strcmp(call->node, plan->name) == 0;
    if (!is_worker && !is_own) return;
    struct arena arena = {0};
    struct trove trove = {telemetry_place_in(plan->folder, call->node, &arena),
                          .releases_only_aggregates = plan->releases_only_aggregates};
    if (is_worker) trove.place.tag = call->run;
    if (is_own) trove.logs = plan->logs;
    struct error err;
    if (!respondents_pick_up(&agent->respondents, &agent->service.loop, &trove, agent->address,
                             call->ticket, &err)) {
        log_as(call->node, "cannot answer a query: %s", err.message);
    }
    arena_free(&arena);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    switch (frame->kind) {
    case MESSAGE_ROSTER: return take_roster(owner, message);
    case MESSAGE_RING: pick_up(owner, message); return true;
    case MESSAGE_REFUSED: give_up(owner, ((const struct notice *)message)->text); return true;
    default: return false;
    }
}

static void enlist(uv_timer_t *timer);

/* A refusal at the start is a mistake in the command. Later it is one at the gateway, which may be
 * put right while nobody watches this host. */
static void on_end(void *owner) {
    struct agent *agent = owner;
    const struct wire_ending *ending = link_ending(agent->link);
    agent->link = NULL;
    if (ending->is_refusal && !agent->has_enlisted) {
        give_up(agent, ending->reason.message);
        return;
    }
    if (strcmp(ending->reason.message, agent->trouble.message) != 0) {
        log_as(agent->plan->name, "%s; trying again", ending->reason.message);
    }
    agent->trouble = ending->reason;
    agent->wait_ms = agent->wait_ms ? 2 * agent->wait_ms : FIRST_WAIT_MS;
    if (agent->wait_ms > LONGEST_WAIT_MS) agent->wait_ms = LONGEST_WAIT_MS;
    uv_timer_start(&agent->timer, enlist, agent->wait_ms, 0);
}

static void enlist(uv_timer_t *timer) {
    static const struct link_handlers HANDLERS = {on_message, on_end};
    struct agent *agent = timer->data;
    const struct agent_plan *plan = agent->plan;
    agent->link = link_connect(timer->loop, agent->address, &HANDLERS, agent);
    link_watch(agent->link, SERVICE_SILENCE_MS);
    link_send(agent->link, MESSAGE_ENLIST,
              &(struct enlistment){plan->name, agent->instance.text, plan->workers, plan->labels,
                                   plan->logs.count > 0});
}

static void on_stop(void *owner) {
    struct agent *agent = owner;
    if (!agent->is_refused) log_as(agent->plan->name, "stopping");
    link_close(agent->link);
    hands_close(agent->hands);
    respondents_kill(&agent->respondents);
    monitor_close(agent->monitor);
    uv_close((uv_handle_t *)&agent->timer, NULL);
}

static void watch_host(struct agent *agent) {
    const struct agent_plan *plan = agent->plan;
    struct arena arena = {0};
    struct inventory inventory = {0};
    struct telemetry_place place = telemetry_place_in(plan->folder, plan->name, &arena);
    agent->recorder = recorder_open(&place);
    agent->monitor = monitor_open(&agent->service.loop, agent->recorder, plan->folder, NULL, NULL);
    inventory_take(&inventory, agent->recorder, &plan->labels);
    inventory_free(&inventory);
    arena_free(&arena);
}

static bool serve(struct agent *agent, struct error *err) {
    service_open(&agent->service, on_stop, agent);
    watch_host(agent);
    agent->hands = hands_open(&agent->service.loop, agent->plan, agent->recorder);
    uv_timer_init(&agent->service.loop, &agent->timer);
    agent->timer.data = agent;
    enlist(&agent->timer);
    service_run(&agent->service);
    recorder_close(agent->recorder);
    return !agent->is_refused || error_set(err, "%s", agent->trouble.message);
}

bool agent_serve(const struct agent_plan *plan, struct error *err) {
    struct arena arena = {0};
    struct agent agent = {
        .plan = plan,
        .address = arena_format(&arena, "%s/" POOL_ROUTE, address_endpoint(&plan->gateway).text),
        .wait_ms = FIRST_WAIT_MS,
    };
    int lock;
    enum lock_outcome outcome =
        service_claim(arena_format(&arena, "%s/lock", plan->folder), &lock, &agent.instance, err);
    if (outcome == LOCK_BUSY) {
        error_format(
            err,
            "the worker that uses %s is called %s too; give this one another --name, or use -w",
            plan->folder, plan->name);
    }
    bool ok = outcome == LOCK_TAKEN && serve(&agent, err);
    if (outcome == LOCK_TAKEN) close(lock);
    arena_free(&arena);
    return ok;
}
