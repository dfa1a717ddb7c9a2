#include "debugger/replay/fidelity.h"

#include "core/base/text.h"
#include "lua/observe/observer.h"

enum { VALUE_EXCERPT_BYTES = 60 };

/* Chance decides on which line, and with what variables, time or memory runs out. */
static bool is_by_chance(const struct halt *halt) {
    return halt->kind == HALT_TIMEOUT || halt->kind == HALT_MEMORY;
}

/* A message without the places that it begins with. */
static struct slice cause_of(const struct halt *halt) {
    const char *colon = memrchr(halt->message.data, ':', halt->message.size);
    return slice_after(halt->message, colon ? (size_t)(colon - halt->message.data) : 0);
}

/* In an approximate halt, a caveat follows the cause. */
static bool causes_agree(const struct halt *approximate, const struct halt *replayed) {
    return halt_needs_tracking(replayed) &&
           slice_starts_with(cause_of(approximate), cause_of(replayed));
}

static bool stacks_agree(const struct halt *recorded, const struct halt *replayed) {
    if (recorded->stack.count == 0) return true;
    if (recorded->stack.count != replayed->stack.count) return false;
    bool line_may_differ = is_by_chance(recorded) || halt_is_approximate(recorded);
    for (size_t i = 0; i < recorded->stack.count; i++) {
        const struct stack_frame *a = &recorded->stack.items[i], *b = &replayed->stack.items[i];
        bool agrees =
            i == 0 && line_may_differ ? strcmp(a->function, b->function) == 0 : a->line == b->line;
        if (!agrees || strcmp(a->file, b->file) != 0) return false;
    }
    return true;
}

static const char *excerpt(struct slice value, struct arena *arena) {
    struct buffer text = {0};
    text_append_excerpt(&text, value, VALUE_EXCERPT_BYTES);
    const char *copy = arena_copy(arena, buffer_slice(&text)).data;
    buffer_free(&text);
    return copy;
}

static const char *compare_variables(const struct variable_list *recorded,
                                     const struct variable_list *replayed, struct arena *arena) {
    for (size_t i = 0; i < recorded->count; i++) {
        const struct variable *a = &recorded->items[i];
        const struct variable *b = i < replayed->count ? &replayed->items[i] : NULL;
        if (!b || a->frame != b->frame || strcmp(a->name, b->name) != 0) {
            return arena_format(arena, "the run had a variable %s that the replay lacks", a->name);
        }
        if (!slice_equal(a->value, b->value)) {
            return arena_format(arena, "%s was %s in the run and is %s here", a->name,
                                excerpt(a->value, arena), excerpt(b->value, arena));
        }
    }
    return NULL;
}

/* NULL if there is none. */
static const char *find_difference(const struct standpoint *standpoint, const struct halt *recorded,
                                   struct arena *arena) {
    const struct halt *replayed = &standpoint->halt;
    enum halt_kind kind = standpoint->standing == AT_STALL ? HALT_TIMEOUT : replayed->kind;
    if (kind == HALT_UNJOURNALLED) return "the replay needs something that its journal lacks";
    if (kind != recorded->kind || replayed->site != recorded->site) {
        return "the replay halts in another way than the run did";
    }
    if (!stacks_agree(recorded, replayed)) return "the replay stops in another place than the run";
    if (is_by_chance(recorded)) return NULL;
    if (halt_is_approximate(recorded)) {
        return causes_agree(recorded, replayed) ? NULL : "the run's message differs";
    }
    const char *variable = compare_variables(&recorded->variables, &replayed->variables, arena);
    if (variable || kind != HALT_ERROR) return variable;
    return slice_equal(recorded->message, replayed->message) ? NULL : "the run's message differs";
}

static const char *describe_match(const struct halt *recorded) {
    if (recorded->kind == HALT_TIMEOUT) return "still running in the same function as in the run";
    if (recorded->kind == HALT_MEMORY) return "out of memory in the same function as in the run";
    if (halt_is_approximate(recorded)) return "same error as in the run, which lost its line";
    if (recorded->variables.count > 0) return "same stack and variables as in the run";
    return "same stack and message as in the run, which kept no variables for it";
}

void fidelity_judge(struct standpoint *standpoint, const struct halt *recorded,
                    struct arena *arena) {
    const char *difference = find_difference(standpoint, recorded, arena);
    standpoint->fidelity = difference ? FIDELITY_DIVERGED : FIDELITY_MATCHED;
    standpoint->reason = difference ? difference : describe_match(recorded);
}
