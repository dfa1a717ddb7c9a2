/* An input file, open for reading, and the test of whether it is still the file that was planned.
 */
#pragma once

#include "core/model/input.h"
#include "storage/fs/filesystem.h"

/* A zeroed one is closed. */
struct opened {
    const struct input_file *file;
    struct file_reader *reader;
    /* What the last measurement or comparison saw, if it found the file intact. */
    bool is_verified;
    struct file_facts verified;
    bool
        was_read_intact; /* The last read gave all the planned bytes, so no later change matters. */
};

/* `file` is borrowed, and only its name and path need be set. */
bool opened_open(struct opened *opened, const struct input_file *file, struct error *err);
void opened_close(struct opened *opened);

/* For a caller that opens `files` in turn, and has come to `index`. Now and then it fetches the
 * first `bytes` of the next remote ones side by side, which saves a round trip for each. Call
 * ahead_forget() after the last. */
void opened_look_ahead(const struct input_file *files, size_t count, size_t index, size_t bytes);

/* Appends `count` bytes from `offset`, or fewer if the file ends first. */
bool opened_read(struct opened *opened, uint64_t offset, size_t count, struct buffer *out,
                 struct error *err);

/* Sets the size, time and fingerprint of `file` from the file as it is now. */
bool opened_measure(struct opened *opened, struct input_file *file, struct error *err);

enum opened_state {
    OPENED_INTACT, /* Untouched, or only appended to. */
    OPENED_SHRUNK,
    OPENED_REWRITTEN,
};

bool opened_compare(struct opened *opened, enum opened_state *state, struct error *err);

enum likeness {
    LIKENESS_NONE,
    LIKENESS_PROBABLE, /* It is large, and has the same ends but another time, as a copy would. */
    LIKENESS_SAME,
};

/* Whether the file at `path` on this machine begins with the bytes that `file` was measured with.
 */
enum likeness opened_likeness(const struct input_file *file, const char *path);

/* Fails unless the file is intact, or was when all of it was read. */
bool opened_verify(struct opened *opened, struct error *err);

/* Appends exactly `count` of the planned bytes, or fails and appends nothing. */
bool opened_read_verified(struct opened *opened, uint64_t offset, size_t count, struct buffer *out,
                          struct error *err);
