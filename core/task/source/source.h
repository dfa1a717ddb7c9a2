/* The records of one task, whatever its phase. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/parked.h"
#include "core/task/shuffle/depot.h"
#include "lua/host/host.h"

/* It lasts until the next is read. */
struct source_record {
    struct record record;
    uint64_t ordinal; /* In its split. */
    struct place place;
    bool is_cut_short;
    /* If not NULL, the record cannot be run, and is parked for this. */
    const struct halt *flaw;
    /* If not NULL, the record is a key whose result needs no Lua: it is this. */
    const struct datum *total;
};

/* Sets the fields one by one, and the rest to zero. Clearing or copying a whole struct would stall
 * the processor on each record. */
static inline void source_record_fill(struct source_record *self, enum record_kind kind,
                                      struct slice bytes, uint64_t ordinal) {
    self->record.kind = kind;
    self->record.bytes = bytes;
    self->record.integer = 0;
    self->ordinal = ordinal;
    self->place = (struct place){0};
    self->is_cut_short = false;
    self->flaw = NULL;
    self->total = NULL;
}

enum source_outcome { SOURCE_RECORD, SOURCE_END, SOURCE_FAILED };

struct source {
    /* Looks at no more than `limit` records, and sets `*filtered` to those that it passed over.
     * SOURCE_END means that the task is over if that is below `limit`. */
    enum source_outcome (*next)(struct source *source, uint64_t limit, struct source_record *record,
                                uint64_t *filtered, struct error *err);
    /* Passes over `count` records, or as many as remain. */
    bool (*skip)(struct source *source, uint64_t count, struct error *err);
    /* For keys, partitions and results. On ITEM_FAILED, `*flaw` is set if the fault lies in the
     * record, and otherwise `err`. */
    enum item_outcome (*next_item)(struct source *source, struct item *item,
                                   const struct halt **flaw, struct error *err);
    double (*fraction)(const struct source *source);
    void (*close)(struct source *source);
    /* Unless NULL, it is called last, and fails if the records given so far cannot be trusted. */
    bool (*confirm)(struct source *source, struct error *err);
};

/* The source stands at the task's first record. Its arguments are borrowed. */
struct source *source_open(const struct assignment *assignment, struct depot *depot,
                           size_t budget_bytes);

/* The same for an attempt, which shows no record that it does not park. In a stage that lacks a
 * map, records that are sure to pass then come as a key with a `total`. */
struct source *source_open_for_work(const struct assignment *assignment, struct depot *depot,
                                    size_t budget_bytes);

/* The merged entries that an assignment after the first phase reads. */
struct merge *source_merge_feeds(const struct assignment *assignment, struct depot *depot,
                                 size_t budget_bytes);

/* The record as it is parked. Its bytes may point into `scratch`. */
struct parked_record source_record_to_park(const struct source_record *record,
                                           struct buffer *scratch);

/* The reverse, for a record of map. It points into the same bytes. */
struct source_record source_record_of_parked(const struct assignment *assignment,
                                             const struct parked_record *parked);
/* What `struct driver` calls the record's seed. */
uint64_t source_record_seed(const struct assignment *assignment,
                            const struct source_record *record);

/* What `struct driver` calls the record's line. It may have to read the file up to the split. */
bool source_record_line(const struct assignment *assignment, const struct source_record *record,
                        uint64_t *line, struct error *err);

/* The output into which an attempt's merge may spill. Its worker deletes that afterwards. */
static inline uint64_t scratch_output_of(uint64_t attempt) {
    return attempt | (uint64_t)1 << 63;
}
