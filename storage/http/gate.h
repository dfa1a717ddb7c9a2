/* Holds this process's requests to its run's rate. Without a gate, all go at once. */
#pragma once

#include "core/net/messages/work.h"

struct http_gate {
    /* Asks the master. False if it is gone. */
    bool (*ask)(struct http_gate *gate, struct permit *permit);
};

/* `gate` is borrowed, and may be NULL. */
void http_gate_install(struct http_gate *gate);
/* Returns 0 if one request may go now, and otherwise the milliseconds until it is worth asking
 * again. */
uint64_t http_gate_pass(void);
