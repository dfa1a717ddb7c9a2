/* An output is *kept* once it is a parcel in the run's keep: the shared folder if the run has one,
 * or else a folder of the master's. The home worker then counts as its holder, and serves it. */
#pragma once

#include "core/launch/process.h"
#include "core/net/link.h"
#include "core/sched/sched.h"

struct master;
struct member;

/* porters.c: the children that do the slow work. */

enum { PORTER_LIMIT = 4 };

/* `owner` is the one given with the order. */
typedef void porter_handler(void *owner, const struct porter_report *report);

struct porter {
    struct process *process;
    struct link *link;
    porter_handler *on_report; /* NULL while it is idle. */
    void *owner;
};

/* NULL if all are busy. */
struct porter *porters_find_idle(struct master *master);
/* Unless it fails or the porters are dismissed, `on_report` is called later. */
bool porter_order(struct master *master, struct porter *porter, enum message_kind kind,
                  const void *order, porter_handler *on_report, void *owner, struct error *err);
/* True once all have gone. */
bool porters_dismiss(struct master *master);

/* keeping.c: the keep. */

DEFINE_LIST(hauled_list, struct member *);

struct keeping {
    const char *folder;
    bool is_shared;
    bool is_noted; /* See shared_folder_note(). */
    struct parcel_reader *reader;
    uint32_t unseen_parcels;
    bool is_untidy, is_sweeping;
    uint64_t next_sweep_ms;
    struct porter porters[PORTER_LIMIT];
    struct hauled_list hauled; /* The members that have something to carry, in turn. */
    uint32_t evacuations;      /* That are under way. */
};

void keeping_open(struct master *master);
void keeping_free(struct master *master);
/* Who to ask for an output now, which a task or a replay knows to be with `holder`. */
uint32_t keeping_holder(const struct master *master, uint64_t output, uint32_t holder);
/* Empty unless the chunk is kept. It lasts until the next call. */
struct slice keeping_get_chunk(struct master *master, struct chunk_name name);
/* Tells an executor of the shared folder. */
bool keeping_brief(struct master *master, struct assignment *assignment, struct error *err);
/* These see each report before and after it is stepped. */
void keeping_weigh(struct member *member, struct report *report);
void keeping_review(struct master *master, const struct report *report);
/* Removes the parcels that nothing refers to, if there may be any. */
void keeping_advance(struct master *master);
/* For a run that is over. The master's own folder goes with the local workers'. */
void keeping_remove(struct master *master);

/* hauls.c: carrying outputs from workers to the master's keep. */

enum evacuation { EVACUATION_NONE, EVACUATION_UNDER_WAY, EVACUATION_DONE };

struct haul {
    enum evacuation evacuation;
    char *obstacle; /* Why the last evacuation failed, or NULL. */
    uint64_t moved; /* The outputs that this evacuation has carried. */
    struct arena arena;
    struct report *report; /* That waits for its output to be kept, or NULL. */
    bool is_listed;
    uint64_t cargo; /* The output that a porter is carrying, or 0. */
    uint32_t failures_in_a_row;
};

/* Takes a worker's report: at once, or under `--partitions-in master` once its output is kept. */
void hauls_take_report(struct member *member, const struct report *report);
/* Empties a joined worker that gets no new tasks. EVACUATION_DONE says that it has no open attempt,
 * and that the run's store durably needs nothing of it. A failure ends in EVACUATION_NONE, with an
 * obstacle. Either is told to guests_end_evacuation(). */
void hauls_evacuate(struct member *member);
/* What has been moved stays moved. */
void hauls_stop_evacuating(struct member *member);
/* For a worker whose link has ended. */
void hauls_lose(struct member *member);
void hauls_advance(struct master *master);
void hauls_free(struct member *member);
