#include "lua/patterns/patterns.h"

#include "lua/host/state.h"
#include "lua/patterns/matcher.h"
#include "lua/patterns/runs.h"

/* Compiling the pattern of every so many misses finds the busy ones soon, and spends little on
 * those that are built for one use. Nothing is evicted, since an iterator may be using it. */
enum { MISSES_PER_COMPILE = 16, COMPILED_LIMIT = PATTERN_SLOTS / 2 };

enum { SUBJECT = 1, PATTERN = 2 };

/* A gmatch iterator's upvalues are this or a `struct run_finder`, and then the subject. */
struct scan {
    const struct program *program;
    struct slice subject;
    const char *next;
    const char *last_end;
};

void patterns_forget(struct pattern_cache *cache) {
    memset(cache->slots, 0, sizeof cache->slots);
}

/* The slot that has `text`, or the empty one where it would go. */
static struct pattern_slot *find_slot(struct pattern_cache *cache, const char *text) {
    for (uintptr_t probe = (uintptr_t)text / HEAP_GRAIN_BYTES;; probe++) {
        struct pattern_slot *slot = &cache->slots[probe % PATTERN_SLOTS];
        if (slot->text == text || !slot->text) return slot;
    }
}

/* [-0, +0, m] */
static const struct program *compile(lua_State *L, struct slice pattern) {
    struct host *host = host_of(L);
    host->patterns.compiled_count++;
    const struct program *program = program_compile(L, pattern, host->standard.stock[STOCK_MATCH]);
    luaL_ref(L, LUA_REGISTRYINDEX);
    lua_pushvalue(L, PATTERN);
    luaL_ref(L, LUA_REGISTRYINDEX);
    *find_slot(&host->patterns, pattern.data) = (struct pattern_slot){pattern.data, program};
    return program;
}

/* The program for a call that has just a subject and a pattern, or NULL. [-0, +0, m] */
static inline const struct program *find_program(lua_State *L, struct slice *subject) {
    if (lua_gettop(L) != PATTERN) return NULL;
    struct pattern_cache *cache = &host_of(L)->patterns;
    struct slice pattern = stack_slice(L, PATTERN);
    *subject = stack_slice(L, SUBJECT);
    if (!subject->data || !pattern.data) return NULL;
    const struct pattern_slot *slot = find_slot(cache, pattern.data);
    if (slot->text) return slot->program;
    bool is_due = ++cache->miss_count % MISSES_PER_COMPILE == 0;
    return is_due && cache->compiled_count < COMPILED_LIMIT ? compile(L, pattern) : NULL;
}

static void push_between(lua_State *L, const char *start, const char *end) {
    lua_pushlstring(L, start, (size_t)(end - start));
}

static inline int push_captures(lua_State *L, const struct program *program, const char *subject,
                                const struct match *match) {
    _Static_assert(PROGRAM_CAPTURE_LIMIT <= LUA_MINSTACK, "the captures need no stack check");
    if (program->capture_count == 0) {
        push_between(L, match->start, match->end);
        return 1;
    }
    for (int i = 0; i < program->capture_count; i++) {
        if (program->is_position[i]) {
            lua_pushinteger(L, match->marks[2 * i] - subject + 1);
        } else {
            push_between(L, match->marks[2 * i], match->marks[2 * i + 1]);
        }
    }
    return program->capture_count;
}

int patterns_match(lua_State *L) {
    struct slice subject;
    const struct program *program = find_program(L, &subject);
    if (!program) return host_run_stock(L, STOCK_MATCH);
    struct match match;
    if (matcher_find(program, subject.data, subject.data + subject.size, &match)) {
        return push_captures(L, program, subject.data, &match);
    }
    lua_pushnil(L);
    return 1;
}

static int next_match(lua_State *L) {
    struct scan *scan = lua_touserdata(L, lua_upvalueindex(1));
    const char *end = scan->subject.data + scan->subject.size;
    struct match match;
    for (const char *from = scan->next; matcher_find(scan->program, from, end, &match); from++) {
        /* An empty match does not count where the one before it ended. */
        if (match.end == scan->last_end) continue;
        scan->next = scan->last_end = match.end;
        return push_captures(L, scan->program, scan->subject.data, &match);
    }
    return 0;
}

static int next_run(lua_State *L) {
    struct slice run;
    if (!runs_take(lua_touserdata(L, lua_upvalueindex(1)), &run)) return 0;
    stack_push_slice(L, run);
    return 1;
}

int patterns_gmatch(lua_State *L) {
    struct slice subject;
    const struct program *program = find_program(L, &subject);
    /* To gmatch, a leading ^ is no anchor. */
    if (!program || program->is_anchored) return host_run_stock(L, STOCK_GMATCH);
    if (program->is_one_run) {
        struct run_finder *finder = lua_newuserdatauv(L, sizeof *finder, 0);
        *finder = (struct run_finder){.has = program->opening->has, .text = subject};
    } else {
        struct scan *scan = lua_newuserdatauv(L, sizeof *scan, 0);
        *scan = (struct scan){.program = program, .subject = subject, .next = subject.data};
    }
    lua_pushvalue(L, SUBJECT);
    lua_pushcclosure(L, program->is_one_run ? next_run : next_match, 2);
    return 1;
}
