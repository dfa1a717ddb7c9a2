/* Workers that arrive by themselves. One whose connection ends is *away*: its attempt runs
 * elsewhere, and what needs its partitions waits. After the grace period it is *gone*, and they are
 * computed again. */
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/node/master/private.h"

void guests_review_soon(struct master *master) {
    master->guests.review_ms = 1;
    master_wake_by(master, 1);
}

static void set_taking_tasks(struct member *member, bool takes_tasks) {
    member->guest.takes_tasks = takes_tasks;
    if (takes_tasks) hauls_stop_evacuating(member);
    work_step(member->master, (struct sched_input){SCHED_WORKER_ENABLED, .worker = member->number,
                                                   .enabled = takes_tasks});
}

static void part_from(struct member *member) {
    member->master->guests.joined -= member->has_joined;
    member->is_alive = member->guest.takes_tasks = false;
    crew_lose_link(member);
    guests_review_soon(member->master);
}

static void give_up_on(struct member *member) {
    member->guest.is_leaving = false;
    member->guest.grace_ms = 0;
    roll_set_gone(member, true);
    work_step(member->master, (struct sched_input){SCHED_WORKER_GONE, .worker = member->number});
}

void guests_lose(struct member *member, const char *reason) {
    log_note("lost %s: %s", member->name, reason);
    part_from(member);
    if (member->guest.is_leaving) give_up_on(member);
}

static void dismiss(struct member *member) {
    struct quit_order order = crew_quit_order(member->master);
    if (member->haul.evacuation == EVACUATION_DONE) order.keep_store = false;
    link_send_last(member->link, MESSAGE_QUIT, &order);
    member->is_dismissed = true;
    part_from(member);
    if (member->guest.is_leaving) {
        log_note("%s has left", member->name);
        give_up_on(member);
    }
}

static bool has_use_for_guests(const struct master *master) {
    return !master->is_closing && !master->breakage &&
           (!course_is_over(master) || master->guests.any_is_lent);
}

static struct member *enter(struct master *master, const struct arrival *arrival,
                            struct error *err) {
    if (master_has_guests(master)) return roll_enter(master, arrival->name, err);
    error_format(err, "run %s is a local run, and starts its own workers", master->run.id);
    return NULL;
}

static void welcome(struct member *member, struct link *link, const struct arrival *arrival) {
    struct master *master = member->master;
    struct welcome welcome = {member->number, master->run.token,
                              settings_silence_ms(&master->run.settings),
                              GRACES_OF_PATIENCE * settings_grace_ms(&master->run.settings), ""};
    if (member->link && strcmp(member->guest.arrival.instance, arrival->instance) != 0) {
        welcome.rival = arena_format(&master->scratch, "process %u on %s", member->pid,
                                     member->guest.arrival.host);
        link_send_last(link, MESSAGE_WELCOME, &welcome);
        return;
    }
    if (member->link) guests_lose(member, "it has connected anew");
    crew_raise_epoch(master);
    arena_reset(&member->guest.arena);
    schema_copy(&arrival_schema, arrival, &member->guest.arena, &member->guest.arrival);
    member->pid = arrival->pid;
    member->is_alive = true;
    member->is_dismissed = false;
    crew_take_link(member, link);
    link_watch(link, welcome.silence_ms);
    link_send(link, MESSAGE_WELCOME, &welcome);
}

void guests_receive(struct master *master, struct link *link, const struct arrival *arrival) {
    if (!has_use_for_guests(master)) {
        struct quit_order order = crew_quit_order(master);
        link_send_last(link, MESSAGE_QUIT, &order);
        return;
    }
    struct error err;
    struct member *member = enter(master, arrival, &err);
    if (member) {
        welcome(member, link, arrival);
    } else {
        link_send_last(link, MESSAGE_REFUSED, &(struct notice){err.message});
    }
}

bool guests_admit(struct member *member, const struct join *join) {
    struct master *master = member->master;
    if (*join->obstacle) {
        guests_lose(member, join->obstacle);
        return true;
    }
    log_note("%s joins from %s", member->name, member->guest.arrival.host);
    master->guests.joined++;
    member->guest.grace_ms = 0;
    roll_set_gone(member, false);
    member->guest.archiving = (struct archiving){0};
    archive_return(member);
    set_taking_tasks(member, false);
    crew_take_join(member, join);
    guests_review_soon(master);
    return true;
}

void guests_let_go(struct member *member) {
    if (member->number == HOME_WORKER || member->guest.is_leaving) return;
    guests_review_soon(member->master);
    if (!member->link) {
        give_up_on(member);
        return;
    }
    member->guest.is_leaving = true;
    set_taking_tasks(member, false);
    const struct attempt *attempt = member_attempt(member);
    if (attempt) work_stop(member, attempt->id, STOP_INTERRUPTING);
    hauls_evacuate(member);
}

void guests_end_evacuation(struct member *member) {
    if (member->haul.obstacle) member->guest.is_leaving = false;
    guests_review_soon(member->master);
}

static bool may_leave(const struct member *member) {
    return member->guest.is_leaving && member->haul.evacuation == EVACUATION_DONE;
}

static void review_by(struct guests *guests, uint64_t deadline_ms) {
    if (!guests->review_ms || deadline_ms < guests->review_ms) guests->review_ms = deadline_ms;
}

static void dismiss_if_due(struct member *member, uint64_t now_ms) {
    if (has_use_for_guests(member->master) && !may_leave(member)) {
        member->guest.archiving = (struct archiving){0};
    } else if (archive_collect(member, now_ms)) {
        dismiss(member);
    } else {
        review_by(&member->master->guests, member->guest.archiving.deadline_ms);
    }
}

/* The grace period begins only once the guest has reason to come. */
static void await(struct member *member, uint64_t now_ms) {
    struct master *master = member->master;
    struct guest *guest = &member->guest;
    uint64_t grace_ms = settings_grace_ms(&master->run.settings);
    if (!guest->grace_ms && (master->wants_crew || member->is_lent)) {
        guest->grace_ms = now_ms + grace_ms;
    }
    if (!guest->grace_ms) return;
    if (guest->grace_ms <= now_ms) {
        log_note("%s has been away for %s; what it held is computed again if it is needed",
                 member->name, text_duration(grace_ms).text);
        give_up_on(member);
    } else {
        review_by(&master->guests, guest->grace_ms);
    }
}

static void review(struct member *member, uint64_t now_ms) {
    struct master *master = member->master;
    if (member->link) dismiss_if_due(member, now_ms);
    if (member->link) return;
    if (!member->guest.is_gone) await(member, now_ms);
    if (member->guest.is_gone && member->is_lent && !member_is_expected(member)) {
        member->is_lent = false;
        master->crew_trouble = "the worker has left the run; darn status lists those that it has";
        guests_review_soon(master);
    }
}

/* Those that take tasks already keep their places. One that loses its place may be stopped next. */
static void share_places(struct master *master) {
    uint32_t places = master->run.settings.workers;
    LIST_EACH (member, &master->crew) {
        if (!(*member)->guest.takes_tasks) continue;
        if (places == 0) {
            set_taking_tasks(*member, false);
            hauls_evacuate(*member);
        }
        places -= places > 0;
    }
    for (uint32_t number = 1; number < master->crew.count && places > 0; number++) {
        struct member *member = master->crew.items[number];
        if (!member->has_joined || member->guest.takes_tasks || member->guest.is_leaving) continue;
        set_taking_tasks(member, true);
        places--;
    }
}

static void review_all(struct master *master, uint64_t now_ms) {
    struct guests *guests = &master->guests;
    guests->review_ms = 0;
    guests->any_is_lent = false;
    for (uint32_t number = 1; number < master->crew.count; number++) {
        guests->any_is_lent |= master->crew.items[number]->is_lent;
    }
    for (uint32_t number = 1; number < master->crew.count; number++) {
        review(master->crew.items[number], now_ms);
    }
    share_places(master);
}

static uint32_t count_wanted(const struct master *master) {
    bool is_needed = master->wants_crew || master->guests.any_is_lent;
    return is_needed && has_use_for_guests(master) ? master->run.settings.workers : 0;
}

void guests_reconcile(struct master *master) {
    struct guests *guests = &master->guests;
    uint64_t now_ms = clock_steady_ms();
    if (count_wanted(master) != guests->wanted || !has_use_for_guests(master) ||
        (guests->review_ms && guests->review_ms <= now_ms)) {
        review_all(master, now_ms);
    }
    if (guests->review_ms) master_wake_by(master, guests->review_ms);
    guests->wanted = count_wanted(master);
}
