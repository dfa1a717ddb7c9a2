#include "core/task/death.h"

#include "core/net/messages/work.h"

#include <signal.h>

enum site site_of_phase(uint32_t phase) {
    if (phase_kind(phase) == PHASE_MAP) return SITE_MAP;
    if (phase_kind(phase) == PHASE_LOAD) return SITE_TABLE;
    return phase_kind(phase) == PHASE_REDUCE ? SITE_REDUCE : SITE_FINISH;
}

static const char *describe(uint32_t cause, struct arena *arena) {
    if (cause == DEATH_BY_TIMEOUT) {
        return "ran past --timeout in code that cannot be interrupted, such as a pattern match";
    }
    if (cause >= DEATH_BY_EXIT) {
        return arena_format(arena, "made its executor exit with status %u", cause - DEATH_BY_EXIT);
    }
    const char *name = sigabbrev_np((int)cause);
    return arena_format(arena, "killed its executor with SIG%s%s", name ? name : "NAL",
                        cause == SIGKILL ? ", which the system sends when memory runs out" : "");
}

struct halt death_halt(uint32_t cause, uint32_t phase, bool in_record, struct arena *arena) {
    const char *message = arena_format(arena, "%s %s; darn logs shows what it printed",
                                       in_record ? "the record" : "the task, again and again,",
                                       describe(cause, arena));
    enum halt_kind kind = cause == DEATH_BY_TIMEOUT ? HALT_TIMEOUT : HALT_CRASH;
    return halt_without_stack(kind, site_of_phase(phase), message, message);
}
