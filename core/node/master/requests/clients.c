#include "core/base/clock.h"
#include "core/node/master/private.h"

#include <stdarg.h>
#include <unistd.h>

static request_handler *const HANDLERS[256] = {
    [MESSAGE_FOLLOW] = control_follow,
    [MESSAGE_UNFOLLOW] = control_unfollow,
    [MESSAGE_PAUSE] = control_pause,
    [MESSAGE_CANCEL] = control_cancel,
    [MESSAGE_LEAVE] = control_leave,
    [MESSAGE_GET_STATUS] = answer_status,
    [MESSAGE_GET_RUN] = answer_run,
    [MESSAGE_GET_EVENTS] = answer_events,
    [MESSAGE_GET_INCIDENTS] = answer_incidents,
    [MESSAGE_GET_VERSION] = answer_version,
    [MESSAGE_READ] = answer_read,
    [MESSAGE_PATCH] = repair_patch,
    [MESSAGE_RETRY] = repair_retry,
    [MESSAGE_SKIP] = repair_skip,
    [MESSAGE_CORRECT] = repair_correct,
    [MESSAGE_GET_JOURNAL] = evidence_journal,
    [MESSAGE_GET_SAMPLES] = evidence_samples,
    [MESSAGE_GET_TASK] = supply_task,
    [MESSAGE_GET_LINES] = supply_lines,
    [MESSAGE_SHOW_RECORD] = supply_record,
    [MESSAGE_FETCH_CHUNK] = supply_chunk,
    [MESSAGE_GET_PIECE] = pieces_serve,
    [MESSAGE_SET_BREAK] = breaks_set,
    [MESSAGE_CLEAR_BREAK] = breaks_clear,
    [MESSAGE_GET_BREAKS] = breaks_list,
    [MESSAGE_RELEASE] = breaks_release,
    [MESSAGE_PROBE_TASK] = breaks_probe,
    [MESSAGE_EVAL] = inquiry_begin,
    [MESSAGE_GET_OUTCOMES] = inquiry_await,
    [MESSAGE_GET_PERMIT] = permits_answer,
    [MESSAGE_CONFIGURE] = settings_change,
    [MESSAGE_SET_SECRETS] = keyring_add,
};

static void forget(struct client *client) {
    inquiry_end(client);
    pieces_forget(client);
    LIST_EACH (member, &client->master->crew) {
        if ((*member)->prober == client) (*member)->prober = NULL;
    }
    TAILQ_REMOVE(&client->master->clients, client, among_clients);
    free(client->note);
    free(client);
}

void client_reply(struct client *client, enum message_kind kind, const void *message) {
    link_send(client->link, kind, message);
    client->wait = WAITS_FOR_NOTHING;
}

void client_wait(struct client *client, enum client_wait wait, uint64_t wait_ms, const char *note) {
    client->wait = wait;
    client->deadline_ms = clock_steady_ms() + wait_ms;
    free(client->note);
    client->note = memory_copy_text(note);
}

bool client_accept(struct client *client, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_format_list(format, arguments);
    va_end(arguments);
    client_wait(client, WAITS_FOR_COMMIT, 0, text);
    free(text);
    return true;
}

/* For a connection whose first message shows that it is no client's. */
static bool pass_on(struct master *master, struct link *link, enum message_kind kind,
                    const void *message) {
    switch (kind) {
    case MESSAGE_JOIN: return children_admit(master, link, message);
    case MESSAGE_ARRIVE: guests_receive(master, link, message); return true;
    case MESSAGE_GET_CHUNK:
        return children_serve_at_home(master, link, *(const struct chunk_name *)message);
    default: return queries_take(master, link, kind, message);
    }
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct client *client = owner;
    struct master *master = client->master;
    if (!client->has_spoken && pass_on(master, client->link, frame->kind, message)) {
        forget(client);
        return true;
    }
    if (!HANDLERS[frame->kind]) return false;
    client->has_spoken = true;
    if (!master->is_detached) master->stays_until_ms = 0;
    struct error err;
    if (frame->kind != MESSAGE_LEAVE && master->breakage) {
        client_wait(client, WAITS_FOR_COMMIT, 0, "");
    } else if (!HANDLERS[frame->kind](client, message, &err)) {
        link_send(client->link, MESSAGE_REFUSED, &(struct notice){err.message});
    }
    return true;
}

static void on_end(void *owner) {
    forget(owner);
}

static const struct link_handlers LINK_HANDLERS = {on_message, on_end};

static void add(struct master *master, struct link *link) {
    struct client *client = memory_zeroed(1, sizeof *client);
    client->master = master;
    client->link = link;
    link_hand_over(link, &LINK_HANDLERS, client);
    link_throttle(link);
    TAILQ_INSERT_TAIL(&master->clients, client, among_clients);
}

void clients_accept(void *owner, int descriptor) {
    struct master *master = owner;
    add(master, link_adopt(&master->loop, descriptor, true, &LINK_HANDLERS, NULL));
}

void clients_welcome(struct master *master, struct wire *wire, const struct hello *hello) {
    add(master, link_welcome(wire, hello, &LINK_HANDLERS, NULL));
}

static bool is_due(const struct client *client, uint64_t now_ms) {
    const struct master *master = client->master;
    if (now_ms >= client->deadline_ms) return true;
    if (client->wait == WAITS_FOR_QUIET) return sched_open_attempt_count(master->sched) == 0;
    if (client->wait == WAITS_FOR_SAMPLES) return evidence_has_come(client);
    if (client->wait == WAITS_FOR_OUTCOMES) return inquiry_has_news(client);
    return strcmp(course_state(master), client->note) != 0;
}

bool clients_any_is_due(const struct master *master, uint64_t now_ms) {
    const struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->wait == WAITS_FOR_NOTHING) continue;
        if (client->wait != WAITS_FOR_CHANGE || is_due(client, now_ms)) return true;
    }
    return false;
}

static void answer(struct client *client) {
    struct master *master = client->master;
    if (client->wait == WAITS_FOR_CHANGE) {
        struct run_status status = status_of_run(master, &master->scratch);
        client_reply(client, MESSAGE_STATUS, &status);
    } else if (client->wait == WAITS_FOR_SAMPLES) {
        evidence_report(client);
    } else if (client->wait == WAITS_FOR_OUTCOMES) {
        inquiry_report(client);
    } else {
        client_reply(client, MESSAGE_ACCEPTED, &(struct notice){client->note});
    }
}

void clients_answer_waiting(struct master *master, uint64_t now_ms) {
    struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->wait == WAITS_FOR_NOTHING || client->wait == WAITS_TO_LEAVE) continue;
        if (master->breakage) {
            client_reply(client, MESSAGE_BROKEN, &(struct notice){master->breakage});
        } else if (client_waits_for_worker(client)) {
            continue;
        } else if (is_due(client, now_ms)) {
            answer(client);
        } else {
            master_wake_by(master, client->deadline_ms);
        }
    }
}

bool clients_any_follows(const struct master *master) {
    const struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->follows) return true;
    }
    return false;
}

/* One that has not spoken counts: it has been greeted, and takes the master to be there. */
bool clients_any_stays(const struct master *master) {
    const struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->wait != WAITS_TO_LEAVE && !client->is_courier) return true;
    }
    return false;
}

/* A client that leaves last sees the master out. While an --on-event command runs, that falls to
 * the client that started the master, since any other may be the command itself. */
void clients_bid_farewell(struct master *master, bool master_stays) {
    bool alarm_runs = !TAILQ_EMPTY(&master->alarms) && !master->is_detached;
    bool any_other_speaks = false;
    struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->has_spoken && !client->is_courier && client->wait != WAITS_TO_LEAVE)
            any_other_speaks = true;
    }
    master_stays =
        master_stays && (any_other_speaks || master->is_detached || leases_need_master(master));
    for (struct client *next = TAILQ_FIRST(&master->clients); (client = next);) {
        next = TAILQ_NEXT(client, among_clients);
        if (client->wait != WAITS_TO_LEAVE) continue;
        bool is_parent = link_peer_pid(client->link) == (uint32_t)getppid();
        if (alarm_runs ? is_parent : !master_stays && TAILQ_EMPTY(&master->alarms)) continue;
        link_send(client->link, MESSAGE_FAREWELL, NULL);
        link_close(client->link);
        forget(client);
    }
}

void clients_close(struct master *master) {
    for (struct client *next = TAILQ_FIRST(&master->clients), *client; (client = next);) {
        next = TAILQ_NEXT(client, among_clients);
        link_close_at_exit(client->link);
        forget(client);
    }
}
