/* What a later replay needs of a stretch that has ended: its journal, and some of its records.
 * Stretches that were told the same share one journal. */
#include "core/node/master/private.h"

#include <sys/param.h>

/* With this much in a phase's large journals, the master loses some of its appetite for more. */
enum { FED_BYTES = 64 << 20, SATED_BYTES = 256 << 20 };
enum { SAMPLED_STRETCHES = 128, SAMPLES_REPLY_BYTES = 64 << 20 };
enum { SAMPLES_PATIENCE_MS = 2500 }; /* Long enough for a stuck record to be abandoned. */

static bool has_journal(const struct master *master, uint64_t name) {
    return name == JOURNAL_EMPTY || run_store_has(master->store, TABLE_JOURNALS, name);
}

void evidence_brief(const struct master *master, struct assignment *assignment) {
    uint64_t bytes = master->large_journal_bytes[assignment->phase];
    assignment->appetite = JOURNALS_ALL;
    if (bytes >= FED_BYTES) assignment->appetite = JOURNALS_WITH_HALTS;
    if (bytes >= SATED_BYTES) assignment->appetite = JOURNALS_WITH_SNAPSHOTS;
    assignment->known_journal = master->standing.last_journal;
}

void evidence_renew(struct master *master) {
    memset(master->large_journal_bytes, 0, sizeof master->large_journal_bytes);
}

uint64_t evidence_take_journal(struct master *master, const struct member *member,
                               const struct attempt *attempt, const struct report *report) {
    uint64_t name = report->journal_digest;
    struct blob journal = {report->journal};
    if (journal.bytes.size == 0) return has_journal(master, name) ? name : JOURNAL_NOT_KEPT;
    /* The attempt's hits can now be stepped on to the end of their records. */
    if (member->has_hit) run_store_put(master->store, TABLE_JOURNALS, attempt->id, &journal);
    if (!has_journal(master, name)) {
        run_store_put(master->store, TABLE_JOURNALS, name, &journal);
        if (journal.bytes.size > SMALL_JOURNAL_BYTES) {
            master->large_journal_bytes[attempt->task.phase] += journal.bytes.size;
        }
    }
    master->standing.last_journal = name;
    ledger_save_standing(master);
    return name;
}

void evidence_take_samples(struct master *master, const struct stretch *stretch) {
    const struct report *report = master->report;
    if (report->emitting.size + report->silent.size == 0) return;
    if (!has_journal(master, report->journal_digest)) return;
    struct sample sample = {stretch->task.split, stretch->version, report->journal_digest,
                            report->emitting, report->silent};
    run_store_put(master->store, TABLE_SAMPLES, stretch->id, &sample);
}

bool evidence_journal(struct client *client, const void *message, struct error *err) {
    struct master *master = client->master;
    uint64_t name = ((const struct journal_request *)message)->journal;
    if (name == JOURNAL_NOT_KEPT) name = master->standing.last_journal;
    struct blob journal = {0};
    if (run_store_has(master->store, TABLE_JOURNALS, name) &&
        !run_store_borrow(master->store, TABLE_JOURNALS, name, &master->scratch, &journal, err)) {
        return false;
    }
    link_send(client->link, MESSAGE_BYTES, &(struct read_reply){journal.bytes});
    return true;
}

static struct number_list list_sampled(struct master *master, uint32_t phase) {
    struct number_list ids = {0};
    for (uint32_t split = 0; split < sched_accounts(master->sched, phase).splits; split++) {
        LIST_EACH (stretch, sched_stretches(master->sched, phase, split)) {
            if (!run_store_has(master->store, TABLE_SAMPLES, stretch->id)) continue;
            LIST_PUSH_IN(&master->scratch, &ids, stretch->id);
        }
    }
    return ids;
}

static bool send_samples(struct client *client, struct error *err) {
    struct master *master = client->master;
    struct number_list ids = list_sampled(master, client->sampled_phase);
    struct samples_reply reply = {0};
    size_t count = MIN(ids.count, SAMPLED_STRETCHES), bytes = 0;
    for (size_t index = 0; index < count && bytes < SAMPLES_REPLY_BYTES; index++) {
        struct sample sample;
        if (!run_store_borrow(master->store, TABLE_SAMPLES, ids.items[index * ids.count / count],
                              &master->scratch, &sample, err)) {
            return false;
        }
        LIST_PUSH_IN(&master->scratch, &reply.samples, sample);
        bytes += sample.emitting.size + sample.silent.size;
    }
    client_reply(client, MESSAGE_SAMPLES, &reply);
    return true;
}

/* Otherwise a patch would keep what the open stretches have done without any check. Returns the
 * last attempt that it stopped, or 0. */
static uint64_t end_open_stretches(struct master *master, uint32_t phase) {
    if (master_runs_whole(master, phase) || !phase_runs_job(phase)) return 0;
    uint64_t last = 0;
    LIST_EACH (member, &master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        if (!attempt || attempt->task.phase != phase || attempt->recomputes) continue;
        work_stop(*member, attempt->id, STOP_INTERRUPTING);
        last = MAX(last, attempt->id);
    }
    return last;
}

bool evidence_samples(struct client *client, const void *message, struct error *err) {
    uint32_t phase = client->sampled_phase = ((const struct samples_request *)message)->phase;
    if (phase >= PHASE_LIMIT || !phase_has_records(phase))
        return error_set(err, "there is no such phase");
    if (list_sampled(client->master, phase).count > 0) return send_samples(client, err);
    client->awaited_attempt = end_open_stretches(client->master, phase);
    client_wait(client, WAITS_FOR_SAMPLES, SAMPLES_PATIENCE_MS, "");
    return true;
}

bool evidence_has_come(const struct client *client) {
    LIST_EACH (member, &client->master->crew) {
        const struct attempt *attempt = member_attempt(*member);
        if (attempt && attempt->id <= client->awaited_attempt) return false;
    }
    return true;
}

void evidence_report(struct client *client) {
    struct error err;
    if (!send_samples(client, &err)) {
        client_reply(client, MESSAGE_REFUSED, &(struct notice){err.message});
    }
}
