/* Where the data path keeps chunks. In an executor this is its worker and that worker's peers. */
#pragma once

#include "core/model/chunk.h"

/* Stands for the depot's own worker as a holder. */
#define DEPOT_SELF UINT32_MAX
/* Stands for the run's shared folder. */
#define DEPOT_SHARED (UINT32_MAX - 1)

struct depot {
    /* Stores the chunk with the depot's own worker, replacing one of the same name. */
    bool (*put)(struct depot *depot, struct chunk_name name, struct slice bytes, struct error *err);
    /* Sets `*bytes` to the chunk, which lasts until the next call. It sees every earlier put. */
    bool (*get)(struct depot *depot, uint32_t holder, struct chunk_name name, struct slice *bytes,
                struct error *err);
    /* Tells the depot that what it got for `output` was damaged. */
    void (*reject)(struct depot *depot, uint64_t output);
    /* Deletes one run, in all its partitions, from the depot's own worker. */
    void (*drop)(struct depot *depot, uint64_t output, uint32_t run);
    /* May be NULL. Says that the chunk will be asked for. First chunks are announced in the order
     * of reading. What get() last gave stays as it is. */
    void (*expect)(struct depot *depot, uint32_t holder, struct chunk_name name);
};

/* What a finished writer left in its depot. */
struct written {
    uint32_t run_count; /* 0 if nothing was emitted. */
    uint64_t digest;    /* Equal for equal emits under equal settings. */
};
