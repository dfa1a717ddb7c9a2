#include "debugger/query/engine/outbox.h"

#include "core/base/encoding/varint.h"
#include "core/base/memory.h"

static void add_name(struct outbox *outbox, const char *name) {
    struct value row = value_text(name);
    row_table_add(&outbox->names, &row, NULL);
}

void outbox_open(struct outbox *outbox, const char *front, const struct text_list *nodes,
                 struct row_memory *memory) {
    *outbox = (struct outbox){.names = {.width = 1, .memory = memory}};
    add_name(outbox, front);
    LIST_EACH (node, nodes) add_name(outbox, *node);
    outbox->bags = memory_zeroed(outbox->names.count, sizeof *outbox->bags);
}

void outbox_close(struct outbox *outbox) {
    for (size_t i = 0; i < outbox->names.count; i++) buffer_free(&outbox->bags[i]);
    free(outbox->bags);
    row_table_free(&outbox->names);
    LIST_FREE(&outbox->waiting);
    buffer_free(&outbox->taken);
    *outbox = (struct outbox){0};
}

uint32_t outbox_find_node(const struct outbox *outbox, struct value name) {
    return row_table_find(&outbox->names, &name);
}

/* The bag's bytes are out of `waiting_bytes` until the entry is written. */
static struct buffer *begin_entry(struct outbox *outbox, size_t node, const struct rule *rule) {
    struct buffer *bag = &outbox->bags[node];
    if (bag->size == 0) LIST_PUSH(&outbox->waiting, node);
    outbox->waiting_bytes -= bag->size;
    varint_append(bag, rule->number);
    return bag;
}

void outbox_put_row(struct outbox *outbox, size_t node, const struct rule *rule,
                    const struct value *row) {
    struct buffer *bag = begin_entry(outbox, node, rule);
    for (size_t i = 0; i < rule->head.arguments.count; i++) value_encode(bag, row[i]);
    outbox->waiting_bytes += bag->size;
}

void outbox_put_group(struct outbox *outbox, size_t node, const struct group_table *groups,
                      size_t group) {
    struct buffer *bag = begin_entry(outbox, node, groups->rule);
    group_table_encode(groups, group, bag);
    outbox->waiting_bytes += bag->size;
}

bool outbox_take(struct outbox *outbox, struct engine_batch *batch) {
    if (outbox->waiting.count == 0) return false;
    size_t node = outbox->waiting.items[--outbox->waiting.count];
    struct buffer *bag = &outbox->bags[node];
    buffer_free(&outbox->taken);
    outbox->taken = *bag;
    outbox->waiting_bytes -= bag->size;
    *batch = (struct engine_batch){
        .node = row_table_row(&outbox->names, node)->data,
        .bytes = buffer_slice(&outbox->taken),
    };
    *bag = (struct buffer){0};
    return true;
}
