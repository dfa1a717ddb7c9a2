/* Keeps an even spread of a stretch's finished records, for changes to be checked against. It takes
 * every record, and whenever it holds too many, every other one of those. */
#pragma once

#include "core/task/source/source.h"

struct sampler {
    uint32_t quota;
    uint32_t count;
    uint64_t stride;
    uint64_t countdown;
    struct buffer records; /* As parked.h writes them. */
    struct buffer scratch;
};

/* For one of `split_count` tasks, so that a phase's samples come to about the same in all. */
struct sampler sampler_for(uint32_t split_count);
void sampler_free(struct sampler *sampler);

void sampler_take(struct sampler *sampler, const struct source_record *record);

static inline void sampler_offer(struct sampler *sampler, const struct source_record *record) {
    if (--sampler->countdown == 0) sampler_take(sampler, record);
}
