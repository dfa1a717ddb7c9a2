/* Gives a replay the input of a task, so that the developer's machine needs none of its own. */
#include "core/node/master/private.h"
#include "core/task/source/source.h"

enum { PAGE_BYTES = 1 << 20 };

static bool check_split(const struct master *master, uint32_t phase, uint32_t split,
                        struct error *err) {
    return (phase_runs_job(phase) && split < sched_accounts(master->sched, phase).splits) ||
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

static bool read_page(struct source *source, struct buffer *page, struct lines_reply *reply,
                      struct error *err) {
    if (!source->skip(source, reply->next, err)) return false;
    while (page->size < PAGE_BYTES) {
        struct source_record record;
        uint64_t filtered;
        enum source_outcome outcome = source->next(source, UINT64_MAX, &record, &filtered, err);
        if (outcome == SOURCE_FAILED) return false;
        reply->is_last = outcome == SOURCE_END;
        if (reply->is_last) break;
        struct parked_record parked = source_record_to_park(&record, NULL);
        parked_append(page, &parked);
        reply->next = record.ordinal + 1;
    }
    reply->records = buffer_slice(page);
    return true;
}

bool supply_lines(struct client *client, const void *message, struct error *err) {
    const struct lines_request *request = message;
    struct master *master = client->master;
    struct attempt attempt = {.task = {FIRST_PHASE, request->split, 0},
                              .version = master->versions.count};
    struct assignment task;
    if (!check_split(master, FIRST_PHASE, request->split, err) ||
        !assignment_make(master, &attempt, &master->scratch, &task, err)) {
        return false;
    }
    if (!assignment_reads_files(&task)) return error_set(err, "the run no longer reads files");
    struct source *source = source_open(&task, NULL, 0);
    struct lines_reply reply = {.next = request->first};
    struct buffer page = {0};
    bool ok = read_page(source, &page, &reply, err);
    if (ok) link_send(client->link, MESSAGE_LINES, &reply);
    buffer_free(&page);
    source->close(source);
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
    client->fetch.holder =
        keeping_holder(client->master, client->fetch.name.output, client->fetch.holder);
    if (client->fetch.holder > client->master->standing.worker_count) {
        return error_set(err, "this run has had no worker %u", client->fetch.holder);
    }
    crew_lend(crew_member(client->master, client->fetch.holder));
    client->wait = WAITS_FOR_HOLDER;
    return true;
}

/* It may have moved while the client waited. */
static void follow_output(struct client *client) {
    struct fetch_request *fetch = &client->fetch;
    uint32_t holder = keeping_holder(client->master, fetch->name.output, fetch->holder);
    if (holder == fetch->holder) return;
    fetch->holder = holder;
    crew_lend(crew_member(client->master, holder));
}

void supply_advance(struct master *master) {
    struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->wait != WAITS_FOR_HOLDER) continue;
        follow_output(client);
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

void supply_take_chunk(struct member *member, const struct chunk *chunk) {
    struct client *client;
    TAILQ_FOREACH(client, &member->master->clients, among_clients) {
        if (!awaits(client, member) || !chunk_names_equal(client->fetch.name, chunk->name))
            continue;
        if (chunk->bytes.size == 0 &&
            keeping_holder(member->master, chunk->name.output, member->number) != member->number) {
            client->wait = WAITS_FOR_HOLDER;
        } else {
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
