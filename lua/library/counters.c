#include "lua/library/counters.h"

#include "core/base/memory.h"
#include "lua/host/state.h"

#include <xxhash.h>

struct tally {
    char *name;
    size_t name_bytes;
    int64_t committed;
    int64_t total;
    bool is_touched;
};

void counters_free(struct counters *counters) {
    LIST_EACH (tally, &counters->tallies) free(tally->name);
    LIST_FREE(&counters->tallies);
    LIST_FREE(&counters->touched);
}

static bool is_named(const struct tally *tally, struct slice name) {
    return slice_equal(name, (struct slice){tally->name, tally->name_bytes});
}

/* The slot that has `name`, or the empty one where it would go. */
static uint16_t *find_slot(struct counters *counters, struct slice name) {
    for (uint64_t probe = XXH3_64bits(name.data, name.size);; probe++) {
        uint16_t *slot = &counters->slots[probe % COUNTER_SLOTS];
        if (*slot == 0 || is_named(&counters->tallies.items[*slot - 1], name)) return slot;
    }
}

/* [-0, +0, v] */
static void add_tally(lua_State *L, struct counters *counters, struct slice name) {
    if (name.size == 0 || name.size > COUNTER_NAME_LIMIT_BYTES || strlen(name.data) != name.size) {
        luaL_error(L, "darn.count: a name must be 1 to %d bytes long, without NUL",
                   COUNTER_NAME_LIMIT_BYTES);
    }
    if (counters->tallies.count == COUNTER_LIMIT) {
        luaL_error(L, "darn.count: more than 1,000 names; to count by a field of the record, emit "
                      "it as a key under combine = \"sum\"");
    }
    LIST_PUSH(&counters->tallies,
              (struct tally){.name = memory_copy_text(name.data), .name_bytes = name.size});
}

/* A record mostly counts what the one before it did, which spares hashing the name. [-0, +0, v] */
static struct tally *find_tally(lua_State *L, struct counters *counters, struct slice name) {
    if (counters->latest >= counters->tallies.count ||
        !is_named(&counters->tallies.items[counters->latest], name)) {
        uint16_t *slot = find_slot(counters, name);
        if (*slot == 0) {
            add_tally(L, counters, name);
            *slot = (uint16_t)counters->tallies.count;
        }
        counters->latest = *slot - 1U;
    }
    return &counters->tallies.items[counters->latest];
}

void counters_add(lua_State *L, struct slice name, lua_Integer amount) {
    struct counters *counters = &host_of(L)->counters;
    struct tally *tally = find_tally(L, counters, name);
    int64_t total;
    if (__builtin_add_overflow(tally->total, amount, &total)) {
        luaL_error(L, "darn.count: '%s' has outgrown 64 bits; count in larger units", tally->name);
    }
    tally->total = total;
    if (!tally->is_touched) LIST_PUSH(&counters->touched, counters->latest);
    tally->is_touched = true;
}

int counters_count(lua_State *L) {
    emit_require_record(L, "darn.count");
    struct slice name = stack_check_slice(L, 1);
    counters_add(L, name, lua_isnone(L, 2) ? 1 : luaL_checkinteger(L, 2));
    return 0;
}

void counters_commit(struct counters *counters) {
    LIST_EACH (index, &counters->touched) {
        struct tally *tally = &counters->tallies.items[*index];
        tally->committed = tally->total;
        tally->is_touched = false;
    }
    counters->touched.count = 0;
    counters->kept_count = counters->tallies.count;
}

void counters_roll_back(struct counters *counters) {
    LIST_EACH (index, &counters->touched) {
        struct tally *tally = &counters->tallies.items[*index];
        tally->total = tally->committed;
        tally->is_touched = false;
    }
    counters->touched.count = 0;
    /* Newest first, so that no emptied slot lies on the way to a name that stays. */
    for (; counters->tallies.count > counters->kept_count; counters->tallies.count--) {
        struct tally *tally = &counters->tallies.items[counters->tallies.count - 1];
        *find_slot(counters, (struct slice){tally->name, tally->name_bytes}) = 0;
        free(tally->name);
    }
}

void counters_report(const struct counters *counters, struct arena *arena,
                     struct counter_list *out) {
    for (size_t i = 0; i < counters->kept_count; i++) {
        const struct tally *tally = &counters->tallies.items[i];
        LIST_PUSH_IN(arena, out,
                     (struct counter){arena_copy_text(arena, tally->name), tally->committed});
    }
}
