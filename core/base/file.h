/* Whole-file and whole-folder operations. Errors name the path. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends the file's contents to `out`. */
bool file_read(const char *path, struct buffer *out, struct error *err);
/* The same into `arena`, followed by a NUL. */
bool file_load(const char *path, struct arena *arena, struct slice *contents, struct error *err);
/* Makes a file that must not exist. A failure leaves nothing new. */
bool file_create(const char *path, struct slice bytes, struct error *err);
/* Writes all of `bytes`, through signals and short writes. On failure errno is set. */
bool file_write_all(int descriptor, struct slice bytes);
/* Replaces `path` durably, so that a reader sees the old contents or the new. An existing file
 * keeps its mode, a new one gets 0600, and a link is followed. */
bool file_replace(const char *path, struct slice bytes, struct error *err);
/* Makes the folder, mode 0700, unless it exists. Its parent must. */
bool file_make_folder(const char *path, struct error *err);
/* Removes a file, or a folder and all in it, without following links. Absent is success. */
bool file_remove_tree(const char *path, struct error *err);
/* Makes the last change to the folder that holds `path` durable. */
bool file_sync_parent(const char *path, struct error *err);
/* Whether `path` is `folder` or lies below it. Both must be absolute, with links resolved. */
bool file_lies_within(const char *path, const char *folder);
/* Whether both paths lead to one file or folder, which exists. */
bool file_is_same(const char *one, const char *other);
