#include "core/task/sampler.h"

#include <criterion/criterion.h>

TestSuite(sampler, .timeout = 60);

static void offer(struct sampler *sampler, uint64_t count, struct slice text) {
    for (uint64_t ordinal = 0; ordinal < count; ordinal++) {
        struct source_record record = {.record = {.kind = RECORD_TEXT, .bytes = text},
                                       .ordinal = ordinal};
        sampler_offer(sampler, &record);
    }
}

Test(sampler, samples_are_bounded_and_spread_over_the_whole_stretch) {
    for (uint64_t total = 1; total < 100000; total = total * 3 + 1) {
        struct sampler sampler = sampler_for(16);
        offer(&sampler, total, slice_of_text("line"));
        struct slice unread = buffer_slice(&sampler.records);
        uint64_t count = 0, last = 0, widest_gap = 0;
        for (struct parked_record record; parked_take(&unread, &record); count++) {
            if (record.ordinal - last > widest_gap) widest_gap = record.ordinal - last;
            last = record.ordinal;
        }
        cr_assert_leq(count, sampler.quota);
        cr_assert_geq(count, total < sampler.quota / 2 ? total : sampler.quota / 2);
        cr_assert_leq(widest_gap, 1 + 4 * total / sampler.quota);
        cr_assert_leq(total - last, 1 + 4 * total / sampler.quota);
        sampler_free(&sampler);
    }
}

Test(sampler, of_very_large_records_it_keeps_one) {
    static const char LARGE[1 << 20];
    struct sampler sampler = sampler_for(16);
    offer(&sampler, 50, (struct slice){LARGE, sizeof LARGE});
    cr_assert_eq(sampler.count, 1);
    sampler_free(&sampler);
}
