/* Gathers the records that one attempt parks, a batch for each signature. */
#pragma once

#include "core/net/messages/work.h"
#include "core/task/parked.h"

struct parking_bay {
    struct parked_batch batch;
    struct buffer records;
};
DEFINE_LIST(parking_bay_list, struct parking_bay);

struct parking {
    const struct assignment *assignment; /* Borrowed. The caller sets it, and zeroes the rest. */
    struct arena arena;
    struct parking_bay_list bays;
    size_t bytes;
};

void parking_free(struct parking *parking);

/* Whether the next halt with this signature should come with its stack and snapshot. */
bool parking_wants_stack(const struct parking *parking, uint64_t signature);
/* Copies both. The first halt with a signature stands for its batch. */
void parking_add(struct parking *parking, const struct halt *halt, struct parked_record record);
/* True once the attempt should end, to keep its report small. */
bool parking_is_full(const struct parking *parking);

/* Appends the batches, which last as long as `parking`, to a list in `arena`. */
void parking_list(const struct parking *parking, struct arena *arena,
                  struct parked_batch_list *batches);
