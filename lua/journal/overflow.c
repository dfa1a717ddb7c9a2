/* Writes answers to the ledger. Once that is full, those of the running scope are *held*, to be
 * kept only if it halts: so the record that a user will debug has its calls, whatever came before
 * it. */
#include "core/base/encoding/varint.h"
#include "lua/journal/state.h"

static void measure_growth(struct journal *journal, size_t bytes_before) {
    const struct ledger *ledger = &journal->ledger;
    if (ledger->written.size == bytes_before || ledger->moment == 0) return;
    if (journal->growing_moment != ledger->moment) {
        journal->growing_moment = ledger->moment;
        journal->bytes_before_moment = bytes_before;
    }
    size_t added = ledger->written.size - journal->bytes_before_moment;
    if (added > journal->largest_record_bytes) journal->largest_record_bytes = added;
    journal->record_bytes += ledger->written.size - bytes_before;
}

static void write_within(struct journal *journal, struct slice question, struct slice answer,
                         size_t limit_bytes) {
    size_t bytes_before = journal->ledger.written.size;
    bool fits = bytes_before + answer.size <= JOURNAL_HALTS_LIMIT_BYTES;
    ledger_write(&journal->ledger, question, answer, fits ? limit_bytes : 0);
    measure_growth(journal, bytes_before);
}

void overflow_release(struct journal *journal, bool is_wanted) {
    struct slice rest = buffer_slice(&journal->held), question, answer;
    while (varint_take_sized(&rest, &question) && varint_take_sized(&rest, &answer)) {
        write_within(journal, question, answer, is_wanted ? JOURNAL_HALTS_LIMIT_BYTES : 0);
    }
    journal->held.size = 0;
}

void overflow_write(struct journal *journal, struct slice question, struct slice answer) {
    struct buffer *held = &journal->held;
    size_t bytes = journal->ledger.written.size + held->size;
    if (bytes < JOURNAL_LIMIT_BYTES) {
        write_within(journal, question, answer, JOURNAL_LIMIT_BYTES);
    } else if (bytes + question.size + answer.size <= JOURNAL_HALTS_LIMIT_BYTES) {
        varint_append_sized(held, question);
        varint_append_sized(held, answer);
    } else {
        /* The scope cannot be kept whole, and the ledger must see its calls in order. */
        overflow_release(journal, false);
        write_within(journal, question, answer, 0);
    }
}
