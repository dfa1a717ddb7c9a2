#include "core/base/text.h"
#include "core/node/gateway/private.h"
#include "core/node/switchboard.h"

/* An agent that has gone is remembered, so that queries can say that they lack it. */
enum { REMEMBERED_MS = 24 * 3600 * 1000 };

struct recruit {
    struct gateway *gateway;
    struct link *link; /* NULL once it has gone. */
    uint64_t left_ms;
    struct arena arena;
    struct enlistment enlistment; /* Its name is NULL until it has enlisted. */
    TAILQ_ENTRY(recruit) among_recruits;
};

static void forget(struct recruit *recruit) {
    TAILQ_REMOVE(&recruit->gateway->recruits, recruit, among_recruits);
    arena_free(&recruit->arena);
    free(recruit);
}

static void refuse(struct recruit *recruit, const char *name, const struct recruit *holder) {
    struct error err;
    error_format(&err, "the worker at %s is called %s too; give this one another --name",
                 link_peer_name(holder->link), name);
    link_send_last(recruit->link, MESSAGE_REFUSED, &(struct notice){err.message});
    forget(recruit);
}

static bool answers_to(const struct enlistment *enlistment, const char *name) {
    return enlistment->name &&
           (strcmp(enlistment->name, name) == 0 || text_list_has(&enlistment->workers, name));
}

static const char *shared_name(const struct enlistment *one, const struct enlistment *other) {
    if (answers_to(other, one->name)) return one->name;
    LIST_EACH (name, &one->workers) {
        if (answers_to(other, *name)) return *name;
    }
    return NULL;
}

static void note_arrival(struct recruit *recruit) {
    const struct enlistment *enlistment = &recruit->enlistment;
    struct buffer labels = {0};
    LIST_EACH (label, &enlistment->labels) buffer_format(&labels, ", %s", *label);
    log_note("%s joined from %s with %s%s", enlistment->name, link_peer_name(recruit->link),
             text_counted(enlistment->workers.count, "worker").text, buffer_text(&labels));
    buffer_free(&labels);
}

/* An agent may come back before its old connection has been missed, and then takes its place. */
static void enlist(struct recruit *recruit, const struct enlistment *enlistment) {
    struct gateway *gateway = recruit->gateway;
    for (struct recruit *next = TAILQ_FIRST(&gateway->recruits), *other; (other = next);) {
        next = TAILQ_NEXT(other, among_recruits);
        const char *name = shared_name(enlistment, &other->enlistment);
        if (!name) continue;
        if (!other->link) {
            forget(other);
            continue;
        }
        if (strcmp(enlistment->instance, other->enlistment.instance) != 0) {
            log_note("refused a second worker called %s, at %s", name,
                     link_peer_name(recruit->link));
            refuse(recruit, name, other);
            return;
        }
        refuse(other, name, recruit);
    }
    schema_copy(&enlistment_schema, enlistment, &recruit->arena, &recruit->enlistment);
    note_arrival(recruit);
    struct roster roster = runs_roster(gateway);
    link_send(recruit->link, MESSAGE_ROSTER, &roster);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct recruit *recruit = owner;
    if (recruit->enlistment.name) return false;
    if (frame->kind == MESSAGE_ENLIST) {
        enlist(recruit, message);
        return true;
    }
    if (!switchboard_take(recruit->gateway->switchboard, recruit->link, frame->kind, message))
        return false;
    forget(recruit);
    return true;
}

static void on_end(void *owner) {
    struct recruit *recruit = owner;
    if (!recruit->enlistment.name) {
        forget(recruit);
        return;
    }
    log_note("%s left: %s", recruit->enlistment.name, link_ending(recruit->link)->reason.message);
    recruit->link = NULL;
    recruit->left_ms = uv_now(&recruit->gateway->service.loop);
}

/* Each worker is a node. So is the agent itself, if it has logs or nothing else. */
static void list_nodes_of(const struct recruit *recruit, struct arena *arena,
                          struct listed_node_list *nodes) {
    const struct enlistment *agent = &recruit->enlistment;
    struct listed_node node = {agent->name, agent->labels, agent->has_logs, !recruit->link};
    if (agent->has_logs || agent->workers.count == 0) LIST_PUSH_IN(arena, nodes, node);
    LIST_EACH (worker, &agent->workers) {
        if (agent->has_logs && strcmp(*worker, agent->name) == 0) continue;
        LIST_PUSH_IN(arena, nodes,
                     (struct listed_node){*worker, agent->labels, false, !recruit->link});
    }
}

static void list_nodes(void *owner, struct arena *arena, struct trove_list *here,
                       struct listed_node_list *elsewhere) {
    (void)here;
    struct gateway *gateway = owner;
    for (struct recruit *next = TAILQ_FIRST(&gateway->recruits), *recruit; (recruit = next);) {
        next = TAILQ_NEXT(recruit, among_recruits);
        if (!recruit->link && uv_now(&gateway->service.loop) > recruit->left_ms + REMEMBERED_MS) {
            forget(recruit);
        } else if (recruit->enlistment.name) {
            list_nodes_of(recruit, arena, elsewhere);
        }
    }
}

static struct link *find_agent(void *owner, const char *node) {
    struct gateway *gateway = owner;
    struct recruit *recruit;
    TAILQ_FOREACH(recruit, &gateway->recruits, among_recruits) {
        if (answers_to(&recruit->enlistment, node)) return recruit->link;
    }
    return NULL;
}

void recruits_accept(struct gateway *gateway, struct wire *wire, const struct hello *hello) {
    static const struct link_handlers HANDLERS = {on_message, on_end};
    static const struct switchboard_handlers SWITCHING = {list_nodes, find_agent};
    if (!gateway->switchboard)
        gateway->switchboard = switchboard_open(&gateway->service.loop, &SWITCHING, gateway);
    struct recruit *recruit = memory_zeroed(1, sizeof *recruit);
    recruit->gateway = gateway;
    recruit->link = link_welcome(wire, hello, &HANDLERS, recruit);
    link_watch(recruit->link, SERVICE_SILENCE_MS);
    link_throttle(recruit->link);
    TAILQ_INSERT_TAIL(&gateway->recruits, recruit, among_recruits);
}

void recruits_send_roster(struct gateway *gateway) {
    struct roster roster = runs_roster(gateway);
    struct recruit *recruit;
    TAILQ_FOREACH(recruit, &gateway->recruits, among_recruits) {
        if (recruit->enlistment.name && recruit->link)
            link_send(recruit->link, MESSAGE_ROSTER, &roster);
    }
}

void recruits_close(struct gateway *gateway) {
    switchboard_close(gateway->switchboard);
    for (struct recruit *next = TAILQ_FIRST(&gateway->recruits), *recruit; (recruit = next);) {
        next = TAILQ_NEXT(recruit, among_recruits);
        link_close(recruit->link);
        forget(recruit);
    }
}
