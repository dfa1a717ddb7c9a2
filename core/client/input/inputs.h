/* Makes a run's plan from what its job says and the paths that the user gave. */
#pragma once

#include "core/client/versions/proposal.h"

struct inputs_request {
    const struct run *run;
    const struct proposal *proposal;
    const char *home, *run_folder; /* On this machine, even if the run is not. */
    struct session *remote; /* NULL, or the session whose remote venue takes the files and plans. */
};

/* `paths[i]` are those of the job's input `i`. An only input that needs some, and has none, gets
 * standard input. */
bool inputs_assign_paths(const struct version *version, const struct text_list *operands,
                         struct arena *arena, struct text_list **paths, struct error *err);

bool inputs_plan(const struct inputs_request *request, const struct text_list *paths,
                 struct arena *arena, struct run_input *input, struct error *err);

/* Whether planning again would copy rows from a database. */
bool inputs_change_a_query(const struct job_shape *before, const struct job_shape *after);

/* inputs_plan() for a run whose job now reads its input in another way. `base` is the version that
 * `files` were planned for. */
bool inputs_plan_again(const struct inputs_request *request, const struct version *base,
                       const struct input_file_list *files, struct arena *arena,
                       struct run_input *input, struct error *err);

/* For a retry that may read input again. Sends the master those files that have been rewritten on
 * this machine since it submitted them, and lists them in the session's arena. If it cannot have
 * them and the retry `rereads`, tells the user which machine does. */
bool inputs_send_corrections(struct session *session, bool rereads,
                             struct input_file_list *corrected);

/* The first of `files` whose header lacks a column that `shape` declares, or NULL. */
const struct input_file *inputs_find_misfit(const struct job_shape *shape,
                                            const struct input_file_list *files);
