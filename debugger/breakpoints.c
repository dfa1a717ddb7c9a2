#include "debugger/breakpoints.h"

bool breakpoints_load(struct breakpoint_table *table, struct store *store, struct error *err) {
    for (uint64_t id = 0; run_store_seek(store, TABLE_BREAKPOINTS, &id); id++) {
        struct breakpoint breakpoint;
        if (!run_store_get(store, TABLE_BREAKPOINTS, id, &table->arena, &breakpoint, err)) {
            return false;
        }
        LIST_PUSH(&table->all, breakpoint);
    }
    return true;
}

void breakpoints_free(struct breakpoint_table *table) {
    LIST_FREE(&table->all);
    arena_free(&table->arena);
}

struct breakpoint *breakpoints_add(struct breakpoint_table *table, struct store *store,
                                   const struct breakpoint *breakpoint) {
    struct breakpoint copy;
    schema_copy(&breakpoint_schema, breakpoint, &table->arena, &copy);
    run_store_put(store, TABLE_BREAKPOINTS, copy.id, &copy);
    LIST_PUSH(&table->all, copy);
    return &table->all.items[table->all.count - 1];
}

struct breakpoint *breakpoints_find(const struct breakpoint_table *table,
                                    const struct breakpoint *meant) {
    LIST_EACH (known, &table->all) {
        bool is_there =
            known->is_in_code && known->line == meant->line && !strcmp(known->file, meant->file);
        if (meant->id ? known->id == meant->id : is_there) return known;
    }
    return NULL;
}

size_t breakpoints_remove(struct breakpoint_table *table, struct store *store, uint32_t id) {
    size_t kept = 0, removed = 0;
    LIST_EACH (breakpoint, &table->all) {
        bool goes = id == 0 || breakpoint->id == id;
        removed += goes;
        if (goes && !breakpoint->is_in_code) {
            run_store_delete(store, TABLE_BREAKPOINTS, breakpoint->id);
            continue;
        }
        if (goes) {
            breakpoint->hit_limit = breakpoint->hits;
            run_store_put(store, TABLE_BREAKPOINTS, breakpoint->id, breakpoint);
        }
        table->all.items[kept++] = *breakpoint;
    }
    table->all.count = kept;
    return removed;
}

static uint32_t distance(uint32_t one, uint32_t other) {
    return one > other ? one - other : other - one;
}

static uint32_t line_after_edit(struct slice before, struct slice after, uint32_t line) {
    struct slice wanted = slice_of_text("");
    for (uint32_t number = 1; number <= line; number++) wanted = slice_take_line(&before);
    uint32_t best = 0;
    for (uint32_t number = 1; after.size > 0; number++) {
        if (!slice_equal(slice_take_line(&after), wanted)) continue;
        if (!best || distance(number, line) < distance(best, line)) best = number;
    }
    return best ?: line;
}

void breakpoints_follow(struct breakpoint_table *table, struct store *store,
                        const struct version *before, const struct version *after) {
    LIST_EACH (breakpoint, &table->all) {
        const struct source_file *old = version_file_named(before, breakpoint->file);
        const struct source_file *new = version_file_named(after, breakpoint->file);
        if (!old || !new) continue;
        breakpoint->line = line_after_edit(old->text, new->text, breakpoint->line);
        run_store_put(store, TABLE_BREAKPOINTS, breakpoint->id, breakpoint);
    }
}
