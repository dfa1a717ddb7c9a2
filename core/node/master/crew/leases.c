#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/launch/bundle.h"
#include "core/net/cluster_secret.h"
#include "core/node/master/private.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    REVIEW_SPACING_MS = 50, /* So that the work for a message does not grow with the slots. */
    /* Surveys grow rarer while nothing changes. For YARN they are also the heartbeat. */
    FIRST_SPACING_MS = 100,
    WAITING_SPACING_MS = 5000,
    QUIET_SPACING_MS = 30000,
    OBSTACLE_MS = 60000,
    SUBMITTER_MS = 120000, /* NFS can hide a new file from the command that waits for it. */
};

static void replace_text(char **text, const char *replacement) {
    free(*text);
    *text = replacement ? memory_copy_text(replacement) : NULL;
}

void leases_obstruct(struct leases *leases, const char *reason) {
    replace_text(&leases->obstacle, reason);
    leases->obstacle_ms = clock_steady_ms() + OBSTACLE_MS;
}

void leases_survey_soon(struct leases *leases) {
    leases->survey_ms = leases->spacing_ms = 0;
}

static bool listen_for_nodes(struct master *master, struct error *err) {
    struct leases *leases = master->leases;
    struct manager *manager = &leases->manager;
    const struct cluster_request *request = &manager->request;
    if (!cluster_secret_create(request->secret_path, "", err)) return false;
    if (request->port) master->standing.port = request->port;
    const struct address *door = door_open(master, request->listen_host, err);
    if (!door) return false;
    struct address address = *door;
    snprintf(address.host, sizeof address.host, "%s", request->advertised_host);
    if (!*address.host) gethostname(address.host, sizeof address.host - 1);
    const char *text = address_format(&address, &master->arena);
    if (!file_replace(master_path(master, CLUSTER_ADDRESS_FILE), slice_of_text(text), err)) {
        door_close(master);
        return false;
    }
    leases->address = text;
    manager->endpoint = arena_copy_text(&master->arena, address_endpoint(&address).text);
    manager->route = strchr(text, '/') + 1;
    return true;
}

/* The cause of a failure may have been a module not loaded, or a variable not set. */
static bool renew_environment(struct manager *manager, struct error *err) {
    cluster_request_take_environment(&manager->request, &manager->arena);
    return cluster_request_save(manager->folder, &manager->request, err);
}

void leases_open(struct master *master) {
    if (master->breakage || !crew_is_managed(master->run.crew)) return;
    struct leases *leases = master->leases = memory_zeroed(1, sizeof *leases);
    struct error err;
    if (!manager_open(&leases->manager, master->folder, &err)) {
        master_break(master, &err);
        return;
    }
    if (*master->standing.failure && !renew_environment(&leases->manager, &err)) {
        log_note("%s", err.message);
    }
    if (!listen_for_nodes(master, &err)) log_note("%s", err.message);
    const char *claim = cluster_file_read(master->folder, CLUSTER_CLAIM_FILE, &master->scratch);
    leases->has_claim = claim != NULL;
    leases->has_surveyed = !claim;
    leases->is_stale = claim && strcmp(claim, leases->address ?: "") != 0;
    leases->was_over = course_is_over(master);
    leases->active_ms = clock_steady_ms();
    if (bundle_in_use(&master->scratch)) master->stays_until_ms = leases->active_ms + SUBMITTER_MS;
}

static const char *describe_waiting(struct master *master) {
    const struct leases *leases = master->leases;
    const char *name = leases->manager.kind->name, *reason = "";
    if (leases->errand.failure) {
        return arena_format(&master->scratch, "cannot ask %s: %s", name, leases->errand.failure);
    }
    uint64_t pending = 0;
    LIST_EACH (lease, &leases->errand.leases) {
        if (lease->state != LEASE_PENDING || lease->slot == MASTER_SLOT) continue;
        pending++;
        if (!*reason) reason = lease->reason;
    }
    if (!pending) return NULL;
    return arena_format(&master->scratch, "%s pending in %s%s%s",
                        text_counted(pending, "worker").text, name, *reason ? ": " : "", reason);
}

static void conclude_giving_all_back(struct master *master) {
    struct leases *leases = master->leases;
    const char *name = leases->manager.kind->name;
    slots_vacate_all(leases);
    leases->has_given_up = leases->errand.failure != NULL;
    if (leases->has_given_up) {
        log_note("cannot give the workers back to %s: %s", name, leases->errand.failure);
        return;
    }
    log_note("%s has everything back", name);
    unlink(master_path(master, CLUSTER_CLAIM_FILE));
    leases->has_claim = leases->is_stale = false;
    leases->has_surveyed = true;
}

/* A request that seemed to fail may have got through, so after a failure a survey comes first. */
static void on_errand_done(struct errand *errand) {
    struct master *master = errand->work.data;
    struct leases *leases = master->leases;
    leases->is_on_errand = false;
    leases->review_ms = 0;
    leases->spacing_ms = MAX(FIRST_SPACING_MS, leases->spacing_ms * 3 / 2);
    bool is_waiting = master->guests.joined < errand->known.count || errand->failure;
    leases->spacing_ms =
        MIN(leases->spacing_ms, is_waiting ? WAITING_SPACING_MS : QUIET_SPACING_MS);
    leases->survey_ms = clock_steady_ms() + leases->spacing_ms;
    if (errand->gives_all_back) {
        conclude_giving_all_back(master);
    } else {
        leases->has_surveyed = !errand->failure;
    }
    if (!master->breakage) {
        LIST_EACH (lease, &errand->leases) slots_take_lease(master, lease);
    }
    const char *note = describe_waiting(master), *name = leases->manager.kind->name;
    replace_text(&leases->note, note);
    if (errand->refusal) {
        const char *text =
            arena_format(&master->scratch, "%s gave no worker: %s", name, errand->refusal);
        log_lines("master", slice_of_text(text));
        leases_obstruct(leases, text);
    } else if (errand->failure && master->guests.joined == 0 && !slots_any_is_leased(leases)) {
        leases_obstruct(leases, note);
    }
}

/* The claim is stored first, so that whoever comes after a killed master knows to look. */
static bool stake_claim(struct master *master, struct error *err) {
    struct leases *leases = master->leases;
    if (leases->has_claim) return true;
    leases->has_claim =
        (leases->address || listen_for_nodes(master, err)) &&
        file_replace(master_path(master, CLUSTER_CLAIM_FILE), slice_of_text(leases->address), err);
    return leases->has_claim;
}

static void send_errand(struct master *master) {
    struct leases *leases = master->leases;
    struct errand *errand = &leases->errand;
    struct error err;
    if (!stake_claim(master, &err)) {
        leases_obstruct(leases, err.message);
        master_wake_by(master, leases->review_ms);
        return;
    }
    if (errand->wanted.count > 0) leases_survey_soon(leases);
    LIST_EACH (id, &leases->returned) LIST_PUSH_IN(&errand->arena, &errand->returned, *id);
    leases->returned.count = 0;
    LIST_EACH (slot, &leases->slots) {
        if (!slot->lease) continue;
        LIST_PUSH_IN(&errand->arena, &errand->known,
                     (struct lease){.id = slot->lease, .slot = slot->member->guest.slot});
    }
    errand->run_state = master->breakage ? STATE_FAILED : course_state(master);
    errand->manager = &leases->manager;
    errand->on_done = on_errand_done;
    errand->work.data = master;
    leases->is_on_errand = true;
    errand_start(&master->loop, errand);
}

static bool any_client_waits_for_workers(const struct master *master) {
    const struct client *client;
    TAILQ_FOREACH(client, &master->clients, among_clients) {
        if (client->inquiry || client_waits_for_worker(client)) return true;
    }
    return false;
}

static struct need weigh_need(struct master *master) {
    struct leases *leases = master->leases;
    struct need need = {.now_ms = clock_steady_ms(), .is_releasing = true};
    bool has_just_ended = course_is_over(master) && !leases->was_over;
    if (master->is_closing || has_just_ended) return need;
    need.has_work = master->is_working && sched_state(master->sched) == SCHED_UNFINISHED;
    need.has_askers = any_client_waits_for_workers(master);
    if (need.has_work || need.has_askers || sched_open_attempt_count(master->sched) > 0) {
        leases->active_ms = need.now_ms;
        need.is_releasing = false;
        return need;
    }
    bool has_stopped = course_is_over(master) || *master->standing.failure;
    uint64_t idle_ms = leases->active_ms + leases->manager.request.idle_ms;
    need.is_releasing = need.now_ms >= idle_ms || (has_stopped && !master->guests.any_is_lent);
    if (!need.is_releasing) master_wake_by(master, idle_ms);
    /* A master that is itself a job should not outstay its workers. */
    if (need.now_ms >= idle_ms && master->is_detached) master->stays_until_ms = idle_ms;
    return need;
}

/* With some workers the run goes on, and asks again later. With none it fails. */
static void weigh_obstacle(struct master *master, const struct need *need) {
    struct leases *leases = master->leases;
    bool is_final = !slots_any_is_leased(leases) && master->guests.joined == 0;
    if (is_final && need->has_work) course_fail(master, leases->obstacle);
    if (!is_final && need->now_ms < leases->obstacle_ms) {
        master_wake_by(master, leases->obstacle_ms);
        return;
    }
    replace_text(&leases->obstacle, NULL);
    LIST_EACH (slot, &leases->slots) slot->member->deaths_in_a_row = 0;
    master_wake_by(master, leases->review_ms);
}

static bool has_business(struct master *master, const struct need *need) {
    struct leases *leases = master->leases;
    struct errand *errand = &leases->errand;
    bool any_remains = !master->breakage && slots_review(master, need);
    leases->was_over = course_is_over(master);
    if (leases->obstacle && !master->breakage) weigh_obstacle(master, need);
    if (!need->is_releasing) leases->has_given_up = false;
    if (leases->has_given_up) return false;
    bool is_due = need->now_ms >= leases->survey_ms;
    errand->gives_all_back =
        leases->has_claim && ((need->is_releasing && !any_remains) || (leases->is_stale && is_due));
    if (errand->gives_all_back || errand->wanted.count > 0 || leases->returned.count > 0)
        return true;
    if (leases->has_claim && !is_due) master_wake_by(master, leases->survey_ms);
    return leases->has_claim && is_due;
}

void leases_advance(struct master *master) {
    struct leases *leases = master->leases;
    if (!leases) return;
    struct need need = {.now_ms = clock_steady_ms(), .is_releasing = true};
    if (!master->breakage) {
        slots_provide(master, master->run.settings.workers);
        need = weigh_need(master);
    }
    leases->is_idle = !need.has_work && !need.is_releasing;
    if (leases->is_on_errand) return;
    if (need.now_ms < leases->review_ms) {
        master_wake_by(master, leases->review_ms);
        return;
    }
    leases->review_ms = need.now_ms + REVIEW_SPACING_MS;
    arena_free(&leases->errand.arena);
    leases->errand = (struct errand){0};
    if (has_business(master, &need)) send_errand(master);
}

bool leases_need_master(const struct master *master) {
    const struct leases *leases = master->leases;
    if (!leases || master->breakage || course_is_over(master) || leases->has_given_up) return false;
    bool is_asking = leases->is_on_errand && leases->errand.wanted.count > 0;
    return is_asking || slots_any_is_leased(leases) || (!leases->has_surveyed && !leases->note);
}

bool leases_are_settled(const struct master *master) {
    const struct leases *leases = master->leases;
    return !leases || (!leases->is_on_errand && (!leases->has_claim || leases->has_given_up));
}

const char *leases_note(const struct master *master, struct arena *arena) {
    const struct leases *leases = master->leases;
    if (!leases) return "";
    if (!leases->is_idle || !slots_any_is_leased(leases))
        return leases->obstacle ?: leases->note ?: "";
    return arena_format(arena, "the workers go back to %s once the run has been idle for %s",
                        leases->manager.kind->name,
                        text_duration(leases->manager.request.idle_ms).text);
}

void leases_free(struct master *master) {
    struct leases *leases = master->leases;
    if (!leases) return;
    unlink(master_path(master, CLUSTER_ADDRESS_FILE));
    manager_close(&leases->manager);
    arena_free(&leases->errand.arena);
    LIST_FREE(&leases->slots);
    LIST_FREE(&leases->returned);
    free(leases->obstacle);
    free(leases->note);
    free(leases);
}
