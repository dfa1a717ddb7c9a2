#include "core/task/shuffle/total.h"

#include "core/base/exact_sum.h"
#include "core/base/memory.h"
#include "core/task/shuffle/extreme.h"

struct total {
    enum combiner combiner;

    bool has_best;
    struct datum best;

    __int128 integers;
    bool has_floats; /* `floats` is cleared only when it is needed, as it is large. */
    struct exact_sum floats;
};

struct total *total_create(enum combiner combiner) {
    struct total *total = memory_zeroed(1, sizeof *total);
    total->combiner = combiner;
    return total;
}

void total_free(struct total *total) {
    free(total);
}

void total_clear(struct total *total) {
    total->has_best = false;
    total->integers = 0;
    total->has_floats = false;
}

void total_add_stored(struct total *total, struct slice stored) {
    struct datum part = datum_of(stored);
    if (total->combiner != COMBINE_SUM) {
        if (!total->has_best || extreme_displaces(total->combiner, &part, &total->best))
            total->best = part;
        total->has_best = true;
    } else if (part.kind == DATUM_INTEGER) {
        total->integers += part.integer;
    } else {
        if (!total->has_floats) total->floats = (struct exact_sum){0};
        total->has_floats = true;
        exact_sum_add_float(&total->floats, part.real);
    }
}

bool total_value(const struct total *total, struct datum *value) {
    if (total->has_best) {
        *value = total->best;
        return true;
    }
    if (total->has_floats) {
        struct exact_sum sum = total->floats;
        exact_sum_add_integer(&sum, total->integers);
        *value = (struct datum){.kind = DATUM_FLOAT, .real = exact_sum_round(&sum)};
        return true;
    }
    *value = (struct datum){.kind = DATUM_INTEGER, .integer = (int64_t)total->integers};
    return total->integers >= INT64_MIN && total->integers <= INT64_MAX;
}
