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

static bool backtrack(const struct step *step, const char *at, const char *end,
                      struct match *match);

/* Whether the steps from `step` on match at `at`. */
static inline bool follow(const struct step *step, const char *at, const char *end,
                          struct match *match) {
    for (;; step++) {
        if (step->kind == STEP_ONE) {
            if (!passes(step, at++, end)) return false;
        } else if (step->kind == STEP_RUN) {
            at = skip_members(step, at, end);
        } else if (step->kind == STEP_ACCEPT) {
            match->end = at;
            return true;
        } else if (step->kind == STEP_MARK) {
            match->marks[step->mark] = at;
        } else if (step->kind == STEP_END) {
            if (at != end) return false;
        } else {
            return backtrack(step, at, end, match);
        }
    }
}

/* The same for a step that has a choice of lengths. */
static bool backtrack(const struct step *step, const char *at, const char *end,
                      struct match *match) {
    if (step->kind == STEP_SHORTEST) {
        for (;; at++) {
            if (follow(step + 1, at, end, match)) return true;
            if (!passes(step, at, end)) return false;
        }
    }
    const char *stop =
        step->kind == STEP_OPTIONAL ? at + passes(step, at, end) : skip_members(step, at, end);
    for (;; stop--) {
        if (follow(step + 1, stop, end, match)) return true;
        if (stop == at) return false;
    }
}

bool matcher_find(const struct program *program, const char *from, const char *end,
                  struct match *match) {
    const struct step *opening = program->is_anchored ? NULL : program->opening;
    for (const char *at = from; at <= end; at++) {
        while (opening && at < end && !opening->has[(uint8_t)*at]) at++;
        match->start = at;
        if (follow(program->steps, at, end, match)) return true;
        if (program->is_anchored) break;
    }
    return false;
}
