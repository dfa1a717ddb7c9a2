/* A temporary folder for one test, made on first use. Give the suite `.fini = scratch_remove`.
 * A `name` is relative to the folder, or absolute. Results last until scratch_remove(), and an
 * operation that fails ends the test. */
#pragma once

#include "core/base/slice.h"

/* Absolute, with links resolved. */
const char *scratch_folder(void);
/* Makes the folder the working directory. Fits `.init`. */
void scratch_enter(void);
void scratch_remove(void);

const char *scratch_path(const char *name);

/* Each makes the folders that lead to `name`, and returns its absolute path. */
const char *scratch_make_folder(const char *name);
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, struct slice bytes);
const char *scratch_append(const char *name, const char *text);
const char *scratch_link(const char *name, const char *target);

bool scratch_exists(const char *name);
const char *scratch_read(const char *name);
struct slice scratch_read_bytes(const char *name);
/* A folder's entries, hidden ones too, in name order with a space between. */
const char *scratch_list(const char *name);
