/* A run's workers as its master sees them. The home worker lives in the master. The others are all
 * its *children*, in a local run, or all *guests*, which arrive by themselves from other hosts. */
#pragma once

#include "core/launch/process.h"
#include "core/net/gate.h"
#include "core/node/master/chronicle.h"
#include "core/node/master/keeping/keeping.h"
#include "debugger/events/walk.h"

struct master;

enum { HOME_WORKER = 0 };

/* The part of a member that only a guest has. */
struct guest {
    struct arena arena;
    struct arrival arrival; /* Its latest. */
    uint32_t slot;          /* See leases.h; 0 unless a cluster's manager provides it. */
    bool takes_tasks;
    bool is_leaving;
    bool is_gone;      /* Nobody waits for it. It may still come back. */
    uint64_t grace_ms; /* When it will be, or 0. */
    struct archiving archiving;
};

/* One of the run's workers, whether or not it has a process now. */
struct member {
    struct master *master;
    uint32_t number;
    char name[WORKER_NAME_LIMIT + 1];
    bool is_alive;           /* Started or arrived, and not yet known to have ended. */
    struct process *process; /* Of a child. */
    struct link *link;
    bool has_joined;
    bool is_dismissed;
    uint32_t pid;
    char *address;
    struct progress progress;
    uint32_t deaths_in_a_row;
    struct number_list discards; /* To be sent after the next commit. */
    bool is_lent;                /* A client needs it, whether or not there is work. */
    struct guest guest;
    struct haul haul;

    /* Of its open attempt. */
    uint64_t assigned_ms;
    bool has_had_rival;
    bool has_hit;
    struct pause pause;    /* At its last hit; the event is 0 if that was not kept. */
    bool is_stopped;       /* The executor waits for probes. */
    struct client *prober; /* That waits for its next sight. */

    bool is_evaluating;
    struct inquiry_part *part; /* What it evaluates; NULL once the client has left. */
};
DEFINE_LIST(member_list, struct member *);

static inline bool member_is_ready(const struct member *member) {
    return member->has_joined && !member->is_dismissed;
}

struct guests {
    struct gate *gate; /* Unless they come through a gateway. */
    uint32_t joined;
    uint32_t wanted;
    bool any_is_lent;
    uint64_t review_ms; /* When their states must next be looked at, or 0. */
};

/* crew.c: what holds for every member. */
/* Makes it if need be. A guest's number must have been given out. */
struct member *crew_member(struct master *master, uint32_t number);
/* NULL, with an error that lists those there are, if the run has no such node. */
struct member *crew_find(struct master *master, struct slice name, struct error *err);
/* Whether "all" and "workers" include it. */
bool crew_counts(const struct member *member);
/* Gets the worker for a client's sake, if need be, and keeps it until the master ends. If it cannot
 * be had, `is_lent` is cleared and `crew_trouble` says why. */
void crew_lend(struct member *member);
/* Lets only as many workers take tasks as the settings say. The rest still serve partitions. */
void crew_apply_size(struct master *master);
void crew_reconcile(struct master *master);
void crew_discard(struct member *member, uint64_t output);
void crew_send_discards(struct master *master);
bool crew_has_gone(const struct master *master);
void crew_free(struct master *master);

/* For children.c and guests.c. */
void crew_raise_epoch(struct master *master);
void crew_take_link(struct member *member, struct link *link);
void crew_take_join(struct member *member, const struct join *join);
void crew_lose_link(struct member *member);
struct quit_order crew_quit_order(const struct master *master);

/* children.c: the home worker too. */
void children_reconcile(struct master *master, uint32_t count);
/* Takes over the link, unless it returns false. */
bool children_admit(struct master *master, struct link *link, const struct join *join);
/* Gives the home worker a reader of its partitions, and that reader's first request. False if it is
 * not there. */
bool children_serve_at_home(struct master *master, struct link *link, struct chunk_name first);

/* roll.c: the names and numbers of guests, as stored. */
bool roll_load(struct master *master, struct error *err);
/* Gives a new name the next number. NULL if the name cannot be used. */
struct member *roll_enter(struct master *master, const char *name, struct error *err);
void roll_set_gone(struct member *member, bool is_gone);

/* guests.c */
/* Takes over the link. */
void guests_receive(struct master *master, struct link *link, const struct arrival *arrival);
bool guests_admit(struct member *member, const struct join *join);
void guests_lose(struct member *member, const char *reason);
void guests_reconcile(struct master *master);
/* Has the next settling look at each again. */
void guests_review_soon(struct master *master);
/* The guest ends its task at the next record and is emptied (hauls_evacuate). It is then told to
 * quit and counts as gone, or else stays, with `haul.obstacle`. One that is not connected is gone
 * at once, so that what it held is computed again without a wait. */
void guests_let_go(struct member *member);
void guests_end_evacuation(struct member *member);

/* door.c: the master's own TLS listener, for guests and clients that have no gateway. */
/* Listens on `host`, or everywhere if that is "", on the port that the run had before if it can.
 * The process must have its secret. Returns the address, with the run and its token, or NULL. */
const struct address *door_open(struct master *master, const char *host, struct error *err);
void door_close(struct master *master);

/* resumption.c: attempts that outlive a connection. */
uint64_t resumption_basis(const struct assignment *assignment);
/* Whether the attempt is what would be assigned now. If so, it fills `attempt`. */
bool resumption_allows(struct master *master, const struct tenure *tenure, struct attempt *attempt);
