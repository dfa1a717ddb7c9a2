/* Starts a local run's workers, replaces those that die, and dismisses them. A replacement has the
 * name and folder of the one before, and so its partitions. */
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/node/master/private.h"
#include "core/node/worker/worker.h"
#include "storage/stores/run_folder.h"

#include <sys/resource.h>
#include <unistd.h>

enum { DEATHS_IN_A_ROW_LIMIT = 20, SPARE_DESCRIPTORS = 40 };

/* Nobody starts the worker again until a client asks anew. */
static void despair_of(struct member *member, const char *reason) {
    struct master *master = member->master;
    member->is_lent = false;
    master->crew_trouble = arena_copy_text(&master->arena, reason);
    if (master->wants_crew && !master->breakage) course_fail(master, reason);
    master_wake_by(master, 1);
}

static void on_worker_end(void *owner) {
    struct member *member = owner;
    struct master *master = member->master;
    crew_lose_link(member);
    member->is_alive = false;
    member->process = NULL;
    if (member->number == HOME_WORKER) master->home_worker = NULL;
    if (member->is_dismissed || master->is_closing || master->breakage) return;
    log_note("%s died", member->name);
    if (++member->deaths_in_a_row < DEATHS_IN_A_ROW_LIMIT) return;
    member->deaths_in_a_row = 0;
    despair_of(member, arena_format(&master->scratch,
                                    "worker %s keeps dying; darn logs shows what it printed",
                                    member->name));
}

static void on_worker_exit(void *owner, int status, int signal) {
    (void)status, (void)signal;
    on_worker_end(owner);
}

static void dismiss(struct member *member) {
    struct quit_order order = crew_quit_order(member->master);
    link_send(member->link, MESSAGE_QUIT, &order);
    member->is_dismissed = true;
    work_step(member->master, (struct sched_input){SCHED_WORKER_LEFT, .worker = member->number});
}

bool children_admit(struct master *master, struct link *link, const struct join *join) {
    if (join->epoch != master->standing.epoch || join->worker >= master->crew.count) return false;
    struct member *member = master->crew.items[join->worker];
    if (!member->is_alive || member->link || link_peer_pid(link) != member->pid) return false;
    crew_take_link(member, link);
    if (*join->obstacle) {
        member->has_joined = true;
        despair_of(member, join->obstacle);
        dismiss(member);
    } else {
        crew_take_join(member, join);
    }
    return true;
}

bool children_serve_at_home(struct master *master, struct link *link, struct chunk_name first) {
    return master->home_worker && worker_take_reader(master->home_worker, link, first);
}

static bool spawn(struct member *member, const struct worker_plan *worker, struct error *err) {
    struct arena *scratch = &member->master->scratch;
    struct telemetry_place place =
        telemetry_place_in(member->master->folder, member->name, scratch);
    const char *number = arena_format(scratch, "%u", worker->number);
    const char *epoch = arena_format(scratch, "%u", worker->epoch);
    const char *arguments[] = {
        "darn",     "node",       "worker", number, epoch, worker->folder, worker->master_address,
        place.node, place.folder, NULL};
    member->process =
        process_start_node(&member->master->loop, arguments, on_worker_exit, member, NULL, err);
    if (member->process) member->pid = process_pid(member->process);
    return member->process != NULL;
}

static bool start_at_home(struct master *master, const struct worker_plan *plan,
                          struct error *err) {
    master->home_worker = worker_start(&master->loop, plan, err);
    return master->home_worker != NULL;
}

/* Any node may be connected to every worker at once. One that could accept no more would leave
 * the others waiting for ever. */
static bool check_descriptors(const struct master *master, struct error *err) {
    uint32_t workers = master->standing.worker_count, needed = workers + SPARE_DESCRIPTORS;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= needed || master_has_guests(master)) return true;
    return error_set(
        err, "with %s a process needs %u open files, and may have %ju; run: ulimit -n %u",
        text_counted(workers, "worker").text, needed, (uintmax_t)limit.rlim_cur, needed);
}

static bool start(struct member *member, struct error *err) {
    struct master *master = member->master;
    const char *parent = master_path(master, RUN_FOLDER_WORKERS);
    struct worker_plan plan = {
        .number = member->number,
        .epoch = master->standing.epoch,
        .folder = arena_format(&master->scratch, "%s/%s", parent, member->name),
        .master_address = master_path(master, RUN_FOLDER_SOCKET),
        .reserve = pledges_reserve(master),
        .recorder = master->chronicle.recorder,
        .on_end = on_worker_end,
        .owner = member,
    };
    member->is_dismissed = false;
    member->pid = (uint32_t)getpid();
    member->is_alive = check_descriptors(master, err) && file_make_folder(parent, err) &&
                       (member->number == HOME_WORKER ? start_at_home(master, &plan, err)
                                                      : spawn(member, &plan, err));
    return member->is_alive;
}

static bool is_wanted(const struct member *member) {
    const struct master *master = member->master;
    return (master->wants_crew || member->is_lent) && !master->is_closing && !master->breakage;
}

static void start_if_missing(struct member *member) {
    struct master *master = member->master;
    struct error err;
    if (member->is_alive || (*master->standing.failure && !member->is_lent)) return;
    crew_raise_epoch(master);
    if (!master->breakage && !start(member, &err)) despair_of(member, err.message);
}

/* From the last, so that the home worker's setting up overlaps with theirs. */
void children_reconcile(struct master *master, uint32_t count) {
    for (uint32_t number = count + 1; number-- > 0;) {
        struct member *member = crew_member(master, number);
        if (is_wanted(member)) {
            start_if_missing(member);
        } else if (member_is_ready(member)) {
            dismiss(member);
        }
    }
}
