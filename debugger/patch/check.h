/* Judges a change by the finished work of one phase. Every side replays the same records in the
 * same order from fresh Lua states, so a job that keeps state is compared fairly. */
#pragma once

#include "debugger/patch/trial.h"

enum finding { FINDING_SAME, FINDING_DIFFERENT, FINDING_UNCERTAIN };

struct verdict {
    enum finding finding;
    size_t compared, differing; /* Records. */

    /* Unless all is the same, the first step that is not. */
    const struct excerpt *excerpt;
    size_t step;
    uint32_t old_version;
    struct step old, new;
};

/* A step is the same if `changed` does what the version that did it does, or what `base` does: a
 * mix that was once accepted is not questioned again. The texts belong to `arena`. */
bool check_change(const struct trial_plan *plan, const struct version *base,
                  const struct version *changed, struct arena *arena, struct verdict *verdict,
                  struct error *err);
