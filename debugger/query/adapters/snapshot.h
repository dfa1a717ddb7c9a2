/* The files of one adapter as they stood when a round began, and what a standing query has already
 * seen of them. Each is held open if there is room, so that renaming or deleting it changes nothing
 * within the round. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/input.h"
#include "debugger/query/adapters/folders.h"

enum following {
    FOLLOW_NOTHING, /* One round reads all that there is. */
    FOLLOW_WHOLE,   /* Each round reads all the finished records. */
    FOLLOW_NEWS,    /* Each round reads the records that have been finished since the last. */
};

struct log_file {
    struct found_file found; /* Its size ends the round's content, unless it is compressed. */

    bool is_surveyed, is_readable;
    struct input_file input;     /* If it is readable. */
    struct descriptor_path path; /* The input's. */
    struct arena arena;

    /* Offsets are in its content. */
    uint64_t seen_offset;  /* Records that end by here belong to earlier rounds. */
    struct place start;    /* The start of a record no later than that, or zero. */
    struct place reached;  /* Where a scan last stopped, or zero. */
    bool is_spent;         /* It has nothing for this round. */
    bool awaits_line_ends; /* A last record without its end is left for a later round. */
    struct buffer head;    /* The start of its content, by which a copy is recognised. */
    unsigned quiet_rounds; /* Since it left the glob and last grew. */

    uint64_t bad_records; /* The most that one scan has met in this round, */
    char *first_flaw;     /* and the place and cause of one, or NULL. */
    char *remark;         /* Something else that its reader should know, or NULL. */
};
DEFINE_LIST(log_file_list, struct log_file *);

/* Set the first four members, which are borrowed, and zero `files`. */
struct log_snapshot {
    const struct log_folder_list *folders;
    const char *glob;
    const struct input_shape *shape;
    enum following following;
    struct log_file_list files;
};

/* Begins a round. No scan may be open. */
bool log_snapshot_take(struct log_snapshot *snapshot, struct error *err);
void log_snapshot_free(struct log_snapshot *snapshot);

/* Fills in `file->input`, once. Returns whether it is readable; if not, it has a failure. When done
 * with it, call found_file_let_go(). */
bool log_snapshot_survey(const struct log_snapshot *snapshot, struct log_file *file);

/* Gives the file a failure, from an error of the storage layer. */
void log_file_fail(struct log_file *file, const struct error *err);
