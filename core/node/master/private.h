/* A master reacts to messages by changing its scheduler and store. Then, before its loop next
 * waits, it *settles*: it commits, and only after that acknowledges, discards and answers.
 * While tasks run and nobody waits for an answer, a commit may be put off for a moment.
 *
 * This folder has the loop, the store and the course of the run. crew/ has the workers, keeping/
 * the outputs that leave them, and requests/ what clients ask. */
#pragma once

#include "core/base/memory.h"
#include "core/node/log.h"
#include "core/node/master/crew/crew.h"
#include "core/node/master/crew/leases.h"
#include "core/node/master/tally.h"
#include "core/task/shuffle/depot.h"
#include "debugger/breakpoints.h"
#include "debugger/events/walk.h"
#include "storage/stores/chunk_store.h"

#include <sys/queue.h>

enum client_wait {
    WAITS_FOR_NOTHING,
    WAITS_FOR_COMMIT,
    WAITS_FOR_CHANGE,
    WAITS_FOR_QUIET,
    WAITS_FOR_SAMPLES,
    WAITS_FOR_OUTCOMES,
    WAITS_FOR_SIGHT,
    WAITS_FOR_HOLDER,
    WAITS_FOR_CHUNK,
    WAITS_TO_LEAVE
};

struct client {
    struct master *master;
    struct link *link;
    bool follows;
    bool has_spoken; /* Until then it may turn out to be a worker. */
    enum client_wait wait;
    uint64_t deadline_ms;
    char *note; /* The state that it knows, or the notice that it is owed. */
    uint32_t sampled_phase;
    uint64_t awaited_attempt; /* It and all before it must end. */
    struct fetch_request fetch;
    struct inquiry *inquiry;
    bool is_courier; /* It only fetches files, and so does not keep the master. */
    struct piece_work *piece_work;
    TAILQ_ENTRY(client) among_clients;
};
TAILQ_HEAD(client_chain, client);

/* Such a wait has no deadline: the worker answers, or its loss does. */
static inline bool client_waits_for_worker(const struct client *client) {
    return client->wait == WAITS_FOR_SIGHT || client->wait == WAITS_FOR_HOLDER ||
           client->wait == WAITS_FOR_CHUNK;
}

/* How a task's transactions have failed since its last stretch. */
struct setback {
    struct task_name task;
    uint32_t count;
    bool was_refused;
};
DEFINE_LIST(setback_list, struct setback);

struct alarm;
TAILQ_HEAD(alarm_chain, alarm);

/* A pool run's connection to its gateway. */
struct pool_line {
    struct link *link;
    uint64_t reconnect_ms;
    bool has_told;
    struct demand told;
};

/* How long the latest phase's attempts have taken. */
struct pace {
    uint32_t phase, version;
    uint64_t stretches, total_ms;
    uint64_t look_ms; /* When to look for stragglers next. */
};

struct master {
    uv_loop_t loop;
    uv_prepare_t settler;
    uv_timer_t timer; /* Wakes the loop for the earliest deadline. */
    uint64_t wake_ms;
    struct listener *listener;
    const char *folder;
    struct arena arena;   /* For what lasts as long as the master. */
    struct arena scratch; /* Emptied by settling. */

    struct store *store;
    struct run run;
    struct run_input input;
    struct number_list item_offsets; /* Where each split's items begin, and the last one's end. */
    struct standing standing;
    struct version_list versions;
    uint32_t planned_version; /* The last that changed the input while this master ran, or 0. */
    struct event_book book;
    struct breakpoint_table breakpoints;
    struct secret_list secrets;
    struct tally tally;
    struct chronicle chronicle;
    struct sched *sched;
    /* Why the store cannot be trusted to match memory. From then on the master only says so. */
    const char *breakage;

    uint64_t committed_ms;
    bool is_working;
    bool has_raised_epoch;
    uint64_t next_batch;
    const struct report *report;       /* The one being stepped, */
    uint64_t report_first_batch;       /* and the first id given to its batches. */
    const struct pledge *pledge;       /* The one being stepped. */
    struct number_list waived_pledges; /* They count as uncommitted if they cannot be settled. */
    struct setback_list setbacks;
    uint64_t turns_until_ms;
    uint32_t starved_in_a_row;
    uint32_t outage_streak;
    uint64_t last_permit_us; /* When the latest HTTP request was allowed to go. */
    bool has_published;      /* This master, and not an earlier one. */
    bool must_abandon_draft; /* It has cancelled the run, and waits for the last attempt to end. */
    bool rejects_are_stale;
    const char *summary_state;
    uint64_t event_revision;
    uint64_t large_journal_bytes[PHASE_LIMIT]; /* Taken since evidence_renew(). */

    struct member_list crew;
    struct member_list discarders; /* Those that have discards. */
    struct worker *home_worker;
    struct guests guests;
    struct leases *leases; /* NULL unless the run is on Slurm or YARN. */
    struct pace pace;
    struct keeping keeping;
    bool wants_crew;
    struct pool_line pool;
    const char *crew_trouble; /* Why workers last could not be had. */
    struct client_chain clients;
    struct switchboard *switchboard; /* NULL until a client first connects. */
    struct alarm_chain alarms;
    bool is_detached;
    uint64_t stays_until_ms;    /* With no client. */
    uint64_t unneeded_since_ms; /* 0 while it is needed. */
    bool is_closing;
};

static inline const struct version *master_version(const struct master *master) {
    return &master->versions.items[master->versions.count - 1];
}

static inline bool master_has_guests(const struct master *master) {
    return master->run.crew != CREW_LOCAL;
}

/* Its open one, or NULL. */
static inline const struct attempt *member_attempt(const struct member *member) {
    return sched_attempt_of(member->master->sched, member->number);
}

/* Whether a cluster's manager is asked for it when it is needed. */
static inline bool member_is_expected(const struct member *member) {
    return member->guest.slot && member->guest.slot <= member->master->run.settings.workers;
}

/* Whether each of the phase's tasks is a single call, over a partition or the results. */
static inline bool master_runs_whole(const struct master *master, uint32_t phase) {
    enum reducer reducer = shape_stage_of(&master_version(master)->shape, phase)->reducer;
    return phase_kind(phase) == PHASE_FINISH ||
           (phase_kind(phase) == PHASE_REDUCE && reducer == REDUCE_PARTITION);
}

static inline uint32_t master_output_phase(const struct master *master) {
    return phase_at((uint32_t)master_version(master)->shape.stages.count - 1, PHASE_OUTPUT);
}

/* A sample's rows are shown instead. */
static inline bool master_loads_table(const struct master *master) {
    return master_version(master)->shape.output.table.mode != LOAD_NONE && !master->run.sample;
}

static inline const char *master_path(struct master *master, const char *name) {
    return arena_format(&master->scratch, "%s/%s", master->folder, name);
}

/* master.c */
void master_wake_by(struct master *master, uint64_t deadline_ms);
void master_break(struct master *master, const struct error *err);

/* ledger.c: the run as stored. */
bool ledger_load(struct master *master, struct error *err);
void ledger_free(struct master *master);
void ledger_index_items(struct master *master);
void ledger_save_standing(struct master *master);
/* Performs an action that stores or drops. */
void ledger_apply(struct master *master, const struct sched_action *action);
void ledger_commit(struct master *master);
struct run_view ledger_view(struct master *master);

/* phases.c: returns how many the current version has. */
uint32_t phases_plan(const struct master *master, struct phase_plan phases[PHASE_LIMIT]);

/* work.c: the scheduler's steps and actions. */
void work_step(struct master *master, struct sched_input input);
void work_enable(struct master *master, bool enabled);
void work_replan(struct master *master, uint32_t from);
/* Comes before the member takes up the attempt. */
void work_begin(struct member *member, const struct attempt *attempt);
void work_stop(struct member *member, uint64_t attempt, enum stop_manner manner);
void work_stop_all(struct master *master, enum stop_manner manner);
/* Has running tasks take up new settings and breakpoints, from their next record. */
void work_refresh(struct master *master);

/* reports.c: one for any attempt but the member's open one is ignored. */
void reports_take(struct member *member, const struct report *given);

/* pledges.c: stretches that write to PostgreSQL. */
bool pledges_restore(struct master *master, struct error *err);
/* Their output and what is in the keep, for the home worker to serve. */
struct chunk_reserve pledges_reserve(struct master *master);
void pledges_keep_chunk(struct master *master, const struct chunk *chunk);
void pledges_take(struct member *member, const struct pledge *pledge);
/* These perform the scheduler's actions. */
void pledges_store(struct member *member, const struct attempt *attempt);
void pledges_drop(struct master *master, uint64_t id);
bool pledges_brief(struct master *master, const struct attempt *attempt, struct arena *arena,
                   struct assignment *assignment, struct error *err);
/* Sees each report first. One that tells of a commit becomes the report that was pledged. */
void pledges_weigh(struct master *master, const struct attempt *attempt, struct report *report);
void pledges_waive(struct master *master);

/* assignment.c */
bool assignment_make(struct master *master, const struct attempt *attempt, struct arena *arena,
                     struct assignment *assignment, struct error *err);
struct run_output assignment_output(struct master *master);

/* course.c: what the run does next. */
void course_advance(struct master *master);
void course_fail(struct master *master, const char *reason);
/* Stops work until a retry. `reason` may be "" for an outage. */
void course_hold(struct master *master, const char *reason);
/* Holds the run if the report is the last straw of an outage. */
void course_weigh_outage(struct master *master, const struct report *report);
const char *course_state(const struct master *master);
bool course_is_over(const struct master *master);
bool course_needs_partitions(const struct master *master);

/* join_check.c: fails the run after map, if its join would compare numbers with strings. */
void join_check(struct master *master);

/* stragglers.c */
void stragglers_take_progress(struct member *member, const struct progress *progress);
void stragglers_note_finish(const struct member *member, const struct attempt *attempt,
                            const struct report *report);
void stragglers_advance(struct master *master);

/* pool.c */
void pool_update(struct master *master);
void pool_close(struct master *master);

/* clients.c */
void clients_accept(void *owner, int descriptor);
void clients_welcome(struct master *master, struct wire *wire, const struct hello *hello);
/* Whether settling would now answer one. */
bool clients_any_is_due(const struct master *master, uint64_t now_ms);
void clients_answer_waiting(struct master *master, uint64_t now_ms);
bool clients_any_follows(const struct master *master);
bool clients_any_stays(const struct master *master);
void clients_bid_farewell(struct master *master, bool master_stays);
void clients_close(struct master *master);
/* Says ACCEPTED once the request's changes are committed. */
__attribute__((format(printf, 2, 3))) bool client_accept(struct client *client, const char *format,
                                                         ...);
void client_wait(struct client *client, enum client_wait wait, uint64_t wait_ms, const char *note);

/* Ends the client's wait with this message. */
void client_reply(struct client *client, enum message_kind kind, const void *message);

/* Each replies or arranges to, or refuses by returning false. */
typedef bool request_handler(struct client *client, const void *request, struct error *err);

/* answers.c, control.c, repair.c and correct.c */
request_handler answer_status, answer_run, answer_events, answer_version, answer_read,
    answer_incidents;
request_handler control_follow, control_unfollow, control_pause, control_cancel, control_leave;
request_handler repair_patch, repair_retry, repair_skip, repair_correct;
/* Ends a pause, an outage or a failure. */
void control_resume(struct master *master);

/* evidence.c: journals and samples. */
request_handler evidence_journal, evidence_samples;
bool evidence_has_come(const struct client *client);
void evidence_report(struct client *client);
/* For work that is about to be done anew, or by new code, and so needs samples of its own. */
void evidence_renew(struct master *master);
void evidence_brief(const struct master *master, struct assignment *assignment);
/* Keeps the report's journal, and returns its name. */
uint64_t evidence_take_journal(struct master *master, const struct member *member,
                               const struct attempt *attempt, const struct report *report);
/* Keeps the samples of the report that is being stepped. */
void evidence_take_samples(struct master *master, const struct stretch *stretch);

/* supply.c: a task's input, for a replay. */
request_handler supply_task, supply_lines, supply_record, supply_chunk;
void supply_advance(struct master *master);
void supply_take_chunk(struct member *member, const struct chunk *chunk);
void supply_lose(struct member *member);

/* pieces.c */
request_handler pieces_serve;
void pieces_forget(struct client *client);

/* breaks.c: breakpoints, their hits, and tasks that wait at them. */
request_handler breaks_set, breaks_clear, breaks_list, breaks_release, breaks_probe;
void breaks_take_hit(struct member *member, const struct hit *hit);
void breaks_take_sight(struct member *member, const struct sight *sight);

/* inquiry.c: a client's code, evaluated on nodes. */
request_handler inquiry_begin, inquiry_await;
void inquiry_advance(struct master *master);
void inquiry_take_printed(struct member *member, struct slice text);
void inquiry_take_evaluation(struct member *member, const struct evaluation *given);
bool inquiry_has_news(const struct client *client);
void inquiry_report(struct client *client);
void inquiry_end(struct client *client);

/* queries.c: takes the link if its first message, given here, belongs to a query. */
bool queries_take(struct master *master, struct link *link, enum message_kind kind,
                  const void *message);
void queries_close(struct master *master);

/* settings.c */
request_handler settings_change;
/* With the secrets, for a node. */
struct settings settings_to_send(const struct master *master);

/* keyring.c: the run's secrets. */
request_handler keyring_add;
/* Takes those that it lacks from the master's own environment. */
void keyring_gather(struct master *master);
/* Holds a cluster's run that has lost some with its last master, until they are offered again. */
void keyring_await(struct master *master);
/* Lets it go on without them. */
void keyring_waive(struct master *master);

/* permits.c: the run's limit on HTTP requests. */
request_handler permits_answer;
struct permit permits_issue(struct master *master);

/* status.c */
struct run_status status_of_run(struct master *master, struct arena *arena);
struct short_text task_title(struct task_name task); /* map task 3 */

/* alarm.c: tells of a new event, in the log and through the command of --on-event. */
void alarm_raise(struct master *master, uint32_t event);
void alarm_kill_all(struct master *master);
