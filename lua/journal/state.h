/* The inside of a journal, shared by the files of this folder and by no others. */
#pragma once

#include "lua/journal/calls.h"
#include "lua/journal/ledger.h"
#include "lua/journal/shadows.h"
#include "lua/values/stack.h"

#include <stdio.h>

enum journal_mode { MODE_RECORD, MODE_REPLAY, MODE_REHEARSE };

struct journal {
    enum journal_mode mode;
    struct ledger ledger;
    struct host *host;
    const struct secret_list *secrets;
    struct text_list c_modules; /* The names belong to the ledger. */
    FILE *input;                /* What io.stdin reads. */
    bool knows_zone;
    bool lacks_zone; /* TZ names one that the host does not have. */

    /* Recording. */
    _Atomic bool *has_effects; /* May be NULL. */
    uint64_t growing_moment;   /* The last in which the ledger grew. */
    size_t bytes_before_moment, record_bytes, largest_record_bytes;
    struct buffer held; /* See overflow.c. */
    struct {
        struct secret_list *secrets; /* NULL unless it collects them. */
        size_t first, count;         /* Where they begin among those, and how many have come. */
        struct arena *arena;
    } tokens;

    /* Replaying and rehearsing. */
    struct journal_oracle *oracle;
    struct error oracle_error; /* Empty unless the last question failed to reach it. */
    bool allows_c_modules;
    bool is_suspended;
    enum recollection recollection; /* How the last question was recalled. */
    struct effects effects;
    struct shadows shadows;
    uint64_t commands; /* As in `struct progress`. */
    unsigned invented_names;

    /* Scratch space. Keeping an answer empties the arena, and so does consulting. */
    struct arena arena;
    struct buffer question, answer;
};

static inline struct progress journal_progress(const struct journal *journal) {
    return (struct progress){journal->ledger.moment, journal->commands};
}

/* Takes an encoded question and answer. */
void overflow_write(struct journal *journal, struct slice question, struct slice answer);
/* Keeps or drops the answers that are held. */
void overflow_release(struct journal *journal, bool is_wanted);

/* journal_keep() for an answer whose text is masked already. */
void journal_keep_masked(struct journal *journal, const struct question *question,
                         const struct answer *answer);

/* Replaces these functions of the loaded module `library`. Each gets the function that
 * it replaces as its upvalue. [-0, +0, m] */
void journal_wrap(lua_State *L, const char *library, const luaL_Reg *functions);

/* Runs the replaced function in the frame of its replacement, so that its errors read the same. */
static inline int journal_run_stock(lua_State *L) {
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

/* Each of these wraps a part of the standard library. [-0, +0, m] */
void commands_install(lua_State *L);
void environment_install(lua_State *L);
void io_install(lua_State *L);
void loading_install(lua_State *L);
void paths_install(lua_State *L);
void times_install(lua_State *L);
