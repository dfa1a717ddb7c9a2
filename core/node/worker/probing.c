#include "core/node/worker/probing.h"

#include "core/base/clock.h"
#include "lua/host/host.h"

enum { RUNNING_PATIENCE_MS = 1000, EVALUATION_PATIENCE_MS = 5000 };

static void answer(struct probing *probing, struct sight sight) {
    probing->owes_sight = false;
    sight.is_stepping = probing->is_stepping;
    link_send(probing->master, MESSAGE_SIGHT, &sight);
}

static void refuse(struct probing *probing, const char *reason) {
    struct sight sight = {.is_stopped = probing->is_stopped,
                          .is_stepping = probing->is_stepping,
                          .failed = true,
                          .text = slice_of_text(reason)};
    link_send(probing->master, MESSAGE_SIGHT, &sight);
}

static void pass_on(struct probing *probing, const struct probe *probe) {
    struct link *executor = child_link(probing->child);
    if (executor) link_send(executor, MESSAGE_PROBE, probe);
    if (!probe_lets_run(probe)) return;
    probing->is_stopped = false;
    probing->is_stepping = probe->verb != PROBE_CONTINUE;
}

void probing_release(struct probing *probing) {
    probing->wants_release = probing->is_stopped && probing->owes_sight;
    if (!probing->is_stopped || probing->owes_sight) return;
    pass_on(probing, &(struct probe){.verb = PROBE_CONTINUE});
    answer(probing, (struct sight){0});
}

void probing_ask(struct probing *probing, const struct probe *probe) {
    if (probe->verb == PROBE_CONTINUE && probing->is_stopped) {
        probing_release(probing);
    } else if (!probing->child) {
        refuse(probing, "the node is running no task");
    } else if (probing->owes_sight) {
        refuse(probing, "the task is still busy with an earlier question; try again");
    } else if (!probing->is_stopped && probe->verb != PROBE_STACK) {
        refuse(probing, "the task is no longer paused");
    } else {
        probing->owes_sight = true;
        probing->verb = probe->verb;
        probing->asked_ms = clock_steady_ms();
        if (probing->is_stopped) {
            pass_on(probing, probe);
        } else {
            child_signal(probing->child, PEEK_SIGNAL);
        }
    }
}

void probing_take_sight(struct probing *probing, const struct sight *sight) {
    /* A peek that comes late is no answer to a step. */
    if (!sight->is_stopped && (!probing->owes_sight || probing->verb != PROBE_STACK)) return;
    probing->is_stopped = sight->is_stopped;
    if (sight->is_stopped) probing->is_stepping = false;
    answer(probing, *sight);
    if (probing->wants_release) probing_release(probing);
}

void probing_look(struct probing *probing) {
    if (!probing->owes_sight) return;
    uint64_t waited_ms = clock_steady_ms() - probing->asked_ms;
    if (probing->is_stopped) {
        struct cursor *cursor = child_cursor(probing->child);
        if (waited_ms < EVALUATION_PATIENCE_MS) return;
        child_interrupt(probing->child, cursor->activity, INTERRUPT_TIMEOUT);
    } else if (waited_ms >= RUNNING_PATIENCE_MS) {
        answer(probing, (struct sight){0});
    } else if (probing->verb == PROBE_STACK) {
        /* The last signal may have come between two records. */
        child_signal(probing->child, PEEK_SIGNAL);
    }
}

void probing_end(struct probing *probing) {
    probing->is_stepping = false;
    if (probing->owes_sight || probing->is_stopped) answer(probing, (struct sight){0});
    *probing = (struct probing){.master = probing->master};
}
