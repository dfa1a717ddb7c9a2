#include "lua/halts/capture.h"

#include "core/base/text.h"
#include "lua/formats/formats.h"
#include "lua/halts/show.h"
#include "lua/halts/variables.h"
#include "lua/host/state.h"

#include <stdio.h>
#include <xxhash.h>

static const char ELLIPSIS[] = "...";

static const char LINE_CAVEAT[] = " (on this line, or one that runs soon after)";

/* Their addresses are the registry keys of the error that `capture->coroutine` belongs to, and of
 * the list of coroutines that it has ended. */
static const char COROUTINE_ERROR = 0;
static const char COROUTINE_THREADS = 0;

struct failure {
    enum halt_kind kind;
    struct slice message;
    uint64_t cause;            /* Tells apart failures on one line; 0 if nothing can. */
    const struct trace *inner; /* Frames that have already unwound, or NULL. */
    bool inner_is_whole;
    bool is_approximate;
};

void capture_free(struct capture *capture) {
    buffer_free(&capture->message);
    trace_free(&capture->trace);
    trace_free(&capture->coroutine);
    trace_free(&capture->refusal);
}

static void add_running_frames(const struct host *host, struct trace *trace, bool with_names) {
    for (int depth = host->hook.depth; depth >= 0; depth--) {
        trace_add_thread(trace, host->hook.threads[depth], with_names ? &host->job : NULL,
                         host->site);
    }
    trace_trim(trace);
}

/* With no job code on the stack, the blame goes to the function that has just returned. */
static void add_callee_frame(const struct host *host, struct trace *trace) {
    const struct job_function *callee = &host->job.functions[host->site];
    struct stack_frame frame = {host->version->files.items[0].name, 0, "main chunk"};
    if (callee->source && *callee->source == '@') {
        frame = (struct stack_frame){callee->source + 1, callee->line, callee->name};
    }
    trace_add_frame(trace, &frame, (struct frame_place){0});
}

static void gather_frames(struct host *host, const struct failure *failure, bool with_names) {
    struct trace *trace = &host->capture.trace;
    trace_clear(trace);
    if (failure->inner) trace_add_trace(trace, failure->inner);
    if (!failure->inner_is_whole) add_running_frames(host, trace, with_names);
    if (trace->count == 0) add_callee_frame(host, trace);
}

static uint64_t sign(const struct trace *trace, const struct failure *failure, enum site site) {
    uint64_t signature = failure->cause ^ ((uint64_t)failure->kind << 8 | site);
    for (size_t i = 0; i < trace->count; i++) {
        const struct stack_frame *frame = &trace->frames[i];
        if (!*frame->file) continue;
        /* Chance decides on which line of a loop time or memory runs out. */
        bool is_chance = i == 0 && (failure->kind == HALT_TIMEOUT || failure->kind == HALT_MEMORY);
        uint32_t line = is_chance ? trace->innermost_definition : frame->line;
        signature = XXH3_64bits_withSeed(frame->file, strlen(frame->file), signature * 31 + line);
    }
    return signature;
}

/* The length of `file` as it opens `message`, or 0. Lua shows a long name as "..." and its end. */
static size_t leading_name_bytes(struct slice message, const char *file) {
    struct slice name = slice_of_text(file);
    size_t skipped = 0;
    if (name.size >= LUA_IDSIZE && slice_starts_with(message, slice_of_text(ELLIPSIS))) {
        skipped = strlen(ELLIPSIS);
        name = slice_after(name, name.size - (LUA_IDSIZE - sizeof ELLIPSIS));
    }
    struct slice rest = slice_after(message, skipped);
    bool is_there =
        rest.size > name.size && rest.data[name.size] == ':' && slice_starts_with(rest, name);
    return is_there && name.size > 0 ? skipped + name.size : 0;
}

static bool move_leading_name(struct slice *message, const char *file, struct buffer *out) {
    size_t bytes = leading_name_bytes(*message, file);
    if (bytes == 0) return false;
    buffer_append_text(out, file);
    *message = slice_after(*message, bytes);
    return true;
}

/* Starts `out` with a whole file name: the one that `message` has, or else the innermost one. */
static void write_position(const struct host *host, struct slice *message, struct buffer *out) {
    const struct trace *trace = &host->capture.trace;
    for (size_t i = 0; i < trace->count; i++) {
        if (move_leading_name(message, trace->frames[i].file, out)) return;
    }
    LIST_EACH (file, &host->version->files) {
        if (move_leading_name(message, file->name, out)) return;
    }
    buffer_append_text(out, trace->frames[0].file);
    if (trace->frames[0].line > 0) {
        buffer_append_byte(out, ':');
        text_append_integer(out, trace->frames[0].line);
    }
    buffer_append_text(out, ": ");
}

static void write_message(struct host *host, const struct failure *failure) {
    struct buffer *out = &host->capture.message;
    struct slice message = failure->message;
    out->size = 0;
    write_position(host, &message, out);
    message = secrets_mask(&host->settings->secrets, message, &host->capture.trace.arena);
    buffer_append_slice(out, slice_at_most(message, HALT_MESSAGE_LIMIT_BYTES));
    if (failure->is_approximate) buffer_append_text(out, LINE_CAVEAT);
    if (out->size > HALT_MESSAGE_LIMIT_BYTES) {
        out->size = HALT_MESSAGE_LIMIT_BYTES - strlen(ELLIPSIS);
        for (int i = 0; i < 3 && (out->data[out->size] & 0xc0) == 0x80; i++) out->size--;
        buffer_append_text(out, ELLIPSIS);
    }
    buffer_text(out);
}

static void describe(struct host *host, const struct failure *failure) {
    struct capture *capture = &host->capture;
    gather_frames(host, failure, false);
    write_message(host, failure);
    capture->halt = (struct halt){
        .kind = failure->kind,
        .site = host->site,
        .signature = sign(&capture->trace, failure, host->site),
        .message = buffer_slice(&capture->message),
    };
}

static void add_stack(struct host *host, const struct failure *failure) {
    struct trace *trace = &host->capture.trace;
    struct halt *halt = &host->capture.halt;
    formats_widen(host);
    gather_frames(host, failure, true);
    if (failure->is_approximate) trace->places[0].thread = NULL;
    halt->stack = (struct stack_frame_list){trace->frames, trace->count, trace->count};
    variables_list(host, trace, 0, trace->count, &trace->arena, &halt->variables);
}

static void take(struct host *host, const struct failure *failure) {
    struct capture *capture = &host->capture;
    if (host->aside.is_running) {
        bool is_memory = failure->kind == HALT_MEMORY;
        aside_note_failure(&host->aside,
                           is_memory ? slice_of_text("out of memory") : failure->message);
        return;
    }
    if (capture->is_taken) return;
    capture->is_taken = true;
    describe(host, failure);
    bool stops = observation_stops_at_halts(&host->observation);
    if (!host->record || host->driver->wants_stack(host->driver, capture->halt.signature) ||
        stops) {
        add_stack(host, failure);
    }
    if (stops) observation_on_halt(host);
}

void capture_stop(struct host *host, const char *message) {
    struct failure failure = {.kind = HALT_BREAKPOINT, .message = slice_of_text(message)};
    describe(host, &failure);
    add_stack(host, &failure);
}

static bool has_words(struct slice message, const char *words) {
    return message.size > 0 && memmem(message.data, message.size, words, strlen(words));
}

static bool tells_of_zero_divisor(struct slice message) {
    return has_words(message, "attempt to divide by zero") ||
           has_words(message, "attempt to perform 'n%0'");
}

bool halt_needs_tracking(const struct halt *halt) {
    return tells_of_zero_divisor(halt->message);
}

bool halt_is_approximate(const struct halt *halt) {
    struct slice caveat = slice_of_text(LINE_CAVEAT);
    return halt->message.size > caveat.size &&
           slice_equal(slice_after(halt->message, halt->message.size - caveat.size), caveat);
}

void capture_halt(struct host *host, enum halt_kind kind, const char *message) {
    take(host, &(struct failure){.kind = kind, .message = slice_of_text(message)});
}

void capture_memory(struct host *host) {
    char message[256];
    snprintf(message, sizeof message,
             "out of memory: Lua's heap outgrew the %s that --memory leaves it; keep less in "
             "memory, or raise --memory",
             text_bytes(host->heap.soft_cap_bytes).text);
    take(host, &(struct failure){
                   .kind = HALT_MEMORY,
                   .message = slice_of_text(message),
                   .inner = &host->capture.refusal,
                   .inner_is_whole = host->capture.refusal.count > 0,
               });
}

void capture_note_refusal(struct host *host) {
    trace_clear(&host->capture.refusal);
    add_running_frames(host, &host->capture.refusal, true);
    memset(host->capture.refusal.places, 0, sizeof host->capture.refusal.places);
}

static uint64_t hash_message(lua_State *L) {
    struct slice message = stack_slice(L, -1);
    return XXH3_64bits(message.data, message.size);
}

int capture_raise(lua_State *L, uint64_t cause) {
    struct capture *capture = &host_of(L)->capture;
    capture->noted_cause = cause;
    capture->noted_message = hash_message(L);
    return lua_error(L);
}

/* The cause of the error on top of `L`, which `level` of `thread` raised. Only the virtual
 * machine's messages are sure to quote nothing from the record. */
static uint64_t find_cause(lua_State *L, lua_State *thread, int level) {
    lua_Debug frame;
    const struct capture *capture = &host_of(L)->capture;
    if (lua_type(L, -1) != LUA_TSTRING) return 0;
    if (capture->noted_cause && capture->noted_message == hash_message(L))
        return capture->noted_cause;
    if (!lua_getstack(thread, level, &frame)) return 0;
    lua_getinfo(thread, "S", &frame);
    if (*frame.what == 'C') return 0;
    struct arena arena = {0};
    struct slice message = secrets_mask(&host_of(L)->settings->secrets, stack_slice(L, -1), &arena);
    uint64_t cause = XXH3_64bits(message.data, message.size);
    arena_free(&arena);
    return cause;
}

/* Without a hook, Lua before 5.4.6 does not note where it is when it divides integers. It then
 * names the last line that it did note, and may put the message where a local was. */
static bool is_approximate(const struct host *host, const struct failure *failure) {
    if (LUA_VERSION_RELEASE_NUM >= 50406 || host->hook.line_mask || !failure->cause) return false;
    return tells_of_zero_divisor(failure->message);
}

/* Whether the error on top of `L`, which `thread` raised, is or quotes the one that ended a
 * coroutine that `thread` resumed. */
static bool came_from_coroutine(lua_State *L, const lua_State *thread) {
    const struct host *host = host_of(L);
    if (host->capture.coroutine_resumer != thread) return false;
    if (host->capture.coroutine_record != host->record) return false;
    int noted_type = lua_rawgetp(L, LUA_REGISTRYINDEX, &COROUTINE_ERROR);
    bool is_same = lua_rawequal(L, -1, -2);
    if (!is_same && noted_type == LUA_TSTRING && lua_type(L, -2) == LUA_TSTRING) {
        struct slice noted = stack_slice(L, -1);
        struct slice raised = stack_slice(L, -2);
        is_same = memmem(raised.data, raised.size, noted.data, noted.size) != NULL;
    }
    lua_pop(L, 1);
    return is_same;
}

void capture_note_coroutine(lua_State *L, int thread_index) {
    lua_State *thread = lua_tothread(L, thread_index);
    struct host *host = host_of(L);
    struct capture *capture = &host->capture;
    if (host->aside.is_running) return;
    if (!came_from_coroutine(L, thread)) {
        lua_newtable(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &COROUTINE_THREADS);
        trace_clear(&capture->coroutine);
        capture->coroutine_cause = find_cause(L, thread, 0);
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, &COROUTINE_THREADS);
    lua_pushvalue(L, thread_index);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
    trace_add_thread(&capture->coroutine, thread, &host->job, host->site);
    capture->coroutine_resumer = L;
    capture->coroutine_record = host->record;
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &COROUTINE_ERROR);
}

/* The error on top as text. Its __tostring is job code, and may fail too. [-0, +1, -] */
static struct slice push_error_text(lua_State *L) {
    if (lua_type(L, -1) == LUA_TSTRING) {
        lua_pushvalue(L, -1);
        return stack_slice(L, -1);
    }
    lua_pushcfunction(L, show_value);
    lua_pushvalue(L, -2);
    if (lua_pcall(L, 1, 1, 0) == LUA_OK && lua_type(L, -1) == LUA_TSTRING) {
        return stack_slice(L, -1);
    }
    return slice_of_text("an error was raised with a value whose __tostring fails");
}

int capture_handler(lua_State *L) {
    struct host *host = host_of(L);
    bool is_late = host->capture.is_taken && !host->aside.is_running;
    if (is_late || host->hook.doom != DOOM_NONE) return 1;
    struct failure failure = {.kind = HALT_ERROR};
    if (came_from_coroutine(L, L)) {
        failure.inner = &host->capture.coroutine;
        failure.cause = host->capture.coroutine_cause;
    } else {
        failure.cause = find_cause(L, L, 1);
    }
    failure.message = push_error_text(L);
    failure.is_approximate = is_approximate(host, &failure);
    take(host, &failure);
    lua_pop(L, 1);
    return 1;
}
