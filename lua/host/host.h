/* One Lua state running one version of a job. The host knows nothing of files, partitions or
 * sockets: a *driver* hands it records and takes what they emit. No Lua error escapes these
 * functions, and a process has one open host at most. */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/model/halt.h"
#include "core/model/run.h"
#include "core/model/version.h"
#include "lua/host/outage.h"

#include <lua.h>

enum record_kind {
    RECORD_TEXT,      /* map(the line or row in bytes, emit) */
    RECORD_INTEGER,   /* map(integer, emit) */
    RECORD_PACKED,    /* map(the MessagePack value in bytes, emit) */
    RECORD_KEY,       /* reduce(the encoded key in bytes, values, emit), after any Lua combiner */
    RECORD_PARTITION, /* reduce_partition(items, emit), after any Lua combiner */
    RECORD_RESULTS,   /* finish(results, emit) */
};

struct record {
    enum record_kind kind;
    struct slice bytes; /* Lasts until the record ends. */
    union {
        int64_t integer;
        const struct input_file *file; /* That the text is from. */
    };
};

/* One of the values that a key, partition or result stream holds. It lasts until the next. */
struct item {
    struct slice key;   /* Encoded, and may be absent. */
    struct slice value; /* MessagePack. */
    bool starts_key;
    /* A Lua combiner folds each split's values from the left, and then those results from the left,
     * so that the answer is the same however much the map side had folded. */
    bool starts_split;
    const char *input; /* In a reduce of named inputs, the one that it came from; else NULL. */
};

/* For one emitted key with its value, which must fit in a message with room to spare. */
enum { PAIR_LIMIT_BYTES = 64 << 20 };

enum item_outcome { ITEM_FOUND, ITEM_END, ITEM_FAILED };

/* A driver that fails, by ITEM_FAILED or a false from an emit, keeps its own account of why. The
 * host then raises an error, and the record fails even if job code catches that. */
struct driver {
    /* False ends host_run(). Each record is followed by record_done() or record_failed(). */
    bool (*next_record)(struct driver *driver, struct record *record);
    enum item_outcome (*next_item)(struct driver *driver, struct item *item);
    /* The same for a record however the input is split. Asked for only if it uses math.random. */
    uint64_t (*record_seed)(struct driver *driver);

    /* `key` is encoded, or KEY_ABSENT alone. The host has checked both against the job's shape.
     * In the map of a stage that sorts values, it is a sorting key. */
    bool (*emit)(struct driver *driver, struct slice key, const struct datum *value);
    /* The same for `count` keys that are plain strings, not encoded, and padded as key.h says. */
    bool (*emit_strings)(struct driver *driver, const struct slice *strings, size_t count,
                         const struct datum *value);

    void (*record_done)(struct driver *driver);
    /* `halt` lasts for the call, and is NULL if the record was abandoned or the driver failed. */
    void (*record_failed)(struct driver *driver, const struct halt *halt);
    /* Whether a halt with this signature should have its stack filled in, which is slow. */
    bool (*wants_stack)(struct driver *driver, uint64_t signature);
    /* For darn.source(), in the first phase: the record's line in its file, or its place in a
     * range or list, from 1. */
    bool (*find_line)(struct driver *driver, uint64_t *line, struct error *err);
};

struct host;

/* Makes the state; runs no job code. All that it is given is borrowed. Lua's heap is held to
 * `heap_bytes`. */
struct host *host_create(const struct version *version, struct job_part part,
                         const struct settings *settings, size_t heap_bytes);
/* Finalizers run, and teardown() does not. */
void host_free(struct host *host);

struct pool;
/* Lends the host connections to PostgreSQL, under a stretch's terms. Before host_start(). */
void host_use_pool(struct host *host, struct pool *pool);

/* Loads the job and calls setup(). After false, see host_halt() and free the host. */
bool host_start(struct host *host);
/* Runs the driver's records. It returns early, after record_failed(), if the state is no longer fit
 * to use, as after running out of memory; host_is_spoiled() is then true. */
void host_run(struct host *host, struct driver *driver);
bool host_is_spoiled(const struct host *host);
/* Calls teardown(). After false, see host_halt(). */
bool host_stop(struct host *host);
/* Runs code other than the job's, as the REPL does: `body`, on an empty stack frame, as one call
 * that host_interrupt() can stop. The host need not have been started. After false, see
 * host_halt(). */
bool host_call(struct host *host, void (*body)(lua_State *L, void *context), void *context);

/* Between calls, replaces the `heap_bytes` that the host was created with. */
void host_cap_heap(struct host *host, size_t heap_bytes);

/* Why host_start(), host_stop() or host_call() failed, with its stack; NULL if it was abandoned. */
const struct halt *host_halt(const struct host *host);

/* Folds `count` MessagePack values from the left with the job's combiner, appending the result to
 * `out`. False, with `out` unchanged, if that fails in any way. May be called from record_done().
 */
bool host_fold(struct host *host, const struct slice *values, size_t count, struct buffer *out);

/* Appends the totals of darn.count() over the records that were done. The names are copied. */
void host_counters(const struct host *host, struct arena *arena, struct counter_list *counters);

const struct outage *host_outage(const struct host *host);

enum interruption {
    INTERRUPT_TIMEOUT = 1, /* The running code halts with HALT_TIMEOUT. */
    INTERRUPT_ABANDON,     /* It stops with no halt, to run again some other time. */
};

/* Stops the job code that is running now, if any, whatever it catches. Safe in a signal handler on
 * the host's own thread. */
void host_interrupt(struct host *host, enum interruption reason);
