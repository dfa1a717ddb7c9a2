/* Cuts one round's part of a file into records. It differs from storage/input/lines.h in what a
 * growing log needs: it pauses after each block, can leave an unfinished record, and resumes from
 * there. */
#pragma once

#include "debugger/query/adapters/sieve.h"
#include "debugger/query/adapters/snapshot.h"
#include "storage/input/window.h"

enum framing {
    FRAMING_LINES,
    FRAMING_CSV_ROWS,
    FRAMING_PARAGRAPHS, /* Lines up to a blank one. */
};

struct log_record {
    struct slice text; /* Without its last line end. Valid until the reader's next call. */
    uint64_t line;     /* From 1. */
};

enum log_reader_outcome {
    READER_RECORD,
    READER_TOO_LONG, /* A record, of which only the line is given. */
    READER_PAUSE,
    READER_END, /* The file may have got a failure. */
};

/* Set the first two members, and zero the rest. An open one must not be moved. */
struct log_reader {
    enum framing framing;
    struct line_sieve *sieve; /* Unless NULL, lines that it rules out may be left out. */
    uint64_t bytes_read;      /* Of content, from every file so far. */

    struct log_file *file; /* NULL when closed. */
    struct window window;
    uint64_t first_offset;
    size_t awaited_bytes; /* The next record cannot be measured with fewer than these. */
    bool is_discarding;   /* Within a line that is too long. */
    bool has_failed;
    bool has_cr; /* Among the bytes at hand, if the sieve minds. */
};

/* `file` is borrowed, and surveyed. If this fails, the file gets the failure and the reader stays
 * closed. */
void log_reader_open(struct log_reader *reader, struct log_file *file);
enum log_reader_outcome log_reader_next(struct log_reader *reader, struct log_record *record);
void log_reader_close(struct log_reader *reader);
void log_reader_free(struct log_reader *reader);
