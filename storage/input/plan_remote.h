/* From a URL to files. */
#pragma once

#include "core/model/input.h"

/* Adds the files that a remote file, folder or glob gives, as plan_find_files() does for a path. */
bool plan_add_remote_files(const char *url, const struct input_shape *input, struct arena *arena,
                           struct input_file_list *files, struct error *err);
