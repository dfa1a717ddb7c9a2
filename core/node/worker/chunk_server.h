/* Serves a worker's chunks to executors, porters and its master. */
#pragma once

#include "core/net/link.h"
#include "storage/stores/chunk_store.h"

/* Answers GET_CHUNK. */
void chunk_server_send(struct chunk_store *chunks, struct chunk_name name, struct link *reader);
/* Answers GET_PAGE: a CHUNK for each of the output's next chunks from `from` on, and then an empty
 * one. That names where the next page begins, or output 0 if there is none. */
void chunk_server_send_page(struct chunk_store *chunks, struct chunk_name from,
                            struct link *reader);

struct chunk_server;

/* `chunks` is borrowed until chunk_server_close(). */
struct chunk_server *chunk_server_open(uv_loop_t *loop, const char *address,
                                       struct chunk_store *chunks, struct error *err);
/* The same over TLS. It sets the address's port. */
struct chunk_server *chunk_server_open_gate(uv_loop_t *loop, struct address *address,
                                            struct chunk_store *chunks, struct error *err);
/* Takes a connection that was made to someone else, and answers its first request. */
void chunk_server_take(struct chunk_server *server, struct link *link, struct chunk_name first);
void chunk_server_close(struct chunk_server *server);
