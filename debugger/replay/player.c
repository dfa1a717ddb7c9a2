#include "debugger/replay/player.h"

#include "core/base/encoding/key.h"
#include "core/base/memory.h"
#include "core/task/far/outpost.h"
#include "core/task/workbench.h"
#include "debugger/replay/stopwatch.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct player *player_of(struct driver *driver) {
    return CONTAINER_OF(driver, struct player, driver);
}

static _Noreturn void give_up(struct player *player, const struct error *err) {
    stops_conclude(player, (struct standpoint){.standing = AT_OBSTACLE, .reason = err->message});
}

static void begin_call(struct player *player, uint64_t scope) {
    player->spot.scope = scope;
    if (!player->cue.is_lead_in) {
        player->slate->spot = player->spot;
        player->slate->number = player->cue.marks ? player->cue.marks->number : 0;
    }
    journal_enter(player->journal, scope);
    stops_begin_call(player);
}

static const struct version *version_played(const struct player *player) {
    return player->script->edited ? player->script->edited : &player->reader.task.version;
}

static bool emit(struct driver *driver, struct slice key, const struct datum *value) {
    struct player *player = player_of(driver);
    if (player->cue.is_lead_in) return true;
    if (shape_has_sorting_keys(&version_played(player)->shape, player->reader.task.phase)) {
        key = key_group(key, &player->scratch);
    }
    player->scratch.size = player->row.size = 0;
    datum_append(&player->scratch, value);
    row_append(&player->writer, key, buffer_slice(&player->scratch), &player->row);
    slate_add_row(player->slate, buffer_slice(&player->row));
    return true;
}

static bool emit_strings(struct driver *driver, const struct slice *strings, size_t count,
                         const struct datum *value) {
    struct buffer key = {0};
    for (size_t i = 0; i < count; i++) {
        key.size = 0;
        key_put_string(&key, strings[i], false);
        emit(driver, buffer_slice(&key), value);
    }
    buffer_free(&key);
    return true;
}

static void record_done(struct driver *driver) {
    struct player *player = player_of(driver);
    const struct cue *cue = &player->cue;
    stops_end_call(player, NULL);
    if (cue->is_lead_in) return;
    slate_commit(player->slate);
    player->slate->tally.done++;
    player->slate->tally.mended += cue->marks && !mark_is_hit(cue->marks);
}

static void record_failed(struct driver *driver, const struct halt *halt) {
    static const struct halt ABANDONED = {.kind = HALT_TIMEOUT};
    struct player *player = player_of(driver);
    if (player->cue.source.flaw) halt = player->cue.source.flaw;
    stops_end_call(player, halt ? halt : &ABANDONED);
    if (player->cue.is_lead_in) return;
    slate_roll_back(player->slate);
    player->slate->tally.halted++;
}

static bool next_record(struct driver *driver, struct record *record) {
    struct player *player = player_of(driver);
    const struct source_record *source = &player->cue.source;
    for (;;) {
        struct error err;
        enum source_outcome outcome = leg_reader_next(&player->reader, &player->cue, &err);
        if (outcome == SOURCE_FAILED) give_up(player, &err);
        if (outcome == SOURCE_END) return false;
        begin_call(player, source->ordinal);
        if (source->flaw) {
            record_failed(driver, source->flaw);
        } else if (source->total) {
            emit(driver, source->record.bytes, source->total);
            record_done(driver);
        } else {
            *record = source->record;
            return true;
        }
    }
}

static enum item_outcome next_item(struct driver *driver, struct item *item) {
    struct player *player = player_of(driver);
    struct source *source = player->reader.source;
    const struct halt **flaw = &player->cue.source.flaw;
    struct error err;
    if (*flaw) return ITEM_FAILED;
    enum item_outcome outcome = source->next_item(source, item, flaw, &err);
    if (outcome == ITEM_FAILED && !*flaw) give_up(player, &err);
    return outcome;
}

static uint64_t record_seed(struct driver *driver) {
    const struct player *player = player_of(driver);
    return source_record_seed(&player->reader.task, &player->cue.source);
}

static bool find_line(struct driver *driver, uint64_t *line, struct error *err) {
    const struct player *player = player_of(driver);
    return remote_find_line(player->remote, &player->reader.task, &player->cue.source, line, err);
}

static bool wants_stack(struct driver *driver, uint64_t signature) {
    (void)signature;
    return player_of(driver)->observer.stops_at_halts;
}

/* The mark of a halt or hit outside any record is due throughout the calls on its side of them. */
static void cue_bracket(struct player *player, const struct leg *leg, bool is_teardown,
                        bool is_lead_in) {
    player->cue = (struct cue){.is_lead_in = is_lead_in};
    for (const struct mark *mark = leg->marks; mark != leg->marks_end; mark++) {
        if (mark->has_record || (mark->incident.halt.site == SITE_TEARDOWN) != is_teardown)
            continue;
        if (!player->cue.marks) player->cue.marks = mark;
        player->cue.marks_end = mark + 1;
    }
}

static bool run_bracket(struct player *player, uint64_t scope, bool (*step)(struct host *)) {
    begin_call(player, scope);
    bool ok = step(player->host);
    stops_end_call(player, ok ? NULL : host_halt(player->host));
    return ok;
}

static void open_journal(struct player *player, uint64_t digest) {
    struct read_reply reply = {0};
    struct error err;
    if (digest != JOURNAL_EMPTY &&
        !remote_ask(player->remote, MESSAGE_GET_JOURNAL, &(struct journal_request){digest},
                    MESSAGE_BYTES, &player->reader.arena, &reply, &err)) {
        give_up(player, &err);
    }
    struct journal_oracle *oracle = player->script->plan->is_live
                                        ? remote_oracle(player->remote)
                                        : remote_zone_oracle(player->remote);
    player->journal = journal_replay(reply.bytes, oracle, &err);
    if (!player->journal) give_up(player, &err);

    struct text_list c_modules = journal_c_modules(player->journal);
    if (player->script->allows_c_modules) {
        journal_allow_c_modules(player->journal);
    } else if (c_modules.count > 0) {
        stops_conclude(player, (struct standpoint){.standing = AT_OBSTACLE,
                                                   .reason = "the job loads a C module",
                                                   .c_modules = c_modules});
    }
}

static void open_state(struct player *player, const struct leg *leg, bool begins_afresh) {
    const struct script *script = player->script;
    uint64_t scope = player->spot.scope;
    struct error err;
    player->slate->spot = player->spot;
    if (!leg_reader_open(&player->reader, player->remote, leg,
                         scope == JOURNAL_SCOPE_START ? leg->from : scope,
                         !begins_afresh && (script->has_lead_in || leg->is_whole), &err)) {
        give_up(player, &err);
    }
    open_journal(player, leg->origin->incident.journal);

    struct assignment *task = &player->reader.task;
    if (!outpost_supply(version_played(player), &task->settings, &err)) give_up(player, &err);
    player->host = host_create(version_played(player), assignment_job_part(task), &task->settings,
                               heap_budget_bytes(&task->settings));

    journal_attach(player->journal, player->host);
    host_observe(player->host, &player->observer);
    stopwatch_watch(player->host, task->settings.timeout_ms);
}

/* Finalizers are job code too, and one may never end. */
static void close_state(struct player *player) {
    host_observe(player->host, NULL);
    stopwatch_watch(NULL, player->reader.task.settings.timeout_ms);
    stopwatch_set(STOPWATCH_TIMING);
    host_free(player->host);
    stopwatch_set(STOPWATCH_IDLE);
    journal_free(player->journal);
    player->host = NULL;
    player->journal = NULL;
    leg_reader_close(&player->reader);
}

/* Runs one Lua state from `spot`, and moves that on. True if the state was lost before the leg's
 * end, so that another must take over. */
static bool play_leg(struct player *player, bool begins_afresh) {
    const struct leg *leg = &player->script->itinerary->legs.items[player->spot.leg];
    open_state(player, leg, begins_afresh);
    cue_bracket(player, leg, false, player->spot.scope != JOURNAL_SCOPE_START);
    bool has_started = run_bracket(player, JOURNAL_SCOPE_START, host_start);
    if (has_started) host_run(player->host, &player->driver);
    bool is_lost = has_started && host_is_spoiled(player->host);
    if (has_started && !is_lost) {
        cue_bracket(player, leg, true, false);
        run_bracket(player, JOURNAL_SCOPE_END, host_stop);
    }
    uint64_t first_shown = player->reader.first_shown;
    player->spot = spot_after(player->spot);
    if (is_lost && player->spot.scope < first_shown) player->spot.scope = first_shown;
    close_state(player);
    return is_lost;
}

_Noreturn void player_main(const struct script *script, struct channel *engine) {
    struct player player = {
        .driver = {next_record, next_item, record_seed, emit, emit_strings, record_done,
                   record_failed, wants_stack, find_line},
        .observer.on_stop = stops_consider,
        .script = script,
        .engine = engine,
        .slate = script->slate,
        .order = script->order,
        .spot = script->spot,
        .printing = dup(STDOUT_FILENO),
        .silence = open("/dev/null", O_WRONLY),
    };
    struct error err;
    setvbuf(stdout, NULL, _IOLBF, 0);
    stopwatch_install();
    player.remote = remote_open(script->plan->master_address, &err);
    if (!player.remote) give_up(&player, &err);

    bool begins_afresh = script->begins_afresh;
    while (player.spot.leg < script->itinerary->legs.count) {
        begins_afresh = play_leg(&player, begins_afresh);
    }
    stops_conclude(&player, (struct standpoint){
                                .standing = player.order.gait == GAIT_SEEK ? AT_SNAPSHOT : AT_END,
                                .halt.message = buffer_slice(&player.last_halt),
                            });
}
