/* The workers that a run has from Slurm or YARN. Slot N is kept filled, with the guest wN, while
 * the run has a use for N workers or more. leases.c deals with the manager, and slots.c decides. */
#pragma once

#include "core/launch/errand.h"

struct master;
struct member;

struct slot {
    struct member *member;
    uint64_t lease;      /* 0 while the slot is vacant. */
    uint64_t started_ms; /* When the lease was first seen to run, or 0. */
    uint64_t parted_ms;  /* When its worker was first seen to have gone for good, or 0. */
    uint64_t retire_ms;  /* When its worker may next be asked to leave. */
    bool has_joined;
    bool is_missed;   /* Its worker has no connection, and the manager has been asked why. */
    bool is_released; /* Its end is no death. */
};
DEFINE_LIST(slot_list, struct slot);

/* What the run needs at this moment. */
struct need {
    uint64_t now_ms;
    bool has_work;
    bool has_askers; /* Clients wait for workers. */
    bool is_releasing;
};

struct leases {
    struct manager manager;
    struct errand errand;
    bool is_on_errand;
    struct slot_list slots; /* From slot 1. */
    struct number_list returned;

    const char *address; /* NULL while the master does not listen. */
    bool has_claim;      /* The manager may have something of the run's. */
    bool is_stale;       /* All of that looks for the master somewhere else. */
    bool has_surveyed;   /* The slots show all that the manager has. */
    bool has_given_up;   /* On giving everything back. */
    bool is_idle;        /* Workers are kept, though there is no work. */
    bool was_over;
    uint64_t active_ms, review_ms;
    uint64_t survey_ms, spacing_ms;

    char *obstacle; /* Why nothing is asked for until `obstacle_ms`, or NULL. */
    uint64_t obstacle_ms;
    char *note; /* For the run's status, or NULL. */
};

/* leases.c. Each does nothing for a run that has no manager. */
void leases_open(struct master *master);
void leases_advance(struct master *master);
/* Whether there are workers to look after, though no client is there. */
bool leases_need_master(const struct master *master);
/* Whether a closing master has given everything back. */
bool leases_are_settled(const struct master *master);
const char *leases_note(const struct master *master, struct arena *arena);
void leases_free(struct master *master);
void leases_obstruct(struct leases *leases, const char *reason);
void leases_survey_soon(struct leases *leases);

/* slots.c */
void slots_provide(struct master *master, uint32_t count);
/* Adds the slots to ask for to the errand. True if any worker is still there, or on its way out. */
bool slots_review(struct master *master, const struct need *need);
void slots_take_lease(struct master *master, const struct lease *lease);
void slots_vacate_all(struct leases *leases);
bool slots_any_is_leased(const struct leases *leases);
