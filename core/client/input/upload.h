/* Gets this machine's files to the master's, for the run that the session's remote venue has last
 * found or reserved. What is there already is not sent again. */
#pragma once

#include "core/client/session.h"

/* Places each file that has an origin and no path, and gives it its path at the master. It must be
 * measured. One that lies in `spool_folder`, which may be NULL, is a copy of a stream, and so loses
 * its origin. */
bool upload_inputs(struct session *session, const char *spool_folder,
                   struct input_file_list *files);

/* Takes away the path of each file that has been rewritten at its origin, and measures it anew. The
 * run must have been submitted from this machine. */
void upload_mark_corrected(struct input_file_list *files);

/* The version's side files and C modules, from this machine's `side_folder`. */
bool upload_side_files(struct session *session, const struct version *version,
                       const char *side_folder);
