/* An executor's use of the run's shared folder. It reads what DEPOT_SHARED holds, leaves the rest
 * to another depot, and copies each finished output there. */
#pragma once

#include "core/net/channel.h"
#include "core/task/cursor.h"
#include "core/task/shuffle/depot.h"

DEFINE_LIST(chunk_name_list, struct chunk_name);

struct shared_depot {
    struct depot depot;
    struct depot *other; /* Borrowed, as is the cursor. */
    struct cursor *cursor;
    struct parcel_reader *reader;
    struct chunk_name_list openings; /* The first chunks of runs, in the order of reading. */
    size_t next_opening;             /* To be fetched. */
    struct error obstacle;           /* Why the folder failed this attempt, or empty. */
};

void shared_depot_init(struct shared_depot *shared, struct depot *other, struct cursor *cursor);
void shared_depot_free(struct shared_depot *shared);

void shared_depot_start(struct shared_depot *shared, const struct assignment *assignment);
/* Where the folder has failed the attempt, each of these makes the report say so instead. */
void shared_depot_review(const struct shared_depot *shared, struct report *report);
/* Copies the output of an attempt that is done. */
void shared_depot_keep(struct shared_depot *shared, const struct assignment *assignment,
                       struct channel *worker, struct report *report);
