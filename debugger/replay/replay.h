/* The debugger's engine. It rebuilds an event's halt on this machine, from what the master sends,
 * and lets a front move through the records of a scope. A task that is paused at the event is
 * worked on where it waits, through the same functions.
 *
 * Nothing here prints. Trouble with job code, even a crash, is a standpoint; false means that the
 * request cannot be met, and leaves the replay usable. */
#pragma once

#include "core/model/breakpoint.h"
#include "core/model/probe.h"
#include "core/model/version.h"
#include "core/net/messages/debugging.h"
#include "debugger/replay/plan.h"
#include "debugger/replay/standpoint.h"

struct replay;

/* Runs no job code. The plan's listener is borrowed. */
struct replay *replay_open(const struct replay_plan *plan, struct error *err);
/* A paused task stays paused. Accepts NULL. */
void replay_close(struct replay *replay);

/* Goes to the first halt in scope and judges it: from that record alone or, if that differs from
 * the snapshot, from the start of its stretch. After a reload it runs the scope to its first stop.
 * This comes before any move or probe, and may be done again. */
bool replay_begin(struct replay *replay, struct error *err);
/* Their effects are real, and beyond the journal. It holds from the next replay_begin(). */
void replay_allow_c_modules(struct replay *replay);
/* Uses a copy of `edited` instead of the run's code. replay_begin() or MOVE_RESTART must follow. */
bool replay_reload(struct replay *replay, const struct version *edited, struct error *err);

enum move {
    MOVE_STEP,
    MOVE_NEXT,
    MOVE_FINISH,
    MOVE_END_RECORD, /* Continues, but no further than the first line of the next call. */
    MOVE_CONTINUE,
    /* A paused task cannot make these. */
    MOVE_NEXT_RECORD, /* To its first line. */
    MOVE_RUN_REST,    /* To the end of the scope, past halts and breakpoints. */
    MOVE_RESTART,     /* To the first line of the present call, or at the end, of the scope. */
};

bool replay_move(struct replay *replay, enum move move, struct error *err);
/* For a probe that does not let the code run. A snapshot can evaluate only a variable's name. The
 * sight belongs to `arena`. If the code kills the replay, this fails and the standpoint changes. */
bool replay_probe(struct replay *replay, const struct probe *probe, struct arena *arena,
                  struct sight *sight, struct error *err);

/* What these give lasts until the replay next moves. */

const struct standpoint *replay_standpoint(const struct replay *replay);
/* The code that the standpoint's stack is in. */
const struct version *replay_version(const struct replay *replay);
/* The event's incident that the replay is at, or was at last. Its halt is the run's snapshot. */
const struct incident *replay_incident(const struct replay *replay);
struct replay_output replay_output(const struct replay *replay);

struct replay_summary {
    uint64_t incident_total, incidents_in_scope;
    struct replay_tally tally;
    bool is_in_place;
    bool is_edited;
    bool needs_lead_in; /* The halt depends on records before its own. */
};

struct replay_summary replay_summary(const struct replay *replay);

/* Breakpoints belong to the replay, and the run knows nothing of them. */

/* Takes the file, line, condition and log of `breakpoint`, and sets the rest. The file must be one
 * of replay_version(), and the line moves to the first with code. */
bool replay_add_breakpoint(struct replay *replay, struct breakpoint *breakpoint, struct error *err);
/* An `id` of 0 removes all. */
bool replay_remove_breakpoint(struct replay *replay, uint32_t id, struct error *err);
const struct breakpoint_list *replay_breakpoints(const struct replay *replay);

/* Records of map. */

/* Writes a new file with the line at hand, or in SCOPE_HALTED with all of the scope's. */
bool replay_save(struct replay *replay, const char *path, uint64_t *line_count, struct error *err);
/* Replaces the run's stored copy of replay_incident()'s record, for its next retry and for the
 * replay's next restart. `text` is a line or, for a range or list, a Lua constant. */
bool replay_correct(struct replay *replay, const char *text, struct error *err);
