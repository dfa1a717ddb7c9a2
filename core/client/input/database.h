/* What a command does with a job's databases before any work begins. */
#pragma once

#include "core/model/run.h"
#include "storage/postgres/connection.h"

/* Refuses an output table that could not be filled, and `-o output_name` beside one. A sample fills
 * none, so nothing is asked of it. `output_name` may be NULL. */
bool database_check_output(const struct run *run, const struct version *version,
                           const char *output_name, struct error *err);

/* Inputs that name one connection share a transaction, so their rows agree. The caller sets the
 * first three, which are borrowed, and zeroes the rest. */
struct snapshots {
    const struct run *run;
    const struct version *version;
    const char *spool_folder;
    struct text_list targets;
    DEFINE_LIST(postgres_list, struct postgres) connections; /* One for each target. */
};

/* Copies the input's rows into the spool folder. The new file is added to a list in `arena`. */
bool snapshots_take(struct snapshots *snapshots, const struct input_shape *input,
                    struct arena *arena, struct input_file_list *files, struct error *err);
void snapshots_close(struct snapshots *snapshots);
