/* An input file, open for reading, and the test of whether it is still the file that was planned.
 */
#pragma once

#include "core/base/input.h"

/* A zeroed source is closed. */
struct source {
    const struct input_file *file;
    int descriptor;
    /* What the last comparison saw, if it found the file intact. */
    bool is_verified;
    uint64_t verified_size;
    uint64_t verified_modified_ns;
};

/* `file` is borrowed, and only its name and path need be set. */
bool source_open(struct source *source, const struct input_file *file, struct error *err);
void source_close(struct source *source);

/* Appends `count` bytes from `offset`, or fewer if the file ends first. */
bool source_read(struct source *source, uint64_t offset, size_t count, struct buffer *out,
                 struct error *err);

/* Sets the size, time and fingerprint of `file` from the file as it is now. */
bool source_measure(struct source *source, struct input_file *file, struct error *err);

enum source_state {
    SOURCE_INTACT, /* Untouched, or only appended to. */
    SOURCE_SHRUNK,
    SOURCE_REWRITTEN,
};

bool source_compare(struct source *source, enum source_state *state, struct error *err);

/* Fails unless the file is intact. */
bool source_verify(struct source *source, struct error *err);

/* Appends exactly `count` of the planned bytes, or fails and appends nothing. */
bool source_read_verified(struct source *source, uint64_t offset, size_t count, struct buffer *out,
                          struct error *err);
