/* A make-believe job: its shape, its flaws and what it computes. A set of a split's records is a
 * bit mask, so that a check can follow every single record. */
#pragma once

#include "core/sched/sched.h"

enum {
    JOB_MAX_PHASES = 4,
    JOB_MAX_SPLITS = 6,
    JOB_MAX_RECORDS = 63,
    JOB_MAX_EVENT = 3,
};

enum flaw_kind {
    FLAW_RECORD_RAISES,
    FLAW_RECORD_KILLS,
    FLAW_SETUP_RAISES,
    FLAW_SETUP_KILLS,
    FLAW_COMBINER_KILLS, /* Spares a cautious attempt. */
};

struct flaw {
    enum flaw_kind kind;
    uint32_t phase, split;
    uint64_t records;  /* For the kinds that lie in a record. */
    uint32_t event;    /* From 1 to JOB_MAX_EVENT. Also the cause of a crash. */
    uint32_t fixed_in; /* The first version without it, or 0 for none. */
};
DEFINE_LIST(flaw_list, struct flaw);

struct job {
    struct phase_plan phases[JOB_MAX_PHASES];
    uint32_t phase_count;
    uint32_t record_counts[JOB_MAX_PHASES][JOB_MAX_SPLITS];
    struct flaw_list flaws;
    uint64_t outside_answer; /* Enters every digest, so changing it makes work unrepeatable. */
};

static inline uint64_t records_only(uint32_t record) {
    return UINT64_C(1) << record;
}

static inline uint64_t records_below(uint32_t record) {
    return records_only(record) - 1;
}

static inline uint64_t records_count(uint64_t records) {
    return __builtin_popcountll(records);
}

/* The members of `records` from the `begin`th up to the `end`th, as a task numbers them. */
uint64_t records_between(uint64_t records, uint64_t begin, uint64_t end);

/* The flaw of `kind` that `attempt` meets, in `record` if it lies in one, or NULL. */
const struct flaw *job_flaw(const struct job *job, const struct attempt *attempt,
                            enum flaw_kind kind, uint64_t record);
/* Those of `records` that the job filters out. */
uint64_t job_filtered(uint64_t records);
/* The digest of what `records` emit, given the digest of the phase before. Digests add up, so the
 * total of a phase does not depend on how it was cut into stretches. */
uint64_t job_digest(const struct job *job, uint32_t phase, uint32_t split, uint64_t records,
                    uint64_t input_digest);
/* False if `phase` reads no other. */
bool job_source(const struct job *job, uint32_t phase, uint32_t *source);
