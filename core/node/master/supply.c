/* Gives a replay the input of a task, so that the developer's machine needs none of its own. */
#include "core/node/master/private.h"
#include "storage/lines.h"

enum { PAGE_BYTES = 1 << 20 };

static bool check_split(const struct master *master, enum phase phase, uint32_t split,
                        struct error *err) {
    return (phase < PHASE_OUTPUT && split < sched_accounts(master->sched, phase).splits) ||
           error_set(err, "the run has been planned anew, and no longer has that task");
}

bool supply_task(struct client *client, const void *message, struct error *err) {
    const struct task_request *request = message;
    struct master *master = client->master;
    if (!check_split(master, request->phase, request->split, err)) return false;
    if (request->version > master->versions.count) {
        return error_set(err, "this run has no v%u", request->version);
    }
    if (request->batch && !run_store_has(master->store, TABLE_PARKED, request->batch)) {
        return error_set(err, "that task has begun again, and its retried records are gone");
    }
    struct attempt attempt = {
        .task = {request->phase, request->split, request->batch},
        .version = request->version ?: master->versions.count,
        .end = SCHED_TASK_END,
    };
    struct assignment task;
    if (!assignment_make(master, &attempt, &master->scratch, &task, err)) return false;
    link_send(client->link, MESSAGE_TASK, &task);
    return true;
}

static bool read_page(struct lines *lines, struct buffer *page, struct lines_reply *reply,
                      struct error *err) {
    if (!lines_skip(lines, reply->next, err)) return false;
    while (page->size < PAGE_BYTES && !reply->is_last) {
        struct line line;
        uint64_t filtered;
        enum lines_outcome outcome = lines_next(lines, UINT64_MAX, &line, &filtered, err);
        if (outcome == LINES_FAILED) return false;
        reply->next += filtered;
        reply->is_last = outcome == LINES_END;
        if (reply->is_last) break;
        parked_append(page, &(struct parked_record){.ordinal = reply->next++,
                                                    .place = line.place,
                                                    .bytes = line.text,
                                                    .is_cut_short = line.too_long});
    }
    reply->records = buffer_slice(page);
    return true;
}

bool supply_lines(struct client *client, const void *message, struct error *err) {
    const struct lines_request *request = message;
    const struct master *master = client->master;
    const struct job_shape *shape = &master_version(master)->shape;
    if (!check_split(master, PHASE_MAP, request->split, err)) return false;
    if (shape->input != INPUT_LINES) return error_set(err, "the run no longer reads lines");
    const struct input_plan *plan = &master->input.plan;
    const struct split *part = &plan->splits.items[request->split];
    struct lines *lines = lines_open(part, &plan->files.items[part->first_file], shape->contains);
    struct lines_reply reply = {.next = request->first};
    struct buffer page = {0};
    bool ok = read_page(lines, &page, &reply, err);
    if (ok) link_send(client->link, MESSAGE_LINES, &reply);
    buffer_free(&page);
    lines_close(lines);
    return ok;
}

bool supply_record(struct client *client, const void *message, struct error *err) {
    const struct show_request *request = message;
    struct master *master = client->master;
    struct slice unread = request->record;
    struct parked_record record;
    if (!check_split(master, request->phase, request->split, err)) return false;
    if (!parked_take(&unread, &record) ||
        (record.place.file > 0 && record.place.file >= master->input.plan.files.count)) {
        return error_set(err, "that is no record of this run");
    }
    struct run_view view = ledger_view(master);
    struct task_name task = {request->phase, request->split, 0};
    struct event_record shown = walk_show_record(&view, &task, &record, &master->scratch);
    link_send(client->link, MESSAGE_RECORD, &shown);
    return true;
}

bool supply_chunk(struct client *client, const void *message, struct error *err) {
    client->fetch = *(const struct fetch_request *)message;
    if (client->fetch.holder > client->master->standing.worker_count) {
        return error_set(err, "this run has had no worker w%u", client->fetch.holder);
    }
    crew_lend(crew_member(client->master, client->fetch.holder));
    client->wait = WAITS_FOR_HOLDER;
    return true;
}

void supply_advance(struct master *master) {
    struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->wait != WAITS_FOR_HOLDER) continue;
        struct member *holder = crew_member(master, client->fetch.holder);
        if (member_is_ready(holder)) {
            link_send(holder->link, MESSAGE_GET_CHUNK, &client->fetch.name);
            client->wait = WAITS_FOR_CHUNK;
        } else if (!holder->is_lent) {
            client_reply(client, MESSAGE_REFUSED, &(struct notice){master->crew_trouble});
        }
    }
}

static bool awaits(const struct client *client, const struct member *member) {
    return client->wait == WAITS_FOR_CHUNK && client->fetch.holder == member->number;
}

static bool is_same_chunk(struct chunk_name one, struct chunk_name other) {
    return one.output == other.output && one.run == other.run && one.partition == other.partition &&
           one.index == other.index;
}

void supply_take_chunk(struct member *member, const struct chunk *chunk) {
    struct client *client;
    TAILQ_FOREACH(client, &member->master->clients, among_clients) {
        if (awaits(client, member) && is_same_chunk(client->fetch.name, chunk->name)) {
            client_reply(client, MESSAGE_CHUNK, chunk);
        }
    }
}

void supply_lose(struct member *member) {
    struct client *client;
    TAILQ_FOREACH(client, &member->master->clients, among_clients) {
        if (awaits(client, member)) client->wait = WAITS_FOR_HOLDER;
    }
}
