/* What attach_to_run() does, without blocking. */
#include "core/launch/attach.h"
#include "core/node/gateway/private.h"

#include <sys/wait.h>

enum { RETRY_MS = 20, EARLY_LIMIT_BYTES = 1 << 20 };

struct summons {
    struct gateway *gateway;
    char *folder;
    struct wire *visitor, *master;
    uv_timer_t timer;
    struct attach_tries tries;
    TAILQ_ENTRY(summons) among_summonses;
};

static void free_summons(uv_handle_t *timer) {
    struct summons *summons = timer->data;
    free(summons->folder);
    free(summons);
}

static void withdraw(struct summons *summons) {
    wire_close(summons->visitor);
    wire_close(summons->master);
    TAILQ_REMOVE(&summons->gateway->summonses, summons, among_summonses);
    uv_close((uv_handle_t *)&summons->timer, free_summons);
}

/* These bytes are the master's HELLO, which goes on to the visitor. */
static void on_answer(void *owner) {
    struct summons *summons = owner;
    if (summons->visitor) {
        relay_join(&summons->gateway->relays, summons->visitor, summons->master);
        summons->visitor = summons->master = NULL;
    }
    withdraw(summons);
}

static void knock(uv_timer_t *timer);

static void on_no_answer(void *owner, const struct wire_ending *ending) {
    (void)ending;
    struct summons *summons = owner;
    summons->master = NULL;
    struct error err;
    pid_t child;
    enum lock_outcome outcome = attach_start_master(summons->folder, &summons->tries, &child, &err);
    if (outcome == LOCK_TAKEN) LIST_PUSH(&summons->gateway->children, (uint64_t)child);
    if (outcome != LOCK_FAILED) {
        uv_timer_start(&summons->timer, knock, outcome == LOCK_BUSY ? RETRY_MS : 0, 0);
        return;
    }
    if (summons->visitor) {
        gate_refuse(summons->visitor, err.message);
    } else {
        log_note("%s", err.message);
    }
    summons->visitor = NULL;
    withdraw(summons);
}

static void knock(uv_timer_t *timer) {
    static const struct wire_handlers HANDLERS = {on_answer, NULL, on_no_answer};
    struct summons *summons = timer->data;
    const char *address =
        arena_format(&summons->gateway->scratch, "%s/" RUN_FOLDER_SOCKET, summons->folder);
    summons->master = wire_connect(timer->loop, address, &HANDLERS, summons);
    message_append(wire_outgoing(summons->master), MESSAGE_HELLO,
                   &(struct hello){.protocol = PROTOCOL_VERSION});
    wire_flush(summons->master);
}

static void on_early_bytes(void *owner) {
    struct wire *visitor = ((struct summons *)owner)->visitor;
    wire_pause(visitor, wire_incoming(visitor)->size > EARLY_LIMIT_BYTES);
}

static void on_visitor_gone(void *owner, const struct wire_ending *ending) {
    (void)ending;
    withdraw(owner);
}

void summons_issue(struct gateway *gateway, const char *run, struct wire *visitor) {
    static const struct wire_handlers HANDLERS = {on_early_bytes, NULL, on_visitor_gone};
    struct summons *summons = memory_zeroed(1, sizeof *summons);
    summons->gateway = gateway;
    summons->folder = memory_copy_text(gateway_path(gateway, run));
    summons->visitor = visitor;
    uv_timer_init(&gateway->service.loop, &summons->timer);
    summons->timer.data = summons;
    TAILQ_INSERT_TAIL(&gateway->summonses, summons, among_summonses);
    if (visitor) wire_hand_over(visitor, &HANDLERS, summons);
    knock(&summons->timer);
}

void summons_collect_masters(struct gateway *gateway) {
    size_t kept = 0;
    LIST_EACH (child, &gateway->children) {
        if (waitpid((pid_t)*child, NULL, WNOHANG) == 0) gateway->children.items[kept++] = *child;
    }
    gateway->children.count = kept;
}

void summons_close_all(struct gateway *gateway) {
    while (!TAILQ_EMPTY(&gateway->summonses)) withdraw(TAILQ_FIRST(&gateway->summonses));
}
