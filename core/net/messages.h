/* The protocol. A frame is its body's size in 4 bytes, lowest first, a message code in 1 byte, and
 * a body that is the message's struct as MessagePack. Each side of a connection to a listening
 * socket first sends HELLO, whose code never changes and whose fields only grow. */
#pragma once

#include "core/net/messages/debugging.h"
#include "core/net/messages/evaluating.h"
#include "core/net/messages/pledge.h"
#include "core/net/messages/pool.h"
#include "core/net/messages/porting.h"
#include "core/net/messages/querying.h"
#include "core/net/messages/reception.h"
#include "core/net/messages/requests.h"
#include "core/net/messages/tracing.h"
#include "core/net/messages/work.h"

enum { PROTOCOL_VERSION = 3, FRAME_HEADER_BYTES = 5, FRAME_LIMIT_BYTES = 256 << 20 };

struct hello {
    uint32_t protocol;
    uint32_t pid;            /* 0 if it comes through a gateway. */
    const char *run, *token; /* From the address that was connected to; or "". */
    const char *refusal;     /* If not empty, why the listener is about to close. */
};
extern const struct schema hello_schema;
extern const struct schema nothing_schema; /* Of a message that is sent as NULL. */

// clang-format off
#define MESSAGES(X) /* name, code, struct */                                                       \
    X(HELLO,            1, hello)                                                                  \
    /* Between links, which deal with them unasked. */                                             \
    X(PING,             2, nothing)           /* PONG */                                           \
    X(PONG,             3, nothing)                                                                \
    /* To a gateway: from an agent, and from a pool run's master. */                               \
    X(ENLIST,           5, enlistment)        /* ROSTER, again at each change; or REFUSED */       \
    X(ROSTER,           6, roster)                                                                 \
    X(DEMAND,           7, demand)            /* FOLLOW or LEAVE may come back. */                 \
    /* From a client, each with its reply. */                                                      \
    X(FOLLOW,          10, follow_request)    /* ACCEPTED */                                       \
    X(UNFOLLOW,        11, nothing)           /* ACCEPTED */                                       \
    X(GET_STATUS,      12, status_request)    /* STATUS */                                         \
    X(GET_RUN,         13, nothing)           /* RUN */                                            \
    X(GET_EVENTS,      14, events_request)    /* EVENTS */                                         \
    X(GET_VERSION,     15, version_request)   /* VERSION */                                        \
    X(READ,            16, read_request)      /* BYTES */                                          \
    X(PATCH,           17, patch_request)     /* ACCEPTED */                                       \
    X(RETRY,           18, retry_request)     /* ACCEPTED */                                       \
    X(SKIP,            19, skip_request)      /* ACCEPTED */                                       \
    X(PAUSE,           20, nothing)           /* ACCEPTED */                                       \
    X(CANCEL,          21, nothing)           /* ACCEPTED */                                       \
    X(LEAVE,           22, nothing)           /* FAREWELL, or the master exits */                  \
    X(GET_INCIDENTS,   23, incidents_request) /* INCIDENTS */                                      \
    X(GET_JOURNAL,     24, journal_request)   /* BYTES */                                          \
    X(GET_TASK,        25, task_request)      /* TASK */                                           \
    X(GET_LINES,       26, lines_request)     /* LINES */                                          \
    X(FETCH_CHUNK,     27, fetch_request)     /* CHUNK */                                          \
    X(GET_SAMPLES,     28, samples_request)   /* SAMPLES */                                        \
    X(CORRECT,         29, correction)        /* ACCEPTED */                                       \
    X(SET_BREAK,       30, breakpoint)        /* ACCEPTED */                                       \
    X(CLEAR_BREAK,     31, clear_request)     /* ACCEPTED */                                       \
    X(GET_BREAKS,      32, nothing)           /* BREAKS */                                         \
    X(RELEASE,         33, release_request)   /* ACCEPTED */                                       \
    X(PROBE_TASK,      34, probe_request)     /* SIGHT */                                          \
    X(EVAL,            35, eval_request)      /* ACCEPTED */                                       \
    X(GET_OUTCOMES,    36, outcomes_request)  /* OUTCOMES */                                       \
    X(CONFIGURE,       37, setting_change)    /* ACCEPTED */                                       \
    X(SET_SECRETS,     38, secrets_request)   /* ACCEPTED */                                       \
    X(SHOW_RECORD,     39, show_request)      /* RECORD */                                         \
    /* To a client. */                                                                             \
    X(ACCEPTED,        50, notice)                                                                 \
    X(REFUSED,         51, notice)            /* The request is wrong; nothing changed. */         \
    X(BROKEN,          52, notice)            /* The master cannot go on. */                       \
    X(STATUS,          53, run_status)                                                             \
    X(RUN,             54, run_description)                                                        \
    X(EVENTS,          55, events_reply)                                                           \
    X(VERSION,         56, version)                                                                \
    X(BYTES,           57, read_reply)                                                             \
    X(FAREWELL,        58, nothing)                                                                \
    X(INCIDENTS,       59, incidents_reply)                                                        \
    X(TASK,            60, assignment)                                                             \
    X(LINES,           61, lines_reply)                                                            \
    X(SAMPLES,         62, samples_reply)                                                          \
    X(BREAKS,          63, breakpoints_reply)                                                      \
    X(OUTCOMES,        64, outcomes_reply)                                                         \
    X(RECORD,          65, event_record)                                                           \
    /* From a client to a reception, each with its reply. */                                       \
    X(LIST_RUNS,       70, nothing)           /* RUNS */                                           \
    X(FIND_RUN,        71, run_search)        /* RUN_PLACE */                                      \
    X(REMOVE_RUN,      72, removal)           /* ACCEPTED */                                       \
    X(SWEEP_HOME,      73, nothing)           /* ACCEPTED */                                       \
    X(RESERVE_RUN,     74, nothing)           /* RUN_PLACE */                                      \
    X(OFFER_FILES,     75, offers)            /* HOLDINGS */                                       \
    X(UPLOAD,          76, upload_piece)                                                           \
    X(SETTLE_UPLOADS,  77, nothing)           /* ACCEPTED */                                       \
    X(PLAN_INPUT,      78, plan_request)      /* INPUT_PLAN */                                     \
    X(CREATE_RUN,      79, creation)          /* ACCEPTED */                                       \
    X(GIVE_UP_RUN,     80, nothing)           /* ACCEPTED */                                       \
    X(RECEIPT,         85, receipt)           /* ACCEPTED */                                       \
    X(RUNS,            81, runs_reply)                                                             \
    X(RUN_PLACE,       82, run_place)                                                              \
    X(HOLDINGS,        83, holdings)                                                               \
    X(INPUT_PLAN,      84, input_plan)                                                             \
    /* To a master, from a process that lacks its disk. */                                         \
    X(GET_PIECE,       88, piece_request)     /* PIECE */                                          \
    X(PIECE,           89, file_piece)                                                             \
    /* From a worker to its master; a report begins at the executor. */                            \
    X(JOIN,           100, join)                                                                   \
    X(PROGRESS,       101, progress)                                                               \
    X(REPORT,         102, report)                                                                 \
    X(PRINTED,        103, printed)                                                                \
    X(HIT,            104, hit)                                                                    \
    X(SIGHT,          105, sight)             /* Goes on to the client. */                         \
    X(EVALUATED,      106, evaluation)                                                             \
    X(EVAL_PRINTED,   107, printed)                                                                \
    X(ARRIVE,         108, arrival)           /* WELCOME, and then it joins; or QUIT or REFUSED */ \
    X(LEAVING,        109, nothing)           /* QUIT, once it is idle */                          \
    /* From a master to a worker; an assignment goes on to the executor. */                        \
    X(ASSIGN,         120, assignment)                                                             \
    X(STOP,           121, stop_order)                                                             \
    X(DISCARD,        122, discard_order)                                                          \
    X(QUIT,           123, quit_order)                                                             \
    X(PROBE,          124, probe)             /* SIGHT */                                          \
    X(EVALUATE,       125, evaluation_order)  /* EVALUATED */                                      \
    X(STOP_EVAL,      126, nothing)                                                                \
    X(WELCOME,        127, welcome)                                                                \
    /* From a client to the master, or from an executor through its worker. */                     \
    X(GET_PERMIT,     135, nothing)           /* PERMIT */                                         \
    X(PERMIT,         136, permit)                                                                 \
    X(PLEDGE,         137, pledge)            /* PLEDGED */                                        \
    X(PLEDGED,        138, nothing)                                                                \
    /* From an executor to its own worker, or for GET_CHUNK to any. */                             \
    X(PUT_CHUNK,      140, chunk)                                                                  \
    X(DROP_RUN,       141, chunk_name)                                                             \
    X(GET_CHUNK,      142, chunk_name)        /* CHUNK */                                          \
    X(CHUNK,          143, chunk)                                                                  \
    /* From an executor to its worker; and between a master and a guest. */                        \
    X(MEASURES,       145, measures)                                                               \
    X(GET_TRACES,     146, nothing)           /* TRACES, up to one that is the last */             \
    X(TRACES,         147, traces)                                                                 \
    /* Between a master and its porters. */                                                        \
    X(CARRY,          150, carry_order)       /* PORTED */                                         \
    X(SWEEP,          151, sweep_order)       /* PORTED */                                         \
    X(PORTED,         152, porter_report)                                                          \
    /* From an executor or a porter, to a worker. */                                               \
    X(GET_PAGE,       153, chunk_name)        /* CHUNKs; see chunk_server.h */                     \
    /* To a switchboard, as a connection's first message; see core/node/switchboard.h. */          \
    X(LIST_NODES,     180, nothing)           /* NODES */                                          \
    X(NODES,          181, node_roll)                                                              \
    X(CALL,           182, node_call)         /* REFUSED, or what the node's respondent says */    \
    X(PICK_UP,        183, node_call)                                                              \
    /* From a switchboard to an agent or a guest. */                                               \
    X(RING,           184, node_call)                                                              \
    /* Between a query's front and a respondent, which may say BROKEN or REFUSED at any time. */   \
    X(QUERY,          190, query_order)       /* ACCEPTED or DECLINED */                           \
    X(DECLINED,       191, notice)                                                                 \
    X(BEGIN_ROUND,    192, round_order)       /* IDLE, again after each batch */                   \
    X(NEXT_STRATUM,   193, nothing)           /* The same. */                                      \
    X(ROWS,           194, row_batch)                                                              \
    X(IDLE,           195, idleness)                                                               \
    X(END_ROUND,      196, nothing)           /* ROUND_REPORT */                                   \
    X(ABANDON,        197, nothing)           /* The same. */                                      \
    X(ROUND_REPORT,   198, round_report)
// clang-format on

enum message_kind {
#define X(name, code, type) MESSAGE_##name = (code),
    MESSAGES(X)
#undef X
};

struct frame {
    enum message_kind kind;
    struct slice body;
};

const char *message_name(enum message_kind kind);

/* Appends a whole frame. `message` is the struct that the table gives for `kind`. */
void message_append(struct buffer *out, enum message_kind kind, const void *message);
/* Appends a frame that came from elsewhere. */
void frame_append(struct buffer *out, const struct frame *frame);

/* Fills the struct for `frame->kind`, all of it in `arena`. */
bool message_decode(const struct frame *frame, struct arena *arena, void *message,
                    struct error *err);
/* The same, except that its slices point into the frame. */
bool message_borrow(const struct frame *frame, struct arena *arena, void *message,
                    struct error *err);
/* The same, into a struct that it makes in `arena`. NULL on failure. */
void *message_borrow_any(const struct frame *frame, struct arena *arena, struct error *err);

enum frame_outcome { FRAME_WHOLE, FRAME_PARTIAL, FRAME_INVALID };

/* Looks at the frame that `bytes` begin with. `*size` is how many bytes it takes in all, as far as
 * they show. */
enum frame_outcome frame_parse(struct slice bytes, struct frame *frame, size_t *size);

struct hello hello_of_this_process(void);
/* Appends the HELLO with which to open a connection to `address`. */
void hello_append_for(struct buffer *out, const char *address);
/* False unless the frame is a HELLO of our protocol that refuses nothing. Its text is in `arena`.
 * `peer` names the other side for the error. */
bool hello_check(const struct frame *frame, const char *peer, struct arena *arena,
                 struct hello *hello, struct error *err);
