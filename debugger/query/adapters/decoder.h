/* What each kind of adapter supplies: a way from records to rows. */
#pragma once

#include "debugger/query/adapters/fields.h"
#include "debugger/query/adapters/reader.h"
#include "debugger/query/engine/row_source.h"

enum decoded {
    DECODED_ROW,
    DECODED_NOTHING, /* The record is sound, and stands for no row. */
    DECODED_BAD,     /* The error says why the record is skipped. */
    DECODED_FATAL,   /* The error ends the query. */
};

/* The first member of the kind's own state. Only `decode` must be set. */
struct decoder {
    /* DECODED_ROW goes on to the records. DECODED_BAD skips the file, for its error's cause. */
    enum decoded (*begin_file)(struct decoder *decoder, struct log_file *file, struct error *err);
    /* Fills `row` but for its `file` and `line`. Strings last until the next record. Whether a
     * record is bad must not depend on which columns are needed. */
    enum decoded (*decode)(struct decoder *decoder, struct slice text, struct value *row,
                           struct error *err);
    /* Gives the record's next row, if it has another. */
    bool (*take_further)(struct decoder *decoder, struct value *row);
    void (*end_file)(struct decoder *decoder, struct log_file *file);
    /* Frees what it holds, but not itself. */
    void (*release)(struct decoder *decoder);

    const bool *is_needed;
    struct fields fields;
};

/* How a string column's value relates to its line, which tells what a sieve may assume. */
enum likeness_to_line { UNLIKE_LINE, PART_OF_LINE, WHOLE_LINE };

struct adapter_kind {
    const char *name;
    enum input_kind input;
    enum framing framing;
    const char *detail; /* What its fourth argument is, or NULL if it takes none. */
    bool needs_detail;
    size_t decoder_bytes;
    /* Prepares a decoder that is zeroed but for its last two members. It is released even if this
     * fails. `detail` is borrowed, and may be NULL. */
    bool (*open)(struct decoder *decoder, const char *detail, struct error *err);
    /* These may be NULL. */
    enum likeness_to_line (*likeness)(const struct decoder *decoder, size_t column);
    /* Completes how its files are surveyed, in `arena`. */
    void (*shape)(const struct decoder *decoder, struct arena *arena, struct input_shape *shape);
};

extern const struct adapter_kind CSV_ADAPTER, JSONL_ADAPTER, LOG_ADAPTER, LUA_ADAPTER,
    REGEX_ADAPTER, STRACE_ADAPTER, SYSLOG_ADAPTER, XTRACE_ADAPTER;

/* `relation` and `is_needed` are borrowed. */
struct decoder *decoder_open(const struct adapter_kind *kind, const char *detail,
                             const struct relation *relation, const bool *is_needed,
                             struct error *err);
/* Accepts NULL. */
void decoder_close(struct decoder *decoder);
