/* Requests that start and stop work. */
#include "core/base/clock.h"
#include "core/node/master/private.h"

enum { PAUSE_PATIENCE_MS = 3000 };

void control_resume(struct master *master) {
    master->outage_streak = 0;
    keyring_waive(master);
    if (!master->standing.paused && !master->standing.in_outage && !*master->standing.failure)
        return;
    chronicle_note(master, "resume");
    master->standing.paused = master->standing.in_outage = false;
    master->standing.failure = master->standing.hold_reason = "";
    ledger_save_standing(master);
}

bool control_follow(struct client *client, const void *message, struct error *err) {
    (void)err;
    const struct follow_request *request = message;
    if (request->resume) control_resume(client->master);
    if (request->detach) client->master->is_detached = true;
    client->follows = true;
    return client_accept(client, "%s", "");
}

bool control_unfollow(struct client *client, const void *message, struct error *err) {
    (void)message, (void)err;
    client->follows = false;
    return client_accept(client, "%s", "");
}

bool control_leave(struct client *client, const void *message, struct error *err) {
    (void)message, (void)err;
    client->follows = false;
    inquiry_end(client);
    client_wait(client, WAITS_TO_LEAVE, 0, "");
    return true;
}

static bool check_not_over(const struct master *master, struct error *err) {
    return !course_is_over(master) ||
           error_set(err, "run %s is already %s", master->run.id, course_state(master));
}

bool control_pause(struct client *client, const void *message, struct error *err) {
    (void)message;
    struct master *master = client->master;
    if (!check_not_over(master, err)) return false;
    master->standing.paused = true;
    ledger_save_standing(master);
    work_enable(master, false);
    client_wait(client, WAITS_FOR_QUIET, PAUSE_PATIENCE_MS, "");
    return true;
}

bool control_cancel(struct client *client, const void *message, struct error *err) {
    (void)message;
    struct master *master = client->master;
    if (!check_not_over(master, err)) return false;
    bool is_in_doubt = master->standing.load_may_commit;
    bool is_stuck = *master->standing.failure || strcmp(course_state(master), STATE_HELD) == 0;
    if (is_in_doubt && !is_stuck) {
        return error_set(err,
                         "it is too late to cancel run %s, whose load has reached its commit; "
                         "'darn resume' follows it to the end",
                         master->run.id);
    }
    master->standing.cancelled = master->must_abandon_draft = true;
    master->standing.ended_ms = clock_wall_ms();
    ledger_save_standing(master);
    work_enable(master, false);
    work_stop_all(master, STOP_AT_ONCE);
    return client_accept(
        client, "%s",
        is_in_doubt ? "its load had reached its commit, so the table may hold its rows" : "");
}
