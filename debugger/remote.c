#include "debugger/remote.h"

#include "core/base/memory.h"
#include "lua/journal/question.h"

enum { ANSWER_WAIT_MS = 1000 };

/* A merge that has too many runs for its budget spills, and a replay may not write to a worker. */
static const size_t MERGE_BUDGET_BYTES = (size_t)16 << 30;

struct remote {
    /* The lines that the file has before the split last asked about. */
    struct {
        bool is_known;
        uint32_t split;
        uint64_t count;
    } lines_before;
    struct channel *channel;
    struct depot depot;
    struct journal_oracle oracle, zone_oracle;
    struct arena chunk_arena;
};

bool remote_ask(struct remote *remote, enum message_kind kind, const void *request,
                enum message_kind reply_kind, struct arena *arena, void *reply, struct error *err) {
    struct frame frame;
    if (!channel_send(remote->channel, kind, request, err) ||
        !channel_receive(remote->channel, &frame, err)) {
        return error_prefix(err, "lost the run's master");
    }
    if (frame.kind == reply_kind) return message_decode(&frame, arena, reply, err);
    if (frame.kind != MESSAGE_REFUSED && frame.kind != MESSAGE_BROKEN) {
        return error_set(err, "the master answered with %s", message_name(frame.kind));
    }
    struct notice notice;
    return message_decode(&frame, arena, &notice, err) && error_set(err, "%s", notice.text);
}

static bool get_chunk(struct depot *depot, uint32_t holder, struct chunk_name name,
                      struct slice *bytes, struct error *err) {
    struct remote *remote = CONTAINER_OF(depot, struct remote, depot);
    struct chunk chunk;
    arena_reset(&remote->chunk_arena);
    if (!remote_ask(remote, MESSAGE_FETCH_CHUNK, &(struct fetch_request){holder, name},
                    MESSAGE_CHUNK, &remote->chunk_arena, &chunk, err)) {
        return false;
    }
    *bytes = chunk.bytes;
    return bytes->size > 0 || error_set(err, "the workers no longer have that partition");
}

static bool refuse_put(struct depot *depot, struct chunk_name name, struct slice bytes,
                       struct error *err) {
    (void)depot, (void)name, (void)bytes;
    return error_set(err, "that partition is in too many pieces to be read from here");
}

static void ignore_rejection(struct depot *depot, uint64_t output) {
    (void)depot, (void)output;
}

static void ignore_drop(struct depot *depot, uint64_t output, uint32_t run) {
    (void)depot, (void)output, (void)run;
}

static bool await_answer(struct remote *remote, struct arena *arena, struct buffer *answer,
                         struct error *err) {
    struct outcomes_reply outcomes = {0};
    while (!outcomes.is_complete) {
        if (!remote_ask(remote, MESSAGE_GET_OUTCOMES,
                        &(struct outcomes_request){ANSWER_WAIT_MS, false}, MESSAGE_OUTCOMES, arena,
                        &outcomes, err)) {
            return false;
        }
    }
    const struct evaluation *evaluation = &outcomes.evaluations.items[0];
    if (evaluation->failed) return error_set(err, "%s", evaluation->text.data);
    buffer_append_slice(answer, evaluation->text);
    return true;
}

static bool ask_node(struct journal_oracle *oracle, struct slice question, struct buffer *answer,
                     struct error *err) {
    struct remote *remote = CONTAINER_OF(oracle, struct remote, oracle);
    struct arena arena = {0};
    struct notice notice;
    struct eval_request request = {.nodes = "master", .question = question};
    bool ok = remote_ask(remote, MESSAGE_EVAL, &request, MESSAGE_ACCEPTED, &arena, &notice, err) &&
              await_answer(remote, &arena, answer, err);
    arena_free(&arena);
    return ok;
}

/* A refusal without a reason leaves it to the journal to say what it lacks. */
static bool ask_node_for_zone(struct journal_oracle *oracle, struct slice question,
                              struct buffer *answer, struct error *err) {
    struct remote *remote = CONTAINER_OF(oracle, struct remote, zone_oracle);
    struct question decoded;
    err->message[0] = '\0';
    return question_decode(question, &decoded) && decoded.topic == TOPIC_ZONE &&
           ask_node(&remote->oracle, question, answer, err);
}

struct remote *remote_open(const char *master_address, struct error *err) {
    bool absent;
    struct channel *channel = channel_connect(master_address, &absent, err);
    if (!channel) return NULL;
    struct remote *remote = memory_zeroed(1, sizeof *remote);
    remote->channel = channel;
    remote->depot = (struct depot){refuse_put, get_chunk, ignore_rejection, ignore_drop, NULL};
    remote->oracle.ask = ask_node;
    remote->zone_oracle.ask = ask_node_for_zone;
    return remote;
}

void remote_close(struct remote *remote) {
    if (!remote) return;
    channel_close(remote->channel);
    arena_free(&remote->chunk_arena);
    free(remote);
}

struct journal_oracle *remote_oracle(struct remote *remote) {
    return &remote->oracle;
}

struct journal_oracle *remote_zone_oracle(struct remote *remote) {
    return &remote->zone_oracle;
}

struct paged_lines {
    struct source source;
    struct remote *remote;
    const struct assignment *task;
    uint64_t next_ordinal;
    struct lines_reply page; /* Its records are those not yet read. */
    struct arena arena;
};

static enum source_outcome next_line(struct source *source, uint64_t limit,
                                     struct source_record *record, uint64_t *filtered,
                                     struct error *err) {
    (void)limit;
    struct paged_lines *self = CONTAINER_OF(source, struct paged_lines, source);
    struct parked_record line;
    *filtered = 0;
    for (;;) {
        while (parked_take(&self->page.records, &line)) {
            if (line.ordinal < self->next_ordinal) continue;
            self->next_ordinal = line.ordinal + 1;
            *record = source_record_of_parked(self->task, &line);
            return SOURCE_RECORD;
        }
        if (self->page.is_last) return SOURCE_END;
        if (self->next_ordinal < self->page.next) self->next_ordinal = self->page.next;
        arena_reset(&self->arena);
        if (!remote_ask(self->remote, MESSAGE_GET_LINES,
                        &(struct lines_request){self->task->split, self->next_ordinal},
                        MESSAGE_LINES, &self->arena, &self->page, err)) {
            self->page = (struct lines_reply){0};
            return SOURCE_FAILED;
        }
    }
}

static bool skip_lines(struct source *source, uint64_t count, struct error *err) {
    (void)err;
    CONTAINER_OF(source, struct paged_lines, source)->next_ordinal += count;
    return true;
}

static double fraction_of_lines(const struct source *source) {
    return CONTAINER_OF(source, struct paged_lines, source)->page.is_last;
}

static void close_lines(struct source *source) {
    struct paged_lines *self = CONTAINER_OF(source, struct paged_lines, source);
    arena_free(&self->arena);
    free(self);
}

struct source *remote_source(struct remote *remote, const struct assignment *task) {
    if (task->is_retry || !assignment_reads_files(task)) {
        return source_open(task, &remote->depot, MERGE_BUDGET_BYTES);
    }
    struct paged_lines *self = memory_zeroed(1, sizeof *self);
    self->source =
        (struct source){next_line, skip_lines, NULL, fraction_of_lines, close_lines, NULL};
    self->remote = remote;
    self->task = task;
    return &self->source;
}

static bool ask_lines_before(struct remote *remote, const struct assignment *task,
                             const struct source_record *record, struct error *err) {
    struct buffer parked = {0};
    struct arena arena = {0};
    struct event_record shown;
    parked_append(&parked, &(struct parked_record){.place = record->place});
    struct show_request request = {FIRST_PHASE, task->split, buffer_slice(&parked)};
    bool ok =
        remote_ask(remote, MESSAGE_SHOW_RECORD, &request, MESSAGE_RECORD, &arena, &shown, err) &&
        (shown.line > 0 || error_set(err, "the lines of %s can no longer be counted", shown.file));
    remote->lines_before.is_known = ok;
    remote->lines_before.split = task->split;
    if (ok) remote->lines_before.count = shown.line - record->place.line - 1;
    arena_free(&arena);
    buffer_free(&parked);
    return ok;
}

bool remote_find_line(struct remote *remote, const struct assignment *task,
                      const struct source_record *record, uint64_t *line, struct error *err) {
    if (task->part.part == 0 || record->record.kind != RECORD_TEXT) {
        return source_record_line(task, record, line, err);
    }
    bool is_known = remote->lines_before.is_known && remote->lines_before.split == task->split;
    if (!is_known && !ask_lines_before(remote, task, record, err)) return false;
    *line = remote->lines_before.count + record->place.line + 1;
    return true;
}
