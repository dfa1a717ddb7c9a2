#include "core/base/text.h"
#include "core/node/master/private.h"

#include <stdio.h>

enum { NAMES_SHOWN = 10 };

static bool is_guest(const struct member *member) {
    return master_has_guests(member->master) && member->number != HOME_WORKER;
}

struct member *crew_member(struct master *master, uint32_t number) {
    while (master->crew.count <= number) {
        struct member *member = memory_zeroed(1, sizeof *member);
        member->master = master;
        member->number = master->crew.count;
        snprintf(member->name, sizeof member->name, "w%u", member->number);
        if (member->number == HOME_WORKER) strcpy(member->name, "master");
        LIST_PUSH(&master->crew, member);
    }
    return master->crew.items[number];
}

bool crew_counts(const struct member *member) {
    if (!is_guest(member)) return member->number <= member->master->run.settings.workers;
    if (member->guest.slot) return member_is_expected(member);
    /* One that this master has not seen yet may be only a moment away. */
    return member->is_alive || (!member->guest.is_gone && !member->guest.arrival.name);
}

static const char *list_workers(struct master *master) {
    uint32_t workers = master->run.settings.workers, shown = 0;
    if (!master_has_guests(master)) {
        return arena_format(&master->scratch, "%s%u", workers > 1 ? "w1 to w" : "w", workers);
    }
    const char *names = NULL;
    LIST_EACH (member, &master->crew) {
        if (!is_guest(*member) || !crew_counts(*member) || ++shown > NAMES_SHOWN + 1) continue;
        const char *name = shown > NAMES_SHOWN ? "and more" : (*member)->name;
        names = names ? arena_format(&master->scratch, "%s, %s", names, name) : name;
    }
    return names ?: "no workers";
}

struct member *crew_find(struct master *master, struct slice name, struct error *err) {
    for (uint32_t number = 0; number <= master->standing.worker_count; number++) {
        struct member *member = crew_member(master, number);
        if (slice_equal(name, slice_of_text(member->name))) return member;
    }
    error_format(err, "this run has no node '%.*s'; it has master and %s", (int)name.size,
                 name.data, list_workers(master));
    return NULL;
}

void crew_lend(struct member *member) {
    if (is_guest(member) && !member->is_lent) guests_review_soon(member->master);
    member->is_lent = true;
}

void crew_apply_size(struct master *master) {
    uint32_t workers = master->run.settings.workers;
    if (master_has_guests(master)) {
        guests_review_soon(master);
        return;
    }
    if (master->standing.worker_count < workers) master->standing.worker_count = workers;
    for (uint32_t number = 1; number <= master->standing.worker_count; number++) {
        work_step(master, (struct sched_input){SCHED_WORKER_ENABLED, .worker = number,
                                               .enabled = number <= workers});
    }
}

/* Once it is stored, no child of an earlier master can join, and no number is used twice. */
void crew_raise_epoch(struct master *master) {
    if (master->has_raised_epoch) return;
    master->has_raised_epoch = true;
    master->standing.epoch++;
    if (!master->standing.commit_token)
        arc4random_buf(&master->standing.commit_token, sizeof(uint64_t));
    ledger_save_standing(master);
    ledger_commit(master);
}

void crew_lose_link(struct member *member) {
    if (!member->link) return;
    chronicle_lose(member);
    link_close(member->link);
    member->link = NULL;
    member->has_joined = false;
    member->progress = (struct progress){0};
    breaks_take_sight(member, &(struct sight){0});
    supply_lose(member);
    hauls_lose(member);
    const char *reason = is_guest(member) ? "the worker was lost" : "the worker died";
    inquiry_take_evaluation(member,
                            &(struct evaluation){.failed = true, .text = slice_of_text(reason)});
    work_step(member->master, (struct sched_input){SCHED_WORKER_LEFT, .worker = member->number});
}

static void take_printed(struct member *member, struct slice text) {
    struct standing *standing = &member->master->standing;
    if (member->master->run.settings.log_level == LOG_QUIET) return;
    if (standing->printed_bytes >= LOG_PRINTED_LIMIT_BYTES) return;
    standing->printed_bytes += log_lines(member->name, text);
    if (standing->printed_bytes >= LOG_PRINTED_LIMIT_BYTES) {
        log_note("the job has printed %d MB; no more of that is kept",
                 LOG_PRINTED_LIMIT_BYTES >> 20);
    }
}

static void grant_permit(struct member *member) {
    struct permit permit = permits_issue(member->master);
    link_send(member->link, MESSAGE_PERMIT, &permit);
}

static void take_report(struct member *member, const struct report *report) {
    member->deaths_in_a_row = 0;
    hauls_take_report(member, report);
    if (member->master->standing.printed_bytes) ledger_save_standing(member->master);
    if (member->guest.is_leaving) guests_review_soon(member->master);
}

static bool on_message(void *owner, const struct frame *frame, void *message) {
    struct member *member = owner;
    if (!member->has_joined) return frame->kind == MESSAGE_JOIN && guests_admit(member, message);
    switch (frame->kind) {
    case MESSAGE_PROGRESS: stragglers_take_progress(member, message); return true;
    case MESSAGE_PRINTED:
        take_printed(member, ((const struct printed *)message)->text);
        return true;
    case MESSAGE_REPORT: take_report(member, message); return true;
    case MESSAGE_TRACES: archive_take(member, message); return true;
    case MESSAGE_LEAVING: guests_let_go(member); return true;
    case MESSAGE_GET_PERMIT: grant_permit(member); return true;
    case MESSAGE_PUT_CHUNK: pledges_keep_chunk(member->master, message); return true;
    case MESSAGE_PLEDGE: pledges_take(member, message); return true;
    case MESSAGE_HIT: breaks_take_hit(member, message); return true;
    case MESSAGE_SIGHT: breaks_take_sight(member, message); return true;
    case MESSAGE_CHUNK: supply_take_chunk(member, message); return true;
    case MESSAGE_EVALUATED: inquiry_take_evaluation(member, message); return true;
    case MESSAGE_EVAL_PRINTED:
        inquiry_take_printed(member, ((const struct printed *)message)->text);
        return true;
    default: return false;
    }
}

static void on_link_end(void *owner) {
    struct member *member = owner;
    if (is_guest(member)) {
        guests_lose(member, link_ending(member->link)->reason.message);
    } else {
        crew_lose_link(member);
    }
}

void crew_take_link(struct member *member, struct link *link) {
    static const struct link_handlers HANDLERS = {on_message, on_link_end};
    link_hand_over(link, &HANDLERS, member);
    member->link = link;
}

void crew_take_join(struct member *member, const struct join *join) {
    struct master *master = member->master;
    struct sched_input input = {
        SCHED_WORKER_JOINED, .worker = member->number,
        .joined = {member->number == HOME_WORKER, .outputs = join->outputs}};
    struct attempt resumed;
    member->has_joined = true;
    chronicle_note(master, "join %s", member->name);
    free(member->address);
    member->address = memory_copy_text(join->address);
    if (resumption_allows(master, &join->tenure, &resumed)) {
        input.joined.resumed = &resumed;
        work_begin(member, &resumed);
        log_note("%s goes on with %s", member->name, task_title(resumed.task).text);
        if (master->breakpoints.all.count > 0) work_stop(member, resumed.id, STOP_AT_NEXT_RECORD);
    } else if (join->tenure.attempt) {
        work_stop(member, join->tenure.attempt, STOP_AT_ONCE);
        crew_discard(member, join->tenure.attempt);
    }
    work_step(master, input);
}

struct quit_order crew_quit_order(const struct master *master) {
    /* A finished run's partitions serve a late patch, but a manager's nodes are only lent. */
    bool keeps_spares = (master->run.crew == CREW_LOCAL || master->run.crew == CREW_POOL) &&
                        master->run.settings.partitions_in != PLACE_MEMORY;
    return (struct quit_order){course_needs_partitions(master) ||
                               (master->standing.published && keeps_spares)};
}

void crew_reconcile(struct master *master) {
    if (master_has_guests(master)) guests_reconcile(master);
    children_reconcile(master, master_has_guests(master) ? 0 : master->standing.worker_count);
}

void crew_discard(struct member *member, uint64_t output) {
    if (member->discards.count == 0) LIST_PUSH(&member->master->discarders, member);
    LIST_PUSH(&member->discards, output);
}

void crew_send_discards(struct master *master) {
    LIST_EACH (each, &master->discarders) {
        struct member *member = *each;
        if (member->has_joined) {
            link_send(member->link, MESSAGE_DISCARD, &(struct discard_order){member->discards});
        }
        member->discards.count = 0;
    }
    master->discarders.count = 0;
}

bool crew_has_gone(const struct master *master) {
    LIST_EACH (member, &master->crew) {
        if ((*member)->is_alive) return false;
    }
    return true;
}

void crew_free(struct master *master) {
    LIST_EACH (member, &master->crew) {
        hauls_free(*member);
        free((*member)->address);
        arena_free(&(*member)->guest.arena);
        LIST_FREE(&(*member)->discards);
        free(*member);
    }
    LIST_FREE(&master->crew);
    LIST_FREE(&master->discarders);
}
