#include "core/base/memory.h"
#include "lua/host/state.h"
#include "lua/journal/state.h"
#include "lua/journal/world.h"

struct journal *journal_record(const struct secret_list *secrets) {
    struct journal *journal = memory_zeroed(1, sizeof *journal);
    journal->mode = MODE_RECORD;
    journal->secrets = secrets;
    return journal;
}

void journal_tell_effects(struct journal *journal, _Atomic bool *flag) {
    journal->has_effects = flag;
}

static struct journal *load(enum journal_mode mode, struct slice bytes, struct error *err) {
    static const struct secret_list NO_SECRETS;
    struct journal *journal = journal_record(&NO_SECRETS);
    journal->mode = mode;
    if (!ledger_load_calls(&journal->ledger, bytes, err)) {
        journal_free(journal);
        return NULL;
    }
    LIST_EACH (name, &journal->ledger.questions.names) {
        struct question question;
        if (question_decode(*name, &question) && question.topic == TOPIC_C_MODULE) {
            LIST_PUSH(&journal->c_modules, question.subject.data);
        }
    }
    return journal;
}

struct journal *journal_replay(struct slice bytes, struct journal_oracle *oracle,
                               struct error *err) {
    struct journal *journal = load(MODE_REPLAY, bytes, err);
    if (journal) journal->oracle = oracle;
    return journal;
}

struct journal *journal_rehearse(struct slice bytes, struct error *err) {
    struct journal *journal = load(MODE_REHEARSE, bytes, err);
    if (journal) journal->allows_c_modules = true;
    return journal;
}

void journal_suspend(struct journal *journal, bool is_suspended) {
    journal->is_suspended = is_suspended;
}

void journal_free(struct journal *journal) {
    if (!journal) return;
    if (journal->input) fclose(journal->input);
    ledger_free_calls(&journal->ledger);
    LIST_FREE(&journal->c_modules);
    effects_free(&journal->effects);
    shadows_free(&journal->shadows);
    arena_free(&journal->arena);
    buffer_free(&journal->held);
    buffer_free(&journal->question);
    buffer_free(&journal->answer);
    free(journal);
}

void journal_wrap(lua_State *L, const char *library, const luaL_Reg *functions) {
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, library);
    for (; functions->name; functions++) {
        lua_getfield(L, -1, functions->name);
        lua_pushcclosure(L, functions->func, 1);
        lua_setfield(L, -2, functions->name);
    }
    lua_pop(L, 2);
}

static int install(lua_State *L) {
    commands_install(L);
    environment_install(L);
    io_install(L);
    loading_install(L);
    paths_install(L);
    times_install(L);
    return 0;
}

void journal_attach(struct journal *journal, struct host *host) {
    journal->host = host;
    host->journal = journal;
    if (journal->mode != MODE_RECORD) journal->secrets = &host->settings->secrets;
    lua_pushcfunction(host->L, install);
    if (lua_pcall(host->L, 0, 0, 0) != LUA_OK) memory_exhausted(host->heap.refused_bytes);
}

void journal_enter(struct journal *journal, uint64_t scope) {
    if (journal->held.size > 0) overflow_release(journal, false);
    /* The start wraps round to 0, and the end becomes the greatest. */
    journal->ledger.moment = scope + 1;
}

void journal_keep_scope(struct journal *journal) {
    overflow_release(journal, true);
}

bool journal_is_full(const struct journal *journal) {
    return journal->record_bytes - journal->largest_record_bytes >= JOURNAL_FULL_BYTES;
}

struct slice journal_bytes(struct journal *journal) {
    journal_keep_scope(journal);
    return buffer_slice(&journal->ledger.written);
}

void journal_take_effects(struct journal *journal, struct buffer *out) {
    fflush(NULL);
    effects_take(&journal->effects, journal->secrets, out);
}

struct text_list journal_c_modules(const struct journal *journal) {
    return journal->c_modules;
}

void journal_allow_c_modules(struct journal *journal) {
    journal->allows_c_modules = true;
}

void journal_answer(struct slice question, const struct secret_list *secrets,
                    struct buffer *answer) {
    struct question decoded;
    if (!question_decode(question, &decoded)) return;
    struct arena arena = {0};
    struct answer found = world_answer(&decoded, secrets, &arena);
    answer_encode(&found, answer);
    arena_free(&arena);
}
