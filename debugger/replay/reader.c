#include "debugger/replay/reader.h"

#include "debugger/events/portrait.h"

bool leg_reader_open(struct leg_reader *reader, struct remote *remote, const struct leg *leg,
                     uint64_t first_shown, bool has_lead_in, struct error *err) {
    *reader = (struct leg_reader){
        .remote = remote,
        .leg = leg,
        .has_lead_in = has_lead_in,
        .first_shown = first_shown,
        .next_ordinal = first_shown,
        .due = leg->marks,
    };
    const struct incident *incident = &leg->origin->incident;
    struct task_request request = {incident->phase, incident->split, 0, incident->version};
    if (has_lead_in || !leg->origin->has_record) request.batch = leg->batch;
    if (has_lead_in) reader->next_ordinal = leg->batch ? 0 : leg->begin;
    return remote_ask(remote, MESSAGE_GET_TASK, &request, MESSAGE_TASK, &reader->arena,
                      &reader->task, err);
}

void leg_reader_close(struct leg_reader *reader) {
    if (reader->source) reader->source->close(reader->source);
    arena_free(&reader->arena);
    *reader = (struct leg_reader){0};
}

/* A task that retries holds scattered records, so it can be searched only by reading on. */
static enum source_outcome read_source(struct leg_reader *reader, struct source_record *record,
                                       struct error *err) {
    uint64_t gap = reader->task.is_retry ? 0 : reader->next_ordinal - reader->source_ordinal;
    if (!reader->source) {
        reader->source = remote_source(reader->remote, &reader->task);
        if (reader->task.is_retry) gap = reader->leg->begin;
    }
    if (gap > 0 && !reader->source->skip(reader->source, gap, err)) return SOURCE_FAILED;
    enum source_outcome outcome;
    do {
        uint64_t filtered;
        outcome = reader->source->next(reader->source, UINT64_MAX, record, &filtered, err);
    } while (outcome == SOURCE_RECORD && record->ordinal < reader->next_ordinal);
    if (outcome == SOURCE_RECORD) reader->source_ordinal = record->ordinal + 1;
    return outcome;
}

/* The next mark that has a record, or NULL. */
static const struct mark *find_due(struct leg_reader *reader) {
    for (; reader->due != reader->leg->marks_end; reader->due++) {
        const struct mark *due = reader->due;
        if (due->has_record && due->record.ordinal >= reader->next_ordinal) return due;
    }
    return NULL;
}

enum source_outcome leg_reader_next(struct leg_reader *reader, struct cue *cue, struct error *err) {
    const struct leg *leg = reader->leg;
    const struct mark *due = find_due(reader);
    if (!due && !leg->shows_all) return SOURCE_END;
    if (due && !leg->shows_all && !reader->has_lead_in) reader->next_ordinal = due->record.ordinal;
    if (reader->next_ordinal >= leg->end || reader->next_ordinal == JOURNAL_SCOPE_END) {
        return SOURCE_END;
    }

    bool has_copy = due && phase_kind(reader->task.phase) == PHASE_MAP;
    *cue = (struct cue){.source.ordinal = reader->next_ordinal};
    if (!has_copy || due->record.ordinal != reader->next_ordinal) {
        enum source_outcome outcome = read_source(reader, &cue->source, err);
        if (outcome != SOURCE_RECORD) return outcome;
    }
    uint64_t ordinal = cue->source.ordinal;
    if (ordinal >= leg->end) return SOURCE_END;
    reader->next_ordinal = ordinal + 1;

    bool is_marked = due && due->record.ordinal == ordinal;
    cue->is_lead_in = ordinal < reader->first_shown || !(is_marked || leg->shows_all);
    if (!is_marked) return SOURCE_RECORD;
    if (has_copy) cue->source = source_record_of_parked(&reader->task, &due->record);
    cue->marks = due;
    find_due(reader);
    cue->marks_end = reader->due;
    return SOURCE_RECORD;
}

/* A task counts lines from the start of its own part of a file, but the master numbers a mark's. */
static uint64_t line_number(const struct leg_reader *reader, const struct place *place) {
    const struct mark *origin = reader->leg->origin;
    bool counts_from_top =
        reader->task.part.part == 0 || reader->task.files.items->kind == INPUT_CSV;
    if (counts_from_top) return place->line + 1;
    uint64_t known = origin->has_record ? origin->incident.shown.line : 0;
    return known ? known + place->line - origin->record.place.line : 0;
}

struct event_record leg_reader_describe(const struct leg_reader *reader, const struct cue *cue,
                                        struct arena *arena) {
    if (cue->marks) return cue->marks->incident.shown;
    const struct assignment *task = &reader->task;
    const struct source_record *record = &cue->source;
    if (record->record.kind == RECORD_TEXT) {
        return (struct event_record){
            .file = record->record.file->name,
            .line = line_number(reader, &record->place),
            .text = record->record.bytes,
        };
    }
    struct easel easel = {0};
    struct buffer scratch = {0};
    struct parked_record parked = source_record_to_park(record, &scratch);
    struct event_record shown =
        portrait_of(&easel, &task->version.shape, task->phase, task->split, &parked);
    shown.text = arena_copy(arena, shown.text);
    easel_free(&easel);
    buffer_free(&scratch);
    return shown;
}
