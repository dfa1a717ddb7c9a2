/* The verbs that step through an event's records. */
#include "core/base/encoding/json.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/client/breakpoint.h"
#include "core/client/console.h"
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

static bool check_open(struct desk *desk) {
    return desk->replay ||
           error_set(&desk->session->err, "the replay has ended; open a record again");
}

bool verb_stand(struct desk *desk, const struct slice *operands) {
    (void)operands;
    if (!check_open(desk)) return false;
    const struct replay *replay = desk->replay;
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
    json_append_struct(&desk->session->report, &posture_schema, &posture);
    return true;
}

static void show(struct replay_listener *listener, struct slice text) {
    (void)listener;
    console_show(text);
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

void desk_close_replay(struct desk *desk) {
    replay_close(desk->replay);
    desk->replay = NULL;
}

static bool begin(struct desk *desk) {
    return replay_begin(desk->replay, &desk->session->err) && verb_stand(desk, NULL);
}

bool verb_open(struct desk *desk, const struct slice *operands) {
    static struct replay_listener listener = {show, show, wants_stop};
    struct session *session = desk->session;
    struct replay_plan plan = {.listener = &listener};
    uint64_t event;
    desk_close_replay(desk);
    plan.scope = (enum replay_scope)index_of(session, operands[1].data, SCOPES, COUNT_OF(SCOPES));
    if (plan.scope == COUNT_OF(SCOPES) ||
        !verb_read_number(session, operands[0], UINT32_MAX, &event) ||
        !verb_read_number(session, operands[2], INT64_MAX, &plan.record) ||
        !session_open_outpost(session)) {
        return false;
    }
    plan.event = (uint32_t)event;
    plan.record = MAX(plan.record, 1);
    plan.master_address = session_master_address(session);
    desk->replay = replay_open(&plan, &session->err);
    return desk->replay && begin(desk);
}

static bool reload(struct desk *desk) {
    struct session *session = desk->session;
    struct revision revision;
    struct proposal proposal;
    return revision_begin(session, &revision) &&
           proposal_draft_next(session, &revision, &proposal) &&
           replay_reload(desk->replay, &proposal.version, &session->err) && begin(desk);
}

bool verb_move(struct desk *desk, const struct slice *operands) {
    const char *name = operands[0].data;
    if (!check_open(desk)) return false;
    if (strcmp(name, "reload") == 0) return reload(desk);
    if (strcmp(name, "allow") == 0) {
        replay_allow_c_modules(desk->replay);
        return begin(desk);
    }
    size_t move = index_of(desk->session, name, MOVES, COUNT_OF(MOVES));
    return move < COUNT_OF(MOVES) &&
           replay_move(desk->replay, (enum move)move, &desk->session->err) &&
           verb_stand(desk, NULL);
}

bool verb_break(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    uint64_t line;
    if (!check_open(desk) || !verb_read_number(session, operands[1], INT32_MAX, &line))
        return false;
    struct breakpoint breakpoint = breakpoint_plain();
    breakpoint.file = operands[0].data;
    breakpoint.line = (uint32_t)line;
    breakpoint.condition = operands[2].data;
    if (!version_file_named(replay_version(desk->replay), breakpoint.file))
        return error_set(&session->err, "the replayed code has no file %s", breakpoint.file);
    return replay_add_breakpoint(desk->replay, &breakpoint, &session->err) &&
           verb_stand(desk, NULL);
}

bool verb_unbreak(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    uint64_t id;
    return check_open(desk) && verb_read_number(session, operands[0], UINT32_MAX, &id) &&
           replay_remove_breakpoint(desk->replay, (uint32_t)id, &session->err) &&
           verb_stand(desk, NULL);
}

static bool probe_frame(struct desk *desk, struct slice frame, struct probe probe) {
    struct session *session = desk->session;
    struct sight sight;
    uint64_t index;
    if (!check_open(desk) || !verb_read_number(session, frame, STACK_FRAME_LIMIT, &index))
        return false;
    probe.frame = (uint32_t)index;
    if (!replay_probe(desk->replay, &probe, &session->arena, &sight, &session->err)) return false;
    json_append_struct(&session->report, &sight_schema, &sight);
    return true;
}

bool verb_branches(struct desk *desk, const struct slice *operands) {
    uint64_t table, first;
    return verb_read_number(desk->session, operands[1], UINT32_MAX, &table) &&
           verb_read_number(desk->session, operands[2], UINT32_MAX, &first) &&
           probe_frame(desk, operands[0],
                       (struct probe){PROBE_BRANCHES, .text = "", .table = (uint32_t)table,
                                      .first = (uint32_t)first});
}

bool verb_evaluate(struct desk *desk, const struct slice *operands) {
    return probe_frame(desk, operands[0], (struct probe){PROBE_EVALUATE, .text = operands[1].data});
}
