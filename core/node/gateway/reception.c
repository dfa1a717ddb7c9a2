#include "core/launch/process.h"
#include "core/node/gateway/private.h"

struct reception {
    struct gateway *gateway;
    struct process *process;
    TAILQ_ENTRY(reception) among_receptions;
};

static void on_reception_exit(void *owner, int status, int signal) {
    (void)status;
    struct reception *reception = owner;
    if (signal) log_note("a client's reception died: %s", strsignal(signal));
    TAILQ_REMOVE(&reception->gateway->receptions, reception, among_receptions);
    free(reception);
}

void reception_open(struct gateway *gateway, struct wire *visitor) {
    const char *arguments[] = {"darn", "node", "reception", gateway->home, NULL};
    struct reception *reception = memory_zeroed(1, sizeof *reception);
    struct error err;
    int channel;
    reception->gateway = gateway;
    reception->process = process_start_node(&gateway->service.loop, arguments, on_reception_exit,
                                            reception, &channel, &err);
    if (!reception->process) {
        free(reception);
        gate_refuse(visitor, err.message);
        return;
    }
    TAILQ_INSERT_TAIL(&gateway->receptions, reception, among_receptions);
    struct hello hello = hello_of_this_process();
    message_append(wire_outgoing(visitor), MESSAGE_HELLO, &hello);
    wire_flush(visitor);
    relay_join(&gateway->relays, visitor, wire_adopt(&gateway->service.loop, channel, NULL, NULL));
}

void reception_signal_all(struct gateway *gateway, int signal) {
    struct reception *reception;
    TAILQ_FOREACH(reception, &gateway->receptions, among_receptions) {
        process_signal(reception->process, signal);
    }
}
