/* Requests that change a run's code, or what becomes of its parked work. */
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/node/master/private.h"
#include "core/node/master/requests/reread.h"
#include "debugger/reshape.h"

static bool check_not_cancelled(const struct master *master, struct error *err) {
    return !master->standing.cancelled ||
           error_set(err, "run %s was cancelled; start another with darn run", master->run.id);
}

struct parked_work {
    uint64_t records, tasks;
    uint32_t phase;
    bool is_among_commits; /* Some is of a split that has committed writes. */
};

static struct parked_work count_parked(const struct master *master, uint32_t event) {
    struct parked_work parked = {0};
    for (uint32_t phase = FIRST_PHASE; phase < PHASE_LIMIT; phase++) {
        uint32_t splits = sched_accounts(master->sched, phase).splits;
        for (uint32_t split = 0; split < splits; split++) {
            LIST_EACH (batch, sched_batches(master->sched, phase, split)) {
                if (batch->state != BATCH_PARKED || (event && batch->event != event)) continue;
                parked.records += batch->count;
                parked.tasks += batch->count == 0;
                parked.phase = phase;
                parked.is_among_commits =
                    parked.is_among_commits || sched_split_has_commits(master->sched, phase, split);
            }
        }
    }
    return parked;
}

static bool check_event(const struct master *master, uint32_t event, struct error *err) {
    if (!event) return true;
    if (!event_book_check(&master->book, event, err)) return false;
    struct parked_work parked = count_parked(master, event);
    return parked.records + parked.tasks > 0 ||
           error_set(err, "E%u has nothing parked; darn events lists the events that have", event);
}

static bool refuse_repeat(struct error *err) {
    return error_set(err,
                     "this would run records again whose writes to PostgreSQL are committed; "
                     "remove those rows or make sure that writing them twice is harmless, then "
                     "add --repeat-writes");
}

/* Whether running a job of this shape to its end would add the run's rows to their table again. */
static bool appends_again(const struct master *master, const struct job_shape *shape) {
    const struct table_shape *table = &shape->output.table;
    return master->standing.published && master_loads_table(master) && table->mode == LOAD_APPEND &&
           strcmp(table->name, master_version(master)->shape.output.table.name) == 0;
}

static bool retry_repeats_writes(const struct master *master, const struct retry_request *request,
                                 const struct rereading *rereading) {
    if (request->scope == RETRY_FROM_START) {
        return sched_has_commits_from(master->sched, FIRST_PHASE) ||
               appends_again(master, &master_version(master)->shape);
    }
    return reread_repeats_writes(master, rereading) ||
           (request->scope == RETRY_PARTITIONS &&
            count_parked(master, request->event).is_among_commits);
}

static void start_over(struct master *master, uint32_t from, bool repeats_writes) {
    master->standing.published = false;
    master->standing.ended_ms = 0;
    master->standing.load_round++;
    master->standing.load_may_commit = false;
    master->standing.load_permit += repeats_writes;
    ledger_save_standing(master);
    event_book_forget_snapshots(&master->book);
    evidence_renew(master);
    work_replan(master, from);
    control_resume(master);
}

static void retry_parked(struct master *master, uint32_t event, enum retry_scope scope) {
    enum sched_input_kind kind = scope == RETRY_PARTITIONS ? SCHED_RETRY_SPLITS : SCHED_RETRY;
    event_book_forget_snapshots(&master->book);
    work_step(master, (struct sched_input){kind, .event = event});
    control_resume(master);
}

bool repair_retry(struct client *client, const void *message, struct error *err) {
    const struct retry_request *request = message;
    struct master *master = client->master;
    struct rereading rereading;
    struct reread_request reread = {&master_version(master)->shape, request->event, request->scope,
                                    request->corrected};
    if (!check_not_cancelled(master, err) || !check_event(master, request->event, err) ||
        !reread_prepare(master, reread, &rereading, err)) {
        return false;
    }
    if (request->repeats_writes) {
        pledges_waive(master);
    } else if (retry_repeats_writes(master, request, &rereading)) {
        return refuse_repeat(err);
    }
    log_note("retrying");
    chronicle_note(master, "retry");
    reread_apply(master, &rereading);
    if (request->scope == RETRY_FROM_START) {
        start_over(master, FIRST_PHASE, request->repeats_writes);
    } else {
        retry_parked(master, request->event, request->scope);
    }
    return client_accept(client, "%s", rereading.note);
}

bool repair_skip(struct client *client, const void *message, struct error *err) {
    uint32_t event = ((const struct skip_request *)message)->event;
    struct master *master = client->master;
    if (!check_not_cancelled(master, err) || !check_event(master, event, err)) return false;
    struct parked_work parked = count_parked(master, event);
    if (parked.records == 0 && parked.tasks == 0) return error_set(err, "nothing is parked");
    if (parked.records == 0 || phase_kind(parked.phase) == PHASE_FINISH) {
        return error_set(err,
                         "%s, so there is no record to leave out; repair the cause, then run "
                         "darn retry or darn patch --retry",
                         parked.records ? "finish failed" : "whole tasks failed");
    }
    const char *noun = shape_unit(&master_version(master)->shape, parked.phase);
    if (master_runs_whole(master, parked.phase)) noun = "whole partition";
    log_note("skipping %s", text_counted(parked.records, noun).text);
    chronicle_note(master, "skip");
    work_step(master, (struct sched_input){SCHED_SKIP, .event = event});
    control_resume(master);
    return client_accept(client, "skipping %s", text_counted(parked.records, noun).text);
}

static bool has_finished_work(const struct master *master, uint32_t phase) {
    struct accounts accounts = sched_accounts(master->sched, phase);
    return accounts.done + accounts.filtered + accounts.skipped > 0;
}

/* Finds the first phase whose work the patch gives up. */
static bool check_patch(const struct master *master, const struct patch_request *request,
                        uint32_t *from, struct error *err) {
    const struct version *current = master_version(master);
    if (request->base != current->number) {
        return error_set(err, "the run went on to v%u while this change to v%u was made; try again",
                         current->number, request->base);
    }
    struct reshaping reshaping = reshaping_between(&current->shape, &request->version.shape);
    bool may_have_input = reshaping.needs_plan || request->redo_from == FIRST_PHASE;
    if (request->has_input ? !may_have_input : reshaping.needs_plan)
        return error_set(err, "the patch lacks its input");
    /* A handover changes only for the sake of the map that reads it. */
    uint32_t voided = phase_kind(reshaping.from) == PHASE_HANDOVER
                          ? phase_at(phase_stage(reshaping.from) + 1, PHASE_MAP)
                          : reshaping.from;
    if (reshaping.from < request->redo_from && phase_kind(voided) < PHASE_FINISH &&
        has_finished_work(master, voided)) {
        return error_set(err,
                         "this changes %s, so the work that %s has finished cannot be kept; add "
                         "--redo to run it again",
                         reshaping.what, phase_name(voided));
    }
    *from = reshaping.from < request->redo_from ? reshaping.from : request->redo_from;
    return *from < NO_PHASE || !master->standing.published ||
           error_set(err, "run %s is done; add --redo to run it again with this change",
                     master->run.id);
}

static void add_version(struct master *master, const struct patch_request *request) {
    struct version version;
    schema_copy(&version_schema, &request->version, &master->arena, &version);
    version.number = master->versions.count + 1;
    version.created_ms = clock_wall_ms();
    breakpoints_follow(&master->breakpoints, master->store, master_version(master), &version);
    LIST_PUSH(&master->versions, version);
    keyring_gather(master);
    evidence_renew(master);
    run_store_put(master->store, TABLE_VERSIONS, version.number, &version);
    if (request->has_input) {
        schema_copy(&run_input_schema, &request->input, &master->arena, &master->input);
        run_store_put(master->store, TABLE_INPUT, 0, &master->input);
        ledger_index_items(master);
        master->planned_version = version.number;
    }
    log_note("v%u: %s", version.number, version.note);
    chronicle_note(master, "patch v%u", version.number);
    work_step(master, (struct sched_input){SCHED_SET_VERSION, .version = version.number});
}

bool repair_patch(struct client *client, const void *message, struct error *err) {
    const struct patch_request *request = message;
    struct master *master = client->master;
    uint32_t from;
    struct rereading rereading = {.note = ""};
    if (!check_not_cancelled(master, err) || !check_patch(master, request, &from, err))
        return false;
    enum retry_scope scope = from == FIRST_PHASE ? RETRY_FROM_START : RETRY_RECORDS;
    struct reread_request reread = {&request->version.shape, 0, scope, request->corrected};
    if ((request->retry || from == FIRST_PHASE) && !request->has_input &&
        !reread_prepare(master, reread, &rereading, err)) {
        return false;
    }
    if (!request->repeats_writes && (sched_has_commits_from(master->sched, from) ||
                                     appends_again(master, &request->version.shape) ||
                                     reread_repeats_writes(master, &rereading))) {
        return refuse_repeat(err);
    }
    /* Nothing may be assigned while the version and the plan disagree. Settling restarts work. */
    if (from < NO_PHASE) work_enable(master, false);
    add_version(master, request);
    reread_apply(master, &rereading);
    if (from < NO_PHASE) start_over(master, from, request->repeats_writes);
    if (request->retry) chronicle_note(master, "retry");
    if (request->retry) retry_parked(master, 0, RETRY_RECORDS);
    return client_accept(client, "%s", rereading.note);
}
