/* What the files behind calls.h share. */
#pragma once

#include "core/client/session.h"
#include "debugger/repl/interpreter.h"
#include "debugger/replay/replay.h"

/* What a clerk keeps from call to call. */
struct desk {
    struct session *session;
    struct interpreter interpreter;
    struct replay *replay; /* NULL until one is opened. */
    /* Each is a reason to stay with the master between calls, as an open replay is. */
    bool has_used_repl;     /* The nodes keep its variables. */
    bool watches_from_afar; /* A remote run is working, and a new connection costs a handshake. */
    /* Where the working files are, so that reading them again needs no master. */
    struct {
        uint64_t run;
        struct version base;
        struct arena arena;
    } working;
};

/* The table in calls.c has the number of operands. Each is followed by a NUL, and may hold one too.
 * A verb that returns true has left its answer in the session's report. */
typedef bool verb_function(struct desk *desk, const struct slice *operands);

bool verb_read_number(struct session *session, struct slice operand, uint64_t most,
                      uint64_t *number);
/* Fetches the version that the operand numbers; 0 is the current one. */
bool verb_read_version(struct session *session, struct slice operand, struct version *version);

/* verbs_run.c */

/* Unlike ask_status(), it gives up a remote master that is silent. */
bool verb_ask_status(struct session *session, struct run_status *status);

verb_function verb_status;  /* No operands. The status without its events. */
verb_function verb_glance;  /* No operands. The same as `darn runs` has it, which starts nothing. */
verb_function verb_release; /* No operands. Ends the replay and the REPL's hold on the run. */
verb_function verb_workers; /* No operands. How many a local run starts; otherwise 0. */
verb_function verb_records; /* EVENT FIRST COUNT, where the first is 0. */
verb_function verb_log;     /* OFFSET. Text: the whole lines that follow it. */
verb_function verb_result;  /* VERSION, the last one. The start of a result that the run keeps. */

/* verbs_code.c */

verb_function verb_source;  /* VERSION. Its files and parameters. */
verb_function verb_working; /* VERSION, the current one. The same for the working files. */
verb_function verb_write;   /* NAME OLD NEW. Replaces a working file, if it still holds OLD. */
verb_function verb_check;   /* No operands. Text: what the check of a patch would find. */

/* verbs_query.c */

verb_function verb_queries; /* No operands. The ready ones. */
verb_function verb_query;   /* TEXT ARGUMENTS, the latter as on a command line. */

/* verbs_debug.c. Each but the last two answers with where the replay then stands. What job code
 * prints, and what it is kept from doing, goes to standard error. */

verb_function verb_open;     /* EVENT record|halted|partitions RECORD. Closes any other replay. */
verb_function verb_move;     /* The name of a move, as in `darn debug`; or "reload" or "allow". */
verb_function verb_stand;    /* No operands. */
verb_function verb_break;    /* FILE LINE CONDITION */
verb_function verb_unbreak;  /* ID */
verb_function verb_branches; /* FRAME TABLE FIRST, as for PROBE_BRANCHES. A sight. */
verb_function verb_evaluate; /* FRAME CODE. A sight. */

void desk_close_replay(struct desk *desk);
