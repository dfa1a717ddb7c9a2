#include "core/client/inquire.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/client/ask.h"
#include "core/client/console.h"
#include "core/client/view/sayings.h"

enum {
    MOMENT_MS = 100,
    /* Lines from several nodes wait this long, in the hope that they can be folded. */
    FOLDING_PATIENCE_MS = 2000,
    KEPT_LIMIT_BYTES = 16 << 20,
};

/* What each node has printed and has not been relayed, in the order of the evaluations. */
DEFINE_LIST(buffer_list, struct buffer);

bool inquiry_names_nodes(const struct inquiry *inquiry) {
    return strchr(inquiry->nodes, ',') || strchr(inquiry->nodes, ' ') ||
           strcmp(inquiry->nodes, "all") == 0 || strcmp(inquiry->nodes, "workers") == 0;
}

/* Returns how much is now kept. */
static size_t keep_printed(struct buffer_list *kept, const struct evaluation_list *evaluations) {
    size_t total = 0;
    for (size_t index = 0; index < evaluations->count; index++) {
        if (index == kept->count) LIST_PUSH(kept, (struct buffer){0});
        buffer_append_slice(&kept->items[index], evaluations->items[index].printed);
        total += kept->items[index].size;
    }
    return total;
}

static bool relay(struct session *session, const struct inquiry *inquiry, struct buffer_list *kept,
                  const struct evaluation_list *evaluations) {
    for (size_t index = 0; index < evaluations->count; index++) {
        struct saying saying = {evaluations->items[index].node, buffer_slice(&kept->items[index])};
        if (inquiry_names_nodes(inquiry)) {
            saying_append_lines(&session->report, &saying);
        } else {
            sayings_append(&session->report, &(struct saying_list){&saying, 1, 1}, false);
        }
        kept->items[index].size = 0;
    }
    return session_print(session) || interrupt_is_requested();
}

static void take_evaluations(struct session *session, struct inquiry *inquiry,
                             struct outcomes_reply *reply, const struct buffer_list *kept) {
    for (size_t index = 0; index < reply->evaluations.count; index++) {
        reply->evaluations.items[index].printed = buffer_slice(&kept->items[index]);
    }
    schema_copy(&outcomes_reply_schema, reply, &session->arena, reply);
    inquiry->evaluations = reply->evaluations;
}

static bool await_outcomes(struct session *session, struct inquiry *inquiry, struct arena *arena,
                           struct buffer_list *kept) {
    uint64_t patience_ms = inquiry_names_nodes(inquiry) ? FOLDING_PATIENCE_MS : 0;
    uint64_t relay_from_ms = clock_steady_ms() + patience_ms;
    for (;;) {
        struct outcomes_request request = {MOMENT_MS, interrupt_is_requested()};
        /* This ends the line on which the terminal has echoed ^C. */
        if (request.interrupts && console_width() > 0) console_say("%s", "");
        inquiry->was_interrupted |= request.interrupts;
        interrupt_clear();
        struct outcomes_reply reply;
        arena_reset(arena);
        if (!ask(session, MESSAGE_GET_OUTCOMES, &request, MESSAGE_OUTCOMES, arena, &reply)) {
            return false;
        }
        bool is_large = keep_printed(kept, &reply.evaluations) > KEPT_LIMIT_BYTES;
        if (reply.is_complete) {
            take_evaluations(session, inquiry, &reply, kept);
            return true;
        }
        if (is_large && !inquiry->relays_printed) {
            return error_set(&session->err, "the code printed more than %d MB; leave out --json",
                             KEPT_LIMIT_BYTES >> 20);
        }
        bool is_due = inquiry->relays_printed && (is_large || clock_steady_ms() >= relay_from_ms);
        if (is_due && !relay(session, inquiry, kept, &reply.evaluations)) return false;
    }
}

bool inquire(struct session *session, struct inquiry *inquiry) {
    struct eval_request request = {.nodes = inquiry->nodes, .code = inquiry->code};
    if (!ask_to(session, MESSAGE_EVAL, &request)) return false;
    struct arena arena = {0};
    struct buffer_list kept = {0};
    bool ok = await_outcomes(session, inquiry, &arena, &kept);
    if (!ok) session_leave(session); /* That stops the code. */
    LIST_EACH (printed, &kept) buffer_free(printed);
    LIST_FREE(&kept);
    arena_free(&arena);
    return ok;
}
