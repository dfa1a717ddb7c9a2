#include "core/node/switchboard.h"

#include "core/base/memory.h"
#include "core/base/token.h"
#include "core/launch/respondents.h"
#include "core/net/relay.h"
#include "debugger/query/language/program.h"

enum { EARLY_LIMIT_BYTES = 2 * PROGRAM_BYTE_LIMIT };

/* A front that waits for a node to pick up. It hangs up by itself if none does. */
struct caller {
    struct switchboard *switchboard;
    struct wire *wire;
    struct token ticket;
    TAILQ_ENTRY(caller) among_callers;
};

struct switchboard {
    uv_loop_t *loop;
    const struct switchboard_handlers *handlers;
    void *owner;
    TAILQ_HEAD(, caller) callers;
    struct relay_chain relays;
    struct respondents respondents;
};

static void forget(struct caller *caller) {
    TAILQ_REMOVE(&caller->switchboard->callers, caller, among_callers);
    free(caller);
}

static void on_early_bytes(void *owner) {
    struct wire *wire = ((struct caller *)owner)->wire;
    wire_pause(wire, wire_incoming(wire)->size > EARLY_LIMIT_BYTES);
}

static void on_caller_gone(void *owner, const struct wire_ending *ending) {
    (void)ending;
    forget(owner);
}

static void ring(struct switchboard *switchboard, struct link *link, struct node_call call) {
    static const struct wire_handlers HANDLERS = {on_early_bytes, NULL, on_caller_gone};
    struct link *holder = switchboard->handlers->find(switchboard->owner, call.node);
    if (!holder) {
        link_send_last(link, MESSAGE_REFUSED, &(struct notice){"it is not connected"});
        return;
    }
    struct caller *caller = memory_zeroed(1, sizeof *caller);
    *caller = (struct caller){switchboard, link_unwrap(link), .ticket = token_make()};
    TAILQ_INSERT_TAIL(&switchboard->callers, caller, among_callers);
    wire_hand_over(caller->wire, &HANDLERS, caller);
    call.ticket = caller->ticket.text;
    link_send(holder, MESSAGE_RING, &call);
}

static void answer_here(struct switchboard *switchboard, struct link *link,
                        const struct trove *trove) {
    struct error err;
    int descriptor = respondents_start(&switchboard->respondents, switchboard->loop, trove, &err);
    if (descriptor < 0) {
        link_send_last(link, MESSAGE_REFUSED, &(struct notice){err.message});
        return;
    }
    relay_join(&switchboard->relays, link_unwrap(link),
               wire_adopt(switchboard->loop, descriptor, NULL, NULL));
}

static void send_roll(struct switchboard *switchboard, struct link *link) {
    struct arena arena = {0};
    struct trove_list here = {0};
    struct node_roll roll = {0};
    switchboard->handlers->list(switchboard->owner, &arena, &here, &roll.nodes);
    LIST_EACH (trove, &here) {
        LIST_PUSH_IN(&arena, &roll.nodes, (struct listed_node){.name = trove->place.node});
    }
    link_send_last(link, MESSAGE_NODES, &roll);
    arena_free(&arena);
}

static void take_call(struct switchboard *switchboard, struct link *link,
                      const struct node_call *call) {
    struct arena arena = {0};
    struct trove_list here = {0};
    switchboard->handlers->list(switchboard->owner, &arena, &here, &(struct listed_node_list){0});
    const struct trove *trove = trove_find(&here, call->node);
    if (trove) {
        answer_here(switchboard, link, trove);
    } else {
        ring(switchboard, link, *call);
    }
    arena_free(&arena);
}

static void put_through(struct switchboard *switchboard, struct link *link, const char *ticket) {
    struct caller *caller;
    TAILQ_FOREACH(caller, &switchboard->callers, among_callers) {
        if (strcmp(caller->ticket.text, ticket) != 0) continue;
        relay_join(&switchboard->relays, caller->wire, link_unwrap(link));
        forget(caller);
        return;
    }
    link_close(link);
}

bool switchboard_take(struct switchboard *switchboard, struct link *link, enum message_kind kind,
                      const void *message) {
    const struct node_call *call = message;
    switch (kind) {
    case MESSAGE_LIST_NODES: send_roll(switchboard, link); return true;
    case MESSAGE_CALL: take_call(switchboard, link, call); return true;
    case MESSAGE_PICK_UP: put_through(switchboard, link, call->ticket); return true;
    default: return false;
    }
}

struct switchboard *switchboard_open(uv_loop_t *loop, const struct switchboard_handlers *handlers,
                                     void *owner) {
    struct switchboard *switchboard = memory_zeroed(1, sizeof *switchboard);
    *switchboard = (struct switchboard){.loop = loop, .handlers = handlers, .owner = owner};
    TAILQ_INIT(&switchboard->callers);
    TAILQ_INIT(&switchboard->relays);
    return switchboard;
}

void switchboard_close(struct switchboard *switchboard) {
    if (!switchboard) return;
    for (struct caller *next = TAILQ_FIRST(&switchboard->callers), *caller; (caller = next);) {
        next = TAILQ_NEXT(caller, among_callers);
        wire_close(caller->wire);
        forget(caller);
    }
    relay_close_all(&switchboard->relays);
    respondents_kill(&switchboard->respondents);
    free(switchboard);
}
