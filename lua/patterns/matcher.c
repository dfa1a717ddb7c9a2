#include "lua/patterns/matcher.h"

static bool passes(const struct step *step, const char *at, const char *end) {
    return at < end && step->has[(uint8_t)*at];
}

static inline const char *skip_members(const struct step *step, const char *at, const char *end) {
    if (step->member_count > UINT8_MAX) return end;
    if (step->member_count == UINT8_MAX) {
        const char *outsider = memchr(at, step->outsider, (size_t)(end - at));
        return outsider ? outsider : end;
    }
    while (passes(step, at, end)) at++;
    return at;
}

static const char *backtrack(const struct step *step, const char *at, const char *end,
                             const char **marks);

/* Returns where the match of the steps from `step` on ends, or NULL. */
static inline const char *follow(const struct step *step, const char *at, const char *end,
                                 const char **marks) {
    for (;; step++) {
        if (step->kind == STEP_ONE) {
            if (!passes(step, at++, end)) return NULL;
        } else if (step->kind == STEP_RUN) {
            at = skip_members(step, at, end);
        } else if (step->kind == STEP_ACCEPT) {
            return at;
        } else if (step->kind == STEP_MARK) {
            marks[step->mark] = at;
        } else if (step->kind == STEP_END) {
            return at == end ? at : NULL;
        } else {
            return backtrack(step, at, end, marks);
        }
    }
}

/* The same for a step that has a choice of lengths. */
static const char *backtrack(const struct step *step, const char *at, const char *end,
                             const char **marks) {
    if (step->kind == STEP_SHORTEST) {
        for (;; at++) {
            const char *found = follow(step + 1, at, end, marks);
            if (found || !passes(step, at, end)) return found;
        }
    }
    const char *stop =
        step->kind == STEP_OPTIONAL ? at + passes(step, at, end) : skip_members(step, at, end);
    for (;; stop--) {
        const char *found = follow(step + 1, stop, end, marks);
        if (found || stop == at) return found;
    }
}

bool matcher_find(const struct program *program, const char *from, const char *end,
                  struct match *match) {
    const struct step *opening = program->is_anchored ? NULL : program->opening;
    for (const char *at = from; at <= end; at++) {
        while (opening && at < end && !opening->has[(uint8_t)*at]) at++;
        match->start = at;
        match->end = follow(program->steps, at, end, match->marks);
        if (match->end) return true;
        if (program->is_anchored) break;
    }
    return false;
}
