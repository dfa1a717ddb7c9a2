/* A worker's child: an executor or evaluator process, with its connection, its cursor and what it
 * prints. */
#pragma once

#include "core/net/link.h"
#include "core/task/cursor.h"
#include "core/task/far/station.h"

struct child;

struct child_handlers {
    bool (*on_message)(void *owner, const struct frame *frame, void *message);
    void (*on_printed)(void *owner, struct slice lines);
    /* `cause` is as in `struct report`. The child is freed afterwards. */
    void (*on_death)(void *owner, uint32_t cause);
    /* How much of what the child has said still waits to go to the master. While that is much, the
     * child is not listened to, and soon blocks. */
    size_t (*backlog_bytes)(void *owner);
};

/* `role` is as node.c knows it. */
struct child *child_start(uv_loop_t *loop, const char *role, const struct station *station,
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
/* Whether it is being held back for that reason. */
bool child_is_held_back(const struct child *child);
