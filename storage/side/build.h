#pragma once

#include "core/model/side_file.h"

/* Writes the index of the content at `path` to an empty file that is open to read and write. */
bool side_build_index(const struct side_file *file, const char *path, int descriptor,
                      struct error *err);
