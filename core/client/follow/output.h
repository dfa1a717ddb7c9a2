/* The client's part in -o. The master publishes files and folders. A *stream* (standard output, a
 * device, a pipe) cannot be replaced, so the client writes the finished result to it. */
#pragma once

#include "core/client/session.h"
#include "core/model/run.h"

/* Whether a job with this `output` can be written under `-o name`, which may be NULL. */
bool output_check_format(const struct output_shape *shape, const char *name, struct error *err);

/* Interprets `-o name`, where NULL means standard output. It must leave alone `protected_paths`
 * and `home`. The strings belong to `arena`. */
bool output_resolve(const char *name, const char *run_id, const char *home,
                    const struct text_list *protected_paths, struct arena *arena,
                    struct run_output *output, struct error *err);

/* Writes the result of a finished run to its stream, if that is where it goes. */
bool output_deliver(struct session *session, const struct run *run);
