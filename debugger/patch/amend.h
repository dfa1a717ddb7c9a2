/* Turns definitions that a user typed into edits of a version's source. locate.h lists the names
 * that they may have. Where a name has several places, a comment before its definition picks one:
 *
 *     --[[util.lua:7]] function helper() ... end
 *
 * A function of a new name that is typed along with them becomes a local, before the first. */
#pragma once

#include "core/model/version.h"

/* Whether `code` compiles, and gives a function or nil to some name that the files have a place
 * for.
 */
bool amend_applies(const struct source_file_list *files, struct slice code);

struct amendment {
    struct source_file_list files;
    const char *note; /* As in "job.map redefined". */
};

/* The result belongs to `arena`, and shares with `files` all that it leaves unchanged. */
bool amend_files(const struct source_file_list *files, struct slice code, struct arena *arena,
                 struct amendment *amendment, struct error *err);
