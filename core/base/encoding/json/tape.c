#include "core/base/encoding/json/tape.h"

const uint64_t *tape_member(const struct tape *tape, const uint64_t *object, const char *name) {
    if (!object || tape_kind_of(object) != TAPE_OBJECT) return NULL;
    for (const uint64_t *key = object + 1; tape_kind_of(key) == TAPE_STRING;
         key = tape_skip(tape, key + 1)) {
        if (slice_equal(tape_string(tape, key), slice_of_text(name))) return key + 1;
    }
    return NULL;
}

struct slice tape_member_text(const struct tape *tape, const uint64_t *object, const char *name) {
    const uint64_t *value = tape_member(tape, object, name);
    return value && tape_kind_of(value) == TAPE_STRING ? tape_string(tape, value)
                                                       : slice_of_text("");
}

uint64_t tape_member_number(const struct tape *tape, const uint64_t *object, const char *name) {
    const uint64_t *value = tape_member(tape, object, name);
    return value && tape_kind_of(value) == TAPE_INTEGER ? tape_integer(value) : 0;
}

const uint64_t *tape_next(const struct tape *tape, const uint64_t *array, const uint64_t *element) {
    if (!array || tape_kind_of(array) != TAPE_ARRAY) return NULL;
    element = element ? tape_skip(tape, element) : array + 1;
    return tape_kind_of(element) == TAPE_ARRAY_END ? NULL : element;
}
