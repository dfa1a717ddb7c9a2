/* Tells the gateway of the run's home what a pool run needs, and takes its two orders. */
#include "core/base/clock.h"
#include "core/node/master/private.h"

enum { RECONNECT_MS = 500 };

static bool on_message(void *owner, const struct frame *frame, void *message) {
    (void)message;
    struct master *master = owner;
    if (frame->kind != MESSAGE_FOLLOW && frame->kind != MESSAGE_LEAVE) return false;
    master->is_detached = frame->kind == MESSAGE_FOLLOW;
    master->stays_until_ms = 0;
    master->pool.has_told = false;
    return true;
}

static void on_end(void *owner) {
    struct master *master = owner;
    master->pool = (struct pool_line){.reconnect_ms = clock_steady_ms() + RECONNECT_MS};
}

static bool reach_gateway(struct master *master) {
    static const struct link_handlers HANDLERS = {on_message, on_end};
    struct pool_line *pool = &master->pool;
    if (pool->link) return true;
    if (clock_steady_ms() < pool->reconnect_ms) {
        master_wake_by(master, pool->reconnect_ms);
        return false;
    }
    pool->link =
        link_connect(&master->loop, master_path(master, "../" POOL_SOCKET), &HANDLERS, master);
    return true;
}

void pool_update(struct master *master) {
    struct pool_line *pool = &master->pool;
    if (master->run.crew != CREW_POOL || !reach_gateway(master)) return;
    struct demand demand = {
        .run = master->run.id,
        .token = master->run.token,
        .wants_workers = master->guests.wanted > 0,
        .is_working = !master->breakage && strcmp(course_state(master), STATE_RUNNING) == 0,
    };
    if (pool->has_told && demand.wants_workers == pool->told.wants_workers &&
        demand.is_working == pool->told.is_working) {
        return;
    }
    link_send(pool->link, MESSAGE_DEMAND, &demand);
    pool->told = demand;
    pool->has_told = true;
}

void pool_close(struct master *master) {
    if (master->pool.link) link_close_at_exit(master->pool.link);
}
