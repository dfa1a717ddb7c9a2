#include "tests/unit/journal_rig.h"

struct journal_rig journal_rig;

static bool (*rig_next_record)(struct driver *driver, struct record *record);

static bool next_record(struct driver *driver, struct record *record) {
    uint64_t scope = journal_rig.first_scope + rig.records_taken;
    if (!rig_next_record(driver, record)) return false;
    if (journal_rig.journal) journal_enter(journal_rig.journal, scope);
    return true;
}

void journal_rig_open(void) {
    rig_open();
    scratch_enter();
    rig_next_record = rig.driver.next_record;
    rig.driver.next_record = next_record;
}

void journal_rig_close(void) {
    rig_close();
    journal_free(journal_rig.journal);
}

void add_secret(const char *name, const char *value) {
    LIST_PUSH_IN(&rig.arena, &journal_rig.secrets, (struct secret){name, slice_of_text(value)});
}

void use_map(const char *statements) {
    static const char HELPERS[] =
        "local kept, send = {} "
        "local function show(...) local all = table.pack(...) "
        "  for i = 1, all.n do all[i] = io.type(all[i]) or tostring(all[i]) end "
        "  send(table.concat(all, ' ')) end "
        "local function slurp(path) local f <close> = assert(io.open(path)) return f:read('a') end "
        "local function spill(path, text, mode) "
        "  local f <close> = assert(io.open(path, mode or 'w')) f:write(text) end ";
    const char *error = rig_inspect(arena_format(
        &rig.arena, "%s function job.map(line, emit) send = emit %s\nend", HELPERS, statements));
    cr_assert_null(error, "%s", error);
}

static void start(struct journal *journal, struct secret_list secrets) {
    host_free(rig.host);
    journal_free(journal_rig.journal);
    journal_rig.journal = journal;
    journal_rig.first_scope = 0;
    rig.settings.secrets = secrets;
    rig.host = host_create(&rig.version, (struct job_part){.input = ""}, &rig.settings,
                           rig.settings.memory_bytes);
    if (journal) journal_attach(journal, rig.host);
    cr_assert(host_start(rig.host), "%s", host_halt(rig.host)->message.data);
}

void start_recording(void) {
    start(journal_record(&journal_rig.secrets), journal_rig.secrets);
}

void start_replay(void) {
    struct error err;
    struct journal *journal = journal_replay(journal_rig.recorded, journal_rig.oracle, &err);
    expect_success(journal, &err);
    start(journal, (struct secret_list){0});
}

void start_rehearsal(void) {
    struct error err;
    struct journal *journal = journal_rehearse(journal_rig.recorded, &err);
    expect_success(journal, &err);
    start(journal, journal_rig.secrets);
}

const char *run_unjournalled(const char *lines) {
    start(NULL, journal_rig.secrets);
    return rig_map(lines);
}

const char *record(const char *lines) {
    start_recording();
    const char *output = rig_map(lines);
    cr_assert_eq(rig.halts.count, 0, "%s", rig_message(0));
    journal_enter(journal_rig.journal, JOURNAL_SCOPE_END);
    journal_rig.recorded = arena_copy(&rig.arena, journal_bytes(journal_rig.journal));
    return output;
}

const char *replay_from(uint64_t scope, const char *lines) {
    start_replay();
    journal_rig.first_scope = scope;
    return rig_map(lines);
}

const char *replay(const char *lines) {
    return replay_from(0, lines);
}

const char *rehearse(const char *lines) {
    start_rehearsal();
    return rig_map(lines);
}

const char *take_effects(void) {
    struct buffer effects = {0};
    journal_take_effects(journal_rig.journal, &effects);
    const char *text = arena_copy(&rig.arena, buffer_slice(&effects)).data;
    buffer_free(&effects);
    return text;
}

void expect_lack(const char *words) {
    cr_assert_eq(rig.halts.count, 1);
    cr_assert_eq(rig.halts.items[0].kind, HALT_UNJOURNALLED, "%s", rig_message(0));
    expect_in(rig_message(0), words);
}
