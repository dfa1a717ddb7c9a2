/* Typing a function definition edits the run's source, so that every worker gets it as a version.
 */
#pragma once

#include "core/client/versions/revision.h"

/* Whether `code` defines, or sets to nil, functions of the job or of its modules, and so is for
 * redefine_functions() rather than for a node. False with `*is_redefinition` unset on failure. */
bool redefine_recognise(struct session *session, struct slice code, bool *is_redefinition);
/* Each ships a version and tells the user what came of it. Neither starts work. */
bool redefine_functions(struct session *session, struct slice code, enum finished_work finished);
/* Each of `overrides` is "name=value". */
bool redefine_params(struct session *session, const struct text_list *overrides,
                     enum finished_work finished);
