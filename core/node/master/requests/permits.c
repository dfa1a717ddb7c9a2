/* The run's limit on HTTP requests. Every process asks here before it sends one, so the limit holds
 * however the work is spread, and a new one applies even in the middle of a record. */
#include "core/base/clock.h"
#include "core/node/master/private.h"

#include <math.h>

/* A turn is promised no further ahead than this, since the limit may change. */
enum { HORIZON_US = 1000000, ASK_AGAIN_US = 100000 };

struct permit permits_issue(struct master *master) {
    double rate = master->run.settings.http_rate;
    if (rate == 0) rate = master_version(master)->shape.http_rate;
    if (rate == 0 || isinf(rate)) return (struct permit){.is_granted = true, .is_unlimited = true};

    uint64_t now_us = clock_steady_ms() * 1000;
    double due_us = master->last_permit_us ? (double)master->last_permit_us + 1e6 / rate : 0;
    double wait_us = ceil(fmax(0, due_us - (double)now_us));
    if (wait_us > HORIZON_US) return (struct permit){.wait_us = ASK_AGAIN_US};
    master->last_permit_us = now_us + (uint64_t)wait_us;
    return (struct permit){.is_granted = true, .wait_us = (uint64_t)wait_us};
}

bool permits_answer(struct client *client, const void *request, struct error *err) {
    (void)request, (void)err;
    struct permit permit = permits_issue(client->master);
    client_reply(client, MESSAGE_PERMIT, &permit);
    return true;
}
