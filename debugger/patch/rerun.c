#include "debugger/patch/rerun.h"

#include "core/base/clock.h"
#include "core/base/encoding/key.h"
#include "core/base/isolation.h"
#include "core/base/memory.h"
#include "core/task/workbench.h"
#include "debugger/patch/memo.h"
#include "debugger/patch/transcript.h"
#include "debugger/remote.h"

#include <sys/time.h>

struct emitted {
    struct slice key, value;
};
DEFINE_LIST(emitted_list, struct emitted);

struct rerun {
    struct driver driver;
    const struct trial *trial;
    const struct settings *settings;
    struct remote *remote;
    struct memo node; /* Answers the reads that a journal lacks. */
    uint64_t start_ms, setup_ms;
    bool is_under_way; /* A record has been tried, or a step has failed. */
    char *room;

    /* For the excerpt. */
    struct arena arena;
    struct assignment task;
    struct source *source;
    struct journal *journal;
    struct host *host;
    size_t step, last_step;
    struct counter_list counters;
    bool folds;
    struct emitted_list folded; /* The first pair of each record that emitted. */

    /* For the step. */
    struct source_record current;
    bool has_emitted, has_lost_input;
    struct error err;
    struct transcript transcript;
    struct buffer key, scratch;
};

static struct rerun *rerun_of(struct driver *driver) {
    return CONTAINER_OF(driver, struct rerun, driver);
}

static bool is_out_of_time(const struct rerun *rerun) {
    return rerun->is_under_way &&
           clock_steady_ms() - rerun->start_ms - rerun->setup_ms >= TRIAL_RECORDS_BUDGET_MS;
}

uint64_t rerun_step_limit_ms(const struct trial_plan *plan, size_t step) {
    LIST_EACH (excerpt, &plan->excerpts) {
        /* The run's timeout does not cover setup. */
        if (step == excerpt->first_step) return TRIAL_STEP_LIMIT_MS;
    }
    return plan->settings->timeout_ms ? plan->settings->timeout_ms : TRIAL_STEP_LIMIT_MS;
}

static void begin_step(struct rerun *rerun, size_t step) {
    uint64_t limit_ms = rerun_step_limit_ms(rerun->trial->plan, step);
    struct timeval delay = {(time_t)(limit_ms / 1000), (suseconds_t)(limit_ms % 1000 * 1000)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
    rerun->step = step;
    rerun->trial->steps[step].state = STEP_RUNNING;
    rerun->has_emitted = false;
    transcript_clear(&rerun->transcript);
}

static void end_step(struct rerun *rerun, enum step_state state, struct slice text) {
    struct step *step = &rerun->trial->steps[rerun->step];
    text = slice_at_most(text, TRANSCRIPT_LIMIT_BYTES);
    if (text.size) memcpy(rerun->room, text.data, text.size);
    *step = (struct step){state, rerun->transcript.digest, {rerun->room, text.size}};
    rerun->room += text.size;
}

static bool give_up(struct rerun *rerun) {
    end_step(rerun, STEP_UNKNOWN, slice_of_text(rerun->err.message));
    return false;
}

static struct slice take_effects(struct rerun *rerun) {
    rerun->scratch.size = 0;
    journal_take_effects(rerun->journal, &rerun->scratch);
    return buffer_slice(&rerun->scratch);
}

static void complete_step(struct rerun *rerun) {
    struct counter_list counters = {0};
    host_counters(rerun->host, &rerun->arena, &counters);
    transcript_add_counts(&rerun->transcript, &rerun->counters, &counters);
    rerun->counters = counters;
    transcript_add_effects(&rerun->transcript, take_effects(rerun));
    end_step(rerun, STEP_DONE, buffer_slice(&rerun->transcript.text));
}

/* What the journal advises, after a semicolon, is for someone in the debugger. */
static struct slice without_advice(struct slice message) {
    const char *semicolon = memrchr(message.data, ';', message.size);
    return semicolon ? slice_at_most(message, (size_t)(semicolon - message.data)) : message;
}

static void record_failed(struct driver *driver, const struct halt *halt) {
    struct rerun *rerun = rerun_of(driver);
    take_effects(rerun);
    rerun->is_under_way = true;
    if (!halt) {
        give_up(rerun);
    } else if (halt->kind == HALT_UNJOURNALLED) {
        end_step(rerun, STEP_UNKNOWN, without_advice(halt->message));
    } else {
        end_step(rerun, STEP_FAILED, halt->message);
    }
}

static bool next_record(struct driver *driver, struct record *record) {
    struct rerun *rerun = rerun_of(driver);
    if (rerun->step + 1 == rerun->last_step || rerun->has_lost_input || is_out_of_time(rerun))
        return false;
    begin_step(rerun, rerun->step + 1);
    rerun->is_under_way = true;
    uint64_t filtered;
    if (rerun->source->next(rerun->source, 1, &rerun->current, &filtered, &rerun->err) !=
        SOURCE_RECORD) {
        rerun->has_lost_input = true;
        return give_up(rerun);
    }
    journal_enter(rerun->journal, rerun->current.ordinal);
    *record = rerun->current.record;
    return true;
}

static enum item_outcome next_item(struct driver *driver, struct item *item) {
    struct rerun *rerun = rerun_of(driver);
    if (rerun->has_lost_input) return ITEM_FAILED;
    const struct halt *flaw = NULL;
    enum item_outcome outcome = rerun->source->next_item(rerun->source, item, &flaw, &rerun->err);
    if (flaw) error_format(&rerun->err, "%.*s", (int)flaw->message.size, flaw->message.data);
    rerun->has_lost_input = outcome == ITEM_FAILED;
    return outcome;
}

static uint64_t record_seed(struct driver *driver) {
    const struct rerun *rerun = rerun_of(driver);
    return source_record_seed(&rerun->task, &rerun->current);
}

static bool find_line(struct driver *driver, uint64_t *line, struct error *err) {
    const struct rerun *rerun = rerun_of(driver);
    return remote_find_line(rerun->remote, &rerun->task, &rerun->current, line, err);
}

static bool emit(struct driver *driver, struct slice key, const struct datum *value) {
    struct rerun *rerun = rerun_of(driver);
    rerun->scratch.size = 0;
    datum_append(&rerun->scratch, value);
    struct slice packed = buffer_slice(&rerun->scratch);
    transcript_add_emit(&rerun->transcript, key, packed);
    if (rerun->folds && !rerun->has_emitted) {
        struct arena *arena = &rerun->arena;
        LIST_PUSH_IN(arena, &rerun->folded,
                     (struct emitted){arena_copy(arena, key), arena_copy(arena, packed)});
    }
    rerun->has_emitted = true;
    return true;
}

static bool emit_strings(struct driver *driver, const struct slice *strings, size_t count,
                         const struct datum *value) {
    struct buffer *key = &rerun_of(driver)->key;
    for (size_t index = 0; index < count; index++) {
        key->size = 0;
        key_put_string(key, strings[index], false);
        emit(driver, buffer_slice(key), value);
    }
    return true;
}

/* Map's output has been through the combiner, which may call code that has changed. So the record's
 * first value is folded with the earliest of the same key, if only with itself. */
static void try_combiner(struct rerun *rerun) {
    const struct emitted *earliest = rerun->folded.items,
                         *latest = earliest + rerun->folded.count - 1;
    while (!slice_equal(earliest->key, latest->key)) earliest++;
    struct slice values[] = {earliest->value, latest->value};
    rerun->scratch.size = 0;
    host_fold(rerun->host, values, COUNT_OF(values), &rerun->scratch);
    transcript_add_fold(&rerun->transcript, values, buffer_slice(&rerun->scratch));
}

static void record_done(struct driver *driver) {
    struct rerun *rerun = rerun_of(driver);
    if (rerun->folds && rerun->has_emitted) try_combiner(rerun);
    complete_step(rerun);
}

static bool wants_stack(struct driver *driver, uint64_t signature) {
    (void)driver, (void)signature;
    return false;
}

static bool bracket(struct rerun *rerun, bool (*call)(struct host *host)) {
    bool is_done = call(rerun->host);
    if (is_done) {
        complete_step(rerun);
    } else {
        record_failed(&rerun->driver, host_halt(rerun->host));
    }
    return is_done;
}

static void run_steps(struct rerun *rerun) {
    uint64_t start_ms = clock_steady_ms();
    bool is_started = bracket(rerun, host_start);
    rerun->setup_ms += clock_steady_ms() - start_ms;
    if (!is_started) return;
    host_run(rerun->host, &rerun->driver);
    if (rerun->step + 1 < rerun->last_step || host_is_spoiled(rerun->host)) return;
    begin_step(rerun, rerun->last_step);
    journal_enter(rerun->journal, JOURNAL_SCOPE_END);
    bracket(rerun, host_stop);
}

/* Map's records are whole in the excerpt, though a file says how to read its own. Those of other
 * phases are found again in their input. */
static bool open_source(struct rerun *rerun, const struct excerpt *excerpt) {
    struct task_request request = {.phase = rerun->trial->plan->phase,
                                   .split = excerpt->sample->split};
    struct assignment *task = &rerun->task;
    *task = (struct assignment){.phase = request.phase, .split = request.split};
    bool needs_task = phase_kind(request.phase) != PHASE_MAP ||
                      shape_reads_files_in(&excerpt->version->shape, request.phase);
    if (needs_task && !remote_ask(rerun->remote, MESSAGE_GET_TASK, &request, MESSAGE_TASK,
                                  &rerun->arena, task, &rerun->err)) {
        return false;
    }
    task->version = *(rerun->trial->version ? rerun->trial->version : excerpt->version);
    task->is_retry = true;
    task->retried = excerpt->records;
    rerun->source = remote_source(rerun->remote, task);
    return true;
}

static bool rerun_excerpt(struct rerun *rerun, const struct excerpt *excerpt) {
    arena_reset(&rerun->arena);
    rerun->counters = (struct counter_list){0};
    rerun->folded = (struct emitted_list){0};
    rerun->has_lost_input = false;
    rerun->last_step = excerpt_last_step(excerpt);
    begin_step(rerun, excerpt->first_step);
    rerun->journal = journal_replay(excerpt->journal, &rerun->node.oracle, &rerun->err);
    if (!rerun->journal || !open_source(rerun, excerpt)) return give_up(rerun);

    enum combiner combiner = phase_kind(rerun->task.phase) == PHASE_MAP
                                 ? assignment_stage(&rerun->task)->combiner
                                 : COMBINE_NONE;
    rerun->folds = combiner == COMBINE_FUNCTION;
    rerun->transcript.ignores_order = combiner != COMBINE_NONE;
    rerun->transcript.has_sorting_keys =
        shape_has_sorting_keys(&rerun->task.version.shape, rerun->task.phase);
    rerun->host = host_create(&rerun->task.version, assignment_job_part(&rerun->task),
                              rerun->settings, heap_budget_bytes(rerun->settings));
    journal_attach(rerun->journal, rerun->host);
    run_steps(rerun);
    host_free(rerun->host);
    journal_free(rerun->journal);
    rerun->source->close(rerun->source);
    return true;
}

static bool prepare(struct rerun *rerun) {
    const struct trial_plan *plan = rerun->trial->plan;
    rerun->remote = remote_open(plan->master_address, &rerun->err);
    if (!rerun->remote) return false;
    rerun->node = memo_of(remote_oracle(rerun->remote));
    settings_apply_environment(plan->settings, "master");
    return isolation_enter(plan->settings->directory, &rerun->err);
}

void rerun_trial(const struct trial *trial, char *room) {
    struct rerun rerun = {
        .driver = {next_record, next_item, record_seed, emit, emit_strings, record_done,
                   record_failed, wants_stack, find_line},
        .trial = trial,
        .settings = trial->plan->settings,
        .start_ms = clock_steady_ms(),
        .room = room,
    };
    if (!prepare(&rerun)) {
        give_up(&rerun);
        return;
    }
    LIST_EACH (excerpt, &trial->plan->excerpts) {
        if (is_out_of_time(&rerun) || rerun.setup_ms >= TRIAL_SETUPS_BUDGET_MS) return;
        if (!rerun_excerpt(&rerun, excerpt)) return;
    }
}
