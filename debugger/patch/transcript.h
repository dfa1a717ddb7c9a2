/* What job code did in one step: a digest to compare, and the start of it as lines to show. */
#pragma once

#include "core/base/encoding/datum.h"
#include "core/model/halt.h"

enum { TRANSCRIPT_LIMIT_BYTES = 8 << 10 };

/* A zeroed transcript is empty and ready. */
struct transcript {
    bool has_sorting_keys;
    bool ignores_order; /* Of emits, as a combiner does. */
    uint64_t digest;
    struct buffer text; /* Grows no more once it has reached the limit. */

    uint64_t emit_count;
    struct buffer scratch;
    struct pack_reader reader;
};

void transcript_clear(struct transcript *transcript);

/* `key` is encoded, and `value` is MessagePack. */
void transcript_add_emit(struct transcript *transcript, struct slice key, struct slice value);
/* What a combiner made of two values; empty if it failed. */
void transcript_add_fold(struct transcript *transcript, const struct slice *values,
                         struct slice result);
/* What has been counted between two results of host_counters(). */
void transcript_add_counts(struct transcript *transcript, const struct counter_list *before,
                           const struct counter_list *after);
/* As journal_take_effects() gives them. */
void transcript_add_effects(struct transcript *transcript, struct slice effects);
