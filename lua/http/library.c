#include "lua/http/library.h"

#include "lua/host/hook.h"
#include "lua/host/outage.h"
#include "lua/host/state.h"
#include "lua/http/options.h"
#include "lua/http/recall.h"
#include "lua/http/response.h"
#include "lua/journal/calls.h"
#include "lua/library/options.h"
#include "lua/values/stack.h"
#include "storage/http/url.h"

enum { USUAL_CONCURRENCY = 8 };

/* [-0, +0, v] */
static void open_batch(lua_State *L, struct http_call *call, size_t first, size_t count,
                       size_t concurrency) {
    for (size_t i = first; i < first + count; i++) {
        if (!http_request_only_reads(&call->requests.items[i]))
            journal_expect_effect(journal_of(L));
    }
    http_batch_close(call->batch);
    call->batch = http_batch_open(call->requests.items + first, count, concurrency, &call->err);
    if (call->batch) return;
    host_of(L)->outage.contact = CONTACT_FAILED;
    http_call_raise(L, call);
}

/* [-0, +0, v] */
static struct http_outcome await_outcome(lua_State *L, struct http_call *call) {
    for (;;) {
        hook_check(L);
        const struct http_outcome *outcome = http_batch_next(call->batch);
        if (outcome) return *outcome;
    }
}

/* Whether any other record would fare no better. */
static bool shows_outage(const struct http_outcome *outcome) {
    uint32_t status = outcome->status;
    return outcome->failure == HTTP_UNSERVED || status == 401 || status == 403 || status == 407 ||
           status == 408 || status == 429 || status >= 500;
}

/* Pushes a list of the responses to the call's requests. [-0, +1, v] */
static void push_responses(lua_State *L, struct http_call *call, size_t concurrency) {
    bool is_real = !journal_of(L) || journal_is_recording(journal_of(L)), has_outage = false;
    if (is_real) open_batch(L, call, 0, call->requests.count, concurrency);
    lua_newtable(L);
    for (size_t i = 0; i < call->requests.count; i++) {
        struct http_outcome outcome;
        arena_reset(&call->scratch);
        if (is_real) {
            host_of(L)->outage.contact = CONTACT_FAILED; /* This stands if the record times out. */
            outcome = await_outcome(L, call);
            has_outage |= shows_outage(&outcome);
            host_of(L)->outage.contact = has_outage ? CONTACT_FAILED : CONTACT_ANSWERED;
            recall_keep(L, call, i, &outcome);
        } else if (!recall_outcome(L, call, i, &outcome)) {
            open_batch(L, call, i, 1, 1);
            outcome = await_outcome(L, call);
        }
        response_push(L, call, &call->requests.items[i], &outcome);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* The stack has the URL and then the options. */
static int send_one(lua_State *L, const char *method) {
    lua_settop(L, 2);
    struct http_call *call = http_call_push(L);
    http_options_read(L, call, method, 1, 2);
    push_responses(L, call, 1);
    lua_rawgeti(L, -1, 1);
    return 1;
}

static int get(lua_State *L) {
    return send_one(L, "GET");
}

static int post(lua_State *L) {
    return send_one(L, "POST");
}

/* Replaces a URL or a table of options with a URL and options, and returns the method for a request
 * that names none. [-1, +2, e] */
static const char *spread_request(lua_State *L) {
    if (!lua_istable(L, -1)) {
        lua_pushnil(L);
        return "GET";
    }
    bool has_body = lua_getfield(L, -1, "body") != LUA_TNIL;
    has_body |= lua_getfield(L, -2, "json") != LUA_TNIL;
    has_body |= lua_getfield(L, -3, "form") != LUA_TNIL;
    lua_pop(L, 3);
    lua_getfield(L, -1, "url");
    lua_insert(L, -2);
    return has_body ? "POST" : "GET";
}

static int request(lua_State *L) {
    luaL_argcheck(L, lua_gettop(L) == 1, 2, "give one table, as in {method = \"PUT\", url = ...}");
    return send_one(L, spread_request(L));
}

static int all(lua_State *L) {
    lua_settop(L, 2);
    luaL_argcheck(L, lua_istable(L, 1) && stack_is_list(L, 1), 1,
                  "give a list of URLs or requests");
    options_check(L, 2, "darn.http.all", (const char *const[]){"concurrency", NULL});
    lua_Integer concurrency =
        http_options_count(L, 2, "concurrency", USUAL_CONCURRENCY, 1, HTTP_CONCURRENCY_LIMIT);
    struct http_call *call = http_call_push(L);
    int url = lua_gettop(L) + 1;
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, 1); i++) {
        lua_rawgeti(L, 1, i);
        http_options_read(L, call, spread_request(L), url, url + 1);
        lua_pop(L, 2);
    }
    push_responses(L, call, (size_t)concurrency);
    return 1;
}

static int escape(lua_State *L) {
    struct slice text = stack_check_slice(L, 1);
    struct http_call *call = http_call_push(L);
    url_append_escaped(&call->text, text);
    stack_push_slice(L, buffer_slice(&call->text));
    return 1;
}

void http_register(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"get", get}, {"post", post},     {"request", request},
                                         {"all", all}, {"escape", escape}, {NULL, NULL}};
    luaL_newlib(L, FUNCTIONS);
    lua_setfield(L, -2, "http");
}
