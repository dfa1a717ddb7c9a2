#include "lua/host/state.h"
#include "lua/journal/state.h"
#include "lua/journal/world.h"

#include <errno.h>

static const struct secret_list NO_SECRETS;

struct journal *journal_of(lua_State *L) {
    return host_of(L)->journal;
}

bool journal_is_recording(const struct journal *journal) {
    return journal->mode == MODE_RECORD || journal->is_suspended;
}

bool journal_is_rehearsing(const struct journal *journal) {
    return journal->mode == MODE_REHEARSE && !journal->is_suspended;
}

static struct slice encode_masked(struct journal *journal, struct question question) {
    question.subject = secrets_mask(journal->secrets, question.subject, &journal->arena);
    journal->question.size = 0;
    question_encode(&question, &journal->question);
    return buffer_slice(&journal->question);
}

static void write_answer(struct journal *journal, const struct question *question,
                         const struct answer *answer) {
    journal->answer.size = 0;
    answer_encode(answer, &journal->answer);
    overflow_write(journal, encode_masked(journal, *question), buffer_slice(&journal->answer));
}

void journal_keep_masked(struct journal *journal, const struct question *question,
                         const struct answer *answer) {
    int saved_errno = errno;
    if (journal->mode == MODE_RECORD) write_answer(journal, question, answer);
    arena_reset(&journal->arena);
    errno = saved_errno;
}

void journal_keep(struct journal *journal, const struct question *question,
                  const struct answer *answer) {
    struct answer masked = *answer;
    masked.text = secrets_mask(journal->secrets, answer->text, &journal->arena);
    journal_keep_masked(journal, question, &masked);
}

bool journal_recall(struct journal *journal, const struct question *question,
                    struct answer *answer) {
    if (journal->mode == MODE_REHEARSE && question_only_reads(question)) return false;
    struct slice bytes;
    journal->recollection =
        ledger_recall(&journal->ledger, encode_masked(journal, *question), &bytes);
    return journal->recollection != RECALL_NONE && answer_decode(bytes, answer);
}

static bool ask_oracle(struct journal *journal, const struct question *question,
                       struct answer *answer) {
    struct error *err = &journal->oracle_error;
    journal->answer.size = 0;
    if (!journal->oracle->ask(journal->oracle, encode_masked(journal, *question), &journal->answer,
                              err)) {
        return false;
    }
    return answer_decode(buffer_slice(&journal->answer), answer) ||
           error_set(err, "its answer makes no sense; use the same darn on both machines");
}

bool journal_consult(struct journal *journal, const struct question *question,
                     struct answer *answer) {
    journal->oracle_error.message[0] = '\0';
    if (journal_recall(journal, question, answer)) return true;
    if (!question_only_reads(question)) return false;
    if (journal->oracle) return ask_oracle(journal, question, answer);
    if (journal->mode != MODE_REHEARSE) return false;
    arena_reset(&journal->arena);
    *answer = world_answer(question, &NO_SECRETS, &journal->arena);
    return true;
}

static const char *explain_lack(struct journal *journal, const struct question *question) {
    if (journal->oracle_error.message[0]) {
        return arena_format(&journal->arena,
                            "which the journal lacks, and asking a node failed: %s",
                            journal->oracle_error.message);
    }
    if (question_only_reads(question)) {
        return "which the journal lacks; `darn debug --live` lets a node answer such reads";
    }
    return "which the journal lacks, and a replay never does that for real; only a run can";
}

bool journal_demand(struct journal *journal, const struct question *question,
                    struct answer *answer) {
    if (journal_consult(journal, question, answer)) return true;
    journal_halt(journal, question, explain_lack(journal, question));
    return false;
}

void journal_halt(struct journal *journal, const struct question *question, const char *reason) {
    struct host *host = journal->host;
    /* A finalizer that runs as the state closes has no call to fail. */
    if (!host->hook.is_in_job_code || host->hook.doom != DOOM_NONE) return;
    struct buffer message = {0};
    buffer_append_text(&message, "the code ");
    question_describe(question, &message);
    buffer_format(&message, ", %s", reason);
    capture_halt(host, HALT_UNJOURNALLED, buffer_text(&message));
    buffer_free(&message);
    if (host->hook.doom == DOOM_NONE) host->hook.doom = DOOM_HALT;
    hook_arm(host);
}

int journal_raise(lua_State *L) {
    lua_pushliteral(L, "the journal has no answer to this call");
    return lua_error(L);
}

void journal_expect_effect(struct journal *journal) {
    if (journal && journal->has_effects) *journal->has_effects = true;
}

void journal_note(struct journal *journal, enum deed_kind kind, const char *target,
                  struct slice bytes) {
    effects_note(&journal->effects, kind, target, 0, bytes);
}
