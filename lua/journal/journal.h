/* A journal holds what the outside world told one Lua state: files, commands, the environment and
 * the clock. An executor records it. A replay is answered from it, and touches nothing. */
#pragma once

#include "core/model/secret.h"

struct host;
struct journal;

enum {
    /* When records have added this much, their stretch should end. The one that added most is not
     * counted: it may have filled a cache, which each new stretch would fill again. */
    JOURNAL_FULL_BYTES = 4 << 20,
    /* Beyond this, calls still work but a replay lacks them, unless their record halts. */
    JOURNAL_LIMIT_BYTES = 32 << 20,
    JOURNAL_HALTS_LIMIT_BYTES = 128 << 20,
};

/* A *scope* is a record's ordinal, or one of these. A recording enters them in rising order. */
#define JOURNAL_SCOPE_START UINT64_MAX     /* Loading and setup(). It is the first. */
#define JOURNAL_SCOPE_END (UINT64_MAX - 1) /* teardown() and finalizers. */

/* `secrets` are borrowed, and are masked in all that it keeps. */
struct journal *journal_record(const struct secret_list *secrets);

/* Has a recording set `*flag` before any call that may change the outside world: a write to a file,
 * a command, a request that is no read, a query, or the loading of a C module. */
void journal_tell_effects(struct journal *journal, _Atomic bool *flag);

/* How a replay reaches a node, for a read that its journal lacks. */
struct journal_oracle {
    /* Appends to `answer` what journal_answer() gives there. */
    bool (*ask)(struct journal_oracle *oracle, struct slice question, struct buffer *answer,
                struct error *err);
};

/* A call is answered as it was in the same scope, or failing that as in the last before it or the
 * first after, since the replay may leave out records or run other code. One that has no answer
 * halts with HALT_UNJOURNALLED, whatever the code catches, unless `oracle` is not NULL and it only
 * reads. Writes, removals and renamings are only noted; darn.sleep() returns at once; darn.secret()
 * gives a mask for a secret that the host lacks. Both arguments are borrowed. NULL if `bytes` are
 * damaged. */
struct journal *journal_replay(struct slice bytes, struct journal_oracle *oracle,
                               struct error *err);

/* For loading a changed job on the submitter's machine: reads are real, and nothing is written. A
 * command is answered from `bytes` if it is there, and otherwise succeeds with no output.
 * Secrets are real, and C modules load. */
struct journal *journal_rehearse(struct slice bytes, struct error *err);

/* While a rehearsal is suspended, calls are real and nothing is kept. A file that is open stays as
 * real as it was. */
void journal_suspend(struct journal *journal, bool is_suspended);

/* After its host. */
void journal_free(struct journal *journal);

/* Routes the host's calls through the journal, which serves only one. Before host_start(). */
void journal_attach(struct journal *journal, struct host *host);
void journal_enter(struct journal *journal, uint64_t scope);
/* Says that the present scope has halted, so that its calls are kept beyond the usual limit. */
void journal_keep_scope(struct journal *journal);

bool journal_is_full(const struct journal *journal);
/* What has been recorded so far; empty if nothing was asked. It lasts until the next call.
 * The present scope is kept as if it had halted. */
struct slice journal_bytes(struct journal *journal);

/* Moves to `out` what replayed code has meant to do since the last call, one line for each deed, as
 * in `append to out.txt: "x\n"`. Equal deeds give equal text however the writes were cut up. */
void journal_take_effects(struct journal *journal, struct buffer *out);

/* The C modules that the recorded state loaded. Their effects are beyond the journal, so a replay
 * halts with HALT_UNJOURNALLED on loading any, until they are allowed. */
struct text_list journal_c_modules(const struct journal *journal);
void journal_allow_c_modules(struct journal *journal);

/* Answers an oracle's question from this machine. It only reads. */
void journal_answer(struct slice question, const struct secret_list *secrets,
                    struct buffer *answer);
