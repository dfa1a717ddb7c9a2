#include "storage/outlet/outlet.h"

#include "storage/hdfs/files.h"
#include "storage/s3/files.h"

#include <xxhash.h>

const struct outlet_kind *outlet_kind_of(const struct destination *destination) {
    struct error ignored; /* destination_resolve() has refused other schemes. */
    const struct filesystem *system = filesystem_of(destination->path, &ignored);
    if (s3_owns(system)) return &S3_OUTLET;
    return hdfs_owns(system) ? &HDFS_OUTLET : &LOCAL_OUTLET;
}

/* The result's own name may be as long as a name can be, so a hash stands in for it. */
const char *outlet_name_draft(const char *path, const char *run_id, struct arena *arena) {
    return arena_format(arena, ".darn-%s-%08x", run_id, XXH32(path, strlen(path), 0));
}

bool outlet_fail_as_protected(const char *name, const char *victim, struct error *err) {
    return error_set(err, "writing to %s would replace %s, which the run needs; choose another -o",
                     name, victim);
}

bool outlet_fail_as_gone(const struct destination *destination, struct error *err) {
    return error_set(err, "cannot move the result to %s: its draft %s is gone; run the job again",
                     destination->path, destination->draft);
}

bool destination_publish(const struct destination *destination, struct error *err) {
    return outlet_kind_of(destination)->publish(destination, err);
}

void destination_abandon(const struct destination *destination) {
    outlet_kind_of(destination)->abandon(destination);
}
