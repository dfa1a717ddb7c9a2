/* Where a result goes. It is written to a hidden *draft* beside its destination, made durable, and
 * only then moved into place, so that it appears whole or not at all. storage/outlet/ has how. */
#pragma once

#include "core/model/input.h"
#include "core/model/shape/output.h"

/* The size, before compression, at which a folder's next part begins. The parts, in name order,
 * are the whole result. */
enum { DESTINATION_PART_BYTES = 64 << 20 };

struct destination {
    const char *path;  /* Absolute, with links resolved; or a URL. */
    const char *draft; /* The same. */
    bool is_folder;
};
extern const struct schema destination_schema;

/* Interprets `-o path`, which means a folder of parts if it ends in "/" or is a folder. Refuses,
 * before any work is done, a place that cannot be written, that is or holds one of
 * `protected_paths`, that is not a regular file or folder, or a folder that holds anything but the
 * parts of an earlier result. `run_id` makes the draft's name unique. The strings belong to
 * `arena`. */
bool destination_resolve(const char *path, const char *run_id,
                         const struct text_list *protected_paths, struct arena *arena,
                         struct destination *destination, struct error *err);

struct draft;

/* Starts the draft afresh. `shape` is settled, and each file begins with `header`. All three are
 * borrowed. */
struct draft *draft_open(const struct destination *destination, const struct output_shape *shape,
                         struct slice header, struct error *err);
/* `rows` must be whole rows, since a new part may begin after them. */
bool draft_write(struct draft *draft, struct slice rows, struct error *err);
/* Makes the draft durable and frees `draft`. On failure the draft is removed. */
bool draft_seal(struct draft *draft, struct error *err);
/* Removes the draft and frees `draft`. */
void draft_discard(struct draft *draft);

/* Moves a sealed draft into place, replacing an earlier result. Safe to repeat after a
 * crash at any point of it. */
bool destination_publish(const struct destination *destination, struct error *err);
/* Removes the draft, if there is one. */
void destination_abandon(const struct destination *destination);
