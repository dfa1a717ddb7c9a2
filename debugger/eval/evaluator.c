#include "debugger/eval/evaluator.h"

#include "core/base/isolation.h"
#include "core/net/channel.h"
#include "core/task/cursor.h"
#include "core/task/far/station.h"
#include "debugger/eval/sitting.h"
#include "lua/journal/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* A signal handler has no other way to find it. */
static struct sitting *volatile sitting;

/* A command that the code waits for gets the Ctrl-C that a terminal would have given it. */
static void on_interrupt(int signal) {
    (void)signal;
    int saved_errno = errno;
    if (sitting && sitting_interrupt(sitting)) kill(-getpid(), SIGINT);
    errno = saved_errno;
}

/* Unlike SIG_IGN, a handler is not passed on to commands. */
static void carry_on(int signal) {
    (void)signal;
}

/* None restarts a call, so that an interrupt also ends a read that blocks. */
static void handle_signals(void) {
    sigaction(INTERRUPT_SIGNAL, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = carry_on}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = carry_on}, NULL);
    isolation_end_with_parent();
}

static struct slice answer_question(const struct evaluation_order *order, struct arena *arena) {
    struct buffer answer = {0};
    journal_answer(order->question, &order->settings.secrets, &answer);
    struct slice text = arena_copy(arena, buffer_slice(&answer));
    buffer_free(&answer);
    return text;
}

static struct evaluation carry_out(struct evaluation_order *order, struct arena *arena) {
    struct evaluation evaluation = {0};
    struct error err;
    order->master_address = station_get()->master_address ?: order->master_address;
    if (!station_enter(&order->version, &order->settings, order->node, arena, &err)) {
        evaluation.failed = true;
        evaluation.text = arena_copy(arena, slice_of_text(err.message));
    } else if (order->question.size > 0) {
        evaluation.text = answer_question(order, arena);
    } else {
        sitting_evaluate(sitting, order, arena, &evaluation);
    }
    fflush(NULL); /* A file that the code left open is as the next command expects it. */
    return evaluation;
}

static bool serve_one(struct channel *channel) {
    struct arena arena = {0};
    struct frame frame;
    struct evaluation_order order = {0};
    struct error err;
    bool ok = channel_receive(channel, &frame, &err) && frame.kind == MESSAGE_EVALUATE &&
              message_decode(&frame, &arena, &order, &err);
    if (ok) {
        struct evaluation evaluation = carry_out(&order, &arena);
        ok = channel_send(channel, MESSAGE_EVALUATED, &evaluation, &err);
    }
    arena_free(&arena);
    return ok;
}

int evaluator_main(int channel_descriptor) {
    fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, NULL, _IOLBF, 0);
    sitting = sitting_create();
    handle_signals();

    struct channel *channel = channel_adopt(channel_descriptor);
    while (serve_one(channel)) continue;

    struct sitting *ended = sitting;
    sitting = NULL;
    sitting_free(ended);
    channel_close(channel);
    return 0;
}
