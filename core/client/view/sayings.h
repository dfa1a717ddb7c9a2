/* What several nodes say, with each text shown once under the names of all that said it. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/list.h"

struct saying {
    const char *node;
    struct slice text; /* Its last line end may be missing. */
};
DEFINE_LIST(saying_list, struct saying);

/* Appends whole lines, as in "w1, w2: 42", and none for an empty text. Without `names_nodes` the
 * texts stand alone. */
void sayings_append(struct buffer *out, const struct saying_list *sayings, bool names_nodes);
/* Appends each line of the text after the node's name. */
void saying_append_lines(struct buffer *out, const struct saying *saying);
