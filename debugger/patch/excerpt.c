#include "debugger/patch/excerpt.h"

DEFINE_LIST(record_list, struct parked_record);

/* The emitting or the silent records of one sample. */
struct pool {
    struct record_list records;
    size_t quota;
};

static struct pool pool_of(struct slice bytes, struct arena *arena) {
    struct pool pool = {0};
    for (struct parked_record record; parked_take(&bytes, &record);)
        LIST_PUSH_IN(arena, &pool.records, record);
    return pool;
}

static void deal_quotas(struct pool *pools, size_t count, size_t limit) {
    for (size_t before = SIZE_MAX; limit < before;) {
        before = limit;
        for (struct pool *pool = pools; pool < pools + count && limit > 0; pool++) {
            if (pool->quota == pool->records.count) continue;
            pool->quota++;
            limit--;
        }
    }
}

static void draw(const struct pool *pool, struct record_list *chosen, struct arena *arena) {
    for (size_t index = 0; index < pool->quota; index++) {
        LIST_PUSH_IN(arena, chosen, pool->records.items[index * pool->records.count / pool->quota]);
    }
}

static int compare_ordinals(const void *a, const void *b) {
    uint64_t one = ((const struct parked_record *)a)->ordinal;
    uint64_t other = ((const struct parked_record *)b)->ordinal;
    return (one > other) - (one < other);
}

static struct slice pack_in_order(struct record_list *records, struct arena *arena) {
    struct buffer packed = {0};
    qsort(records->items, records->count, sizeof *records->items, compare_ordinals);
    LIST_EACH (record, records) parked_append(&packed, record);
    struct slice bytes = arena_copy(arena, buffer_slice(&packed));
    buffer_free(&packed);
    return bytes;
}

struct excerpt_list excerpts_choose(const struct sample_list *samples, size_t limit,
                                    struct arena *arena) {
    struct pool *pools = arena_zeroed(arena, 2 * samples->count, sizeof *pools);
    for (size_t index = 0; index < samples->count; index++) {
        pools[2 * index] = pool_of(samples->items[index].emitting, arena);
        pools[2 * index + 1] = pool_of(samples->items[index].silent, arena);
    }
    deal_quotas(pools, 2 * samples->count, limit);

    struct excerpt_list excerpts = {0};
    size_t next_step = 0;
    for (size_t index = 0; index < samples->count; index++) {
        struct record_list chosen = {0};
        draw(&pools[2 * index], &chosen, arena);
        draw(&pools[2 * index + 1], &chosen, arena);
        if (chosen.count == 0) continue;
        struct excerpt excerpt = {
            .sample = &samples->items[index],
            .records = pack_in_order(&chosen, arena),
            .record_count = chosen.count,
            .first_step = next_step,
        };
        LIST_PUSH_IN(arena, &excerpts, excerpt);
        next_step = excerpt_last_step(&excerpt) + 1;
    }
    return excerpts;
}

struct slice excerpt_record(const struct excerpt *excerpt, size_t step) {
    struct slice rest = excerpt->records, taken = {0};
    struct parked_record record;
    for (size_t at = excerpt->first_step; at < step; at++) {
        taken = rest;
        if (!parked_take(&rest, &record)) return (struct slice){0};
        taken.size -= rest.size;
    }
    return taken;
}
