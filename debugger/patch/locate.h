/* Finds where in a version's source a name belongs. The name is as a user would type it:
 *
 *     job.map       a field of what the job returns, whatever its file calls that
 *                   (or of a part of that, as in job.stages[2].map)
 *     util.parse    the same for a module, by its name or by a local that holds it
 *     Reader.next   a field of any other table that a file names
 *     helper        a function that a file names */
#pragma once

#include "core/model/version.h"
#include "debugger/patch/outline.h"

struct location {
    size_t file;                  /* Among the version's. */
    const char *name;             /* As that file spells it. */
    const struct definition *old; /* NULL if the file has only the table that it would go in. */
};
DEFINE_LIST(location_list, struct location);

/* `outlines` has one for each file. Returns every definition of the name or, failing that, every
 * table that could take it. The list belongs to `arena`, and points into the outlines. */
struct location_list locate_name(const char *name, const struct source_file_list *files,
                                 const struct outline *outlines, struct arena *arena);

/* As in "job.lua:7", or "job.lua" if it has no definition. */
const char *location_label(const struct location *location, const struct source_file_list *files,
                           struct arena *arena);
/* From 1, for a place in the file's text. */
size_t locate_line(const struct source_file *file, const char *place);
