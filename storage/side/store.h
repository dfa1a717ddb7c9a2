/* A run's side folder. It holds the content of each side file that a version has named, under its
 * digest, and the indexes that this machine has built from those. Nothing in it ever changes, and
 * each file appears whole. */
#pragma once

#include "core/model/side_file.h"

/* Of the file as it is now, in `arena`. */
bool side_digest(const char *path, struct arena *arena, const char **digest, struct error *err);

bool side_is_kept(const char *folder, const struct side_file *file);
/* Copies the submitter's file into the folder unless its content is there. Fails if the file no
 * longer has its digest. */
bool side_keep(const char *folder, const struct side_file *file, struct error *err);

/* The path of its content in the folder, for free(). NULL if that is missing. */
char *side_find(const char *folder, const struct side_file *file, struct error *err);

typedef bool side_writer(int descriptor, const void *what, struct error *err);

/* Unless `path` exists, has `write` fill a draft that then takes its name. Of the processes that
 * try at once, one writes and the others wait. */
bool side_create(const char *path, side_writer *write, const void *what, struct error *err);
