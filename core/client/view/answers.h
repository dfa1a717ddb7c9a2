/* What several nodes say, with each text shown once under the names of all that said it. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/list.h"

struct answer {
    const char *node;
    struct slice text; /* Its last line end may be missing. */
};
DEFINE_LIST(answer_list, struct answer);

/* Appends whole lines, as in "w1, w2: 42", and none for an empty text. Without `names_nodes` the
 * texts stand alone. */
void answers_append(struct buffer *out, const struct answer_list *answers, bool names_nodes);
/* Appends each line of the text after the node's name. */
void answer_append_lines(struct buffer *out, const struct answer *answer);
