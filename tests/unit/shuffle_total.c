#include "core/base/memory.h"
#include "core/task/shuffle/total.h"
#include "tests/support/random.h"
#include "tests/unit/shuffle_depot.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

/* Totals the numbers through a collector, starting at `first` and wrapping round. */
static bool total_of(enum combiner combiner, const struct datum *numbers, size_t count,
                     size_t first, struct datum *value) {
    struct memory_depot memory = memory_depot_make();
    struct collector *collector = collector_create();
    collector_start(collector, &(struct collector_settings){.depot = &memory.depot,
                                                            .partition_count = 1,
                                                            .budget_bytes = 1 << 20,
                                                            .combiner = combiner});
    for (size_t i = 0; i < count; i++)
        collect_record(collector, i, slice_of_text("@key"), numbers[(first + i) % count]);
    struct feed feed = {.run_count = collect_finish(collector).run_count};
    struct merge *merge = merge_open(&(struct merge_settings){
        .depot = &memory.depot, .feeds = {&feed, 1, 1}, .scratch_output = SCRATCH_OUTPUT});
    struct total *total = total_create(combiner);
    for (struct entry entry; read_entry(merge, &entry);) total_add_stored(total, entry.value);
    bool fits = total_value(total, value);

    total_free(total);
    merge_close(merge);
    collector_free(collector);
    memory_depot_free(&memory);
    return fits;
}

/* Compares bits, which tells the two zeros apart and lets NaN equal itself. */
static bool is_same(struct datum a, struct datum b) {
    return a.kind == b.kind && a.integer == b.integer;
}

static bool always_gives(enum combiner combiner, struct datum expected, const struct datum *numbers,
                         size_t count) {
    for (size_t first = 0; first < count; first++) {
        struct datum value;
        if (!total_of(combiner, numbers, count, first, &value) || !is_same(value, expected))
            return false;
    }
    return true;
}

#define NUMBERS(...) (struct datum[]){__VA_ARGS__}, COUNT_OF(((struct datum[]){__VA_ARGS__}))
#define INT integer_datum
#define REAL float_datum

Test(shuffle_total, integers_may_pass_beyond_64_bits_and_return) {
    cr_assert(always_gives(COMBINE_SUM, INT(INT64_MAX - 1),
                           NUMBERS(INT(INT64_MAX), INT(INT64_MAX), INT(INT64_MIN))));
    cr_assert(always_gives(COMBINE_SUM, INT(INT64_MIN), NUMBERS(INT(INT64_MIN + 1), INT(-1))));
}

Test(shuffle_total, integers_that_end_beyond_64_bits_are_refused) {
    struct datum value;
    cr_assert_not(total_of(COMBINE_SUM, NUMBERS(INT(INT64_MAX), INT(1)), 0, &value));
    cr_assert_not(total_of(COMBINE_SUM, NUMBERS(INT(INT64_MIN), INT(-1)), 0, &value));
}

Test(shuffle_total, one_float_makes_the_sum_a_float) {
    cr_assert(always_gives(COMBINE_SUM, REAL(3), NUMBERS(INT(1), REAL(0), INT(2))));
    cr_assert(always_gives(COMBINE_SUM, REAL(0), NUMBERS(REAL(-0.0), REAL(-0.0))));
    cr_assert(
        always_gives(COMBINE_SUM, REAL(-0x1p64), NUMBERS(INT(INT64_MIN), INT(INT64_MIN), REAL(0))));
}

Test(shuffle_total, floats_are_rounded_once) {
    cr_assert(always_gives(COMBINE_SUM, REAL(1), NUMBERS(REAL(1), REAL(0x1p-53))));
    cr_assert(always_gives(COMBINE_SUM, REAL(1 + 0x1p-52),
                           NUMBERS(REAL(1), REAL(0x1p-53), REAL(DBL_TRUE_MIN))));
    cr_assert(
        always_gives(COMBINE_SUM, REAL(-1), NUMBERS(REAL(-1), REAL(-0x1p-53), REAL(DBL_TRUE_MIN))));
    cr_assert(always_gives(COMBINE_SUM, REAL(DBL_MIN - DBL_TRUE_MIN),
                           NUMBERS(REAL(DBL_MIN), REAL(-DBL_TRUE_MIN))));
}

Test(shuffle_total, only_the_final_sum_can_overflow) {
    cr_assert(always_gives(COMBINE_SUM, REAL(DBL_MAX),
                           NUMBERS(REAL(DBL_MAX), REAL(DBL_MAX), REAL(-DBL_MAX))));
    cr_assert(always_gives(COMBINE_SUM, REAL(INFINITY), NUMBERS(REAL(DBL_MAX), REAL(DBL_MAX))));
    cr_assert(always_gives(COMBINE_SUM, REAL(-INFINITY),
                           NUMBERS(REAL(DBL_MAX), REAL(DBL_MAX), REAL(-INFINITY))));
    cr_assert(
        always_gives(COMBINE_SUM, REAL(NAN), NUMBERS(REAL(INFINITY), INT(1), REAL(-INFINITY))));
}

Test(shuffle_total, floats_of_every_magnitude_cancel_exactly) {
    enum { HALF = 40 };
    for (unsigned seed = 0; seed < 5; seed++) {
        struct random random = {seed};
        struct datum numbers[2 * HALF + 1];
        for (size_t i = 0; i <= HALF; i++) {
            double real =
                ldexp((double)random_next(&random), (int)random_below(&random, 2080) - 1120);
            numbers[i] = REAL(real);
            if (i < HALF) numbers[HALF + 1 + i * 7 % HALF] = REAL(-real);
        }
        cr_assert(always_gives(COMBINE_SUM, numbers[HALF], numbers, COUNT_OF(numbers)), "seed %u",
                  seed);
    }
}

Test(shuffle_total, min_and_max_break_ties_alike_in_any_order) {
    cr_assert(always_gives(COMBINE_MIN, INT(2), NUMBERS(REAL(2), INT(2), REAL(2.5))));
    cr_assert(always_gives(COMBINE_MAX, INT(0), NUMBERS(REAL(0), INT(0), REAL(-0.0))));
    cr_assert(always_gives(COMBINE_MIN, REAL(-0.0), NUMBERS(REAL(0), REAL(-0.0))));
    cr_assert(always_gives(COMBINE_MAX, REAL(0), NUMBERS(REAL(0), REAL(-0.0))));
}

Test(shuffle_total, min_and_max_do_not_round_integers) {
    cr_assert(always_gives(COMBINE_MAX, REAL(0x1p63), NUMBERS(INT(INT64_MAX), REAL(0x1p63))));
    cr_assert(always_gives(COMBINE_MIN, REAL(0x1p53), NUMBERS(INT((1LL << 53) + 1), REAL(0x1p53))));
    cr_assert(always_gives(COMBINE_MIN, REAL(-INFINITY), NUMBERS(INT(INT64_MIN), REAL(-INFINITY))));
}

Test(shuffle_total, clearing_forgets_floats) {
    struct total *total = total_create(COMBINE_SUM);
    struct buffer half = {0};
    datum_append(&half, &(struct datum){.kind = DATUM_FLOAT, .real = 0.5});
    struct datum value;
    for (int round = 0; round < 2; round++) {
        total_add_stored(total, slice_of_text("\x07"));
        cr_assert(total_value(total, &value) && is_same(value, INT(7)));
        total_add_stored(total, buffer_slice(&half));
        cr_assert(total_value(total, &value) && is_same(value, REAL(7.5)));
        total_clear(total);
    }
    buffer_free(&half);
    total_free(total);
}
