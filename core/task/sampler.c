#include "core/task/sampler.h"

#include <sys/param.h>

enum { PHASE_QUOTA = 1500, LEAST_QUOTA = 4, BYTES_A_RECORD = 1024 };

struct sampler sampler_for(uint32_t split_count) {
    return (struct sampler){
        .quota = MAX(PHASE_QUOTA / split_count, LEAST_QUOTA), .stride = 1, .countdown = 1};
}

void sampler_free(struct sampler *sampler) {
    buffer_free(&sampler->records);
    buffer_free(&sampler->scratch);
}

static void thin_out(struct sampler *sampler) {
    struct buffer kept = {0};
    struct slice unread = buffer_slice(&sampler->records);
    struct parked_record record;
    for (uint32_t index = 0; parked_take(&unread, &record); index++) {
        if (index % 2 == 0) parked_append(&kept, &record);
    }
    buffer_free(&sampler->records);
    sampler->records = kept;
    sampler->count = (sampler->count + 1) / 2;
    sampler->stride *= 2;
}

void sampler_take(struct sampler *sampler, const struct source_record *record) {
    struct parked_record parked = source_record_to_park(record, &sampler->scratch);
    parked_append(&sampler->records, &parked);
    sampler->count++;
    bool is_bulky = sampler->records.size > (size_t)sampler->quota * BYTES_A_RECORD;
    if (sampler->count > sampler->quota || (is_bulky && sampler->count > 1)) thin_out(sampler);
    sampler->countdown = sampler->stride;
}
