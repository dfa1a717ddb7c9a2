#include "lua/standard/sort.h"

#include "lua/host/state.h"

#include <limits.h>

/* Positions are sorted instead of elements, and the table is written only at the end. So the extra
 * memory is 6 bytes an element, and an order function that raises leaves the table as it was. */
enum { LIST = 1, ORDER = 2, SMALL_COUNT = 256 };

struct sorting {
    lua_State *L;
    bool has_order;
    int *spare; /* Room for half of the positions. */
};

/* [-0, +0, e] */
static bool comes_before(const struct sorting *sorting, int first, int second) {
    lua_State *L = sorting->L;
    if (sorting->has_order) lua_pushvalue(L, ORDER);
    lua_geti(L, LIST, first);
    lua_geti(L, LIST, second);
    if (!sorting->has_order) {
        bool is_less = lua_compare(L, -2, -1, LUA_OPLT);
        lua_pop(L, 2);
        return is_less;
    }
    lua_call(L, 2, 1);
    bool is_before = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return is_before;
}

static void sort_positions(const struct sorting *sorting, int *positions, int count) {
    if (count < 2) return;
    int half = count / 2;
    sort_positions(sorting, positions, half);
    sort_positions(sorting, positions + half, count - half);
    if (count > SMALL_COUNT) {
        hook_check(sorting->L); /* Without an order function, no Lua code runs. */
        if (!comes_before(sorting, positions[half], positions[half - 1])) return;
    }
    int *spare = memcpy(sorting->spare, positions, (size_t)half * sizeof *positions);
    for (int left = 0, right = half, out = 0; left < half; out++) {
        bool takes_right = right < count && comes_before(sorting, positions[right], spare[left]);
        positions[out] = takes_right ? positions[right++] : spare[left++];
    }
}

/* Moves the element at positions[i] to i + 1, following each cycle once. [-0, +0, e] */
static void rearrange(lua_State *L, int *positions, int count) {
    for (int start = 1; start <= count; start++) {
        if (positions[start - 1] == start) continue;
        lua_geti(L, LIST, start);
        int to = start;
        for (int from; (from = positions[to - 1]) != start; to = from) {
            lua_geti(L, LIST, from);
            lua_seti(L, LIST, to);
            positions[to - 1] = to;
        }
        lua_seti(L, LIST, to);
        positions[to - 1] = to;
    }
}

int sort_table(lua_State *L) {
    if (!lua_isuserdata(L, LIST)) luaL_checktype(L, LIST, LUA_TTABLE);
    lua_Integer length = luaL_len(L, LIST);
    if (length < 2) return 0;
    luaL_argcheck(L, length < INT_MAX, LIST, "array too big");
    struct sorting sorting = {.L = L, .has_order = !lua_isnoneornil(L, ORDER)};
    if (sorting.has_order) luaL_checktype(L, ORDER, LUA_TFUNCTION);
    lua_settop(L, ORDER);

    int count = (int)length;
    int small[SMALL_COUNT + SMALL_COUNT / 2];
    size_t bytes = ((size_t)count + (size_t)count / 2) * sizeof(int);
    int *positions = bytes <= sizeof small ? small : lua_newuserdatauv(L, bytes, 0);
    for (int i = 0; i < count; i++) positions[i] = i + 1;
    sorting.spare = positions + count;
    sort_positions(&sorting, positions, count);
    rearrange(L, positions, count);
    return 0;
}
