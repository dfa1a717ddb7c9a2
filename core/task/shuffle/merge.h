/* Reads one partition of many outputs as one stream, ordered by key, then position, then the order
 * in which a record emitted. */
#pragma once

#include "core/task/shuffle/depot.h"

struct merge_settings {
    struct depot *depot;
    struct feed_list feeds; /* Borrowed, and in order of split. */
    uint32_t partition;
    /* True if every key is empty, so that the splits can be read one after another. */
    bool splits_in_turn;
    /* If one chunk of every run exceeds this, groups of runs are first merged into runs of
     * `scratch_output`, which are dropped once read and when the merge is closed. */
    size_t budget_bytes;
    uint64_t scratch_output;
};

struct entry {
    struct slice key;   /* Lasts until an entry with another key is returned. */
    struct slice value; /* Lasts until the next call. */
    uint64_t position;  /* Meaningless for a total. */
    bool starts_key;    /* False if the previous entry had this key. */
};

enum merge_outcome { MERGE_ENTRY, MERGE_END, MERGE_FAILED };

/* Reads nothing until merge_next(). */
struct merge *merge_open(const struct merge_settings *settings);
void merge_close(struct merge *merge);

/* A chunk that fails its checksum is reported to the depot's reject(). A failure is final. */
enum merge_outcome merge_next(struct merge *merge, struct entry *entry, struct error *err);
/* Roughly how much has been read, from 0 to 1. */
double merge_fraction(const struct merge *merge);
