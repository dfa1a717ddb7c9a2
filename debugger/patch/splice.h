/* Edits one file's text so that a name has another function, or none. Only the bytes of that
 * definition change. */
#pragma once

#include "debugger/patch/locate.h"

struct splice {
    const struct source_file *file;
    const struct outline *outline; /* Of that file. */
    const struct location *location;
    const struct definition *typed; /* A function, or nil. */
    const char *helpers;            /* Statements to put before it, or "". */
};

/* Sets `*text` to the edited text, in `arena`. A field's function that uses a local declared
 * further down moves to the end of the file, where it sees them all; for any other, that is an
 * error. */
bool splice_apply(const struct splice *splice, struct arena *arena, struct slice *text,
                  struct error *err);
