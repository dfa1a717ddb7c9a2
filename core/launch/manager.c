#include "core/launch/manager.h"

#include "core/launch/attach.h"
#include "core/launch/bundle.h"

#include <poll.h>
#include <unistd.h>

enum { UNLOCK_TRIES = 100, UNLOCK_SPACING_MS = 20 };

bool manager_open(struct manager *manager, const char *folder, struct error *err) {
    *manager = (struct manager){.folder = folder, .endpoint = "", .route = ""};
    if (!cluster_request_load(folder, &manager->arena, &manager->request, err)) return false;
    manager->kind = manager->request.crew == CREW_YARN ? &YARN_MANAGER : &SLURM_MANAGER;
    return true;
}

void manager_close(struct manager *manager) {
    tool_stop(&manager->helper);
    arena_free(&manager->arena);
}

static void await_unlocked(const char *folder) {
    struct error ignored;
    for (int lock, tries = 0; tries < UNLOCK_TRIES; tries++, poll(NULL, 0, UNLOCK_SPACING_MS)) {
        if (run_folder_lock(folder, &lock, &ignored) != LOCK_TAKEN) continue;
        close(lock);
        return;
    }
}

void manager_end_idle_run(const char *folder) {
    struct arena arena = {0};
    struct run_status status;
    struct attachment visit;
    struct error ignored;
    if (run_folder_read_summary(folder, &arena, &status, &ignored) &&
        (strcmp(status.crew, crew_kind_name(CREW_POOL)) == 0 ||
         cluster_file_read(folder, CLUSTER_CLAIM_FILE, &arena)) &&
        strcmp(status.state, STATE_RUNNING) != 0 && attach_to_run(folder, &visit, &ignored)) {
        if (channel_send(visit.channel, MESSAGE_CANCEL, NULL, &ignored)) {
            channel_receive(visit.channel, &(struct frame){0}, &ignored);
        }
        attach_leave(&visit);
        await_unlocked(folder);
    }
    arena_free(&arena);
}

bool manager_release_run(const char *folder, struct error *err) {
    struct arena arena = {0};
    struct manager manager = {0};
    bool ok = !cluster_file_read(folder, CLUSTER_CLAIM_FILE, &arena) ||
              (manager_open(&manager, folder, err) &&
               (manager.kind->give_all_back(&manager, STATE_CANCELLED, &arena, err) ||
                error_prefix(err, "cannot give the workers back to %s", manager.kind->name)));
    manager_close(&manager);
    arena_free(&arena);
    return ok;
}

bool manager_pack(struct manager *manager, struct error *err) {
    const char *bundle = manager->bundle;
    if (!bundle && !bundle_provide(manager->folder, &manager->arena, &bundle, err)) return false;
    manager->bundle = bundle;
    return true;
}

void manager_append_word(struct buffer *out, const char *text) {
    buffer_append_text(out, " '");
    for (; *text; text++) {
        if (*text == '\'') {
            buffer_append_text(out, "'\\''");
        } else {
            buffer_append_byte(out, *text);
        }
    }
    buffer_append_byte(out, '\'');
}

void manager_append_darn(const char *bundle, struct buffer *out) {
    struct arena arena = {0};
    struct text_list words = {0};
    bundle_add_command(bundle, &arena, &words);
    LIST_EACH (word, &words) manager_append_word(out, *word);
    arena_free(&arena);
}

void manager_append_worker(const struct manager *manager, const char *bundle, struct buffer *out) {
    manager_append_darn(bundle, out);
    buffer_append_text(out, " worker --name \"w$slot\" --master");
    manager_append_word(out, manager->endpoint);
    buffer_append_text(out, " --run");
    manager_append_word(out, manager->route);
}
