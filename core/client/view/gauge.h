/* How far a run has got, how fast it goes and how long it has left. */
#pragma once

#include "core/client/view/scene.h"

enum { GAUGE_SAMPLE_COUNT = 32 };

struct gauge_sample {
    uint64_t time_ms, count;
    double fraction;
};

/* The last few seconds of one phase. A zeroed gauge is ready. */
struct gauge {
    size_t phase;
    struct gauge_sample samples[GAUGE_SAMPLE_COUNT]; /* Oldest first. */
    size_t sample_count;
};

void gauge_observe(struct gauge *gauge, const struct run_status *status, uint64_t now_ms);

/* Appends a line, without its newline, on the status last observed. Unless `width` is 0, it has a
 * bar and is fitted into fewer columns than that. */
void gauge_append(struct buffer *out, const struct gauge *gauge, const struct scene *scene,
                  size_t width);
