/* The steps of planning that read the input, and so are taken on a machine that has it. What they
 * make belongs to `arena`. */
#pragma once

#include "core/model/run.h"

/* Adds what `paths` find, less darn's own files in `home`. Streams are copied into `run_folder`. */
bool planning_find_files(const char *home, const char *run_folder, const struct input_shape *input,
                         const struct text_list *paths, struct arena *arena,
                         struct input_file_list *files, struct error *err);
/* Completes a plan that has its files. */
bool planning_split(const struct run *run, const struct job_shape *shape, struct arena *arena,
                    struct input_plan *plan, struct error *err);
