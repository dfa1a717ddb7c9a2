/* The verbs that step through an event's records. */
#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/client/breakpoint.h"
#include "core/client/console.h"
#include "core/client/interrupt.h"
#include "core/client/versions/proposal.h"
#include "debugger/web/verbs.h"

#include <sys/param.h>

enum { SHOWN_EMIT_BYTES = 16 << 10 };

static const char *const SCOPES[] = {
    [SCOPE_RECORD] = "record", [SCOPE_HALTED] = "halted", [SCOPE_PARTITIONS] = "partitions"};

static const char *const MOVES[] = {
    [MOVE_STEP] = "step",
    [MOVE_NEXT] = "next",
    [MOVE_FINISH] = "finish",
    [MOVE_CONTINUE] = "continue",
    [MOVE_NEXT_RECORD] = "next-record",
    [MOVE_RUN_REST] = "run-rest",
    [MOVE_RESTART] = "restart",
};

static const char *const STANDINGS[] = {
    [AT_HALT] = "halt",
    [AT_HIT] = "hit",
    [AT_BREAKPOINT] = "breakpoint",
    [AT_STEP] = "step",
    [AT_INTERRUPT] = "interrupt",
    [AT_STALL] = "stall",
    [AT_SNAPSHOT] = "snapshot",
    [AT_DEATH] = "death",
    [AT_OBSTACLE] = "obstacle",
    [AT_END] = "end",
    [AT_LARGE] = "large",
};

/* All that the page shows of a replay, but for its variables. */
struct posture {
    const char *standing, *fidelity;
    bool is_live, is_in_place, is_edited;
    struct standpoint standpoint;
    struct halt snapshot;
    uint64_t total, in_scope, done, halted, mended;
    uint64_t emit_count;
    struct slice last_emits, pending_emits;
    struct breakpoint_list breakpoints;
    struct source_file_list files;
};
DEFINE_SCHEMA(posture, FIELD(posture, standing), FIELD(posture, fidelity), FIELD(posture, is_live),
              FIELD(posture, is_in_place), FIELD(posture, is_edited),
              FIELD_STRUCT_OF(posture, standpoint, standpoint),
              FIELD_STRUCT_OF(posture, snapshot, halt), FIELD(posture, total),
              FIELD(posture, in_scope), FIELD(posture, done), FIELD(posture, halted),
              FIELD(posture, mended), FIELD(posture, emit_count), FIELD(posture, last_emits),
              FIELD(posture, pending_emits), FIELD_LIST_OF(posture, breakpoints, breakpoint),
              FIELD_LIST_OF(posture, files, source_file));

static struct slice last_rows(struct slice rows) {
    if (rows.size <= SHOWN_EMIT_BYTES) return rows;
    rows = slice_after(rows, rows.size - SHOWN_EMIT_BYTES);
    slice_take_line(&rows);
    return rows;
}

static bool check_open(struct station *station) {
    return station->replay ||
           error_set(&station->session->err, "the replay has ended; open a record again");
}

bool verb_stand(struct station *station, const struct slice *operands) {
    (void)operands;
    if (!check_open(station)) return false;
    const struct replay *replay = station->replay;
    const struct standpoint *standpoint = replay_standpoint(replay);
    struct replay_summary summary = replay_summary(replay);
    struct replay_output output = replay_output(replay);
    struct posture posture = {
        .standing = STANDINGS[standpoint->standing],
        .fidelity = fidelity_name(standpoint->fidelity),
        .is_live = standing_is_live(standpoint->standing),
        .is_in_place = summary.is_in_place,
        .is_edited = summary.is_edited,
        .standpoint = *standpoint,
        .snapshot = replay_incident(replay)->halt,
        .total = summary.incident_total,
        .in_scope = summary.incidents_in_scope,
        .done = summary.tally.done,
        .halted = summary.tally.halted,
        .mended = summary.tally.mended,
        .emit_count = output.count,
        .last_emits = last_rows(output.rows),
        .pending_emits = last_rows(output.pending),
        .breakpoints = *replay_breakpoints(replay),
        .files = replay_version(replay)->files,
    };
    json_append_struct(&station->session->report, &posture_schema, &posture);
    return true;
}

static void on_print(struct replay_listener *listener, struct slice text) {
    (void)listener;
    console_show(text);
}

static void on_rest(struct replay_listener *listener, struct slice deeds, uint64_t omitted) {
    (void)listener;
    while (deeds.size > 0) {
        struct slice deed = slice_take_line(&deeds);
        console_say("withheld: %.*s", (int)deed.size, deed.data);
    }
    if (omitted > 0) console_say("withheld: %s more", text_count(omitted).text);
}

static bool wants_stop(struct replay_listener *listener) {
    (void)listener;
    bool is_requested = interrupt_is_requested();
    interrupt_clear();
    return is_requested;
}

/* Returns `count` for a name that is not there. */
static size_t index_of(struct session *session, const char *name, const char *const *names,
                       size_t count) {
    size_t index = 0;
    while (index < count && (!names[index] || strcmp(names[index], name) != 0)) index++;
    if (index == count) error_format(&session->err, "the debugger does not know '%s'", name);
    return index;
}

void station_close_replay(struct station *station) {
    if (station->replay) replay_close(station->replay);
    free(station->master_address);
    station->replay = NULL;
    station->master_address = NULL;
}

static bool begin(struct station *station) {
    return replay_begin(station->replay, &station->session->err) && verb_stand(station, NULL);
}

bool verb_open(struct station *station, const struct slice *operands) {
    static struct replay_listener listener = {on_print, on_rest, wants_stop};
    struct session *session = station->session;
    struct replay_plan plan = {.listener = &listener};
    uint64_t event;
    station_close_replay(station);
    plan.scope = (enum replay_scope)index_of(session, operands[1].data, SCOPES, COUNT_OF(SCOPES));
    if (plan.scope == COUNT_OF(SCOPES) ||
        !verb_read_number(session, operands[0], UINT32_MAX, &event) ||
        !verb_read_number(session, operands[2], INT64_MAX, &plan.record) ||
        !session_open_outpost(session)) {
        return false;
    }
    plan.event = (uint32_t)event;
    plan.record = MAX(plan.record, 1);
    plan.master_address = station->master_address =
        memory_copy_text(session_master_address(session));
    station->replay = replay_open(&plan, &session->err);
    return station->replay && begin(station);
}

static bool reload(struct station *station) {
    struct session *session = station->session;
    struct revision revision;
    struct proposal proposal;
    return revision_begin(session, &revision) &&
           proposal_draft_next(session, &revision, &proposal) &&
           replay_reload(station->replay, &proposal.version, &session->err) && begin(station);
}

bool verb_move(struct station *station, const struct slice *operands) {
    const char *name = operands[0].data;
    if (!check_open(station)) return false;
    if (strcmp(name, "reload") == 0) return reload(station);
    if (strcmp(name, "allow") == 0) {
        replay_allow_c_modules(station->replay);
        return begin(station);
    }
    size_t move = index_of(station->session, name, MOVES, COUNT_OF(MOVES));
    return move < COUNT_OF(MOVES) &&
           replay_move(station->replay, (enum move)move, &station->session->err) &&
           verb_stand(station, NULL);
}

bool verb_break(struct station *station, const struct slice *operands) {
    struct session *session = station->session;
    uint64_t line;
    if (!check_open(station) || !verb_read_number(session, operands[1], INT32_MAX, &line))
        return false;
    struct breakpoint breakpoint = breakpoint_plain();
    breakpoint.file = operands[0].data;
    breakpoint.line = (uint32_t)line;
    breakpoint.condition = operands[2].data;
    if (!version_file_named(replay_version(station->replay), breakpoint.file))
        return error_set(&session->err, "the replayed code has no file %s", breakpoint.file);
    return replay_add_breakpoint(station->replay, &breakpoint, &session->err) &&
           verb_stand(station, NULL);
}

bool verb_unbreak(struct station *station, const struct slice *operands) {
    struct session *session = station->session;
    uint64_t id;
    return check_open(station) && verb_read_number(session, operands[0], UINT32_MAX, &id) &&
           replay_remove_breakpoint(station->replay, (uint32_t)id, &session->err) &&
           verb_stand(station, NULL);
}

static bool probe_frame(struct station *station, struct slice frame, struct probe probe) {
    struct session *session = station->session;
    struct sight sight;
    uint64_t index;
    if (!check_open(station) || !verb_read_number(session, frame, STACK_FRAME_LIMIT, &index))
        return false;
    probe.frame = (uint32_t)index;
    if (!replay_probe(station->replay, &probe, &session->arena, &sight, &session->err))
        return false;
    json_append_struct(&session->report, &sight_schema, &sight);
    return true;
}

bool verb_branches(struct station *station, const struct slice *operands) {
    uint64_t table, first;
    return verb_read_number(station->session, operands[1], UINT32_MAX, &table) &&
           verb_read_number(station->session, operands[2], UINT32_MAX, &first) &&
           probe_frame(station, operands[0],
                       (struct probe){PROBE_BRANCHES, .text = "", .table = (uint32_t)table,
                                      .first = (uint32_t)first});
}

bool verb_evaluate(struct station *station, const struct slice *operands) {
    return probe_frame(station, operands[0],
                       (struct probe){PROBE_EVALUATE, .text = operands[1].data});
}
