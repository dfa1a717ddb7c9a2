/* What differs between two versions of a job. */
#pragma once

#include "core/model/version.h"

struct file_change {
    const char *name;
    const char *change; /* "added", "removed" or "changed". */
    struct slice diff;  /* Unified, with its header. */
};
DEFINE_LIST(file_change_list, struct file_change);

struct param_change {
    const char *name;
    struct packed before, after; /* Empty where the parameter does not exist. */
};
DEFINE_LIST(param_change_list, struct param_change);

struct version_changes {
    uint32_t version; /* The number of the older one. */
    struct file_change_list files;
    struct param_change_list params;
};
extern const struct schema version_changes_schema;

/* The result belongs to `arena`, and points into the versions. */
struct version_changes version_changes_between(const struct version *before,
                                               const struct version *after, struct arena *arena);

static inline bool version_changes_are_none(const struct version_changes *changes) {
    return changes->files.count == 0 && changes->params.count == 0;
}

/* As in "1 file changed, 2 files added, 1 parameter changed". */
const char *version_changes_note(const struct version_changes *changes, struct arena *arena);
/* The parameters come first, as lines that patch(1) passes over. */
void version_changes_append_diff(struct buffer *out, const struct version_changes *changes);
