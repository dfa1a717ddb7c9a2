#include "lua/halts/variables.h"

#include "lua/halts/show.h"
#include "lua/host/state.h"

enum { VARIABLE_LIMIT = 200, VARARG_LIMIT = 8 };

struct listing {
    lua_State *L;
    struct arena *arena;
    struct variable_list *variables;
    uint32_t frame;
    struct buffer text;
};

bool live_frame_find(struct frame_place place, struct live_frame *frame) {
    frame->thread = place.thread;
    return place.thread && lua_getstack(place.thread, place.level, &frame->debug) &&
           lua_getinfo(place.thread, "S", &frame->debug) && *frame->debug.what != 'C' &&
           lua_checkstack(place.thread, 1);
}

const char *live_frame_push_local(const struct live_frame *frame, int number, lua_State *L) {
    const char *name = lua_getlocal(frame->thread, &frame->debug, number);
    if (name) lua_xmove(frame->thread, L, 1);
    return name;
}

void live_frame_push_function(struct live_frame *frame, lua_State *L) {
    lua_getinfo(frame->thread, "f", &frame->debug);
    lua_xmove(frame->thread, L, 1);
}

static void add_text(struct listing *listing, const char *name, bool is_upvalue) {
    if (listing->variables->count < VARIABLE_LIMIT) {
        struct variable variable = {
            .frame = listing->frame,
            .name = arena_copy_text(listing->arena, name),
            .is_upvalue = is_upvalue,
            .value = arena_copy(listing->arena, buffer_slice(&listing->text)),
        };
        LIST_PUSH_IN(listing->arena, listing->variables, variable);
    }
    listing->text.size = 0;
}

/* [-1, +0, -] */
static void add_top(struct listing *listing, const char *name, bool is_upvalue) {
    if (variable_is_named(name) && strcmp(name, "_ENV") != 0) {
        show_append(listing->L, -1, SHOW_GLIMPSE, &listing->text);
        add_text(listing, name, is_upvalue);
    }
    lua_pop(listing->L, 1);
}

static void add_varargs(struct listing *listing, const struct live_frame *frame) {
    for (int i = 1; i <= VARARG_LIMIT + 1 && live_frame_push_local(frame, -i, listing->L); i++) {
        if (i > 1) buffer_append_text(&listing->text, ", ");
        if (i > VARARG_LIMIT) {
            buffer_append_text(&listing->text, "...");
        } else {
            show_append(listing->L, -1, SHOW_GLIMPSE, &listing->text);
        }
        lua_pop(listing->L, 1);
    }
    if (listing->text.size > 0) add_text(listing, "...", false);
}

static void add_frame(struct listing *listing, struct live_frame *frame) {
    lua_State *L = listing->L;
    const char *name;
    for (int i = 1; (name = live_frame_push_local(frame, i, L)); i++) add_top(listing, name, false);
    add_varargs(listing, frame);
    live_frame_push_function(frame, L);
    for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++) add_top(listing, name, true);
    lua_pop(L, 1);
}

void variables_list(struct host *host, const struct trace *trace, size_t first, size_t end,
                    struct arena *arena, struct variable_list *variables) {
    struct listing listing = {.L = host->aside.thread, .arena = arena, .variables = variables};
    struct heap_caps caps = heap_lend(&host->heap);
    for (size_t i = first; i < end && variables->count < VARIABLE_LIMIT; i++) {
        struct live_frame frame;
        listing.frame = (uint32_t)i;
        if (live_frame_find(trace->places[i], &frame)) add_frame(&listing, &frame);
    }
    heap_reclaim(&host->heap, caps);
    buffer_free(&listing.text);
}
