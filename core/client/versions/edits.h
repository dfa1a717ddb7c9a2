/* An *edit* is text that a run's version has and its working file lacks, after a redefinition or a
 * rollback. These bring the two together without losing either. All that they make belongs to the
 * session's arena. */
#pragma once

#include "core/client/session.h"
#include "core/model/version.h"

/* Forgets the edits of the current version if edits_save() has written them since it was made. */
bool edits_forget_saved(struct session *session, struct version *current);

/* Replaces the text of an edited file with that of its working file, the edit merged in. */
bool edits_merge(struct session *session, const struct version *current, struct source_file *file);

/* Writes the current version's edits to the working files, and lists the names of those that had
 * any. If one cannot be merged, none is written. */
bool edits_save(struct session *session, const struct version *current, struct text_list *names);

/* Makes `file`, of an earlier version, an edit of the working file as `current` knows it. */
void edits_revive(struct session *session, const struct version *current, struct source_file *file);

/* Tells the user of each file of the run's version `number` that has an edit. */
void edits_remark(struct session *session, const struct source_file_list *files, uint32_t number);
