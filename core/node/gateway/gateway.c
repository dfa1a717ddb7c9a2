#include "core/node/gateway/gateway.h"

#include "core/base/quantity.h"
#include "core/net/socket.h"
#include "core/node/gateway/private.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_MS = 250, STOPPING_TICK_MS = 10, STOP_PATIENCE_MS = 10000 };

bool gateway_has_run(struct gateway *gateway, const char *id) {
    const char *folder = gateway_path(gateway, id);
    uint64_t number;
    struct stat facts;
    return quantity_read_count(id, &number) && stat(folder, &facts) == 0 &&
           facts.st_uid == geteuid() && run_folder_is_run(folder);
}

static bool check_route(struct gateway *gateway, const struct hello *hello, struct error *err) {
    if (!gateway_has_run(gateway, hello->run)) {
        return error_set(err, "there is no run '%s'; 'darn runs' lists them", hello->run);
    }
    if (!*hello->token) return true;
    struct run_status status;
    return run_folder_read_summary(gateway_path(gateway, hello->run), &gateway->scratch, &status,
                                   err) &&
           (strcmp(status.token, hello->token) == 0 ||
            error_set(err, "run %s there is another run by now", hello->run));
}

static void on_arrival(void *owner, struct wire *wire, const struct hello *hello) {
    struct gateway *gateway = owner;
    struct error err;
    if (!*hello->run) {
        reception_open(gateway, wire);
    } else if (strcmp(hello->run, POOL_ROUTE) == 0) {
        recruits_accept(gateway, wire, hello);
    } else if (check_route(gateway, hello, &err)) {
        summons_issue(gateway, hello->run, wire);
    } else {
        gate_refuse(wire, err.message);
    }
}

static void on_refusal(void *owner, const char *text) {
    (void)owner;
    log_note("%s", text);
}

static void finish_stopping(struct gateway *gateway) {
    bool is_alone = TAILQ_EMPTY(&gateway->reporters) && TAILQ_EMPTY(&gateway->receptions);
    if (!is_alone && uv_now(&gateway->service.loop) < gateway->stop_by_ms) return;
    reception_signal_all(gateway, SIGKILL);
    runs_close(gateway);
    listener_close(gateway->listener);
    unlink(gateway_path(gateway, POOL_SOCKET));
    uv_close((uv_handle_t *)&gateway->ticker, NULL);
}

static void on_tick(uv_timer_t *ticker) {
    struct gateway *gateway = ticker->data;
    summons_collect_masters(gateway);
    if (gateway->service.is_stopping) {
        finish_stopping(gateway);
    } else {
        runs_review(gateway);
    }
    arena_reset(&gateway->scratch);
}

static void on_stop(void *owner) {
    struct gateway *gateway = owner;
    log_note("stopping; unfinished runs go on at the next start");
    gate_close(gateway->gate);
    summons_close_all(gateway);
    relay_close_all(&gateway->relays);
    recruits_close(gateway);
    runs_dismiss_masters(gateway);
    gateway->stop_by_ms = uv_now(&gateway->service.loop) + STOP_PATIENCE_MS;
    uv_timer_start(&gateway->ticker, on_tick, STOPPING_TICK_MS, STOPPING_TICK_MS);
}

static bool open_doors(struct gateway *gateway, const struct address *address, struct error *err) {
    uv_loop_t *loop = &gateway->service.loop;
    gateway->gate =
        gate_listen(loop, &(struct gate_plan){*address, on_arrival, on_refusal, gateway}, err);
    int descriptor = gateway->gate ? socket_listen(gateway_path(gateway, POOL_SOCKET), err) : -1;
    if (descriptor < 0) {
        gate_close(gateway->gate);
        return false;
    }
    gateway->listener = listener_adopt(loop, descriptor, runs_accept_master, gateway);
    return true;
}

static void begin(struct gateway *gateway, const struct number_list *runs) {
    struct endpoint endpoint = address_endpoint(gate_address(gateway->gate));
    /* Whoever waits for the log's line can then read the address. */
    dprintf(STDOUT_FILENO, "%s\n", endpoint.text);
    log_note("listening on %s, with runs in %s", endpoint.text, gateway->home);
    LIST_EACH (id, runs) runs_recall(gateway, arena_format(&gateway->scratch, "%" PRIu64, *id));
    uv_timer_init(&gateway->service.loop, &gateway->ticker);
    gateway->ticker.data = gateway;
    uv_timer_start(&gateway->ticker, on_tick, 0, TICK_MS);
}

static bool serve(struct gateway *gateway, const struct gateway_plan *plan, struct error *err) {
    TAILQ_INIT(&gateway->relays);
    TAILQ_INIT(&gateway->summonses);
    TAILQ_INIT(&gateway->receptions);
    TAILQ_INIT(&gateway->recruits);
    TAILQ_INIT(&gateway->runs);
    TAILQ_INIT(&gateway->reporters);
    service_open(&gateway->service, on_stop, gateway);
    bool ok = open_doors(gateway, &plan->address, err);
    if (ok) begin(gateway, &plan->runs);
    gateway->service.is_stopping = !ok;
    service_run(&gateway->service);
    return ok;
}

bool gateway_serve(const struct gateway_plan *plan, struct error *err) {
    struct gateway gateway = {.home = plan->home};
    setenv("DARN_HOME", plan->home, true);
    int lock;
    enum lock_outcome outcome =
        service_claim(gateway_path(&gateway, GATEWAY_LOCK), &lock, &gateway.token, err);
    if (outcome == LOCK_BUSY) {
        error_format(err,
                     "another 'darn master' serves %s; stop it, or set DARN_HOME to another folder",
                     plan->home);
    }
    bool ok = outcome == LOCK_TAKEN && serve(&gateway, plan, err);
    if (outcome == LOCK_TAKEN) close(lock);
    LIST_FREE(&gateway.children);
    arena_free(&gateway.scratch);
    return ok;
}
