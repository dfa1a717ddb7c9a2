/* A reader of a split's lines that can outlast its stretch. A compressed or converted file is read
 * only from its start, so without this each stretch would decode all those before it again. */
#pragma once

#include "core/net/messages/work.h"
#include "storage/input/lines.h"

struct bookmark {
    struct lines *lines;
    uint64_t next_ordinal;
    bool has_failed;
    bool can_go_back; /* A stretch may end at a line that it has read and not run. */
    struct place previous;
    struct buffer identity; /* Says what is being read. */
    struct arena arena;     /* Holds what `lines` borrows. */
};

/* It stands at the split's first line, and borrows nothing. */
struct bookmark *bookmark_open(const struct assignment *assignment);
/* The process keeps the last that was released within a coded file and had not failed. */
void bookmark_release(struct bookmark *bookmark);

/* Moves on to a line, or to the end if there are fewer. It may replace `*bookmark` by the one that
 * was kept. */
bool bookmark_seek(struct bookmark **bookmark, uint64_t ordinal, struct error *err);

/* As lines_next() and lines_confirm(). */
enum lines_outcome bookmark_next(struct bookmark *bookmark, uint64_t limit, struct line *line,
                                 uint64_t *filtered, struct error *err);
bool bookmark_confirm(struct bookmark *bookmark, struct error *err);
