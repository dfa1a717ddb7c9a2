/* Requests that only look. */
#include "core/node/master/private.h"
#include "debugger/events/incidents.h"
#include "debugger/events/listing.h"
#include "storage/stores/run_folder.h"

#include <fcntl.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20 };

bool answer_status(struct client *client, const void *message, struct error *err) {
    (void)err;
    const struct status_request *request = message;
    client_wait(client, WAITS_FOR_CHANGE, request->wait_ms, request->state);
    return true;
}

bool answer_run(struct client *client, const void *message, struct error *err) {
    (void)message, (void)err;
    const struct master *master = client->master;
    struct run_description description = {master->run, master->input.plan.files};
    link_send(client->link, MESSAGE_RUN, &description);
    return true;
}

bool answer_events(struct client *client, const void *message, struct error *err) {
    struct run_view view = ledger_view(client->master);
    struct events_reply reply = {0};
    if (!listing_of_events(&view, message, &client->master->scratch, &reply.events, err)) {
        return false;
    }
    link_send(client->link, MESSAGE_EVENTS, &reply);
    return true;
}

bool answer_incidents(struct client *client, const void *message, struct error *err) {
    struct run_view view = ledger_view(client->master);
    struct incidents_reply reply;
    if (!incidents_of_event(&view, message, &client->master->scratch, &reply, err)) return false;
    link_send(client->link, MESSAGE_INCIDENTS, &reply);
    return true;
}

bool answer_version(struct client *client, const void *message, struct error *err) {
    const struct version_list *versions = &client->master->versions;
    uint32_t number = ((const struct version_request *)message)->number ?: versions->count;
    if (number > versions->count) {
        return error_set(err, "this run has no v%u; its newest is v%zu", number, versions->count);
    }
    link_send(client->link, MESSAGE_VERSION, &versions->items[number - 1]);
    return true;
}

bool answer_read(struct client *client, const void *message, struct error *err) {
    const struct read_request *request = message;
    struct master *master = client->master;
    bool is_result = request->file == RUN_FILE_RESULT;
    if (is_result && !master->standing.published) {
        return error_set(err,
                         "the run has begun again, so its result is not whole; run: darn wait");
    }
    const char *path = master_path(master, is_result ? RUN_FOLDER_RESULT : RUN_FOLDER_LOG);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return error_set_errno(err, "cannot read %s", path);
    char *bytes = arena_allocate(&master->scratch, READ_BYTES);
    ssize_t count = pread(descriptor, bytes, READ_BYTES, (off_t)request->offset);
    if (count < 0) error_format_errno(err, "cannot read %s", path);
    close(descriptor);
    if (count < 0) return false;
    link_send(client->link, MESSAGE_BYTES, &(struct read_reply){{bytes, (size_t)count}});
    return true;
}
