/* What waits to be sent to each of a round's nodes. A batch is a series of entries, each the number
 * of a rule followed by one of its rows, or for an aggregate rule one of its groups. */
#pragma once

#include "debugger/query/engine/engine.h"
#include "debugger/query/engine/group_table.h"

enum { OUTBOX_FULL_BYTES = 256 << 10 };

struct outbox {
    struct row_table names;
    struct buffer *bags;        /* For each name. */
    struct number_list waiting; /* Those that hold something. */
    size_t waiting_bytes;
    struct buffer taken;
};

void outbox_open(struct outbox *outbox, const char *front, const struct text_list *nodes,
                 struct row_memory *memory);
/* Accepts a zeroed one. */
void outbox_close(struct outbox *outbox);

/* Returns NO_ROW for a node that takes no part. */
uint32_t outbox_find_node(const struct outbox *outbox, struct value name);

void outbox_put_row(struct outbox *outbox, size_t node, const struct rule *rule,
                    const struct value *row);
void outbox_put_group(struct outbox *outbox, size_t node, const struct group_table *groups,
                      size_t group);

static inline bool outbox_is_full(const struct outbox *outbox) {
    return outbox->waiting_bytes >= OUTBOX_FULL_BYTES;
}

bool outbox_take(struct outbox *outbox, struct engine_batch *batch);
