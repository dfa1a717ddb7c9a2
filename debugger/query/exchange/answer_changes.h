/* How a standing query's rows differ from one round to the next.
 *
 * A partial round may lack a row only because its node is missing, so it clears no alert. It may
 * also show a violation that the missing rows would have explained, so it changes no invariant. */
#pragma once

#include "debugger/query/exchange/answer.h"

struct table_change {
    const struct relation *relation;
    struct answer_rows added, removed, standing;
};
DEFINE_LIST(table_change_list, struct table_change);

/* Zeroed, it has seen no round. */
struct answer_changes {
    struct table_change_list tables; /* One for each output. */
    struct arena arena, earlier;
};

/* Replaces `tables`, which borrow nothing from the answer but its relations. */
void answer_changes_take(struct answer_changes *changes, const struct answer *answer);
bool answer_changes_are_none(const struct answer_changes *changes);
void answer_changes_free(struct answer_changes *changes);
