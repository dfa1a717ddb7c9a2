/* A job is a list of *stages*, and a run goes through each stage's *phases* in turn. A phase is
 * known by its number in the run. Every stage has every kind; one that it lacks has no splits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum phase_kind {
    PHASE_MAP,
    PHASE_REDUCE,
    PHASE_FINISH,
    PHASE_LOAD, /* Puts the results of the last stage into a table. It runs no job code. */
    /* These run no job code, and users see no account of them. Each puts the results in order. */
    PHASE_HANDOVER, /* Cuts them into the next stage's splits. */
    PHASE_OUTPUT,   /* Writes those of the last stage. */
    PHASE_KIND_COUNT,
};

enum {
    STAGE_LIMIT = 64,
    FIRST_PHASE = 0, /* The only one that reads the run's input. */
    PHASE_LIMIT = STAGE_LIMIT * PHASE_KIND_COUNT,
    NO_PHASE = PHASE_LIMIT, /* Later than any. */
};

/* Stages count from 0. */
static inline uint32_t phase_at(uint32_t stage, enum phase_kind kind) {
    return stage * PHASE_KIND_COUNT + kind;
}

static inline uint32_t phase_stage(uint32_t phase) {
    return phase / PHASE_KIND_COUNT;
}

static inline enum phase_kind phase_kind(uint32_t phase) {
    return (enum phase_kind)(phase % PHASE_KIND_COUNT);
}

static inline bool phase_has_records(uint32_t phase) {
    return phase_kind(phase) < PHASE_HANDOVER;
}

static inline bool phase_runs_job(uint32_t phase) {
    return phase_kind(phase) < PHASE_LOAD;
}

/* As in "map", and after the first stage "stage 2 map". "" for NO_PHASE. */
const char *phase_name(uint32_t phase);
