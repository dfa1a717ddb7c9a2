#include "lua/library/time.h"

#include "core/base/calendar/reading.h"
#include "core/base/calendar/zone.h"
#include "lua/host/state.h"
#include "lua/journal/times.h"

#include <math.h>

enum { FORMAT_ARGUMENT = 2, ZONE_ARGUMENT = 3 };

/* Its address is the registry's key for a table of the zones in use, by name. */
static const char ZONES = 0;

static bool read_fixed_zone(struct slice name, struct zone *zone) {
    /* "GMT+2" is east to most people, and west to POSIX. */
    bool is_plain = name.data[0] == '+' || name.data[0] == '-' || strcmp(name.data, "UTC") == 0;
    struct reading reading = reading_of(name);
    if (!is_plain || !reading_take(&reading, "%z") || reading.next != reading.end) return false;
    *zone = zone_fixed(reading.moment.offset_seconds, name.data);
    return true;
}

/* [-0, +1, v] */
static void push_new_zone(lua_State *L, const char *function, struct slice name) {
    struct zone *zone = lua_newuserdatauv(L, sizeof *zone, 1);
    if (read_fixed_zone(name, zone)) return;
    bool is_name = name.size > 0 && name.data[0] != '/' && strcspn(name.data, ".:") == name.size;
    is_name ? times_push_zone_file(L, name) : stack_push_slice(L, slice_of_text(""));
    if (!zone_read(stack_slice(L, -1), zone)) {
        luaL_error(
            L,
            "%s: there is no time zone '%s'; use a name such as \"Europe/Rome\", which needs "
            "the tzdata package, or an offset such as \"+02:00\"",
            function, name.data);
    }
    lua_setiuservalue(L, -2, 1);
}

/* NULL for none. It lasts as long as the state. [-0, +?, v] */
static const struct zone *check_zone(lua_State *L, const char *function) {
    if (lua_isnoneornil(L, ZONE_ARGUMENT)) return NULL;
    luaL_checktype(L, ZONE_ARGUMENT, LUA_TSTRING);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &ZONES) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &ZONES);
    }
    int zones = lua_gettop(L);
    lua_pushvalue(L, ZONE_ARGUMENT);
    if (lua_rawget(L, zones) != LUA_TNIL) return lua_touserdata(L, -1);
    lua_pushvalue(L, ZONE_ARGUMENT);
    push_new_zone(L, function, stack_slice(L, ZONE_ARGUMENT));
    const struct zone *zone = lua_touserdata(L, -1);
    lua_rawset(L, zones);
    return zone;
}

static int parse(lua_State *L) {
    static const char NAME[] = "darn.time.parse";
    struct error *err = &host_of(L)->error;
    struct slice text = stack_check_slice(L, 1);
    const char *format = luaL_optstring(L, FORMAT_ARGUMENT, NULL);
    const struct zone *zone = check_zone(L, NAME);
    struct moment moment;
    if (!calendar_parse(text, format, &moment, err))
        return luaL_error(L, "%s: %s", NAME, err->message);
    /* A day whose midnight was skipped begins at the jump. */
    if (zone && !moment.has_offset && !zone_place(zone, &moment) && moment.has_time) {
        return luaL_error(L, "%s: '%s' is impossible: the clocks of %s skipped it; check the zone",
                          NAME, text.data, lua_tostring(L, ZONE_ARGUMENT));
    }
    if (moment.nanoseconds == 0) {
        lua_pushinteger(L, moment_utc_seconds(&moment));
    } else {
        lua_pushnumber(L, (double)moment_utc_seconds(&moment) + moment.nanoseconds / 1e9);
    }
    return 1;
}

/* A float of today's size holds microseconds and no more. What is out of range stays so. */
static struct moment moment_of_seconds(double seconds) {
    if (!(fabs(seconds) < (double)CALENDAR_END_SECOND)) seconds = 2.0 * CALENDAR_END_SECOND;
    double whole = floor(seconds);
    long microseconds = lround((seconds - whole) * 1e6);
    return (struct moment){.wall_seconds = (int64_t)whole + microseconds / 1000000,
                           .nanoseconds = (int32_t)(microseconds % 1000000 * 1000)};
}

static const char *default_format(const struct moment *moment, bool has_zone) {
    if (moment->nanoseconds != 0) return has_zone ? "%FT%T.%f%:z" : "%FT%T.%fZ";
    return has_zone ? "%FT%T%:z" : "%FT%TZ";
}

static int format(lua_State *L) {
    static const char NAME[] = "darn.time.format";
    struct host *host = host_of(L);
    struct moment moment = moment_of_seconds(luaL_checknumber(L, 1));
    const char *format = luaL_optstring(L, FORMAT_ARGUMENT, NULL);
    const struct zone *zone = check_zone(L, NAME);
    struct zone_state state = {0, "UTC"};
    if (zone && moment.wall_seconds >= CALENDAR_FIRST_SECOND)
        state = zone_state_at(zone, moment.wall_seconds);
    moment.offset_seconds = state.offset_seconds;
    moment.wall_seconds += state.offset_seconds;
    if (!format) format = default_format(&moment, zone != NULL);
    host->shown.size = 0;
    if (!calendar_format(&host->shown, &moment, format, state.name, &host->error))
        return luaL_error(L, "%s: %s", NAME, host->error.message);
    stack_push_slice(L, buffer_slice(&host->shown));
    return 1;
}

void time_register(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"parse", parse}, {"format", format}, {NULL, NULL}};
    lua_createtable(L, 0, 2);
    luaL_setfuncs(L, FUNCTIONS, 0);
    lua_setfield(L, -2, "time");
}
