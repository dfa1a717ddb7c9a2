/* Decides whether a result may be written to a URL. */
#pragma once

#include "storage/outlet/destination.h"

/* As destination_resolve(). */
bool remote_resolve(const char *url, const char *run_id, const struct text_list *protected_paths,
                    struct arena *arena, struct destination *destination, struct error *err);
