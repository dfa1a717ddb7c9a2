/* A TCP listener that hands over only connections that have proved the secret and sent a HELLO of
 * our protocol. Until then each gets bounded time and memory, and gives way to newer ones. */
#pragma once

#include "core/net/link.h"

struct gate_plan {
    /* Port 0 takes a free one. A HELLO that names a run or token must name the one here, if any. */
    struct address address;
    /* Takes the wire: to welcome, refuse or hand over. `hello` lasts for the call. */
    void (*on_arrival)(void *owner, struct wire *wire, const struct hello *hello);
    /* A line for the log; after the first few, one a minute. May be NULL. */
    void (*on_refusal)(void *owner, const char *text);
    void *owner;
};

struct gate;

/* The process must have its secret. */
struct gate *gate_listen(uv_loop_t *loop, const struct gate_plan *plan, struct error *err);
/* Connections that were handed over stay. NULL is allowed. */
void gate_close(struct gate *gate);
/* The plan's, with the port that it listens on. */
const struct address *gate_address(const struct gate *gate);

/* Answers the HELLO with a reason, which the other side shows after our address, and lets go. */
void gate_refuse(struct wire *wire, const char *reason);
