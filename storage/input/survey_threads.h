/* Surveys many local files side by side. No task can start before the last is done, and each costs
 * several system calls, or on a network file system round trips. */
#pragma once

#include "core/model/input.h"

/* As survey_file() for each. The error is that of the first file that has one. */
bool survey_in_threads(struct input_file *files, size_t count, const struct input_shape *input,
                       struct arena *arena, struct error *err);
