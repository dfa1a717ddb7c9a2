#include "core/launch/errand.h"

#include "core/base/memory.h"

static bool give_back(struct errand *errand, struct error *err) {
    struct manager *manager = errand->manager;
    if (errand->gives_all_back)
        return manager->kind->give_all_back(manager, errand->run_state, &errand->arena, err);
    LIST_EACH (id, &errand->returned) {
        if (!manager->kind->give_back(manager, *id, &errand->arena, err)) return false;
    }
    return true;
}

static void ask(struct errand *errand) {
    LIST_EACH (slot, &errand->wanted) {
        struct lease lease = {.slot = (uint32_t)*slot, .reason = ""};
        struct error err;
        if (!errand->manager->kind->ask(errand->manager, lease.slot, &errand->arena, &lease.id,
                                        &err)) {
            errand->refusal = arena_copy_text(&errand->arena, err.message);
            return;
        }
        LIST_PUSH_IN(&errand->arena, &errand->known, lease);
    }
}

static const struct lease *find(const struct lease_list *leases, uint64_t id) {
    LIST_EACH (lease, leases) {
        if (lease->id == id) return lease;
    }
    return NULL;
}

static bool survey(struct errand *errand, struct error *err) {
    struct manager *manager = errand->manager;
    struct arena *arena = &errand->arena;
    struct lease_list listed;
    if (!manager->kind->survey(manager, arena, &listed, err)) return false;
    LIST_EACH (known, &errand->known) {
        const struct lease *found = find(&listed, known->id);
        if (found && found->state != LEASE_ENDED) continue;
        struct lease ended = {known->id, known->slot, LEASE_ENDED, found ? found->reason : ""};
        ended.reason = manager->kind->last_words(manager, &ended, arena);
        LIST_PUSH_IN(arena, &errand->leases, ended);
    }
    LIST_EACH (lease, &listed) {
        if (lease->state == LEASE_ENDED || number_list_has(&errand->returned, lease->id)) continue;
        LIST_PUSH_IN(arena, &errand->leases, *lease);
    }
    return true;
}

void errand_perform(struct errand *errand) {
    struct error err;
    bool ok = give_back(errand, &err);
    if (ok && !errand->gives_all_back) {
        ask(errand);
        ok = survey(errand, &err);
    }
    if (!ok) errand->failure = arena_copy_text(&errand->arena, err.message);
}

static void perform(uv_work_t *work) {
    errand_perform(CONTAINER_OF(work, struct errand, work));
}

static void conclude(uv_work_t *work, int status) {
    (void)status;
    struct errand *errand = CONTAINER_OF(work, struct errand, work);
    errand->on_done(errand);
}

void errand_start(uv_loop_t *loop, struct errand *errand) {
    uv_queue_work(loop, &errand->work, perform, conclude);
}
