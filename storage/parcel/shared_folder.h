/* A run's own folder below the URL of --partitions-in. While it may exist, the run's folder holds a
 * note of where it is, so that it can be removed without a master. */
#pragma once

#include "core/model/run.h"

/* Whether `url` can be written, with the access in use. It leaves no file behind. */
bool shared_folder_probe(const char *url, struct error *err);

/* NULL unless the run keeps its partitions at a URL. */
const char *shared_folder_of(const struct run *run, struct arena *arena);
/* Comes before anything is written there. */
bool shared_folder_note(const char *run_folder, const struct run *run, struct error *err);
/* Removes what the note names, if there is one, and then the note. */
bool shared_folder_remove(const char *run_folder, struct error *err);
/* The same for a process that is not the run's, with credentials as for access_use_given(). */
bool shared_folder_clean(const char *run_folder, const struct secret_list *credentials,
                         struct error *err);
