/* A guest goes on with its attempt while it has no master. Nothing of an open attempt is stored, so
 * the guest keeps a digest of its assignment, and the master makes that assignment again. */
#include "core/node/master/private.h"

#include <xxhash.h>

uint64_t resumption_basis(const struct assignment *assignment) {
    struct assignment lasting = *assignment;
    lasting.addresses.count = lasting.names.count = 0;
    lasting.version = (struct version){.number = assignment->version.number};
    struct buffer bytes = {0};
    schema_encode(&assignment_schema, &lasting, &bytes);
    uint64_t basis = XXH3_64bits(bytes.data, bytes.size);
    buffer_free(&bytes);
    return basis;
}

bool resumption_allows(struct master *master, const struct tenure *tenure,
                       struct attempt *attempt) {
    struct task_name task = {tenure->phase, tenure->split, 0};
    if (!tenure->basis || master->breakage || course_is_over(master) ||
        !sched_may_resume(master->sched, task, tenure->attempt, attempt)) {
        return false;
    }
    struct assignment assignment;
    struct error err;
    return assignment_make(master, attempt, &master->scratch, &assignment, &err) &&
           resumption_basis(&assignment) == tenure->basis;
}
