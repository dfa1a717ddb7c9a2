#include "lua/journal/ledger.h"

#include "core/base/encoding/varint.h"

enum { FORMAT_VERSION = 1 };

struct asking {
    uint64_t moment;
    uint64_t repeats;
};

struct change {
    struct asking asking;
    struct slice answer;
};

struct history {
    struct asking next;
    size_t answer_offset, answer_bytes;              /* Writing: the answer that stands. */
    DEFINE_LIST(change_list, struct change) changes; /* Loaded. */
};

void ledger_free_calls(struct ledger *ledger) {
    LIST_EACH (history, &ledger->histories) LIST_FREE(&history->changes);
    LIST_FREE(&ledger->histories);
    catalog_free(&ledger->questions);
    buffer_free(&ledger->written);
}

static size_t add_question(struct ledger *ledger, struct slice question) {
    LIST_PUSH(&ledger->histories, (struct history){0});
    return catalog_add(&ledger->questions, question);
}

static struct asking count_asking(struct history *history, uint64_t moment) {
    if (history->next.moment != moment) history->next = (struct asking){moment, 0};
    return (struct asking){moment, history->next.repeats++};
}

/* Ends an entry whose question has been written. */
static void write_change(struct ledger *ledger, struct history *history, struct change change) {
    varint_append(&ledger->written, change.asking.moment - ledger->written_moment);
    varint_append(&ledger->written, change.asking.repeats);
    varint_append_sized(&ledger->written, change.answer);
    ledger->written_moment = change.asking.moment;
    history->answer_bytes = change.answer.size;
    history->answer_offset = ledger->written.size - change.answer.size;
}

static void write_first(struct ledger *ledger, struct slice question, struct slice answer) {
    if (ledger->written.size == 0) varint_append(&ledger->written, FORMAT_VERSION);
    varint_append(&ledger->written, 0);
    varint_append_sized(&ledger->written, question);
    size_t number = add_question(ledger, question);
    struct history *history = &ledger->histories.items[number];
    write_change(ledger, history, (struct change){count_asking(history, ledger->moment), answer});
}

void ledger_write(struct ledger *ledger, struct slice question, struct slice answer,
                  size_t limit_bytes) {
    bool has_room = ledger->written.size < limit_bytes;
    size_t number;
    if (!catalog_find(&ledger->questions, question, &number)) {
        if (has_room) write_first(ledger, question, answer);
        return;
    }
    struct history *history = &ledger->histories.items[number];
    struct asking asking = count_asking(history, ledger->moment);
    struct slice standing = {ledger->written.data + history->answer_offset, history->answer_bytes};
    if ((standing.size == 0 && !has_room) || slice_equal(standing, answer)) return;
    /* Even without room, the old answer must be struck out, or a replay would believe it. */
    varint_append(&ledger->written, number + 1);
    write_change(ledger, history, (struct change){asking, has_room ? answer : (struct slice){0}});
}

static bool load_entry(struct ledger *ledger, struct slice *bytes, uint64_t *moment) {
    uint64_t tag, step;
    if (!varint_take(bytes, &tag) || tag > ledger->histories.count) return false;
    size_t number = tag - 1;
    if (tag == 0) {
        struct slice question;
        if (!varint_take_sized(bytes, &question)) return false;
        if (catalog_find(&ledger->questions, question, &number)) return false;
        number = add_question(ledger, question);
    }
    struct change change;
    if (!varint_take(bytes, &step) || !varint_take(bytes, &change.asking.repeats)) return false;
    if (!varint_take_sized(bytes, &change.answer)) return false;
    change.asking.moment = *moment += step;
    LIST_PUSH(&ledger->histories.items[number].changes, change);
    return true;
}

bool ledger_load_calls(struct ledger *ledger, struct slice bytes, struct error *err) {
    uint64_t version, moment = 0;
    if (bytes.size == 0) return true;
    if (!varint_take(&bytes, &version) || version != FORMAT_VERSION) {
        return error_set(err, "the journal is in a format that this darn cannot read; use the darn "
                              "that started the run");
    }
    while (bytes.size > 0) {
        if (!load_entry(ledger, &bytes, &moment)) {
            return error_set(err, "the journal is damaged; `darn retry` records a new one");
        }
    }
    return true;
}

static bool comes_before(struct asking a, struct asking b) {
    return a.moment != b.moment ? a.moment < b.moment : a.repeats < b.repeats;
}

static const struct change *standing_at(const struct change_list *changes, struct asking asking) {
    size_t low = 0, high = changes->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (comes_before(asking, changes->items[middle].asking)) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return &changes->items[low];
}

enum recollection ledger_recall(struct ledger *ledger, struct slice question,
                                struct slice *answer) {
    size_t number;
    if (!catalog_find(&ledger->questions, question, &number)) return RECALL_NONE;
    struct history *history = &ledger->histories.items[number];
    struct asking asking = count_asking(history, ledger->moment);
    const struct change *change = standing_at(&history->changes, asking);
    *answer = change->answer;
    if (answer->size == 0) return RECALL_NONE;
    bool is_exact =
        change->asking.moment == asking.moment && change->asking.repeats == asking.repeats;
    return is_exact ? RECALL_EXACT : RECALL_STANDING;
}
