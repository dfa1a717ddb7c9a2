/* What a debugger, or the check of a change, asks of a master. None of it starts work, though the
 * master may start workers to reach their partitions. */
#pragma once

#include "core/model/probe.h"
#include "core/model/status.h"
#include "core/net/messages/work.h"

/* A journal is named by a digest of its bytes, by the attempt that has hit a breakpoint with it, or
 * by one of these. */
enum {
    JOURNAL_EMPTY = 0,
    JOURNAL_NOT_KEPT = 1, /* Asking for it gives the run's latest. */
};

/* One record or task that halted, or one hit of a breakpoint. */
struct incident {
    uint32_t phase;
    uint32_t split;
    uint64_t batch; /* That its task was retrying, or 0. */
    uint64_t begin; /* The task's record at which its Lua state began. */
    uint32_t version;
    uint64_t journal;
    uint64_t parked_in;  /* Its own batch; 0 for a hit. */
    struct slice record; /* As parked.h writes it; empty outside any record. */
    struct event_record shown;
    struct halt halt;     /* With this record's message, and its snapshot if it has one. */
    uint32_t pass;        /* For a hit: how many times its record had reached the line, from 1. */
    const char *waits_on; /* For a hit whose task is still paused there: its node. Otherwise "". */
};
DEFINE_LIST(incident_list, struct incident);
extern const struct schema incident_schema;

/* In the order of `darn events`, with parked tasks first. Fewer come if they are very large, and
 * none past the last. */
struct incidents_request {
    uint32_t event;
    uint64_t first;
    uint32_t limit;
};
extern const struct schema incidents_request_schema;

struct incidents_reply {
    struct incident_list incidents;
    uint64_t total;
};
extern const struct schema incidents_reply_schema;

struct journal_request {
    uint64_t journal;
};
extern const struct schema journal_request_schema;

/* The reply assigns the whole task, and holds no secret. */
struct task_request {
    uint32_t phase;
    uint32_t split;
    uint64_t batch;
    uint32_t version; /* 0 for the current one. */
};
extern const struct schema task_request_schema;

struct lines_request {
    uint32_t split;
    uint64_t first; /* An ordinal. */
};
extern const struct schema lines_request_schema;

struct lines_reply {
    struct slice records; /* As parked.h writes them; those that `contains` drops are left out. */
    uint64_t next;
    bool is_last;
};
extern const struct schema lines_reply_schema;

struct fetch_request {
    uint32_t holder;
    struct chunk_name name;
};
extern const struct schema fetch_request_schema;

/* Some of the records that one stretch finished. */
struct sample {
    uint32_t split;
    uint32_t version;
    uint64_t journal;
    struct slice emitting, silent; /* Each as parked.h writes them. */
};
DEFINE_LIST(sample_list, struct sample);
extern const struct schema sample_schema;

/* If the phase has begun and no stretch of it has ended yet, this ends those that are open. */
struct samples_request {
    uint32_t phase;
};
extern const struct schema samples_request_schema;

/* A bounded number, spread over the phase. */
struct samples_reply {
    struct sample_list samples;
};
extern const struct schema samples_reply_schema;

/* For a record's place and text as users see them. */
struct show_request {
    uint32_t phase;
    uint32_t split;
    struct slice record; /* As parked.h writes it. */
};
extern const struct schema show_request_schema;

/* Replaces the stored copy of a record that is parked in map, for its next retry. */
struct correction {
    uint64_t parked_in;
    uint32_t split;
    uint64_t ordinal;
    struct slice bytes; /* A line, or an item's MessagePack. */
};
extern const struct schema correction_schema;

struct clear_request {
    uint32_t breakpoint; /* 0 for all. */
};
extern const struct schema clear_request_schema;

struct breakpoints_reply {
    struct breakpoint_list breakpoints;
};
extern const struct schema breakpoints_reply_schema;

/* Lets the tasks that wait at a breakpoint go on. */
struct release_request {
    uint32_t event; /* 0 for any. */
};
extern const struct schema release_request_schema;

/* For a task that is paused, any probe. For one that runs, only PROBE_STACK, which gives all its
 * variables too and does not hold it up. A step that takes more than a moment is answered as not
 * stopped, and PROBE_STACK later tells whether it has. */
struct probe_request {
    const char *node;
    struct probe probe;
};
extern const struct schema probe_request_schema;

/* Later hits only count, unless they pause. */
enum { CAPTURED_HITS_AN_EVENT = 100 };

/* From an executor, as it happens. One that then waits for probes says so with a SIGHT. */
struct hit {
    uint64_t attempt;
    struct breakpoint breakpoint; /* Its id is 0 for a darn.breakpoint() that is new. */
    bool is_captured;             /* If not, only the halt's signature follows. */
    struct halt halt;
    uint32_t pass;
    struct slice record;
    struct slice journal; /* So far; empty if it is as it was at the attempt's last hit. */
};
extern const struct schema hit_schema;
