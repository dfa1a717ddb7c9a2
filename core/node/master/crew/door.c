#include "core/node/master/private.h"

#include <stdio.h>

static void on_arrival(void *owner, struct wire *wire, const struct hello *hello) {
    clients_welcome(owner, wire, hello);
}

static void on_refusal(void *owner, const char *text) {
    (void)owner;
    log_note("%s", text);
}

const struct address *door_open(struct master *master, const char *host, struct error *err) {
    struct gate_plan plan = {
        {.port = (uint16_t)master->standing.port}, on_arrival, on_refusal, master};
    snprintf(plan.address.host, sizeof plan.address.host, "%s", host);
    snprintf(plan.address.run, sizeof plan.address.run, "%s", master->run.id);
    snprintf(plan.address.token, sizeof plan.address.token, "%s", master->run.token);
    struct gate *gate = gate_listen(&master->loop, &plan, err);
    if (!gate && plan.address.port) {
        log_note("%s; the run's earlier workers cannot come back", err->message);
        plan.address.port = 0;
        gate = gate_listen(&master->loop, &plan, err);
    }
    if (!gate) return NULL;
    master->guests.gate = gate;
    master->standing.port = gate_address(gate)->port;
    ledger_save_standing(master);
    ledger_commit(master);
    return gate_address(gate);
}

void door_close(struct master *master) {
    gate_close(master->guests.gate);
    master->guests.gate = NULL;
}
