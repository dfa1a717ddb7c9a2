#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/node/master/private.h"

#include <inttypes.h>

enum {
    DEATH_LIMIT = 3,
    /* A worker has this long to join, and one that lasts it did not die quickly. */
    SETTLED_MS = 300000,
    /* For a job to end by itself, so that the manager does not list it as cancelled. */
    PARTING_MS = 3000,
    RETIRE_SPACING_MS = 30000,
    ASK_LIMIT = 32, /* For one errand, so that a cancel need not wait behind a thousand. */
};

void slots_provide(struct master *master, uint32_t count) {
    struct slot_list *slots = &master->leases->slots;
    while (slots->count < count) {
        uint32_t number = (uint32_t)slots->count + 1;
        struct error err;
        struct member *member =
            roll_enter(master, arena_format(&master->scratch, "w%u", number), &err);
        member->guest.slot = number;
        LIST_PUSH(slots, (struct slot){.member = member});
    }
}

static void vacate(struct slot *slot) {
    *slot = (struct slot){.member = slot->member};
}

void slots_vacate_all(struct leases *leases) {
    LIST_EACH (slot, &leases->slots) vacate(slot);
}

bool slots_any_is_leased(const struct leases *leases) {
    LIST_EACH (slot, &leases->slots) {
        if (slot->lease) return true;
    }
    return false;
}

static void mourn(struct slot *slot, bool is_quick, const char *last_words) {
    struct member *member = slot->member;
    struct master *master = member->master;
    const char *text = arena_format(&master->scratch, "%s: %s", member->name, last_words);
    log_lines("master", slice_of_text(text));
    member->deaths_in_a_row = is_quick ? member->deaths_in_a_row + 1 : 0;
    if (member->deaths_in_a_row < DEATH_LIMIT) return;
    leases_obstruct(master->leases,
                    arena_format(&master->scratch, "%s ended %d times in a row; the last time, %s",
                                 member->name, DEATH_LIMIT, last_words));
}

static void take_ending(struct slot *slot, const struct lease *lease) {
    bool has_lasted = slot->started_ms && clock_steady_ms() - slot->started_ms >= SETTLED_MS;
    if (!slot->is_released) mourn(slot, !has_lasted, lease->reason);
    vacate(slot);
}

void slots_take_lease(struct master *master, const struct lease *lease) {
    struct leases *leases = master->leases;
    if (lease->slot == MASTER_SLOT || lease->slot > WORKER_LIMIT) return;
    slots_provide(master, lease->slot);
    struct slot *slot = &leases->slots.items[lease->slot - 1];
    if (lease->state == LEASE_ENDED) {
        if (!slot->lease || slot->lease == lease->id) take_ending(slot, lease);
        leases_survey_soon(leases);
        return;
    }
    if (!slot->lease) {
        slot->lease = lease->id;
        log_note("%s is %s's request %" PRIu64, slot->member->name, leases->manager.kind->name,
                 lease->id);
    }
    if (slot->lease != lease->id) {
        LIST_PUSH(&leases->returned, lease->id);
    } else if (lease->state == LEASE_RUNNING && !slot->started_ms) {
        slot->started_ms = clock_steady_ms();
    }
}

static void review_vacant(struct member *member, bool is_kept, const struct need *need) {
    struct master *master = member->master;
    struct leases *leases = master->leases;
    if (member->link) return;
    if (leases->has_surveyed && !member->guest.is_gone) guests_let_go(member);
    if (!is_kept || !(need->has_work || (member->is_lent && need->has_askers))) return;
    if (!leases->obstacle) {
        if (!leases->has_surveyed || leases->errand.wanted.count == ASK_LIMIT) return;
        LIST_PUSH_IN(&leases->errand.arena, &leases->errand.wanted, member->guest.slot);
    } else if (member->is_lent) {
        member->is_lent = false;
        master->crew_trouble = arena_copy_text(&master->arena, leases->obstacle);
        guests_review_soon(master);
    }
}

/* If its partitions cannot be moved it stays, and is asked again. */
static void retire(struct slot *slot, uint64_t now_ms) {
    struct member *member = slot->member;
    if (!member->has_joined || member->guest.is_leaving) return;
    if (now_ms >= slot->retire_ms) {
        slot->retire_ms = now_ms + RETIRE_SPACING_MS;
        guests_let_go(member);
    }
    master_wake_by(member->master, slot->retire_ms);
}

static void give_back(struct slot *slot) {
    LIST_PUSH(&slot->member->master->leases->returned, slot->lease);
    vacate(slot);
}

static void review_parted(struct slot *slot, uint64_t now_ms) {
    struct master *master = slot->member->master;
    if (!slot->parted_ms) {
        slot->parted_ms = now_ms;
        leases_survey_soon(master->leases);
    }
    if (now_ms < slot->parted_ms + PARTING_MS) {
        master_wake_by(master, slot->parted_ms + PARTING_MS);
        return;
    }
    if (!slot->is_released) mourn(slot, true, "it was out of reach, and has been given back");
    give_back(slot);
}

static void review_awaited(struct slot *slot, uint64_t now_ms) {
    struct master *master = slot->member->master;
    if (!slot->is_released && (!slot->started_ms || now_ms < slot->started_ms + SETTLED_MS)) return;
    if (!slot->is_released) {
        mourn(
            slot, true,
            arena_format(&master->scratch,
                         "it did not reach the master at %s in %s; --advertise names another host",
                         master->leases->manager.endpoint, text_duration(SETTLED_MS).text));
    }
    give_back(slot);
}

static void review_leased(struct slot *slot, bool is_kept, uint64_t now_ms) {
    struct member *member = slot->member;
    slot->has_joined |= member->has_joined;
    slot->is_released |= !is_kept;
    if (member->link) {
        slot->parted_ms = 0;
        slot->is_missed = false;
        if (!is_kept) retire(slot, now_ms);
        if (is_kept && !member->guest.is_leaving) slot->is_released = false;
    } else if (!slot->has_joined) {
        review_awaited(slot, now_ms);
    } else if (slot->is_released || member->guest.is_gone) {
        review_parted(slot, now_ms);
    } else if (!slot->is_missed) {
        slot->is_missed = true;
        leases_survey_soon(member->master->leases);
    }
}

bool slots_review(struct master *master, const struct need *need) {
    bool any_remains = false;
    LIST_EACH (slot, &master->leases->slots) {
        struct member *member = slot->member;
        bool is_kept = member_is_expected(member) && !need->is_releasing;
        if (member->is_lent && (need->is_releasing || (!is_kept && !need->has_askers))) {
            member->is_lent = false;
            guests_review_soon(master);
        }
        if (slot->lease) review_leased(slot, is_kept, need->now_ms);
        if (!slot->lease) review_vacant(member, is_kept, need);
        any_remains |= slot->lease != 0;
    }
    return any_remains;
}
