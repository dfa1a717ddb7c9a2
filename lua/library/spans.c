#include "lua/library/spans.h"

#include "core/base/clock.h"
#include "lua/host/state.h"

#define OTHER_NAMES "(other)"

/* Its address is the key of the stopwatches' metatable in the registry. */
static const char STOPWATCH = 0;

struct stopwatch {
    size_t total; /* Its place among the totals. */
    uint64_t start_ns;
};

/* Too many names are no error, since that would make a record's fate depend on those before it. */
static size_t find_total(struct spans *spans, const char *name) {
    for (size_t i = 0; i < spans->totals.count; i++) {
        if (strcmp(spans->totals.items[i].name, name) == 0) return i;
    }
    if (spans->totals.count > SPAN_NAME_LIMIT) return SPAN_NAME_LIMIT;
    if (spans->totals.count == SPAN_NAME_LIMIT) name = OTHER_NAMES;
    LIST_PUSH_IN(&spans->arena, &spans->totals,
                 (struct span_total){.name = arena_copy_text(&spans->arena, name)});
    return spans->totals.count - 1;
}

static void add_span(struct spans *spans, struct span_total *total, struct span span) {
    struct span_list *examples = &total->examples;
    if (examples->count < SPAN_EXAMPLE_LIMIT) {
        LIST_PUSH_IN(&spans->arena, examples, span);
    } else if (span.duration_ns > examples->items[SPAN_EXAMPLE_LIMIT - 1].duration_ns) {
        examples->items[SPAN_EXAMPLE_LIMIT - 1] = span;
    }
    total->calls++;
    total->total_ns += span.duration_ns;
    if (span.duration_ns > total->longest_ns) total->longest_ns = span.duration_ns;
}

static int stop_watch(lua_State *L) {
    const struct stopwatch *watch = lua_touserdata(L, 1);
    luaL_argcheck(L, lua_getmetatable(L, 1) && lua_rawequal(L, -1, lua_upvalueindex(1)), 1,
                  "not a span");
    struct spans *spans = &host_of(L)->spans;
    add_span(spans, &spans->totals.items[watch->total],
             (struct span){watch->start_ns, clock_steady_ns() - watch->start_ns});
    return 0;
}

/* [-0, +1, m] */
static void push_stopwatch_methods(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &STOPWATCH) != LUA_TNIL) return;
    lua_pop(L, 1);
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, stop_watch, 1);
    lua_setfield(L, -2, "__close");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &STOPWATCH);
}

static int count_results(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return lua_gettop(L) - 1;
}

/* The stopwatch is a to-be-closed value, so that a call that raises is timed too. */
int spans_call(lua_State *L) {
    struct slice name = stack_check_slice(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (name.size == 0 || name.size > SPAN_NAME_LIMIT_BYTES || strlen(name.data) != name.size) {
        return luaL_error(L, "darn.span: a name must be 1 to %d bytes long, without NUL",
                          SPAN_NAME_LIMIT_BYTES);
    }
    struct stopwatch *watch = lua_newuserdatauv(L, sizeof *watch, 0);
    watch->total = find_total(&host_of(L)->spans, name.data);
    push_stopwatch_methods(L);
    lua_setmetatable(L, -2);
    lua_replace(L, 1);
    lua_toclose(L, 1);
    watch->start_ns = clock_steady_ns();
    lua_callk(L, lua_gettop(L) - 2, LUA_MULTRET, 0, count_results);
    return count_results(L, LUA_OK, 0);
}

void spans_report(const struct host *host, struct arena *arena, struct span_total_list *out) {
    LIST_EACH (total, &host->spans.totals) {
        struct span_total copy;
        schema_copy(&span_total_schema, total, arena, &copy);
        copy.name = secrets_mask(&host->settings->secrets, slice_of_text(copy.name), arena).data;
        if (copy.calls > 0) LIST_PUSH_IN(arena, out, copy);
    }
}
