#include "core/node/worker/worker.h"

#include "core/base/memory.h"
#include "core/net/socket.h"
#include "core/node/telemetry/transfer.h"
#include "core/node/worker/chunk_server.h"
#include "core/node/worker/desk.h"
#include "core/node/worker/supervisor.h"

#include <stdio.h>

struct worker {
    struct arena arena;
    struct station station;
    uint32_t epoch;
    const char *address;
    struct link *master;        /* NULL while a guest has none. */
    struct chunk_store *chunks; /* These five are NULL if the worker could not be set up. */
    struct chunk_server *server;
    struct supervisor *supervisor;
    struct desk *desk;
    struct tracer *tracer;
    struct recorder *recorder;
    void (*on_end)(void *owner);
    void (*on_parting)(void *owner, const struct wire_ending *ending);
    void (*on_ring)(void *owner, const struct node_call *call);
    void *owner;
};

void worker_end(struct worker *worker, bool keep_store) {
    supervisor_close(worker->supervisor);
    tracer_close(worker->tracer);
    desk_close(worker->desk);
    chunk_server_close(worker->server);
    if (worker->chunks) chunk_store_close(worker->chunks, keep_store);
    link_close(worker->master);
    if (worker->on_end) worker->on_end(worker->owner);
    arena_free(&worker->arena);
    free(worker);
}

static void discard(struct worker *worker, const struct discard_order *order) {
    LIST_EACH (output, &order->outputs) chunk_store_discard(worker->chunks, *output);
}

static void take_traces(struct worker *worker, const struct traces *traces) {
    struct telemetry_writer *store = recorder_store(worker->recorder);
    struct error err;
    if (store && !transfer_take(store, traces, &err)) fprintf(stderr, "darn: %s\n", err.message);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct worker *worker = owner;
    if (frame->kind == MESSAGE_QUIT) {
        worker_end(worker, ((const struct quit_order *)message)->keep_store);
        return true;
    }
    if (!worker->supervisor) return false;
    switch (frame->kind) {
    case MESSAGE_ASSIGN: return supervisor_assign(worker->supervisor, frame, message);
    case MESSAGE_STOP: supervisor_stop(worker->supervisor, message); return true;
    case MESSAGE_DISCARD: discard(worker, message); return true;
    case MESSAGE_GET_CHUNK:
        chunk_server_send(worker->chunks, *(const struct chunk_name *)message, worker->master);
        return true;
    case MESSAGE_PROBE: supervisor_probe(worker->supervisor, message); return true;
    case MESSAGE_PLEDGED:
    case MESSAGE_PERMIT: supervisor_pass_down(worker->supervisor, frame); return true;
    case MESSAGE_EVALUATE: return desk_evaluate(worker->desk, frame);
    case MESSAGE_RING:
        if (worker->on_ring) worker->on_ring(worker->owner, message);
        return worker->on_ring != NULL;
    case MESSAGE_STOP_EVAL: desk_interrupt(worker->desk); return true;
    case MESSAGE_GET_TRACES:
        transfer_send(recorder_store(worker->recorder), worker->master);
        return true;
    case MESSAGE_TRACES: take_traces(worker, message); return true;
    default: return false;
    }
}

static void on_master_gone(void *owner) {
    struct worker *worker = owner;
    if (!worker->on_parting) {
        worker_end(worker, true);
        return;
    }
    const struct wire_ending *ending = link_ending(worker->master);
    supervisor_part(worker->supervisor);
    desk_part(worker->desk);
    worker->master = NULL;
    worker->on_parting(worker->owner, ending);
}

static const struct link_handlers HANDLERS = {on_message, on_master_gone};

static struct worker *create(const struct worker_plan *plan) {
    struct worker *worker = memory_zeroed(1, sizeof *worker);
    worker->station.worker = plan->number;
    if (plan->guest_folder) {
        worker->station.master_address = arena_copy_text(&worker->arena, plan->master_address);
        worker->station.folder = arena_copy_text(&worker->arena, plan->guest_folder);
    }
    worker->epoch = plan->epoch;
    worker->recorder = plan->recorder;
    worker->on_parting = plan->on_parting;
    worker->on_ring = plan->on_ring;
    worker->owner = plan->owner;
    return worker;
}

/* `host` is NULL for a Unix socket. */
static bool open_server(struct worker *worker, uv_loop_t *loop, const struct worker_plan *plan,
                        const char *host, struct error *err) {
    if (!host) {
        worker->address = arena_format(&worker->arena, "%s/socket", plan->folder);
        worker->server = chunk_server_open(loop, worker->address, worker->chunks, err);
        return worker->server != NULL;
    }
    struct address address = plan->listener;
    worker->server = chunk_server_open_gate(loop, &address, worker->chunks, err);
    snprintf(address.host, sizeof address.host, "%s", host);
    worker->address = address_format(&address, &worker->arena);
    return worker->server != NULL;
}

static bool set_up(struct worker *worker, uv_loop_t *loop, const struct worker_plan *plan,
                   const char *host, struct error *err) {
    worker->chunks = chunk_store_open(plan->folder, err);
    if (!worker->chunks) return false;
    chunk_store_set_reserve(worker->chunks, plan->reserve);
    if (!open_server(worker, loop, plan, host, err)) return false;
    worker->tracer = tracer_open(loop, plan->recorder, plan->folder, &plan->labels);
    worker->supervisor = supervisor_open(loop, &worker->station, worker->chunks, worker->tracer);
    worker->desk = desk_open(loop, &worker->station);
    return true;
}

void worker_join(struct worker *worker, struct link *link) {
    struct arena arena = {0};
    struct join join = {.worker = worker->station.worker,
                        .epoch = worker->epoch,
                        .address = worker->address,
                        .tenure = supervisor_tenure(worker->supervisor)};
    chunk_store_list(worker->chunks, &arena, &join.outputs);
    link_hand_over(link, &HANDLERS, worker);
    worker->master = link;
    link_send(link, MESSAGE_JOIN, &join);
    arena_free(&arena);
    supervisor_join(worker->supervisor, link);
    desk_join(worker->desk, link);
}

struct worker *worker_start(uv_loop_t *loop, const struct worker_plan *plan, struct error *err) {
    int descriptor = socket_connect(plan->master_address, err);
    if (descriptor < 0) return NULL;
    struct worker *worker = create(plan);
    worker->on_end = plan->on_end;
    worker->master = link_adopt(loop, descriptor, true, &HANDLERS, worker);
    struct error obstacle;
    if (set_up(worker, loop, plan, NULL, &obstacle)) {
        worker_join(worker, worker->master);
    } else {
        link_send(worker->master, MESSAGE_JOIN,
                  &(struct join){plan->number, plan->epoch, .obstacle = obstacle.message});
    }
    return worker;
}

struct worker *worker_open(uv_loop_t *loop, const struct worker_plan *plan, const char *host,
                           struct error *err) {
    struct worker *worker = create(plan);
    if (!set_up(worker, loop, plan, host, err)) {
        worker_end(worker, true);
        return NULL;
    }
    worker->on_end = plan->on_end;
    return worker;
}

bool worker_take_reader(struct worker *worker, struct link *link, struct chunk_name first) {
    if (worker->server) chunk_server_take(worker->server, link, first);
    return worker->server != NULL;
}

bool worker_ask_to_leave(struct worker *worker) {
    if (worker->master) link_send(worker->master, MESSAGE_LEAVING, NULL);
    return worker->master != NULL;
}
