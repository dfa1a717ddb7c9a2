/* What an executor keeps from one attempt to the next. */
#pragma once

#include "core/model/run.h"
#include "core/model/span.h"
#include "core/net/channel.h"
#include "core/task/cursor.h"
#include "core/task/shuffle/collector.h"
#include "lua/host/host.h"

struct workbench {
    struct channel *worker;
    struct cursor *cursor;
    struct depot *depot;
    struct collector *collector;
    struct pool *pool;
    struct span_total_list *spans; /* The open attempt's, in its arena. */
    struct host *_Atomic host;     /* The one that is open, for the interrupt's signal handler. */
};

/* A copy of `text` that is fit for a report. */
static inline const char *without_secrets(const struct assignment *assignment, const char *text,
                                          struct arena *arena) {
    struct slice copy = arena_copy(arena, slice_of_text(text));
    return secrets_mask(&assignment->settings.secrets, copy, arena).data;
}

/* --memory is shared between the data path's buffers and Lua's heap. Larger buffers than this gain
 * nothing, since a split fits in them many times over. */
static inline size_t buffer_budget_bytes(const struct settings *settings) {
    const uint64_t useful_bytes = 256 << 20;
    return settings->memory_bytes / 2 < useful_bytes ? settings->memory_bytes / 2 : useful_bytes;
}

static inline size_t heap_budget_bytes(const struct settings *settings) {
    return settings->memory_bytes - buffer_budget_bytes(settings);
}
