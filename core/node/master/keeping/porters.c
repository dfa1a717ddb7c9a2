#include "core/node/master/private.h"

static void conclude(struct porter *porter, const struct porter_report *report) {
    porter_handler *on_report = porter->on_report;
    porter->on_report = NULL;
    if (on_report) on_report(porter->owner, report);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    if (frame->kind != MESSAGE_PORTED) return false;
    conclude(owner, message);
    return true;
}

static void end_process(void *owner) {
    struct porter *porter = owner;
    link_close(porter->link);
    porter->link = NULL;
    process_signal(porter->process, SIGKILL);
}

static void on_porter_exit(void *owner, int status, int signal) {
    (void)status, (void)signal;
    struct porter *porter = owner;
    link_close(porter->link);
    porter->link = NULL;
    porter->process = NULL;
    conclude(porter, &(struct porter_report){.obstacle = "the process that moved them died",
                                             .blames_worker = true});
}

static bool start(struct master *master, struct porter *porter, struct error *err) {
    static const struct link_handlers HANDLERS = {on_message, end_process};
    const char *arguments[] = {"darn", "node", "porter", NULL};
    int channel;
    porter->process =
        process_start_node(&master->loop, arguments, on_porter_exit, porter, &channel, err);
    if (!porter->process) return false;
    porter->link = link_adopt(&master->loop, channel, false, &HANDLERS, porter);
    return true;
}

struct porter *porters_find_idle(struct master *master) {
    for (size_t index = 0; index < PORTER_LIMIT; index++) {
        struct porter *porter = &master->keeping.porters[index];
        if (!porter->on_report && (porter->link || !porter->process)) return porter;
    }
    return NULL;
}

bool porter_order(struct master *master, struct porter *porter, enum message_kind kind,
                  const void *order, porter_handler *on_report, void *owner, struct error *err) {
    if (!porter->process && !start(master, porter, err)) return false;
    porter->on_report = on_report;
    porter->owner = owner;
    link_send(porter->link, kind, order);
    return true;
}

bool porters_dismiss(struct master *master) {
    bool have_gone = true;
    for (size_t index = 0; index < PORTER_LIMIT; index++) {
        struct porter *porter = &master->keeping.porters[index];
        porter->on_report = NULL;
        if (porter->link) end_process(porter);
        have_gone &= !porter->process;
    }
    return have_gone;
}
