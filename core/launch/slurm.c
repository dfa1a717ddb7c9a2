/* Each lease is a batch job named RUN-wSLOT. Jobs find the bundle and the secret in the run's home,
 * which the nodes share. Users' options go to sbatch as arguments, and never into the script. */
#include "core/base/memory.h"
#include "core/launch/manager.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

static const char *slot_name(uint32_t slot, struct arena *arena) {
    return slot == MASTER_SLOT ? "master" : arena_format(arena, "w%u", slot);
}

static const char *log_path(const struct manager *manager, uint32_t slot, struct arena *arena) {
    return arena_format(arena, "%s/" CLUSTER_FOLDER "/%s.log", manager->folder,
                        slot_name(slot, arena));
}

/* The trap keeps the shell alive to clean up when Slurm signals all of the job's processes. */
static void append_worker(const struct manager *manager, uint32_t slot, struct buffer *script) {
    buffer_format(script, "slot=%u\ntrap : TERM INT\nfolder=$(mktemp -d -p", slot);
    if (*manager->request.node_folder) {
        manager_append_word(script, manager->request.node_folder);
    } else {
        buffer_append_text(script, " \"${SLURM_TMPDIR:-${TMPDIR:-/tmp}}\"");
    }
    buffer_append_text(script, " darn-XXXXXXXX) || exit\n");
    manager_append_worker(manager, manager->bundle, script);
    buffer_append_text(script, " --dir \"$folder\" --secret-file");
    manager_append_word(script, manager->request.secret_path);
    buffer_append_text(script, "\nstatus=$?\nrm -rf \"$folder\"\nexit $status\n");
}

/* The script opens its own log, since sbatch would read % and \ in the path as patterns. */
static const char *write_script(const struct manager *manager, uint32_t slot, struct arena *arena) {
    struct buffer script = {0};
    buffer_append_text(&script, "#!/bin/sh\nexec >");
    manager_append_word(&script, log_path(manager, slot, arena));
    buffer_append_text(&script, " 2>&1\n");
    if (slot == MASTER_SLOT) {
        buffer_append_text(&script, "exec");
        manager_append_darn(manager->bundle, &script);
        buffer_append_text(&script, " node master-job");
        manager_append_word(&script, manager->folder);
        buffer_append_byte(&script, '\n');
    } else {
        append_worker(manager, slot, &script);
    }
    const char *text = arena_copy_text(arena, buffer_text(&script));
    buffer_free(&script);
    return text;
}

/* Of two options that clash the later wins, so the user's go between defaults and essentials. */
static struct text_list sbatch_words(const struct cluster_request *request, uint32_t slot,
                                     struct arena *arena) {
    struct text_list words = {0};
    const char *defaults[] = {
        "sbatch",
        "--nodes=1",
        "--ntasks=1",
        *request->queue ? arena_format(arena, "--partition=%s", request->queue) : NULL,
        *request->account ? arena_format(arena, "--account=%s", request->account) : NULL,
        request->memory_bytes
            ? arena_format(arena, "--mem=%" PRIu64 "M", howmany(request->memory_bytes, 1 << 20))
            : NULL,
        request->time_ms ? arena_format(arena, "--time=%" PRIu64, howmany(request->time_ms, 60000))
                         : NULL,
    };
    const char *essentials[] = {
        "--parsable",
        "--no-requeue",
        "--chdir=/",
        "--output=/dev/null",
        arena_format(arena, "--job-name=%s-%s", request->name, slot_name(slot, arena)),
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (defaults[i]) LIST_PUSH_IN(arena, &words, defaults[i]);
    }
    LIST_EACH (option, &request->options) LIST_PUSH_IN(arena, &words, *option);
    for (size_t i = 0; i < COUNT_OF(essentials); i++) LIST_PUSH_IN(arena, &words, essentials[i]);
    return words;
}

static bool ask(struct manager *manager, uint32_t slot, struct arena *arena, uint64_t *id,
                struct error *err) {
    if (!manager_pack(manager, err)) return false;
    unlink(log_path(manager, slot, arena));
    struct text_list words = sbatch_words(&manager->request, slot, arena);
    struct slice output;
    if (!tool_run(&words, &manager->request.environment, write_script(manager, slot, arena), arena,
                  &output, err)) {
        return false;
    }
    /* A site's wrapper may print a banner first. */
    struct slice line = {"", 0};
    while (output.size > 0) line = slice_take_line(&output);
    *id = strtoull(line.data, NULL, 10);
    return *id || error_set(err, "sbatch named no job: %s", line.data);
}

static enum lease_state state_of(const char *name) {
    static const char *ENDED[] = {"COMPLETING", "COMPLETED", "CANCELLED",    "FAILED",
                                  "TIMEOUT",    "NODE_FAIL", "PREEMPTED",    "BOOT_FAIL",
                                  "DEADLINE",   "REVOKED",   "OUT_OF_MEMORY"};
    if (text_list_has(&(struct text_list){ENDED, COUNT_OF(ENDED), 0}, name)) return LEASE_ENDED;
    return strcmp(name, "RUNNING") == 0 ? LEASE_RUNNING : LEASE_PENDING;
}

/* Reads NAME|ID|STATE|REASON, and changes it. False if the job is not the run's. */
static bool read_job(char *line, const char *run, struct arena *arena, struct lease *lease) {
    const char *name = strsep(&line, "|"), *id = strsep(&line, "|"), *state = strsep(&line, "|");
    size_t length = strlen(run);
    if (!line || strncmp(name, run, length) != 0 || name[length] != '-') return false;
    name += length + 1;
    *lease = (struct lease){strtoull(id, NULL, 10),
                            *name == 'w' ? (uint32_t)strtoul(name + 1, NULL, 10) : MASTER_SLOT,
                            state_of(state), strcmp(line, "None") == 0 ? "" : line};
    if (lease->state == LEASE_ENDED) lease->reason = arena_format(arena, "is %s", state);
    return true;
}

static bool survey(struct manager *manager, struct arena *arena, struct lease_list *leases,
                   struct error *err) {
    const char *words[] = {
        "squeue",       "--noheader",           "--all",
        "--states=all", "--format=%j|%A|%T|%r", arena_format(arena, "--user=%u", getuid())};
    struct slice output;
    if (!tool_run(&(struct text_list){words, COUNT_OF(words), 0}, &manager->request.environment, "",
                  arena, &output, err)) {
        return false;
    }
    *leases = (struct lease_list){0};
    while (output.size > 0) {
        char *line = (char *)arena_copy(arena, slice_take_line(&output)).data;
        struct lease lease;
        if (read_job(line, manager->request.name, arena, &lease))
            LIST_PUSH_IN(arena, leases, lease);
    }
    return true;
}

static const char *last_words(struct manager *manager, const struct lease *lease,
                              struct arena *arena) {
    const char *fate = arena_format(arena, "job %" PRIu64 " %s", lease->id,
                                    *lease->reason ? lease->reason : "has ended");
    int log = open(log_path(manager, lease->slot, arena), O_RDONLY | O_CLOEXEC);
    if (log < 0) {
        return arena_format(arena,
                            "%s and left no log; if its node cannot see %s, set DARN_HOME to a "
                            "shared folder",
                            fate, manager->folder);
    }
    const char *printed = tool_last_words(log, arena);
    close(log);
    return *printed ? arena_format(arena, "%s, and printed:\n%s", fate, printed) : fate;
}

static bool cancel(struct manager *manager, const struct lease_list *leases, struct arena *arena,
                   struct error *err) {
    struct text_list words = {0};
    LIST_PUSH_IN(arena, &words, "scancel");
    LIST_PUSH_IN(arena, &words, "--quiet");
    LIST_EACH (lease, leases)
        LIST_PUSH_IN(arena, &words, arena_format(arena, "%" PRIu64, lease->id));
    return leases->count == 0 ||
           tool_run(&words, &manager->request.environment, "", arena, &(struct slice){0}, err);
}

static bool give_back(struct manager *manager, uint64_t id, struct arena *arena,
                      struct error *err) {
    return cancel(manager, &(struct lease_list){&(struct lease){.id = id}, 1, 1}, arena, err);
}

static bool give_all_back(struct manager *manager, const char *run_state, struct arena *arena,
                          struct error *err) {
    (void)run_state;
    struct lease_list leases, live = {0};
    if (!survey(manager, arena, &leases, err)) return false;
    LIST_EACH (lease, &leases) {
        if (lease->state == LEASE_ENDED || lease->slot == MASTER_SLOT) continue;
        LIST_PUSH_IN(arena, &live, *lease);
    }
    return cancel(manager, &live, arena, err);
}

const struct manager_kind SLURM_MANAGER = {"Slurm",    ask,       survey,
                                           last_words, give_back, give_all_back};
