#include "core/client/start/cluster.h"

#include "core/base/interrupt.h"
#include "core/client/home.h"
#include "core/client/secrets.h"
#include "core/launch/errand.h"
#include "core/net/cluster_secret.h"

#include <limits.h>
#include <poll.h>
#include <sys/param.h>

enum { FIRST_SPACING_MS = 100, LONGEST_SPACING_MS = 5000 };

bool cluster_prepare(const struct cluster_request *request, const char *home, const char *folder,
                     struct error *err) {
    char *path = cluster_secret_path(NULL, home), real_path[PATH_MAX];
    bool ok = cluster_secret_create(NULL, home, err) &&
              (realpath(path, real_path) || error_set_errno(err, "cannot find %s", path));
    free(path);
    struct cluster_request kept = *request;
    kept.secret_path = real_path;
    return ok && cluster_request_save(folder, &kept, err);
}

static bool look_at(struct session *session, struct manager *manager, struct lease *job) {
    struct errand errand = {.manager = manager};
    LIST_PUSH_IN(&errand.arena, &errand.known, *job);
    errand_perform(&errand);
    LIST_EACH (lease, &errand.leases) {
        if (lease->id != job->id) continue;
        job->state = lease->state;
        job->reason = arena_copy_text(&session->arena, lease->reason);
    }
    bool ok = !errand.failure || error_set(&session->err, "cannot ask Slurm: %s", errand.failure);
    arena_free(&errand.arena);
    return ok &&
           (job->state != LEASE_ENDED || error_set(&session->err, "the master's %s", job->reason));
}

static bool await_master(struct session *session, struct manager *manager, struct lease *job) {
    struct arena *arena = &session->arena;
    const char *told = "";
    for (int spacing_ms = FIRST_SPACING_MS; !interrupt_is_requested();
         spacing_ms = MIN(spacing_ms * 3 / 2, LONGEST_SPACING_MS)) {
        if (!look_at(session, manager, job)) return false;
        if (job->state == LEASE_RUNNING &&
            cluster_file_read(manager->folder, CLUSTER_ADDRESS_FILE, arena)) {
            return true;
        }
        if (job->state == LEASE_PENDING && *job->reason && strcmp(job->reason, told) != 0) {
            told = job->reason;
            session_remark(session,
                           arena_format(arena, "the master is pending in Slurm: %s", told));
        }
        poll(NULL, 0, spacing_ms);
    }
    return error_set(&session->err, "interrupted");
}

static bool submit(struct session *session, struct manager *manager) {
    struct lease job = {.slot = MASTER_SLOT, .reason = ""};
    if (!manager->kind->ask(manager, job.slot, &session->arena, &job.id, &session->err)) {
        return error_prefix(&session->err, "Slurm did not take the master's job");
    }
    if (await_master(session, manager, &job)) return true;
    struct error ignored;
    manager->kind->give_back(manager, job.id, &session->arena, &ignored);
    return false;
}

bool cluster_submit_master(struct session *session) {
    const char *home;
    struct manager manager = {0};
    bool ok = home_open(&session->arena, &home, &session->err) &&
              manager_open(&manager, home_run_folder(home, session->run, &session->arena),
                           &session->err) &&
              submit(session, &manager);
    manager_close(&manager);
    return ok ? secrets_offer(session, NULL) : session_fail(session);
}
