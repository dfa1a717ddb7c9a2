/* Other programs' files as rows, read where they lie. docs/reference/adapters.md lists the kinds.
 */
#pragma once

#include "debugger/query/engine/row_source.h"

/* Refuses an `adapter` directive that no node could follow, with its line and column. */
bool adapters_check(const struct program *program, struct error *err);

struct adapters;

/* `program` is borrowed, and is checked again. Nothing outside `folders` is ever read. Unless an
 * adapter fills Log, every text file in them does. */
struct adapters *adapters_open(const struct program *program, const struct text_list *folders,
                               bool is_standing, struct error *err);
/* Accepts NULL. No scan may be open. */
void adapters_close(struct adapters *adapters);

/* It lasts as long as `adapters`. */
struct row_source *adapters_source(struct adapters *adapters);

/* Fixes the snapshot of a new round, and clears the tally. Do not call it for a round that is
 * restarted. No scan may be open. */
bool adapters_begin_round(struct adapters *adapters, struct error *err);

enum { ADAPTER_NOTE_LIMIT = 5 };

struct adapter_tally {
    uint64_t bytes_read;  /* After decompression, by every scan. */
    uint64_t bad_records; /* Skipped. Lines that a rule had no use for may go unexamined. */
    uint64_t bad_files;   /* Skipped, wholly or from some point on. */
    /* The first few causes, each with its place. They are fit for a terminal, but they name files
     * and may quote them. */
    struct text_list notes;
};

/* For this round so far. The notes live in `arena`. */
struct adapter_tally adapters_tally(const struct adapters *adapters, struct arena *arena);
