/* What commands share: the run they act on, the connection to its master, and a place for the
 * present command's memory, report and error. A zeroed session is ready.
 *
 * A function that takes a session and returns false has filled `err`. */
#pragma once

#include "core/client/exit_status.h"
#include "core/client/venue.h"
#include "core/launch/attach.h"

struct session;
struct arguments;

/* The interactive commands. They are built on the client, so they are handed to it. */
struct fronts {
    enum exit_status (*debug)(struct session *session, const struct arguments *arguments);
    enum exit_status (*repl)(struct session *session, const struct arguments *arguments);
    enum exit_status (*dap)(struct session *session, const struct arguments *arguments);
    enum exit_status (*ui)(struct session *session, const struct arguments *arguments);
};

/* A run whose result has a stream to itself, while standard output carries other things. */
struct awaited_result {
    uint64_t run; /* 0 if there is none. */
    int descriptor;
    bool is_delivered;
};

struct session {
    const struct fronts *fronts;
    struct venue venue;
    uint64_t run;       /* 0 until a command needs one; then it stays until another is wanted. */
    uint64_t named_run; /* The last that the user gave to --run, or 0. See secrets.h. */
    struct attachment attachment;
    struct awaited_result awaited;

    /* The rest lasts for one command. */
    const char *wanted_run; /* As given to --run, or NULL. */
    bool wants_json;
    bool repeats_writes; /* --repeat-writes was given. */
    struct arena arena;
    struct buffer report; /* Gathered for session_print() or session_show(). */
    struct error err;
    bool has_failed;         /* `err` is not about a wrong call. */
    bool has_lost_master;    /* `err` says that the connection ended. */
    bool has_refused_change; /* `err` says why a new version may not ship as it is. */
};

void session_end_command(struct session *session);
void session_close(struct session *session);

/* A request to the venue; see venue_ask(). The reply belongs to the session's arena. */
bool session_consult(struct session *session, enum message_kind kind, const void *request,
                     void *reply);
static inline bool session_is_remote(const struct session *session) {
    return session->venue.master != NULL;
}

/* The run that the command means: the one wanted, else the session's, else the newest. */
bool session_find_run(struct session *session, struct run_place *place);
/* Connects to the run's master, which is started if need be. Does nothing if already connected. */
bool session_attach(struct session *session);
/* Connects again after the master was lost. `address` is what the session had. `*absent` says that
 * another try may succeed. */
bool session_attach_again(struct session *session, const char *address, bool *absent);
/* Where a child process can connect to that master too, once the session is attached. */
const char *session_master_address(struct session *session);
/* A folder of this machine for what it keeps about the run: the run's own, or for a remote run one
 * in the local home, which this makes. */
bool session_own_folder(struct session *session, const char **folder);
/* Removes that folder of a remote run. */
void session_forget_run(struct session *session, const struct run_place *place);
/* Prepares this process, and its children, to load the code of a remote run; see outpost.h. */
bool session_open_outpost(struct session *session);
/* Closes the connection without a word, for a master that may not answer. */
void session_hang_up(struct session *session);
/* Lets the master go, if there is a connection. */
void session_leave(struct session *session);
/* Makes the session act on another run; 0 for the newest, as of when one is next needed. */
void session_switch(struct session *session, uint64_t run);

/* What a hint must add to a command for it to mean this run: " --run 3" after the venue's options,
 * or "" if the hint goes to a terminal and the run is this machine's newest. */
const char *session_run_option(struct session *session);

/* The value of --run with which a child's command acts on this run, and has named it only if the
 * user has. */
const char *session_run_for_child(struct session *session);

/* Each empties `report`: onto standard output, and onto standard error. */
bool session_print(struct session *session);
void session_show(struct session *session);
/* Tells the user something in passing, unless the report is JSON. Nothing if `text` is empty. */
void session_remark(const struct session *session, const char *text);

/* Marks `err` as a failure of darn or the system. Returns false. */
static inline bool session_fail(struct session *session) {
    session->has_failed = true;
    return false;
}

/* The two ways for a command to end: reporting `err`, and printing `report`. */
enum exit_status session_complain(struct session *session);
enum exit_status session_conclude(struct session *session);
