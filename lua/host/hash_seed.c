/* Lua 5.4 draws its seed from addresses and the clock, and has no call to set it. But it stores the
 * seed in its first block, and hashes nothing until after its second allocation, so the allocator
 * can replace it in between. This is the only file that knows any of Lua's private layout. */
#include "lua/host/hash_seed.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { SEED = 0x6461726e, PROBE_KEYS = 26 };

struct tagged_value {
    lua_Integer value;
    unsigned char tag;
};

/* How Lua's global state begins. */
struct global_head {
    lua_Alloc allocate;
    void *context;
    size_t total_bytes;
    size_t collector_words[3];
    void *strings;
    int string_count, string_capacity;
    struct tagged_value registry;
    struct tagged_value unbuilt; /* The integer 0 until the state is complete. */
    unsigned seed;
};

struct birth {
    lua_Alloc allocate;
    void *context;
    unsigned allocations;
    char *first_block;
    size_t first_bytes;
};

static void *allocate_at_birth(void *context, void *block, size_t old_bytes, size_t new_bytes);

static bool is_unbuilt_head(const struct global_head *head, const struct birth *birth) {
    return head->allocate == allocate_at_birth && head->context == birth &&
           head->total_bytes == birth->first_bytes && !head->strings && head->string_count == 0 &&
           head->registry.tag == LUA_TNIL && head->unbuilt.tag == LUA_TNUMBER &&
           head->unbuilt.value == 0;
}

static void replace_seed(const struct birth *birth) {
    struct global_head head;
    for (size_t at = 0; at + sizeof head <= birth->first_bytes; at += sizeof(void *)) {
        memcpy(&head, birth->first_block + at, sizeof head);
        if (!is_unbuilt_head(&head, birth)) continue;
        head.seed = SEED;
        memcpy(birth->first_block + at, &head, sizeof head);
        return;
    }
}

static void *allocate_at_birth(void *context, void *block, size_t old_bytes, size_t new_bytes) {
    struct birth *birth = context;
    if (++birth->allocations == 2) replace_seed(birth);
    void *result = birth->allocate(birth->context, block, old_bytes, new_bytes);
    if (birth->allocations == 1 && result) {
        birth->first_block = memset(result, 0, new_bytes);
        birth->first_bytes = new_bytes;
    }
    return result;
}

static lua_State *new_state(lua_Alloc allocate, void *context) {
    struct birth birth = {.allocate = allocate, .context = context};
    lua_State *L = lua_newstate(allocate_at_birth, &birth);
    if (L) lua_setallocf(L, allocate, context);
    return L;
}

/* Writes the alphabet in the order that `pairs` gives it. [-0, +0, m] */
static void read_key_order(lua_State *L, char order[PROBE_KEYS]) {
    lua_createtable(L, 0, PROBE_KEYS);
    for (int i = 0; i < PROBE_KEYS; i++) {
        lua_pushfstring(L, "%c key", 'a' + i);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    lua_pushnil(L);
    for (int i = 0; lua_next(L, -2); i++) {
        order[i] = *lua_tostring(L, -2);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

/* Two states that are alive together differ in address, and so in the seed that Lua would draw. */
static void warn_unless_constant(lua_State *L, lua_Alloc allocate, void *context) {
    lua_State *other = new_state(allocate, context);
    if (!other) return;
    char order[PROBE_KEYS] = {0};
    char other_order[PROBE_KEYS] = {0};
    read_key_order(L, order);
    read_key_order(other, other_order);
    lua_close(other);
    if (memcmp(order, other_order, PROBE_KEYS) == 0) return;
    fputs("darn: with this build of Lua, the order of pairs() varies between runs; sort the keys "
          "wherever the result depends on it\n",
          stderr);
}

lua_State *hash_seed_new_state(lua_Alloc allocate, void *context) {
    static bool is_tested;
    lua_State *L = new_state(allocate, context);
    if (L && !is_tested) warn_unless_constant(L, allocate, context);
    is_tested = true;
    return L;
}
