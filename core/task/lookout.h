/* An executor's observer. It tells the worker of each breakpoint that is hit, and while the task is
 * paused, answers the worker's probes. */
#pragma once

#include "core/task/source/source.h"
#include "core/task/workbench.h"
#include "lua/journal/journal.h"
#include "lua/observe/observer.h"

/* The caller sets the first four, which are borrowed. */
struct lookout {
    struct workbench *bench;
    const struct assignment *assignment;
    struct journal *journal;
    const struct source_record *current; /* The record that runs, whenever one does. */

    struct observer observer;
    bool is_stepping;
    uint32_t captured_hits;
    size_t sent_journal_bytes;
};

/* Gives the bench's host the assignment's breakpoints. Before host_start(). */
void lookout_post(struct lookout *lookout);
