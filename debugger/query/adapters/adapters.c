#include "debugger/query/adapters/adapters.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "debugger/query/adapters/scan.h"

static const struct adapter_kind *const KINDS[] = {
    &CSV_ADAPTER,   &JSONL_ADAPTER,  &LOG_ADAPTER,    &LUA_ADAPTER,
    &REGEX_ADAPTER, &STRACE_ADAPTER, &SYSLOG_ADAPTER, &XTRACE_ADAPTER,
};

struct adapters {
    struct row_source source;
    struct arena arena;
    const struct program *program;
    bool is_standing;
    struct log_folder_list folders;
    struct adapter_list list; /* Those whose rows the program uses. */
};

static const struct adapter_kind *find_kind(const char *name, struct error *err) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (strcmp(name, KINDS[i]->name) == 0) return KINDS[i];
    }
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) buffer_format(&names, " \"%s\"", KINDS[i]->name);
    error_format(err, "there is no adapter \"%s\"; choose among%s", name, buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

static bool check_detail(const struct adapter_kind *kind, const char *detail, struct error *err) {
    if (detail && !kind->detail)
        return error_set(err, "a \"%s\" adapter takes no fourth argument; remove it", kind->name);
    return detail || !kind->needs_detail ||
           error_set(err, "a \"%s\" adapter needs %s; give it after the glob", kind->name,
                     kind->detail);
}

static bool find_relations(const struct program *program, struct adapter *adapter,
                           const struct relation *named, struct error *err) {
    adapter->relations[0] = named;
    if (adapter->kind != &XTRACE_ADAPTER) return true;
    adapter->relations[0] = program_find_relation(program, "TraceTask");
    adapter->relations[1] = program_find_relation(program, "TraceEdge");
    return adapter_fills(adapter, named) ||
           error_set(err, "an \"xtrace\" adapter fills TraceTask and TraceEdge; name one of them");
}

static bool add(struct adapters *adapters, const struct adapter_directive *directive,
                struct error *err) {
    struct adapter *adapter = arena_zeroed(&adapters->arena, 1, sizeof *adapter);
    const struct adapter_kind *kind = adapter->kind = find_kind(directive->kind, err);
    if (!kind || !check_detail(kind, directive->detail, err) ||
        !log_folders_check_glob(directive->glob, err) ||
        !find_relations(adapters->program, adapter, directive->relation, err)) {
        return false;
    }
    struct decoder *trial = decoder_open(kind, directive->detail, directive->relation, NULL, err);
    if (!trial) return false;
    adapter->detail = directive->detail;
    adapter->shape = (struct input_shape){.name = "", .kind = kind->input};
    if (kind->shape) kind->shape(trial, &adapters->arena, &adapter->shape);
    decoder_close(trial);
    enum following standing = directive->relation->builtin ? FOLLOW_WHOLE : FOLLOW_NEWS;
    adapter->snapshot = (struct log_snapshot){
        .folders = &adapters->folders,
        .glob = directive->glob,
        .shape = &adapter->shape,
        .following = adapters->is_standing ? standing : FOLLOW_NOTHING,
    };
    if (relation_is_used(adapter->relations[0]) ||
        (adapter->relations[1] && relation_is_used(adapter->relations[1])))
        LIST_PUSH_IN(&adapters->arena, &adapters->list, adapter);
    return true;
}

static bool add_all(struct adapters *adapters, struct error *err) {
    const struct program *program = adapters->program;
    struct adapter_directive plain_logs = {
        .relation = program_find_relation(program, "Log"), .kind = LOG_ADAPTER.name, .glob = "*"};
    bool fills_log = false;
    LIST_EACH (directive, &program->adapters) {
        fills_log |= directive->relation == plain_logs.relation;
        struct error cause;
        if (!add(adapters, directive, &cause))
            return program_error(program, directive->position, err, "%s", cause.message);
    }
    return fills_log || add(adapters, &plain_logs, err);
}

static enum row_supply supply(struct row_source *source, const struct relation *relation) {
    const struct adapters *adapters = CONTAINER_OF(source, struct adapters, source);
    size_t count = 0;
    LIST_EACH (adapter, &adapters->list) count += adapter_fills(*adapter, relation);
    if (count == 0 || adapters->folders.count == 0) return ROW_SUPPLY_NONE;
    bool has_places = relation_find_column(relation, slice_of_text("file")) != NO_COLUMN &&
                      relation_find_column(relation, slice_of_text("line")) != NO_COLUMN;
    /* A record is a row of its own, whether or not the fields that tell it apart are declared. */
    if (!has_places && !relation->builtin) return ROW_SUPPLY_DISTINCT;
    return count == 1 && has_places ? ROW_SUPPLY_DISTINCT : ROW_SUPPLY_REPEATING;
}

static struct row_scan *open_scan(struct row_source *source, const struct scan_request *request) {
    return adapter_scan_open(&CONTAINER_OF(source, struct adapters, source)->list, request);
}

struct adapters *adapters_open(const struct program *program, const struct text_list *folders,
                               bool is_standing, struct error *err) {
    struct adapters *adapters = memory_zeroed(1, sizeof *adapters);
    adapters->source = (struct row_source){.supply = supply, .open = open_scan};
    adapters->program = program;
    adapters->is_standing = is_standing;
    if (log_folders_resolve(folders, &adapters->arena, &adapters->folders, err) &&
        add_all(adapters, err)) {
        return adapters;
    }
    adapters_close(adapters);
    return NULL;
}

void adapters_close(struct adapters *adapters) {
    if (!adapters) return;
    LIST_EACH (adapter, &adapters->list) log_snapshot_free(&(*adapter)->snapshot);
    arena_free(&adapters->arena);
    free(adapters);
}

bool adapters_check(const struct program *program, struct error *err) {
    struct adapters *adapters = adapters_open(program, &(struct text_list){0}, false, err);
    bool ok = adapters != NULL;
    adapters_close(adapters);
    return ok;
}

struct row_source *adapters_source(struct adapters *adapters) {
    return &adapters->source;
}

bool adapters_begin_round(struct adapters *adapters, struct error *err) {
    LIST_EACH (adapter, &adapters->list) {
        (*adapter)->bytes_read = 0;
        if (!log_snapshot_take(&(*adapter)->snapshot, err)) return false;
    }
    return true;
}

static void note(struct adapter_tally *tally, struct arena *arena, const char *place,
                 const char *link, const char *text) {
    if (!text || tally->notes.count == ADAPTER_NOTE_LIMIT) return;
    struct buffer line = {0};
    text_append_printable(&line, slice_of_text(place), false);
    buffer_append_text(&line, link);
    text_append_printable(&line, slice_of_text(text), false);
    LIST_PUSH_IN(arena, &tally->notes, arena_copy(arena, buffer_slice(&line)).data);
    buffer_free(&line);
}

struct adapter_tally adapters_tally(const struct adapters *adapters, struct arena *arena) {
    struct adapter_tally tally = {0};
    LIST_EACH (adapter, &adapters->list) {
        const struct log_snapshot *snapshot = &(*adapter)->snapshot;
        tally.bytes_read += (*adapter)->bytes_read;
        if (snapshot->files.count == 0 && adapters->folders.count > 0)
            note(&tally, arena, snapshot->glob, ": ", "no file in the log folders matches");
        LIST_EACH (each, &snapshot->files) {
            const struct log_file *file = *each;
            tally.bad_records += file->bad_records;
            tally.bad_files += file->found.failure != NULL;
            note(&tally, arena, file->found.name, ": ", file->found.failure);
            note(&tally, arena, file->found.name, ": ", file->remark);
            note(&tally, arena, file->found.name, ":", file->first_flaw);
        }
    }
    return tally;
}
