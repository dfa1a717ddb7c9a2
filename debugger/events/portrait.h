/* How a record that is no file's is shown to users. */
#pragma once

#include "core/model/status.h"
#include "core/model/version.h"
#include "core/task/parked.h"
#include "storage/output/row.h"

/* Zeroed, it is ready. */
struct easel {
    struct row_writer writer;
    struct buffer text;
};

/* Without a message, and with no secret masked. Its text lasts until the next portrait. */
struct event_record portrait_of(struct easel *easel, const struct job_shape *shape, uint32_t phase,
                                uint32_t split, const struct parked_record *record);
void easel_free(struct easel *easel);
