/* How a draft is stored and published on one kind of file system. storage/outlet/destination.h has
 * the contracts, and cuts, names and compresses the files. */
#pragma once

#include "storage/outlet/destination.h"

/* Marks a remote folder as complete, as in Hadoop. */
#define OUTLET_SUCCESS_MARK "_SUCCESS"

/* A draft that is being written. */
struct outlet {
    const struct destination *destination;
};

struct outlet_kind {
    /* Whether a draft can be written. It leaves nothing behind. Errors may say `name`. */
    bool (*probe)(const struct destination *destination, const char *name, struct error *err);
    /* Removes any earlier draft. */
    struct outlet *(*open)(const struct destination *destination, struct error *err);
    /* `part` is the file's name, and NULL unless the result is a folder. */
    bool (*begin_file)(struct outlet *outlet, const char *part, struct error *err);
    bool (*write)(struct outlet *outlet, struct slice bytes, struct error *err);
    bool (*end_file)(struct outlet *outlet, struct error *err);
    bool (*seal)(struct outlet *outlet, struct error *err);
    void (*close)(struct outlet *outlet);
    bool (*publish)(const struct destination *destination, struct error *err);
    void (*abandon)(const struct destination *destination);
};

extern const struct outlet_kind LOCAL_OUTLET, S3_OUTLET, HDFS_OUTLET;

const struct outlet_kind *outlet_kind_of(const struct destination *destination);

/* The name of the draft for `path`, without its folder. */
const char *outlet_name_draft(const char *path, const char *run_id, struct arena *arena);

bool outlet_fail_as_protected(const char *name, const char *victim, struct error *err);
/* For a draft that is gone although its result is not there. */
bool outlet_fail_as_gone(const struct destination *destination, struct error *err);
