#include "core/model/phase.h"

#include <stdio.h>

const char *phase_name(uint32_t phase) {
    static const char *const KINDS[PHASE_KIND_COUNT] = {"map",  "reduce",   "finish",
                                                        "load", "handover", "output"};
    static char names[PHASE_LIMIT][32];
    if (phase >= PHASE_LIMIT) return "";
    const char *kind = KINDS[phase_kind(phase)];
    if (phase_stage(phase) == 0 || phase_kind(phase) == PHASE_LOAD ||
        phase_kind(phase) == PHASE_OUTPUT)
        return kind;
    snprintf(names[phase], sizeof names[phase], "stage %u %s", phase_stage(phase) + 1, kind);
    return names[phase];
}
