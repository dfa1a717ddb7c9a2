/* os.getenv and darn.secret. */
#include "lua/host/state.h"
#include "lua/journal/state.h"

#include <errno.h>

static int get_variable(lua_State *L) {
    struct journal *journal = journal_of(L);
    const char *name = luaL_checkstring(L, 1);
    struct question question = {.topic = TOPIC_VARIABLE, .subject = slice_of_text(name)};
    struct answer answer = {.failure = ENOENT};
    if (journal_is_recording(journal)) {
        const char *value = getenv(name);
        if (value) answer = (struct answer){.text = slice_of_text(value)};
        journal_keep(journal, &question, &answer);
    } else if (!journal_demand(journal, &question, &answer)) {
        return journal_raise(L);
    }
    if (answer.failure) {
        luaL_pushfail(L);
    } else {
        stack_push_slice(L, answer.text);
    }
    return 1;
}

/* A mask stands in for a secret that the recording had and a replay lacks. */
static int get_secret(lua_State *L) {
    struct journal *journal = journal_of(L);
    if (lua_type(L, 1) != LUA_TSTRING) return journal_run_stock(L);
    const char *name = lua_tostring(L, 1);
    struct question question = {.topic = TOPIC_SECRET, .subject = slice_of_text(name)};
    struct answer answer = {.failure = ENOENT};
    bool is_missing = !secrets_find(&host_of(L)->settings->secrets, name);
    if (journal_is_recording(journal)) {
        if (is_missing) journal_keep(journal, &question, &answer);
        return journal_run_stock(L);
    }
    if (!is_missing || journal_recall(journal, &question, &answer)) return journal_run_stock(L);
    arena_reset(&journal->arena);
    lua_pushstring(L, secret_mask_of(name, &journal->arena));
    return 1;
}

void environment_install(lua_State *L) {
    journal_wrap(L, "os", (luaL_Reg[]){{"getenv", get_variable}, {NULL, NULL}});
    if (journal_of(L)->mode == MODE_REHEARSE) return;
    journal_wrap(L, "darn", (luaL_Reg[]){{"secret", get_secret}, {NULL, NULL}});
}
