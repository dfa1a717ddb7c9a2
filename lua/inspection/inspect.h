/* Turns a job file into a version, by loading it in a child process. */
#pragma once

#include "core/model/run.h"

/* Reads the job at `path`, which is relative to `directory`, as the first file of a version. */
bool inspect_read_job(const char *path, const char *directory, struct arena *arena,
                      struct source_file *job, struct error *err);

/* `version` comes with its overrides and its job, and may come with modules, which are used as they
 * are. This adds the other modules that the code requires from the job's folder and from the libs,
 * and fills in `params`, `shape` and `side_files`, reading only the side files that it did not come
 * with. `*items` is set as `struct run_input` describes. All of it belongs to `arena`. A job that
 * does not compile, load or make sense is an error that names the place and the next step. setup()
 * is not called, and what the job prints is dropped. The job sees the master's environment, and
 * secrets that `settings` lack come from this process's.
 *
 * With a `rehearsal`, the bytes of a journal, the job loads as journal_rehearse() describes, so
 * that it writes nothing and runs no command. With NULL it loads for real. */
bool inspect_job(struct version *version, const struct settings *settings,
                 const struct slice *rehearsal, struct arena *arena, struct slice *items,
                 struct error *err);
