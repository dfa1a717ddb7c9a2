/* Tells what a file is from its first bytes. */
#pragma once

#include "core/model/input.h"

enum { SIGNATURE_HEAD_BYTES = 4 << 10 };

/* Sets `file->compression` from the file's own first bytes. Fails if its name promises compression
 * and they are neither that nor text. */
bool signature_find_compression(struct slice head, struct input_file *file, struct error *err);

/* Fails if the first bytes of the content are plainly not lines of bytes. */
bool signature_check_is_text(struct slice head, const struct input_file *file, struct error *err);
