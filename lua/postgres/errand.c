#include "lua/postgres/errand.h"

#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/postgres/encode.h"
#include "lua/postgres/library.h"
#include "lua/postgres/result.h"
#include "storage/postgres/transaction.h"

#include <xxhash.h>

#define ERRAND_META "darn.pg errand"

static int close_errand(lua_State *L) {
    struct errand *errand = lua_touserdata(L, 1);
    if (errand->request.spilled) fclose(errand->request.spilled);
    arena_free(&errand->arena);
    buffer_free(&errand->text);
    buffer_free(&errand->scratch);
    *errand = (struct errand){0};
    return 0;
}

/* What the journal would store of this text. */
static struct slice mask(lua_State *L, struct errand *errand, struct slice text) {
    return secrets_mask(&host_of(L)->settings->secrets, text, &errand->arena);
}

static void digest(lua_State *L, struct errand *errand, struct slice text) {
    text = mask(L, errand, text);
    errand->question.detail = XXH3_64bits_withSeed(text.data, text.size, errand->question.detail);
}

struct errand *errand_push(lua_State *L) {
    struct errand *errand = lua_newuserdatauv(L, sizeof *errand, 0);
    *errand = (struct errand){.question.topic = TOPIC_POSTGRES};
    if (luaL_newmetatable(L, ERRAND_META)) {
        luaL_setfuncs(L, (const luaL_Reg[]){{"__close", close_errand}, {"__gc", close_errand}, {0}},
                      0);
    }
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    errand->request.target = lua_tostring(L, lua_upvalueindex(1));
    digest(L, errand, slice_of_text(errand->request.target));
    return errand;
}

/* Appends the value as a message would show it to `text`. [-0, +0, v] */
static void read_parameter(lua_State *L, struct errand *errand, int index) {
    struct text_list *parameters = &errand->request.parameters;
    struct error *err = &host_of(L)->error;
    const char *value = NULL;
    errand->scratch.size = 0;
    if (!postgres_is_null(L, index)) {
        if (!postgres_encode(L, index, &errand->scratch, err)) {
            luaL_error(L, "darn.pg: parameter $%d %s", (int)parameters->count + 1, err->message);
        }
        value = arena_copy(&errand->arena, buffer_slice(&errand->scratch)).data;
    }
    if (parameters->count > 0) buffer_append_text(&errand->text, ", ");
    LIST_PUSH_IN(&errand->arena, parameters, value);
    if (!value) {
        buffer_append_text(&errand->text, "NULL");
        return;
    }
    buffer_append_byte(&errand->text, '\'');
    for (value = mask(L, errand, slice_of_text(value)).data; *value; value++) {
        if (*value == '\'') buffer_append_byte(&errand->text, '\'');
        buffer_append_byte(&errand->text, *value);
    }
    buffer_append_byte(&errand->text, '\'');
}

void errand_read_statement(lua_State *L, struct errand *errand, int first) {
    int end = lua_gettop(L);
    if (first == end || lua_type(L, first) != LUA_TSTRING) {
        luaL_error(L, "darn.pg: the statement must be a string, not %s",
                   first == end ? "nothing" : stack_kind(L, first));
    }
    struct slice sql = errand->question.subject = stack_slice(L, first);
    if (strlen(sql.data) != sql.size) luaL_error(L, "darn.pg: the statement holds a NUL byte");
    errand->request.sql = sql.data;
    for (int index = first + 1; index < end; index++) read_parameter(L, errand, index);
    digest(L, errand, buffer_slice(&errand->text));
}

bool errand_is_replayed(lua_State *L) {
    const struct journal *journal = journal_of(L);
    return journal && !journal_is_recording(journal) && !journal_is_rehearsing(journal);
}

void errand_intend(lua_State *L, struct errand *errand, struct slice bytes) {
    journal_note(journal_of(L), DEED_QUERY, errand->question.subject.data, bytes);
}

/* Without a stretch, a state that makes real calls and has a journal is the REPL's. */
enum access errand_access(lua_State *L) {
    const struct host *host = host_of(L);
    if (!host->pool || !host->pool->terms.run) {
        return host->journal && journal_is_recording(host->journal) ? ACCESS_FREE : ACCESS_READ;
    }
    if (host->site == SITE_LOAD) return ACCESS_READ;
    return host->site == SITE_SETUP ? ACCESS_DEFINE : ACCESS_RECORD;
}

static const char *find_objection(const struct host *host) {
    if (!host->hook.is_in_job_code) return "a finalizer";
    if (host->site == SITE_COMBINE) return "combine, which runs at no fixed time";
    if (host->site == SITE_ORDER) return "order_by";
    return host->aside.is_running ? "a debugger's expression in a running task" : NULL;
}

static bool is_interrupted(void *context) {
    return ((const struct host *)context)->hook.interruption != 0;
}

static bool send_request(lua_State *L, struct request *request, PGresult **result) {
    struct host *host = host_of(L);
    if (!host->pool) host->pool = host->own_pool = memory_zeroed(1, sizeof *host->pool);
    request->access = errand_access(L);
    request->should_stop = is_interrupted;
    request->context = host;
    return request_run(host->pool, request, result, &host->error);
}

/* A record cannot catch these, since its stretch must run again or it has been told to stop.
 * [-0, +0, v] */
static void raise_if_doomed(lua_State *L) {
    hook_check(L);
    if (host_of(L)->pool->is_set_back) hook_doom(L, DOOM_SILENT);
}

/* [-0, +0, v] */
static struct answer ask_database(lua_State *L, struct errand *errand) {
    struct host *host = host_of(L);
    const char *objection = find_objection(host);
    if (objection) luaL_error(L, "darn.pg cannot be used in %s", objection);
    hook_check(L);
    PGresult *result;
    struct answer answer = {.failure = !send_request(L, &errand->request, &result)};
    host->outage.contact = host->pool->failure.is_outage ? CONTACT_FAILED : CONTACT_ANSWERED;
    errand->text.size = 0;
    if (answer.failure) {
        raise_if_doomed(L);
        buffer_append_text(&errand->text, host->error.message);
    } else if (result) {
        answer.number = strtoull(libpq.PQcmdTuples(result), NULL, 10);
        if (errand->wants_rows) result_append(&errand->text, result);
        libpq.PQclear(result);
    }
    answer.text = buffer_slice(&errand->text);
    return answer;
}

/* A changed write goes on as if it had worked, so that the patch check can show it. [-0, +0, v] */
static struct answer find_answer(lua_State *L, struct errand *errand) {
    struct journal *journal = journal_of(L);
    struct answer answer;
    if (!journal || journal_is_recording(journal)) {
        journal_expect_effect(journal);
        answer = ask_database(L, errand);
        if (journal) journal_keep(journal, &errand->question, &answer);
        return answer;
    }
    if (journal_recall(journal, &errand->question, &answer)) return answer;
    if (journal_is_rehearsing(journal)) return ask_database(L, errand);
    if (!errand->wants_rows) return (struct answer){.number = errand->assumed_count};
    journal_demand(journal, &errand->question, &answer);
    journal_raise(L);
    return answer;
}

/* From the message, which is all that a replay has. */
static uint64_t find_cause(struct slice message) {
    static const char LABEL[] = "(SQLSTATE ";
    const char *state = memmem(message.data, message.size, LABEL, strlen(LABEL));
    if (!state) return 0;
    struct slice code =
        slice_at_most(slice_after(message, (size_t)(state - message.data) + strlen(LABEL)), 5);
    return XXH3_64bits(code.data, code.size);
}

struct answer errand_run(lua_State *L, struct errand *errand) {
    struct answer answer = find_answer(L, errand);
    if (answer.failure) {
        luaL_where(L, 1);
        stack_push_slice(L, answer.text);
        lua_concat(L, 2);
        capture_raise(L, find_cause(answer.text));
    }
    return answer;
}

void errand_tidy(lua_State *L, const char *target, const char *sql) {
    const struct host *host = host_of(L);
    PGresult *result;
    if (!host->pool || find_objection(host) || host_wants_hook(host)) return;
    if (send_request(L, &(struct request){.target = target, .sql = sql}, &result)) {
        libpq.PQclear(result);
    }
}

void postgres_finish_record(lua_State *L) {
    struct host *host = host_of(L);
    if (transaction_finish_record(host->pool, &host->error)) return;
    raise_if_doomed(L);
    luaL_error(L, "as the record ended: %s", host->error.message);
}
