#include "core/client/input/planning.h"

#include "core/client/home.h"
#include "storage/input/plan.h"
#include "storage/stores/run_folder.h"

#include <limits.h>

/* Whether a folder or glob took in one of darn's own files. A spooled stream is such a file too,
 * but its name leads elsewhere. */
static bool is_stray(const char *home, const struct text_list *paths, const struct input_file *file,
                     struct arena *arena) {
    char path[PATH_MAX];
    return home_owns(home, file->path, arena) && !text_list_has(paths, file->name) &&
           realpath(file->name, path) && strcmp(path, file->path) == 0;
}

bool planning_find_files(const char *home, const char *run_folder, const struct input_shape *input,
                         const struct text_list *paths, struct arena *arena,
                         struct input_file_list *files, struct error *err) {
    struct input_file_list found;
    size_t count_before = files->count;
    const char *spool = arena_format(arena, "%s/" RUN_FOLDER_SPOOL, run_folder);
    if (!plan_find_files(paths, input, spool, arena, &found, err)) return false;
    LIST_EACH (file, &found) {
        if (!is_stray(home, paths, file, arena)) LIST_PUSH_IN(arena, files, *file);
    }
    return files->count > count_before ||
           error_set(err, "%s holds only darn's own files, which are read only if named",
                     paths->items[0]);
}

/* A failed export leaves an empty file, whose result could replace a good one. Among others it is
 * only a part that got no rows. */
static bool check_has_header(const struct input_shape *input, const struct input_file_list *files,
                             struct error *err) {
    if (input->kind != INPUT_CSV || input->csv.lacks_header) return true;
    const struct input_file *empty = NULL;
    LIST_EACH (file, files) {
        if (strcmp(file->input, input->name) != 0) continue;
        if (file->headings.count > 0) return true;
        empty = empty ?: file;
    }
    return !empty ||
           error_set(err, "%s is empty, without even a header; check what wrote it", empty->name);
}

bool planning_split(const struct run *run, const struct job_shape *shape, struct arena *arena,
                    struct input_plan *plan, struct error *err) {
    LIST_EACH (input, &shape->inputs) {
        if (!check_has_header(input, &plan->files, err)) return false;
    }
    if (run->sample) {
        plan_split_sample(plan, run->sample, run->partition_count, arena);
        return true;
    }
    return shape_reads_files(shape)
               ? plan_split_files(plan, run->split_size, run->partition_count, arena, err)
               : plan_split_items(plan, shape->inputs.items[0].item_count, run->split_size,
                                  run->partition_count, arena, err);
}
