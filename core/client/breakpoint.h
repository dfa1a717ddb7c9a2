/* Breakpoints as users write them. */
#pragma once

#include "core/model/breakpoint.h"
#include "core/model/version.h"

struct code_place {
    const struct source_file *file;
    uint32_t line;
};

/* `text` is FILE:LINE, a LINE of `usual_file`, or a function's name. FILE is a file's name, the end
 * of one, or a module's name. The result points into `version`. */
bool code_place_read(const char *text, const char *usual_file, const struct version *version,
                     struct code_place *place, struct error *err);
/* Puts `breakpoint`, which comes with its conditions, at such a place. The usual file is the job.
 */
bool breakpoint_place(struct breakpoint *breakpoint, const char *text,
                      const struct version *version, struct error *err);

/* Without conditions, and with the usual limit. */
static inline struct breakpoint breakpoint_plain(void) {
    return (struct breakpoint){
        .condition = "", .record_condition = "", .log = "", .hit_limit = BREAKPOINT_DEFAULT_HITS};
}
