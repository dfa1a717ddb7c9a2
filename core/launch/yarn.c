/* Each lease is a container of one application, whose ApplicationMaster is the Java program in
 * yarn/. It runs here, as what YARN calls an unmanaged one, and Broker.java gives its protocol. */
#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/launch/manager.h"

#include <inttypes.h>
#include <sys/param.h>

#define SOURCES "core/launch/yarn/"

static bool write_sources(const char *folder, struct arena *arena, struct error *err) {
    if (!file_make_folder(folder, err)) return false;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!slice_starts_with(slice_of_text(file->path), slice_of_text(SOURCES))) continue;
        const char *path = arena_format(arena, "%s/%s", folder, file->path + strlen(SOURCES));
        if (!file_replace(path, (struct slice){file->data, file->size}, err)) return false;
    }
    return true;
}

/* A container's folder is on its node's disk, and YARN removes it. */
static const char *worker_command(const struct manager *manager, struct arena *arena) {
    struct buffer command = {0};
    manager_append_worker(manager, "./bundle", &command);
    const char *text =
        arena_format(arena, "%s --dir . --secret-file secret", buffer_text(&command));
    buffer_free(&command);
    return text;
}

static bool start_broker(struct manager *manager, struct arena *arena, struct error *err) {
    const struct cluster_request *request = &manager->request;
    const char *folder = arena_format(arena, "%s/" CLUSTER_FOLDER "/yarn", manager->folder);
    if (!manager_pack(manager, err) || !write_sources(folder, arena, err)) return false;
    const char *fixed[] = {
        "sh",
        arena_format(arena, "%s/start.sh", folder),
        arena_format(arena, "%s.classes", manager->bundle),
        arena_format(arena, "darn.folder=%s", folder),
        arena_format(arena, "darn.name=%s", request->name),
        arena_format(arena, "darn.bundle=%s", manager->bundle),
        arena_format(arena, "darn.secret-file=%s", request->secret_path),
        arena_format(arena, "darn.command=%s", worker_command(manager, arena)),
        arena_format(arena, "darn.queue=%s", request->queue),
        arena_format(arena, "darn.memory-mb=%" PRIu64, howmany(request->memory_bytes, 1 << 20)),
        arena_format(arena, "darn.seconds=%" PRIu64, howmany(request->time_ms, 1000)),
    };
    struct text_list words = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) LIST_PUSH_IN(arena, &words, fixed[i]);
    LIST_EACH (option, &request->options) LIST_PUSH_IN(arena, &words, *option);
    return tool_start(&manager->helper, &words, &request->environment, err);
}

static const char *with_line_ends(const char *text, struct arena *arena) {
    char *copy = (char *)arena_copy_text(arena, text);
    for (char *end = copy; (end = strchr(end, '\r'));) *end = '\n';
    return copy;
}

static struct lease read_lease(const char *text, struct arena *arena) {
    char *rest;
    struct lease lease = {.id = strtoull(text, &rest, 10)};
    lease.slot = (uint32_t)strtoul(rest, &rest, 10);
    lease.state = (enum lease_state)strtoul(rest, &rest, 10);
    lease.reason = with_line_ends(rest + (*rest == ' '), arena);
    return lease;
}

static bool order(struct manager *manager, const char *text, struct arena *arena,
                  struct lease_list *leases, struct error *err) {
    if (!manager->helper.pid && !start_broker(manager, arena, err)) return false;
    tool_tell(&manager->helper, text);
    *leases = (struct lease_list){0};
    for (const char *line; tool_hear(&manager->helper, arena, &line, err);) {
        const char *lease = text_after(line, "lease "), *failure = text_after(line, "failed ");
        if (lease) LIST_PUSH_IN(arena, leases, read_lease(lease, arena));
        if (failure) return error_set(err, "%s", with_line_ends(failure, arena));
        if (strcmp(line, "done") == 0) return true;
    }
    return false;
}

static bool ask(struct manager *manager, uint32_t slot, struct arena *arena, uint64_t *id,
                struct error *err) {
    struct lease_list leases;
    if (!order(manager, arena_format(arena, "ask %u\n", slot), arena, &leases, err)) return false;
    if (leases.count != 1) return error_set(err, "the ApplicationMaster named no request");
    *id = leases.items[0].id;
    return true;
}

static bool survey(struct manager *manager, struct arena *arena, struct lease_list *leases,
                   struct error *err) {
    return order(manager, "survey\n", arena, leases, err);
}

/* A node manager puts the end of a failed container's output into its diagnostics. */
static const char *last_words(struct manager *manager, const struct lease *lease,
                              struct arena *arena) {
    (void)manager, (void)arena;
    return *lease->reason ? lease->reason : "its container has ended";
}

static bool give_back(struct manager *manager, uint64_t id, struct arena *arena,
                      struct error *err) {
    const char *text = arena_format(arena, "release %" PRIu64 "\n", id);
    return order(manager, text, arena, &(struct lease_list){0}, err);
}

static bool give_all_back(struct manager *manager, const char *run_state, struct arena *arena,
                          struct error *err) {
    const char *text = arena_format(arena, "finish %s\n", run_state);
    bool ok = order(manager, text, arena, &(struct lease_list){0}, err);
    tool_stop(&manager->helper);
    return ok;
}

const struct manager_kind YARN_MANAGER = {"YARN",     ask,       survey,
                                          last_words, give_back, give_all_back};
