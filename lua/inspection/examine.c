#include "lua/inspection/examine.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "lua/host/call.h"
#include "lua/inspection/gather.h"
#include "lua/inspection/shape.h"
#include "lua/job/params.h"
#include "lua/journal/journal.h"
#include "lua/lookup/library.h"

#include <sys/time.h>

/* A version travels in one frame, also beside the largest list of items. */
enum { VERSION_LIMIT_BYTES = 64 << 20 };

struct examination {
    struct gatherer gatherer;
    struct secret_finder secret_finder;
    struct side_gatherer side_gatherer;
    struct settings settings; /* With the secrets found so far, so that they are masked. */
    const struct slice *rehearsal;
    struct buffer *items;
    struct buffer params;
    struct buffer first_miss;
    bool needs_second_load;
};

static struct host *volatile timed_host;

static void on_alarm(int signal_number) {
    (void)signal_number;
    if (timed_host) host_interrupt(timed_host, INTERRUPT_TIMEOUT);
}

/* 0 stops the timer. */
static void set_timer(struct host *host, uint64_t timeout_ms) {
    struct timeval delay = {(time_t)(timeout_ms / 1000), (suseconds_t)(timeout_ms % 1000 * 1000)};
    timed_host = host;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}

static const struct secret *find_secret(struct secret_finder *finder, const char *name) {
    struct examination *examination = CONTAINER_OF(finder, struct examination, secret_finder);
    struct secret_list *secrets = &examination->settings.secrets;
    struct arena *arena = examination->gatherer.arena;
    struct secret secret;
    if (secret_from_environment(name, arena, &secret)) LIST_PUSH_IN(arena, secrets, secret);
    return secrets_find(secrets, name);
}

/* Each load starts afresh, since the parameters may name other files. [-0, +0, m] */
static void gather_side_files(lua_State *L, struct examination *examination) {
    examination->side_gatherer = (struct side_gatherer){.arena = examination->gatherer.arena};
    lookup_gather(L, &examination->side_gatherer);
}

/* [-0, +0, v] */
static void describe(lua_State *L, struct examination *examination) {
    struct gatherer *gatherer = &examination->gatherer;
    gatherer->version->side_files = examination->side_gatherer.found;
    gather_named_modules(gatherer, L);
    shape_read(L, gatherer->arena, &gatherer->version->shape, examination->items);
}

static void load_without_params(lua_State *L, void *context) {
    struct examination *examination = context;
    gather_named_modules(&examination->gatherer, L);
    gather_side_files(L, examination);
    params_start_guessing(L, &examination->first_miss);
    job_run_file(L);
    bool has_missed = examination->first_miss.size > 0;
    examination->first_miss.size = 0; /* The load survived it, and the next will judge it. */
    job_check(L);
    lua_getfield(L, -1, "params");
    examination->needs_second_load = params_resolve(L, &examination->params) || has_missed;
    lua_pop(L, 1);
    if (!examination->needs_second_load) describe(L, examination);
}

static void load_with_params(lua_State *L, void *context) {
    gather_side_files(L, context);
    params_fill(L);
    job_run_file(L);
    job_check(L);
    describe(L, context);
}

static void explain(const struct halt *halt, struct buffer *first_miss, struct error *err) {
    error_format(err, "%.*s", (int)halt->message.size, halt->message.data);
    if (first_miss->size == 0) return;
    error_format(err, "%s (loading then failed at %s)", buffer_text(first_miss), err->message);
}

static bool load(struct examination *examination, call_body *body, struct error *err) {
    const struct settings *settings = &examination->settings;
    size_t heap_bytes = settings->memory_bytes ? settings->memory_bytes : SIZE_MAX;
    struct journal *journal = NULL;
    if (examination->rehearsal && !(journal = journal_rehearse(*examination->rehearsal, err))) {
        return false;
    }
    struct host *host = host_create(examination->gatherer.version, (struct job_part){.input = ""},
                                    settings, heap_bytes);
    host->finder = &examination->gatherer.finder;
    host->secret_finder = &examination->secret_finder;
    if (journal) journal_attach(journal, host);
    set_timer(host, settings->timeout_ms);
    bool is_loaded = call_once(host, SITE_LOAD, body, examination);
    set_timer(NULL, 0);
    if (!is_loaded) explain(host_halt(host), &examination->first_miss, err);
    host_free(host);
    if (journal) journal_free(journal);
    return is_loaded;
}

bool examine_check_size(const char *job, uint64_t bytes, struct error *err) {
    return bytes <= VERSION_LIMIT_BYTES ||
           error_set(err,
                     "%s: a job's code and parameters may take %s, and these take %s; give data as "
                     "input, or read it with darn.lookup",
                     job, text_bytes(VERSION_LIMIT_BYTES).text, text_bytes(bytes).text);
}

static bool check_version_size(const struct version *version, size_t params_bytes,
                               struct error *err) {
    uint64_t bytes = params_bytes;
    LIST_EACH (file, &version->files) bytes += file->text.size;
    return examine_check_size(version->files.items[0].name, bytes, err);
}

bool examine_job(struct version *version, const struct settings *settings,
                 const struct slice *rehearsal, struct arena *arena, struct buffer *items,
                 struct error *err) {
    struct examination examination = {.secret_finder = {find_secret},
                                      .settings = *settings,
                                      .rehearsal = rehearsal,
                                      .items = items};
    examination.settings.secrets = secrets_gather(version, &settings->secret_names, arena);
    LIST_EACH (secret, &settings->secrets)
        LIST_PUSH_IN(arena, &examination.settings.secrets, *secret);
    gather_init(&examination.gatherer, version, settings, arena);
    bool is_sound = load(&examination, load_without_params, err) &&
                    check_version_size(version, examination.params.size, err);
    if (is_sound) version->params.bytes = arena_copy(arena, buffer_slice(&examination.params));
    if (is_sound && examination.needs_second_load) {
        is_sound = load(&examination, load_with_params, err) &&
                   check_version_size(version, examination.params.size, err);
    }
    gather_sort(version);
    buffer_free(&examination.params);
    buffer_free(&examination.first_miss);
    return is_sound;
}
