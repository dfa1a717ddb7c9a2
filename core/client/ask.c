#include "core/client/ask.h"

#include <inttypes.h>

enum { MOMENT_MS = 100, REMOTE_SILENCE_MS = 10000 };

static bool give_up_on_master(struct session *session, const char *cause) {
    error_format(&session->err, "%s\nFinished work is kept; 'darn resume%s' goes on from there.",
                 cause, session_run_option(session));
    session_leave(session);
    return session_fail(session);
}

/* The cause may be damage to the store itself, so this does not promise that the work is there. */
static bool leave_broken_master(struct session *session, const char *cause) {
    error_format(&session->err,
                 "%s\nOnce that is mended, 'darn resume%s' goes on from the finished work.", cause,
                 session_run_option(session));
    session_leave(session);
    return session_fail(session);
}

static bool lose_master(struct session *session) {
    struct error *err = &session->err;
    session->has_lost_master = true;
    error_format_prefix(err, "lost the master of run %" PRIu64, session->run);
    if (!session_is_remote(session)) return give_up_on_master(session, err->message);
    error_format(err, "%s\nThe run does not need this command; 'darn wait%s' follows it.",
                 err->message, session_run_option(session));
    session_hang_up(session);
    return session_fail(session);
}

static bool decode(struct session *session, const struct frame *frame, struct arena *arena,
                   void *reply) {
    return message_decode(frame, arena, reply, &session->err) || session_fail(session);
}

/* True if the reply is of the kind `expected`. */
static bool exchange(struct session *session, enum message_kind kind, const void *request,
                     enum message_kind expected, struct frame *reply) {
    if (!session_attach(session)) return false;
    struct error *err = &session->err;
    struct channel *channel = session->attachment.channel;
    if (!channel_send(channel, kind, request, err) || !channel_receive(channel, reply, err)) {
        return lose_master(session);
    }
    if (reply->kind == expected) return true;
    if (reply->kind != MESSAGE_REFUSED && reply->kind != MESSAGE_BROKEN) {
        error_format(err, "the master answered %s with %s", message_name(kind),
                     message_name(reply->kind));
        return give_up_on_master(session, err->message);
    }
    struct notice notice;
    if (!decode(session, reply, &session->arena, &notice)) return false;
    if (reply->kind == MESSAGE_BROKEN) return leave_broken_master(session, notice.text);
    return error_set(err, "%s", notice.text);
}

bool ask(struct session *session, enum message_kind kind, const void *request,
         enum message_kind expected, struct arena *arena, void *reply) {
    struct frame frame;
    return exchange(session, kind, request, expected, &frame) &&
           decode(session, &frame, arena, reply);
}

bool ask_quietly_to(struct session *session, enum message_kind kind, const void *request,
                    struct notice *notice) {
    return ask(session, kind, request, MESSAGE_ACCEPTED, &session->arena, notice);
}

bool ask_to(struct session *session, enum message_kind kind, const void *request) {
    struct notice notice;
    if (!ask_quietly_to(session, kind, request, &notice)) return false;
    session_remark(session, notice.text);
    return true;
}

bool ask_status(struct session *session, struct run_status *status) {
    struct status_request request = {.state = ""};
    return ask(session, MESSAGE_GET_STATUS, &request, MESSAGE_STATUS, &session->arena, status);
}

bool ask_next_status(struct session *session, struct arena *arena, struct run_status *status) {
    struct status_request request = {.state = status->state, .wait_ms = MOMENT_MS};
    struct frame frame;
    if (!session_attach(session)) return false;
    /* Other requests may take any time, but this one's silence means that the way is cut. */
    if (session_is_remote(session))
        channel_set_patience(session->attachment.channel, REMOTE_SILENCE_MS);
    if (!exchange(session, MESSAGE_GET_STATUS, &request, MESSAGE_STATUS, &frame)) return false;
    channel_set_patience(session->attachment.channel, 0);
    arena_reset(arena);
    return decode(session, &frame, arena, status);
}

bool ask_run(struct session *session, struct run *run) {
    struct run_description description;
    if (!ask(session, MESSAGE_GET_RUN, NULL, MESSAGE_RUN, &session->arena, &description)) {
        return false;
    }
    *run = description.run;
    return true;
}

bool ask_version(struct session *session, uint32_t number, struct version *version) {
    struct version_request request = {.number = number};
    return ask(session, MESSAGE_GET_VERSION, &request, MESSAGE_VERSION, &session->arena, version);
}

bool ask_journal(struct session *session, uint64_t digest, struct slice *bytes) {
    struct journal_request request = {.journal = digest};
    struct read_reply reply = {0};
    if (digest != JOURNAL_EMPTY &&
        !ask(session, MESSAGE_GET_JOURNAL, &request, MESSAGE_BYTES, &session->arena, &reply)) {
        return false;
    }
    *bytes = reply.bytes;
    return true;
}

bool ask_events(struct session *session, const struct events_request *request, struct arena *arena,
                struct event_status_list *events) {
    struct events_reply reply;
    if (!ask(session, MESSAGE_GET_EVENTS, request, MESSAGE_EVENTS, arena, &reply)) return false;
    *events = reply.events;
    return true;
}

bool ask_lines(struct session *session, struct read_request *request, struct slice *lines) {
    struct frame frame;
    struct read_reply reply;
    if (!exchange(session, MESSAGE_READ, request, MESSAGE_BYTES, &frame)) return false;
    if (!message_borrow(&frame, &session->arena, &reply, &session->err)) {
        return session_fail(session);
    }
    *lines = reply.bytes;
    const char *newline = lines->size ? memrchr(lines->data, '\n', lines->size) : NULL;
    if (newline) lines->size = (size_t)(newline - lines->data) + 1;
    request->offset += lines->size;
    return true;
}
