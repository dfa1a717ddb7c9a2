#include "core/node/master/tally.h"

#include "core/base/encoding/pack.h"
#include "core/base/memory.h"

void tally_free(struct tally *tally) {
    LIST_EACH (counter, &tally->counters) free(counter->name);
    LIST_FREE(&tally->counters);
    for (uint32_t phase = FIRST_PHASE; phase < PHASE_LIMIT; phase++) LIST_FREE(&tally->done[phase]);
}

static struct total_count *find_or_insert(struct total_count_list *list, const char *name) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(list->items[middle].name, name);
        if (order == 0) return &list->items[middle];
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    LIST_PUSH(list, (struct total_count){0});
    memmove(&list->items[low + 1], &list->items[low],
            (list->count - 1 - low) * sizeof *list->items);
    list->items[low] = (struct total_count){.name = memory_copy_text(name)};
    return &list->items[low];
}

void tally_apply(struct tally *tally, const struct stretch *stretch,
                 const struct counter_list *counters, int sign) {
    uint64_t factor = (uint64_t)(int64_t)sign;
    struct number_list *done = &tally->done[stretch->task.phase];
    while (done->count <= stretch->version) LIST_PUSH(done, 0);
    done->items[stretch->version] += factor * stretch->done;
    LIST_EACH (counter, counters) {
        struct total_count *total = find_or_insert(&tally->counters, counter->name);
        total->value += factor * (uint64_t)counter->value;
        total->stretches += factor;
    }
}

struct packed tally_pack_counters(const struct tally *tally, struct arena *arena) {
    size_t count = 0;
    LIST_EACH (total, &tally->counters) count += total->stretches > 0;
    struct buffer bytes = {0};
    msgpack_packer packer = pack_into(&bytes);
    msgpack_pack_map(&packer, count);
    LIST_EACH (total, &tally->counters) {
        if (total->stretches == 0) continue;
        pack_string(&packer, slice_of_text(total->name));
        msgpack_pack_int64(&packer, (int64_t)total->value);
    }
    struct packed packed = {arena_copy(arena, buffer_slice(&bytes))};
    buffer_free(&bytes);
    return packed;
}

struct version_share_list tally_shares(const struct tally *tally, uint32_t phase,
                                       struct arena *arena) {
    struct version_share_list shares = {0};
    for (uint32_t version = 0; version < tally->done[phase].count; version++) {
        uint64_t done = tally->done[phase].items[version];
        if (done > 0) LIST_PUSH_IN(arena, &shares, (struct version_share){version, done});
    }
    return shares;
}
