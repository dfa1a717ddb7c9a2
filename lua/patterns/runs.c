#include "lua/patterns/runs.h"

enum { GROUP_BYTES = 8 };

/* A bit for each member among `size` bytes. */
static inline uint64_t classify(const bool *has, const char *bytes, size_t size) {
    uint64_t members = 0;
#pragma GCC unroll 8
    for (size_t i = size; i > 0; i--) members = members * 2 + has[(uint8_t)bytes[i - 1]];
    return members;
}

static uint64_t classify_window(const bool *has, struct slice window) {
    if (window.size < GROUP_BYTES) return classify(has, window.data, window.size);
    size_t last = window.size - GROUP_BYTES; /* The last group may overlap the one before. */
    uint64_t members = classify(has, window.data + last, GROUP_BYTES) << last;
    for (size_t at = 0; at < last; at += GROUP_BYTES) {
        members |= classify(has, window.data + at, GROUP_BYTES) << at;
    }
    return members;
}

bool runs_advance(struct run_finder *finder) {
    while (!finder->edges && finder->window_end <= finder->text.size) {
        struct slice rest = slice_after(finder->text, finder->window_end);
        uint64_t members = classify_window(finder->has, slice_at_most(rest, RUN_WINDOW_BYTES));
        finder->edges = members ^ (members << 1 | finder->is_in_run);
        finder->is_in_run = members >> (RUN_WINDOW_BYTES - 1);
        finder->window_end += RUN_WINDOW_BYTES;
    }
    return finder->edges != 0;
}
