/* Copies an output from the worker that holds it into a parcel. */
#pragma once

#include "core/net/channel.h"

enum carry_outcome {
    CARRY_DONE,
    CARRY_LOST,       /* The worker lacks the output, or it is damaged. */
    CARRY_UNANSWERED, /* The channel is only fit to be closed. */
    CARRY_UNWRITTEN,
};

/* It holds at most about `memory_bytes`. Unless it is done, it says why in `err`, and may leave
 * files that make no whole parcel. */
enum carry_outcome carry_output(struct channel *worker, uint64_t output, const char *folder,
                                size_t memory_bytes, struct error *err);
