/* 7 and "7" never match, and only the master learns the types of both sides' keys. */
#include "core/base/text.h"
#include "core/model/join_count.h"
#include "core/node/master/private.h"

static const char *type_of(const struct total_count *total, const struct input_shape *input) {
    return total->stretches > 0 ? join_count_type(total->name, input->name) : NULL;
}

static const char *describe(const struct total_count *total, const struct input_shape *input,
                            struct arena *arena) {
    const char *type = type_of(total, input);
    return arena_format(arena, "'%s' has %s of type %.*s", input->name,
                        text_counted(total->value, "key").text, (int)(strrchr(type, ' ') - type),
                        type);
}

void join_check(struct master *master) {
    const struct job_shape *shape = &master_version(master)->shape;
    if (!shape_stage_of(shape, FIRST_PHASE)->is_join ||
        sched_current_phase(master->sched) == FIRST_PHASE)
        return;
    const struct input_shape *right = &shape->inputs.items[0], *left = &shape->inputs.items[1];
    LIST_EACH (lefts, &master->tally.counters) {
        const char *left_type = type_of(lefts, left);
        if (!left_type) continue;
        LIST_EACH (rights, &master->tally.counters) {
            const char *right_type = type_of(rights, right);
            if (!right_type || !join_count_types_clash(left_type, right_type)) continue;
            course_fail(master,
                        arena_format(&master->scratch,
                                     "the join cannot match a number with a string: %s, and %s\n"
                                     "give both sides one type, with tonumber, tostring or typed "
                                     "columns, then run darn patch --redo",
                                     describe(lefts, left, &master->scratch),
                                     describe(rights, right, &master->scratch)));
            return;
        }
    }
}
