#include "core/node/worker/chunk_server.h"

#include "core/base/memory.h"
#include "core/net/gate.h"
#include "core/net/socket.h"

#include <sys/queue.h>

enum { PAGE_BYTES = 2 << 20 };

struct reader {
    struct chunk_server *server;
    struct link *link;
    TAILQ_ENTRY(reader) among_readers;
};

struct chunk_server {
    uv_loop_t *loop;
    struct chunk_store *chunks;
    struct listener *listener;
    struct gate *gate;
    TAILQ_HEAD(, reader) readers;
};

void chunk_server_send(struct chunk_store *chunks, struct chunk_name name, struct link *reader) {
    link_send(reader, MESSAGE_CHUNK, &(struct chunk){name, chunk_store_get(chunks, name)});
}

void chunk_server_send_page(struct chunk_store *chunks, struct chunk_name from,
                            struct link *reader) {
    for (size_t sent_bytes = 0; sent_bytes < PAGE_BYTES; from.index++) {
        if (!chunk_store_seek(chunks, &from)) {
            from.output = 0;
            break;
        }
        struct chunk chunk = {from, chunk_store_get(chunks, from)};
        link_send(reader, MESSAGE_CHUNK, &chunk);
        sent_bytes += chunk.bytes.size;
    }
    link_send(reader, MESSAGE_CHUNK, &(struct chunk){.name = from});
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct reader *reader = owner;
    struct chunk_store *chunks = reader->server->chunks;
    const struct chunk_name *name = message;
    switch (frame->kind) {
    case MESSAGE_GET_CHUNK: chunk_server_send(chunks, *name, reader->link); return true;
    case MESSAGE_GET_PAGE: chunk_server_send_page(chunks, *name, reader->link); return true;
    default: return false;
    }
}

static void on_end(void *owner) {
    struct reader *reader = owner;
    TAILQ_REMOVE(&reader->server->readers, reader, among_readers);
    free(reader);
}

static const struct link_handlers HANDLERS = {on_message, on_end};

static void add_reader(struct chunk_server *server, struct link *link) {
    struct reader *reader = memory_zeroed(1, sizeof *reader);
    reader->server = server;
    reader->link = link;
    link_hand_over(link, &HANDLERS, reader);
    link_throttle(link);
    TAILQ_INSERT_TAIL(&server->readers, reader, among_readers);
}

static void on_connection(void *owner, int descriptor) {
    struct chunk_server *server = owner;
    add_reader(server, link_adopt(server->loop, descriptor, true, &HANDLERS, NULL));
}

static void on_arrival(void *owner, struct wire *wire, const struct hello *hello) {
    add_reader(owner, link_welcome(wire, hello, &HANDLERS, NULL));
}

void chunk_server_take(struct chunk_server *server, struct link *link, struct chunk_name first) {
    add_reader(server, link);
    chunk_server_send(server->chunks, first, link);
}

static struct chunk_server *create(uv_loop_t *loop, struct chunk_store *chunks) {
    struct chunk_server *server = memory_zeroed(1, sizeof *server);
    server->loop = loop;
    server->chunks = chunks;
    TAILQ_INIT(&server->readers);
    return server;
}

struct chunk_server *chunk_server_open(uv_loop_t *loop, const char *address,
                                       struct chunk_store *chunks, struct error *err) {
    int descriptor = socket_listen(address, err);
    if (descriptor < 0) return NULL;
    struct chunk_server *server = create(loop, chunks);
    server->listener = listener_adopt(loop, descriptor, on_connection, server);
    return server;
}

struct chunk_server *chunk_server_open_gate(uv_loop_t *loop, struct address *address,
                                            struct chunk_store *chunks, struct error *err) {
    struct chunk_server *server = create(loop, chunks);
    server->gate =
        gate_listen(loop, &(struct gate_plan){*address, on_arrival, .owner = server}, err);
    if (!server->gate) {
        free(server);
        return NULL;
    }
    address->port = gate_address(server->gate)->port;
    return server;
}

void chunk_server_close(struct chunk_server *server) {
    if (!server) return;
    listener_close(server->listener);
    gate_close(server->gate);
    for (struct reader *reader = TAILQ_FIRST(&server->readers), *next; reader; reader = next) {
        next = TAILQ_NEXT(reader, among_readers);
        link_close(reader->link);
        free(reader);
    }
    free(server);
}
