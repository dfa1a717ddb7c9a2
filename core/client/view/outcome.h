/* How a run has ended or why it stands still. A `run_option` is from session_run_option(). */
#pragma once

#include "core/client/view/scene.h"

/* The summary of a finished run, or the report on one that holds, failed or was cancelled. It is
 * short whatever the size of the run. */
void outcome_append(struct buffer *out, const struct scene *scene, const char *run_option);

/* The commands that would move the run on, after an empty line. Nothing if there are none. */
void outcome_append_hints(struct buffer *out, const struct scene *scene, const char *run_option);

/* One line for each of the first `limit` counters. */
void outcome_append_counters(struct buffer *out, const struct run_status *status, size_t limit);
