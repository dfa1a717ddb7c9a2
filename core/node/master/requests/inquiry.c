/* An *inquiry* is one client's code on its way to some nodes, and their answers on the way back. */
#include "core/node/master/private.h"
#include "storage/stores/run_folder.h"

enum { PRINTED_BATCH_BYTES = 1 << 20, PRINTED_LIMIT_BYTES = 64 << 20 };

enum part_state { PART_WAITING, PART_RUNNING, PART_DONE };

struct inquiry_part {
    struct inquiry *inquiry;
    struct member *member;
    enum part_state state;
    struct evaluation evaluation;
    struct buffer printed; /* Since the last reply. */
};
DEFINE_LIST(inquiry_part_list, struct inquiry_part);

struct inquiry {
    struct arena arena;
    struct eval_request request;
    bool is_run_wide;
    struct inquiry_part_list parts; /* In order of worker. */
    size_t printed_bytes;
};

static bool is_word(struct slice text, const char *word) {
    return slice_equal(text, slice_of_text(word));
}

static struct slice take_name(const char **names) {
    struct slice name = {*names + strspn(*names, ", "), 0};
    name.size = strcspn(name.data, ", ");
    *names = name.data + name.size;
    return name;
}

/* `chosen` has a place for each node. */
static bool choose_nodes(struct master *master, const char *names, bool *chosen, bool *names_worker,
                         struct error *err) {
    for (struct slice name; (name = take_name(&names)).size > 0;) {
        if (is_word(name, "all") || is_word(name, "workers")) {
            for (uint32_t number = 1; number <= master->standing.worker_count; number++) {
                chosen[number] |= crew_counts(crew_member(master, number));
            }
            chosen[HOME_WORKER] |= is_word(name, "all");
            continue;
        }
        const struct member *member = crew_find(master, name, err);
        if (!member) return false;
        chosen[member->number] = true;
        *names_worker |= member->number != HOME_WORKER;
    }
    return true;
}

bool inquiry_begin(struct client *client, const void *message, struct error *err) {
    const struct eval_request *request = message;
    struct master *master = client->master;
    uint32_t node_count = master->standing.worker_count + 1;
    bool *chosen = arena_zeroed(&master->scratch, node_count, sizeof *chosen);
    bool names_worker = false;
    if (!choose_nodes(master, request->nodes, chosen, &names_worker, err)) return false;
    if (!memchr(chosen, true, node_count)) {
        if (strstr(request->nodes, "workers")) return error_set(err, "the run has no workers now");
        chosen[HOME_WORKER] = true;
    }

    inquiry_end(client);
    struct inquiry *inquiry = client->inquiry = memory_zeroed(1, sizeof *inquiry);
    schema_copy(&eval_request_schema, request, &inquiry->arena, &inquiry->request);
    inquiry->is_run_wide = !names_worker;
    for (uint32_t number = 0; number < node_count; number++) {
        if (!chosen[number]) continue;
        struct inquiry_part part = {.inquiry = inquiry, .member = crew_member(master, number)};
        crew_lend(part.member);
        LIST_PUSH_IN(&inquiry->arena, &inquiry->parts, part);
    }
    return client_accept(client, "%s", "");
}

static void fail(struct inquiry_part *part, const char *reason) {
    part->state = PART_DONE;
    part->evaluation.failed = true;
    part->evaluation.text = slice_of_text(reason);
}

static void start(struct master *master, struct inquiry_part *part) {
    struct member *member = part->member;
    struct blob memory = {0};
    struct error err;
    if (run_store_has(master->store, TABLE_MEMORIES, member->number) &&
        !run_store_borrow(master->store, TABLE_MEMORIES, member->number, &master->scratch, &memory,
                          &err)) {
        master_break(master, &err);
        return;
    }
    struct evaluation_order order = {
        .code = part->inquiry->request.code,
        .question = part->inquiry->request.question,
        .node = member->name,
        .is_run_wide = part->inquiry->is_run_wide,
        .master_address = master_path(master, RUN_FOLDER_SOCKET),
        .version = *master_version(master),
        .settings = settings_to_send(master),
        .memory = memory.bytes,
    };
    link_send(member->link, MESSAGE_EVALUATE, &order);
    member->is_evaluating = true;
    member->part = part;
    part->state = PART_RUNNING;
}

void inquiry_advance(struct master *master) {
    struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (!client->inquiry) continue;
        LIST_EACH (part, &client->inquiry->parts) {
            if (part->state != PART_WAITING || part->member->is_evaluating) continue;
            if (member_is_ready(part->member)) {
                start(master, part);
            } else if (!part->member->is_lent) {
                fail(part, master->crew_trouble);
            }
        }
    }
}

void inquiry_take_printed(struct member *member, struct slice text) {
    struct inquiry_part *part = member->part;
    if (!part || part->inquiry->printed_bytes >= PRINTED_LIMIT_BYTES) return;
    text = secrets_mask(&member->master->secrets, text, &member->master->scratch);
    buffer_append_slice(&part->printed, text);
    part->inquiry->printed_bytes += text.size;
    if (part->inquiry->printed_bytes < PRINTED_LIMIT_BYTES) return;
    buffer_append_text(&part->printed, "... some lines are left out, having come too fast\n");
}

void inquiry_take_evaluation(struct member *member, const struct evaluation *given) {
    struct master *master = member->master;
    struct inquiry_part *part = member->part;
    member->is_evaluating = false;
    member->part = NULL;
    if (given->memory.size > 0 && !master->breakage) {
        run_store_put(master->store, TABLE_MEMORIES, member->number, &(struct blob){given->memory});
    }
    if (!part) return;
    part->state = PART_DONE;
    part->evaluation = *given;
    part->evaluation.memory = (struct slice){0};
    schema_copy(&evaluation_schema, &part->evaluation, &part->inquiry->arena, &part->evaluation);
}

static void interrupt(struct inquiry *inquiry) {
    LIST_EACH (part, &inquiry->parts) {
        if (part->state == PART_WAITING) fail(part, "interrupted");
        if (part->state == PART_RUNNING) link_send(part->member->link, MESSAGE_STOP_EVAL, NULL);
    }
}

bool inquiry_await(struct client *client, const void *message, struct error *err) {
    const struct outcomes_request *request = message;
    if (!client->inquiry) return error_set(err, "nothing is being evaluated");
    if (request->interrupts) interrupt(client->inquiry);
    client_wait(client, WAITS_FOR_OUTCOMES, request->wait_ms, "");
    return true;
}

static bool is_complete(const struct inquiry *inquiry) {
    LIST_EACH (part, &inquiry->parts) {
        if (part->state != PART_DONE) return false;
    }
    return true;
}

bool inquiry_has_news(const struct client *client) {
    return client->inquiry->printed_bytes >= PRINTED_BATCH_BYTES || is_complete(client->inquiry);
}

void inquiry_report(struct client *client) {
    struct inquiry *inquiry = client->inquiry;
    struct outcomes_reply reply = {.is_complete = is_complete(inquiry)};
    LIST_EACH (part, &inquiry->parts) {
        struct evaluation evaluation =
            reply.is_complete ? part->evaluation : (struct evaluation){0};
        evaluation.node = part->member->name;
        evaluation.printed = buffer_slice(&part->printed);
        LIST_PUSH_IN(&client->master->scratch, &reply.evaluations, evaluation);
        part->printed.size = 0;
    }
    inquiry->printed_bytes = 0;
    client_reply(client, MESSAGE_OUTCOMES, &reply);
    if (reply.is_complete) inquiry_end(client);
}

void inquiry_end(struct client *client) {
    struct inquiry *inquiry = client->inquiry;
    if (!inquiry) return;
    interrupt(inquiry);
    LIST_EACH (part, &inquiry->parts) {
        if (part->state == PART_RUNNING) part->member->part = NULL;
        buffer_free(&part->printed);
    }
    arena_free(&inquiry->arena);
    free(inquiry);
    client->inquiry = NULL;
}
