/* Each executor counts hits by itself, so together they may pass a breakpoint's limit. The master
 * drops those hits, and lets their tasks go on. */
#include "core/base/text.h"
#include "core/node/master/private.h"

enum { BREAKPOINT_LIMIT = 1000 };

static struct breakpoint *add_breakpoint(struct master *master, struct breakpoint breakpoint) {
    breakpoint.id = ++master->standing.last_breakpoint;
    breakpoint.hits = 0;
    ledger_save_standing(master);
    return breakpoints_add(&master->breakpoints, master->store, &breakpoint);
}

bool breaks_set(struct client *client, const void *message, struct error *err) {
    struct master *master = client->master;
    if (master->breakpoints.all.count >= BREAKPOINT_LIMIT) {
        return error_set(err, "a run has at most %s breakpoints; remove some with --delete",
                         text_count(BREAKPOINT_LIMIT).text);
    }
    const struct breakpoint *added = add_breakpoint(master, *(const struct breakpoint *)message);
    log_note("B%u set at %s:%u", added->id, added->file, added->line);
    work_refresh(master);
    return client_accept(client, "B%u", added->id);
}

bool breaks_clear(struct client *client, const void *message, struct error *err) {
    struct master *master = client->master;
    uint32_t id = ((const struct clear_request *)message)->breakpoint;
    size_t count = breakpoints_remove(&master->breakpoints, master->store, id);
    if (id && count == 0) {
        return error_set(err, "this run has no breakpoint B%u; darn break lists those it has", id);
    }
    if (count) log_note("removed %s", text_counted(count, "breakpoint").text);
    work_refresh(master);
    return client_accept(client, "removed %s", text_counted(count, "breakpoint").text);
}

bool breaks_list(struct client *client, const void *message, struct error *err) {
    (void)message, (void)err;
    link_send(client->link, MESSAGE_BREAKS,
              &(struct breakpoints_reply){client->master->breakpoints.all});
    return true;
}

/* False if the hit came too late to count. */
static bool count_hit(struct master *master, const struct breakpoint *meant) {
    struct breakpoint *breakpoint = breakpoints_find(&master->breakpoints, meant);
    if (!breakpoint && meant->id == 0) breakpoint = add_breakpoint(master, *meant);
    if (!breakpoint || breakpoint_is_retired(breakpoint)) return false;
    breakpoint->hits++;
    run_store_put(master->store, TABLE_BREAKPOINTS, breakpoint->id, breakpoint);
    if (breakpoint_is_retired(breakpoint)) {
        log_note("B%u retires after %s", breakpoint->id,
                 text_counted(breakpoint->hits, "hit").text);
        work_refresh(master);
    }
    return true;
}

static struct incident incident_of(struct master *master, const struct attempt *attempt,
                                   const struct hit *hit) {
    struct incident incident = {
        .phase = attempt->task.phase,
        .split = attempt->task.split,
        .batch = attempt->task.batch,
        .begin = attempt->begin,
        .version = attempt->version,
        .journal = attempt->id,
        .record = hit->record,
        .halt = hit->halt,
        .pass = hit->pass,
    };
    struct run_view view = ledger_view(master);
    struct slice unread = hit->record;
    struct parked_record record;
    if (parked_take(&unread, &record)) {
        incident.shown = walk_show_record(&view, &attempt->task, &record, &master->scratch);
    }
    incident.shown.message = hit->halt.message;
    return incident;
}

static void enter_hit(struct member *member, const struct attempt *attempt, const struct hit *hit) {
    struct master *master = member->master;
    bool is_news = false;
    const struct event *event =
        hit->is_captured
            ? event_book_enter(&master->book, master->store, attempt->task.phase, attempt->version,
                               &hit->halt, &is_news)
            : event_book_match(&master->book, attempt->task.phase, hit->halt.signature);
    if (!event) return;
    chronicle_event(member, attempt, event->id, 1);
    if (hit->is_captured &&
        (hit->breakpoint.pauses || event->captured_hits < CAPTURED_HITS_AN_EVENT)) {
        struct incident incident = incident_of(master, attempt, hit);
        uint64_t row = event_book_add_hit(&master->book, master->store, event->id, &incident);
        if (hit->breakpoint.pauses) member->pause = (struct pause){event->id, row, member->name};
    } else {
        event_book_add_hit(&master->book, master->store, event->id, NULL);
    }
    master->event_revision++;
    if (is_news) alarm_raise(master, event->id);
}

void breaks_take_hit(struct member *member, const struct hit *hit) {
    struct master *master = member->master;
    const struct attempt *attempt = member_attempt(member);
    if (master->breakage || !attempt || attempt->id != hit->attempt) return;
    if (hit->journal.size > 0) {
        run_store_put(master->store, TABLE_JOURNALS, attempt->id, &(struct blob){hit->journal});
    }
    member->has_hit |= hit->is_captured;
    if (hit->breakpoint.pauses && !member->prober) member->pause = (struct pause){0};
    /* Its task may belong to a plan that has been replaced. */
    if (attempt->version < master->planned_version) return;
    if (count_hit(master, &hit->breakpoint) && !*hit->breakpoint.log) {
        enter_hit(member, attempt, hit);
    }
}

static void release(struct member *member) {
    link_send(member->link, MESSAGE_PROBE, &(struct probe){.verb = PROBE_CONTINUE});
    member->is_stopped = false;
    member->master->event_revision++;
}

void breaks_take_sight(struct member *member, const struct sight *sight) {
    member->master->event_revision += member->is_stopped != sight->is_stopped;
    member->is_stopped = sight->is_stopped;
    if (member->prober) client_reply(member->prober, MESSAGE_SIGHT, sight);
    member->prober = NULL;
    if (member->is_stopped && !member->pause.event) release(member);
}

bool breaks_release(struct client *client, const void *message, struct error *err) {
    uint32_t event = ((const struct release_request *)message)->event;
    size_t count = 0;
    if (event && !event_book_check(&client->master->book, event, err)) return false;
    LIST_EACH (member, &client->master->crew) {
        if (!(*member)->is_stopped || (event && (*member)->pause.event != event)) continue;
        release(*member);
        count++;
    }
    if (count > 0) return client_accept(client, "released %s", text_counted(count, "task").text);
    if (!event) return client_accept(client, "%s", "");
    return error_set(err, "no task waits at E%u; darn status shows what each worker does", event);
}

bool breaks_probe(struct client *client, const void *message, struct error *err) {
    const struct probe_request *request = message;
    struct member *member = crew_find(client->master, slice_of_text(request->node), err);
    if (!member) return false;
    if (!member_is_ready(member) || !member_attempt(member)) {
        return error_set(err, "%s is running no task", member->name);
    }
    if (member->prober)
        return error_set(err, "%s is answering someone else; try again", member->name);
    member->prober = client;
    client->wait = WAITS_FOR_SIGHT;
    link_send(member->link, MESSAGE_PROBE, &request->probe);
    return true;
}
