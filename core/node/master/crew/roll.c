/* Stretches name their workers by number, so a guest keeps its number for the run's life. */
#include "core/net/cluster_secret.h"
#include "core/node/master/private.h"
#include "core/node/service.h"

#include <stdio.h>

static void save(const struct member *member) {
    run_store_put(member->master->store, TABLE_GUESTS, member->number,
                  &(struct guest_row){member->name, member->guest.is_gone});
}

/* A client on the master's own host starts it without the secret, which its home worker needs. */
static void find_secret(struct master *master) {
    struct error err;
    if (!cluster_secret_load(NULL, master_path(master, ".."), &err)) log_note("%s", err.message);
}

bool roll_load(struct master *master, struct error *err) {
    crew_member(master, HOME_WORKER);
    if (!master_has_guests(master)) return true;
    service_allow_descriptors();
    find_secret(master);
    for (uint32_t number = 1; number <= master->standing.worker_count; number++) {
        struct guest_row row;
        if (!run_store_get(master->store, TABLE_GUESTS, number, &master->scratch, &row, err)) {
            return false;
        }
        struct member *member = crew_member(master, number);
        snprintf(member->name, sizeof member->name, "%s", row.name);
        member->guest.is_gone = row.is_gone;
        if (row.is_gone)
            work_step(master, (struct sched_input){SCHED_WORKER_GONE, .worker = number});
    }
    return true;
}

struct member *roll_enter(struct master *master, const char *name, struct error *err) {
    if (!worker_name_check(name, err)) return NULL;
    LIST_EACH (member, &master->crew) {
        if (strcmp((*member)->name, name) == 0) return *member;
    }
    struct member *member = crew_member(master, ++master->standing.worker_count);
    snprintf(member->name, sizeof member->name, "%s", name);
    save(member);
    ledger_save_standing(master);
    ledger_commit(master);
    return member;
}

void roll_set_gone(struct member *member, bool is_gone) {
    if (member->guest.is_gone == is_gone) return;
    member->guest.is_gone = is_gone;
    if (!member->master->breakage) save(member);
}
