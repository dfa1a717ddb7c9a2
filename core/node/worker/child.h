/* A worker's child: an executor or evaluator process, with its connection, its cursor and what it
 * prints. */
#pragma once

#include "core/net/link.h"
#include "core/task/cursor.h"

struct child;

struct child_handlers {
    bool (*on_message)(void *owner, const struct frame *frame, void *message);
    void (*on_printed)(void *owner, struct slice lines);
    /* `cause` is as in `struct report`. The child is freed afterwards. */
    void (*on_death)(void *owner, uint32_t cause);
};

/* `role` is as node.c knows it. */
struct child *child_start(uv_loop_t *loop, const char *role, uint32_t worker,
                          const struct child_handlers *handlers, void *owner, struct error *err);
/* Ends the process, at once if `kill`. No handler is called afterwards. NULL is allowed. */
void child_dismiss(struct child *child, bool kill);

/* NULL once the connection has ended; on_death() then follows. */
struct link *child_link(struct child *child);
struct cursor *child_cursor(struct child *child);
uint32_t child_pid(const struct child *child);
void child_signal(struct child *child, int signal);
/* Stops its job code if that is still at `activity`. `reason` is an `enum interruption`. */
void child_interrupt(struct child *child, uint64_t activity, uint32_t reason);

/* Passes on all that it has printed so far, an unfinished line too. */
void child_flush_printed(struct child *child);
/* While not listening, the process blocks once its pipe is full. */
void child_listen(struct child *child, bool listening);
