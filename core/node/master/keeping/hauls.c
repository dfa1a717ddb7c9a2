/* A parcel is durable before the store names it, and a worker keeps its copy until the store does.
 * So a crash leaves each output with the worker, in the keep, or in both. */
#include "core/base/text.h"
#include "core/node/master/private.h"

/* A worker that dies fails its porter before its link ends. */
enum { FAILURES_IN_A_ROW_LIMIT = 5 };

static void enlist(struct member *member) {
    if (!member->haul.is_listed) LIST_PUSH(&member->master->keeping.hauled, member);
    member->haul.is_listed = true;
}

static void set_evacuation(struct member *member, enum evacuation evacuation) {
    uint32_t *under_way = &member->master->keeping.evacuations;
    *under_way -= member->haul.evacuation == EVACUATION_UNDER_WAY;
    *under_way += evacuation == EVACUATION_UNDER_WAY;
    member->haul.evacuation = evacuation;
}

void hauls_take_report(struct member *member, const struct report *report) {
    struct master *master = member->master;
    struct haul *haul = &member->haul;
    const struct attempt *open = member_attempt(member);
    if (master->run.settings.partitions_in != PLACE_MASTER || member->number == HOME_WORKER ||
        report->outcome != ATTEMPT_DONE || report->run_count == 0 || !open ||
        open->id != report->attempt) {
        reports_take(member, report);
        return;
    }
    arena_reset(&haul->arena);
    haul->report = arena_zeroed(&haul->arena, 1, sizeof *haul->report);
    schema_copy(&report_schema, report, &haul->arena, haul->report);
    enlist(member);
}

static void release_report(struct member *member, struct report report) {
    report.attempt = member->haul.report->attempt;
    member->haul.report = NULL;
    reports_take(member, &report);
    arena_free(&member->haul.arena);
}

void hauls_evacuate(struct member *member) {
    struct haul *haul = &member->haul;
    if (haul->evacuation == EVACUATION_UNDER_WAY) return;
    free(haul->obstacle);
    haul->obstacle = NULL;
    haul->moved = 0;
    set_evacuation(member, EVACUATION_UNDER_WAY);
    enlist(member);
    master_wake_by(member->master, 1);
}

void hauls_stop_evacuating(struct member *member) {
    set_evacuation(member, EVACUATION_NONE);
}

void hauls_lose(struct member *member) {
    hauls_stop_evacuating(member);
    member->haul.report = NULL;
    member->haul.failures_in_a_row = 0;
}

void hauls_free(struct member *member) {
    arena_free(&member->haul.arena);
    free(member->haul.obstacle);
}

static void finish_evacuation(struct member *member) {
    ledger_commit(member->master);
    if (member->master->breakage) return;
    if (member->haul.moved > 0) {
        log_note("moved %s from %s to the master", text_counted(member->haul.moved, "output").text,
                 member->name);
    }
    set_evacuation(member, EVACUATION_DONE);
    guests_end_evacuation(member);
}

static void give_up(struct member *member, const char *reason) {
    struct haul *haul = &member->haul;
    const char *obstacle =
        arena_format(&member->master->scratch, "cannot move partitions from %s to the master: %s",
                     member->name, reason);
    haul->failures_in_a_row = 0;
    if (haul->report) {
        release_report(member, (struct report){.outcome = ATTEMPT_BLOCKED, .obstacle = obstacle});
    } else if (haul->evacuation == EVACUATION_UNDER_WAY) {
        log_note("%s", obstacle);
        haul->obstacle = memory_copy_text(obstacle);
        set_evacuation(member, EVACUATION_NONE);
        guests_end_evacuation(member);
    }
}

static bool awaits(const struct member *member, uint64_t output) {
    return member->haul.report && member->haul.report->attempt == output;
}

static void take_delivery(struct member *member, uint64_t output) {
    struct master *master = member->master;
    member->haul.failures_in_a_row = 0;
    if (awaits(member, output)) {
        member->haul.report->is_kept = true;
        release_report(member, *member->haul.report);
        return;
    }
    member->haul.moved++;
    work_step(master, (struct sched_input){SCHED_OUTPUT_KEPT, HOME_WORKER, .output = output});
    keeping_review(master, &(struct report){.attempt = output, .is_kept = true});
}

static void on_carried(void *owner, const struct porter_report *report) {
    struct member *member = owner;
    uint64_t output = member->haul.cargo;
    member->haul.cargo = 0;
    enlist(member);
    if (!*report->obstacle) {
        take_delivery(member, output);
    } else if (report->lost.count > 0 && !awaits(member, output)) {
        work_step(member->master, (struct sched_input){SCHED_OUTPUT_MISSING, .output = output});
    } else if (!report->blames_worker ||
               ++member->haul.failures_in_a_row >= FAILURES_IN_A_ROW_LIMIT) {
        give_up(member, report->obstacle);
    } else if (report->lost.count > 0) {
        release_report(member, (struct report){.outcome = ATTEMPT_ABANDONED, .obstacle = ""});
    }
}

static uint64_t next_cargo(const struct member *member) {
    if (member->haul.report) return member->haul.report->attempt;
    if (member->haul.evacuation != EVACUATION_UNDER_WAY) return 0;
    return sched_any_output_of(member->master->sched, member->number);
}

static void send_porter(struct member *member, struct porter *porter, uint64_t output) {
    struct master *master = member->master;
    struct carry_order order = {member->address, settings_silence_ms(&master->run.settings), output,
                                master->keeping.folder};
    struct error err;
    if (porter_order(master, porter, MESSAGE_CARRY, &order, on_carried, member, &err)) {
        member->haul.cargo = output;
    } else {
        give_up(member, err.message);
        master_wake_by(master, 1);
    }
}

/* False if the member is to keep its turn. */
static bool serve(struct member *member) {
    struct master *master = member->master;
    if (member->haul.cargo) return true;
    uint64_t output = next_cargo(member);
    if (output) {
        struct porter *porter = porters_find_idle(master);
        if (porter) send_porter(member, porter, output);
        return member->haul.cargo != 0;
    }
    if (member->haul.evacuation != EVACUATION_UNDER_WAY) return true;
    if (member_attempt(member)) return false;
    finish_evacuation(member);
    return true;
}

void hauls_advance(struct master *master) {
    struct hauled_list *hauled = &master->keeping.hauled;
    size_t waiting = 0;
    for (size_t index = 0; index < hauled->count; index++) {
        struct member *member = hauled->items[index];
        member->haul.is_listed = !serve(member);
        if (member->haul.is_listed) hauled->items[waiting++] = member;
    }
    hauled->count = waiting;
}
