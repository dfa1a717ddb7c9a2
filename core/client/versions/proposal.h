/* Drafts versions. No run is changed: see ship.h for that. */
#pragma once

#include "core/client/versions/revision.h"

/* A version that has loaded, and that no run has yet. */
struct proposal {
    struct version version;
    struct slice items; /* See struct run_input. */
};

/* Each of `overrides` is "name=value". */
bool proposal_draft_first(const char *job_path, const struct text_list *overrides,
                          const struct settings *settings, struct arena *arena,
                          struct proposal *proposal, struct error *err);

/* Copies the version's side files and C modules into the folder, and shows the flaws of the former.
 */
bool proposal_keep_files(const struct version *version, const char *side_folder, struct error *err);

/* Loads `files`, adding any modules that they require and lack, in the session's arena. Unless the
 * work is to be redone, loading has no effects. The overrides of the base hold unless the
 * revision's replace them or the job has lost their parameter. So do its side files and
 * C modules, and new ones are copied into this machine's folder for the run. */
bool proposal_draft_from(struct session *session, const struct revision *revision,
                         const struct source_file_list *files, struct proposal *proposal);
/* The same for the working files, with the base's edits merged into them; see edits.h. */
bool proposal_draft_next(struct session *session, const struct revision *revision,
                         struct proposal *proposal);
/* An earlier version with just its own files and parameters. */
bool proposal_draft_again(struct session *session, const struct revision *revision,
                          const struct version *earlier, struct proposal *proposal);

/* `base` with its files as they now are, less those that cannot be read. Nothing is loaded, so this
 * can show an edit that does not compile, but must not be shipped. */
struct version proposal_reread(const struct version *base, struct arena *arena);
