#include "tests/sim/job.h"

#include <xxhash.h>

uint64_t records_between(uint64_t records, uint64_t begin, uint64_t end) {
    uint64_t chosen = 0;
    for (uint64_t position = 0; records && position < end; position++) {
        uint64_t lowest = records & -records;
        if (position >= begin) chosen |= lowest;
        records ^= lowest;
    }
    return chosen;
}

const struct flaw *job_flaw(const struct job *job, const struct attempt *attempt,
                            enum flaw_kind kind, uint64_t record) {
    for (size_t i = 0; i < job->flaws.count; i++) {
        const struct flaw *flaw = &job->flaws.items[i];
        if (flaw->phase != attempt->task.phase || flaw->split != attempt->task.split) continue;
        if (flaw->fixed_in && attempt->version >= flaw->fixed_in) continue;
        if (flaw->kind == kind && (record == 0 || (flaw->records & record))) return flaw;
    }
    return NULL;
}

uint64_t job_filtered(uint64_t records) {
    const uint64_t every_fourth = 0x8888888888888888;
    return records & every_fourth;
}

uint64_t job_digest(const struct job *job, uint32_t phase, uint32_t split, uint64_t records,
                    uint64_t input_digest) {
    uint64_t digest = 0;
    for (; records; records &= records - 1) {
        uint64_t emit[] = {phase, split, records & -records, input_digest, job->outside_answer};
        digest += XXH3_64bits(emit, sizeof emit);
    }
    return digest;
}

bool job_source(const struct job *job, uint32_t phase, uint32_t *source) {
    while (phase-- > 0) {
        if (job->phases[phase].split_count == 0) continue;
        *source = phase;
        return true;
    }
    return false;
}
