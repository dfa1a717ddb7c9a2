/* Serves a worker's chunks to other workers' executors. */
#pragma once

#include "storage/chunk_store.h"

#include <uv.h>

struct chunk_server;

/* `chunks` is borrowed until chunk_server_close(). */
struct chunk_server *chunk_server_open(uv_loop_t *loop, const char *address,
                                       struct chunk_store *chunks, struct error *err);
void chunk_server_close(struct chunk_server *server);
