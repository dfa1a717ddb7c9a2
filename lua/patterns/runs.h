/* Successive runs of one class of bytes, which is what gmatch finds for "%S+", "%w+" or "[^,]+".
 * A loop over bytes mispredicts at the end of every run, so a window of text is classified without
 * branches, and the runs are read off the result. */
#pragma once

#include "lua/patterns/program.h"

enum { RUN_WINDOW_BYTES = 64 };

/* Set the first two members. */
struct run_finder {
    const bool *has;
    struct slice text;
    size_t window_end;
    uint64_t
        edges; /* A bit for each byte of the window where a run not yet taken starts or stops. */
    bool is_in_run; /* At the window's last byte. */
};

/* Moves on to the next window that has an edge. The end of the text is one, if a run reaches it. */
bool runs_advance(struct run_finder *finder);

static inline bool runs_take_edge(struct run_finder *finder, size_t *offset) {
    if (!finder->edges && !runs_advance(finder)) return false;
    *offset = finder->window_end - RUN_WINDOW_BYTES + (size_t)__builtin_ctzll(finder->edges);
    finder->edges &= finder->edges - 1;
    return true;
}

static inline bool runs_take(struct run_finder *finder, struct slice *run) {
    size_t start;
    size_t stop;
    if (!runs_take_edge(finder, &start) || !runs_take_edge(finder, &stop)) return false;
    *run = (struct slice){finder->text.data + start, stop - start};
    return true;
}
