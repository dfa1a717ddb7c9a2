/* Turns the paths on a command line into files, and files or items into splits. */
#pragma once

#include "core/model/input.h"
#include "core/model/shape/input.h"

enum { PLAN_SPLIT_LIMIT = 1 << 22, PLAN_PARTITION_LIMIT = 4096 };

/* Lists the files that `paths` name, in the order given. A folder gives all files below it in name
 * order, except hidden ones; a path or URL that does not exist is tried as a glob. "-", pipes and
 * devices are first copied into `spool_folder`, so that they can be read again. A file that is
 * plainly not what `input` reads (UTF-16, an archive) is refused by name. Everything belongs to
 * `arena`. */
bool plan_find_files(const struct text_list *paths, const struct input_shape *input,
                     const char *spool_folder, struct arena *arena, struct input_file_list *files,
                     struct error *err);

/* Describes one such file, which is at the absolute `path`. */
bool plan_survey_file(const char *name, const char *path, const struct input_shape *input,
                      struct arena *arena, struct input_file *file, struct error *err);

/* The same for files that have a name and a path, and perhaps an earlier fingerprint. Remote ones
 * are read side by side. */
bool plan_survey_files(struct input_file *files, size_t count, const struct input_shape *input,
                       struct arena *arena, struct error *err);

/* Looks at the file again and records it as it now is. `*changed` says whether it was rewritten,
 * as opposed to untouched or only appended to; in those cases `file` is left alone. */
bool plan_refresh_file(struct input_file *file, const struct input_shape *input,
                       struct arena *arena, bool *changed, struct error *err);

/* Finds where the rows of each part begin, if the file is CSV in several parts, by reading all of
 * it. `parts` are its splits. plan_split_files() does this; a refreshed file needs it again. */
bool plan_place_parts(const struct input_file *file, struct split *parts, struct error *err);

/* Each fills in `plan->splits` and `plan->partition_count`. A `split_size` or `partition_count` of
 * 0 asks for the default, which depends on the size of the input and on nothing else. */
bool plan_split_files(struct input_plan *plan, uint64_t split_size, uint32_t partition_count,
                      struct arena *arena, struct error *err);
bool plan_split_items(struct input_plan *plan, uint64_t item_count, uint64_t split_size,
                      uint32_t partition_count, struct arena *arena, struct error *err);
/* The same with one split for each input, which ends after `record_count` records. */
void plan_split_sample(struct input_plan *plan, uint64_t record_count, uint32_t partition_count,
                       struct arena *arena);
