/* Breakpoints as users write them. */
#pragma once

#include "core/base/breakpoint.h"
#include "core/base/version.h"

/* Puts `breakpoint`, which comes with its conditions, at `place`: FILE:LINE, or a LINE of the job.
 * FILE is a file's name, the end of one, or a module's name. The result points into `version`. */
bool breakpoint_place(struct breakpoint *breakpoint, const char *place,
                      const struct version *version, struct error *err);

/* Without conditions, and with the usual limit. */
static inline struct breakpoint breakpoint_plain(void) {
    return (struct breakpoint){
        .condition = "", .record_condition = "", .log = "", .hit_limit = BREAKPOINT_DEFAULT_HITS};
}
