#include "lua/standard/random.h"

#include "lua/host/state.h"

/* Seeds the generator from the arguments, and returns the two integers that Lua made of them. */
static int seed_generator(lua_State *L) {
    struct host *host = host_of(L);
    int count = host_run_stock(L, STOCK_RANDOMSEED);
    host->random.is_seeded = true;
    host->random.seeded_record = host->record;
    return count;
}

/* Replaces the arguments with the seed that darn chooses. */
static int seed_by_default(lua_State *L) {
    struct host *host = host_of(L);
    lua_settop(L, 0);
    lua_pushinteger(L, host->record ? (lua_Integer)host->driver->record_seed(host->driver) : 0);
    lua_pushinteger(L, (lua_Integer)host->random.job_seed);
    return seed_generator(L);
}

int random_draw(lua_State *L) {
    const struct host *host = host_of(L);
    if (!host->random.is_seeded || host->random.seeded_record != host->record) {
        lua_pushvalue(L,
                      lua_upvalueindex(1)); /* The generator, which both stock functions share. */
        lua_pushcclosure(L, seed_by_default, 1);
        lua_call(L, 0, 0);
    }
    return host_run_stock(L, STOCK_RANDOM);
}

int random_set_seed(lua_State *L) {
    struct host *host = host_of(L);
    if (lua_isnone(L, 1)) return seed_by_default(L); /* Lua would take the clock. */
    int count = seed_generator(L);
    if (!host->record) {
        host->random.job_seed =
            (uint64_t)lua_tointeger(L, -2) * 31 + (uint64_t)lua_tointeger(L, -1);
    }
    return count;
}
