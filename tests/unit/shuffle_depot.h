/* A depot in memory, and what the tests of the data path share. */
#pragma once

#include "core/task/shuffle/collector.h"
#include "core/task/shuffle/merge.h"

enum { SCRATCH_OUTPUT = 1000000 };

struct held_chunk {
    struct chunk_name name;
    struct buffer bytes;
};
DEFINE_LIST(held_chunk_list, struct held_chunk);

struct memory_depot {
    struct depot depot;
    struct held_chunk_list chunks;
    struct buffer lent; /* Freed by each call, so that ASan sees a chunk kept for too long. */
    struct number_list rejected;
    size_t put_count;
    bool is_full;
};

struct memory_depot memory_depot_make(void);
void memory_depot_free(struct memory_depot *memory);
/* NULL if there is no such chunk. */
struct held_chunk *memory_depot_find(struct memory_depot *memory, struct chunk_name name);
size_t memory_depot_chunk_count(struct memory_depot *memory, uint64_t output);

static inline struct datum integer_datum(int64_t integer) {
    return (struct datum){.kind = DATUM_INTEGER, .integer = integer};
}

static inline struct datum float_datum(double real) {
    return (struct datum){.kind = DATUM_FLOAT, .real = real};
}

/* The data path does not look inside a packed value, so any bytes will do. */
static inline struct datum bytes_datum(struct slice bytes) {
    return (struct datum){.kind = DATUM_PACKED, .packed = bytes};
}

/* These fail the test unless they succeed. The first is a whole record of one pair. */
void collect_record(struct collector *collector, uint64_t position, struct slice key,
                    struct datum value);
struct written collect_finish(struct collector *collector);
/* False at the end. */
bool read_entry(struct merge *merge, struct entry *entry);

/* Criterion's assertions cost too much for a loop over many entries. */
#define REQUIRE(condition, ...)                        \
    do {                                               \
        if (!(condition)) cr_assert_fail(__VA_ARGS__); \
    } while (0)
