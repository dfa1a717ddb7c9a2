#include "debugger/query/adapters/scan.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "storage/input/lines.h"

#include <inttypes.h>
#include <sys/param.h>

/* The scan pauses once it has spent about a millisecond without finding a row. */
enum { PAUSE_EFFORT = 1024, RECORD_EFFORT = 1, BLOCK_EFFORT = 128 };

struct adapter_scan {
    struct row_scan scan;
    const struct adapter_list *adapters;
    const struct scan_request *request;
    size_t next_adapter, next_file;

    struct adapter *adapter; /* NULL between adapters. */
    struct decoder *decoder;
    struct line_sieve sieve;
    struct log_reader reader;
    uint64_t bad_records; /* In the reader's file. */
    uint64_t line;
    bool may_have_further;
};

static void prepare_sieve(struct adapter_scan *self) {
    const struct adapter_kind *kind = self->adapter->kind;
    LIST_EACH (demand, &self->request->demands) {
        if (!kind->likeness ||
            self->request->relation->columns[demand->column].type != COLUMN_STRING)
            continue;
        enum likeness_to_line likeness = kind->likeness(self->decoder, demand->column);
        bool is_part = demand->kind == DEMAND_EQUAL || demand->kind == DEMAND_CONTAINS;
        if (is_part && likeness != UNLIKE_LINE)
            line_sieve_demand_part(&self->sieve, value_bytes(demand->value));
        if (demand->kind == DEMAND_MATCHES && likeness == WHOLE_LINE)
            line_sieve_demand_match(&self->sieve, value_bytes(demand->value));
    }
    self->reader.sieve = line_sieve_is_set(&self->sieve) ? &self->sieve : NULL;
}

static bool begin_adapter(struct adapter_scan *self, struct adapter *adapter, struct error *err) {
    const struct scan_request *request = self->request;
    self->decoder =
        decoder_open(adapter->kind, adapter->detail, request->relation, request->is_needed, err);
    if (!self->decoder) return false;
    self->adapter = adapter;
    self->next_file = 0;
    self->reader.framing = adapter->kind->framing;
    prepare_sieve(self);
    return true;
}

static void end_adapter(struct adapter_scan *self) {
    decoder_close(self->decoder);
    line_sieve_free(&self->sieve);
    self->decoder = NULL;
    self->adapter = NULL;
}

static bool is_ruled_out(const struct adapter_scan *self, const struct log_file *file) {
    struct slice name = slice_of_text(file->found.name);
    LIST_EACH (demand, &self->request->demands) {
        if (demand->column != self->decoder->fields.file_column) continue;
        struct slice text = value_bytes(demand->value);
        if (demand->kind == DEMAND_EQUAL && !slice_equal(name, text)) return true;
        if (demand->kind == DEMAND_CONTAINS && !memmem(name.data, name.size, text.data, text.size))
            return true;
    }
    return false;
}

static bool begin_file(struct adapter_scan *self, struct log_file *file, struct error *err) {
    struct decoder *decoder = self->decoder;
    if (file->is_spent || is_ruled_out(self, file) ||
        !log_snapshot_survey(&self->adapter->snapshot, file)) {
        return true;
    }
    decoder->fields.stamps = (struct stamp_reader){.written_seconds = file->found.status.st_mtime};
    enum decoded outcome =
        decoder->begin_file ? decoder->begin_file(decoder, file, err) : DECODED_ROW;
    if (outcome == DECODED_BAD && !file->found.failure)
        file->found.failure = memory_copy_text(err->message);
    self->bad_records = 0;
    if (outcome == DECODED_ROW) log_reader_open(&self->reader, file);
    return outcome != DECODED_FATAL;
}

static void close_file(struct adapter_scan *self) {
    self->adapter->bytes_read += self->reader.bytes_read;
    self->reader.bytes_read = 0;
    found_file_let_go(&self->reader.file->found);
    log_reader_close(&self->reader);
}

/* Takes one step towards the next file. */
static enum row_scan_status move_on(struct adapter_scan *self, struct error *err) {
    bool ok = true;
    if (!self->adapter) {
        if (self->next_adapter == self->adapters->count) return ROW_SCAN_END;
        struct adapter *adapter = self->adapters->items[self->next_adapter++];
        if (adapter_fills(adapter, self->request->relation)) ok = begin_adapter(self, adapter, err);
    } else if (self->next_file < self->adapter->snapshot.files.count) {
        struct log_file *file = self->adapter->snapshot.files.items[self->next_file++];
        ok = begin_file(self, file, err);
        if (!self->reader.file) found_file_let_go(&file->found);
    } else {
        end_adapter(self);
    }
    return ok ? ROW_SCAN_PAUSE : ROW_SCAN_FAILED;
}

static void count_as_bad(struct adapter_scan *self, const char *cause) {
    struct log_file *file = self->reader.file;
    self->bad_records++;
    file->bad_records = MAX(file->bad_records, self->bad_records);
    if (!file->first_flaw) file->first_flaw = memory_format("%" PRIu64 ": %s", self->line, cause);
}

static enum row_scan_status give(const struct adapter_scan *self, struct value *row) {
    const struct fields *fields = &self->decoder->fields;
    if (fields->file_column != NO_COLUMN && self->request->is_needed[fields->file_column])
        row[fields->file_column] = value_text(self->reader.file->found.name);
    if (fields->line_column != NO_COLUMN)
        row[fields->line_column] = value_integer((int64_t)self->line);
    return ROW_SCAN_ROW;
}

static enum row_scan_status decode(struct adapter_scan *self, struct slice text, struct value *row,
                                   struct error *err) {
    struct decoder *decoder = self->decoder;
    if (decoder->fields.texts.blocks) arena_reset(&decoder->fields.texts);
    enum decoded outcome = decoder->decode(decoder, text, row, err);
    if (outcome == DECODED_ROW) {
        self->may_have_further = decoder->take_further != NULL;
        return give(self, row);
    }
    if (outcome == DECODED_BAD) count_as_bad(self, err->message);
    if (outcome != DECODED_FATAL) return ROW_SCAN_PAUSE;
    error_format_prefix(err, "%s:%" PRIu64, self->reader.file->found.name, self->line);
    return ROW_SCAN_FAILED;
}

static enum row_scan_status read_on(struct adapter_scan *self, struct value *row, unsigned *effort,
                                    struct error *err) {
    struct log_record record = {0};
    enum log_reader_outcome outcome = log_reader_next(&self->reader, &record);
    self->line = record.line;
    *effort += outcome == READER_RECORD ? RECORD_EFFORT : BLOCK_EFFORT;
    if (outcome == READER_RECORD) return decode(self, record.text, row, err);
    if (outcome == READER_TOO_LONG) {
        error_format(err, "the record is longer than %s", text_bytes(LINE_LIMIT_BYTES).text);
        count_as_bad(self, err->message);
    } else if (outcome == READER_END) {
        if (self->decoder->end_file) self->decoder->end_file(self->decoder, self->reader.file);
        close_file(self);
    }
    return ROW_SCAN_PAUSE;
}

static enum row_scan_status next_row(struct row_scan *scan, struct value *row, struct error *err) {
    struct adapter_scan *self = CONTAINER_OF(scan, struct adapter_scan, scan);
    if (self->may_have_further && self->decoder->take_further(self->decoder, row))
        return give(self, row);
    self->may_have_further = false;
    enum row_scan_status status = ROW_SCAN_PAUSE;
    for (unsigned effort = 0; status == ROW_SCAN_PAUSE && effort < PAUSE_EFFORT;) {
        if (self->reader.file) {
            status = read_on(self, row, &effort, err);
        } else {
            status = move_on(self, err);
            effort += BLOCK_EFFORT;
        }
    }
    return status;
}

static void close_scan(struct row_scan *scan) {
    struct adapter_scan *self = CONTAINER_OF(scan, struct adapter_scan, scan);
    if (self->reader.file) close_file(self);
    end_adapter(self);
    log_reader_free(&self->reader);
    free(self);
}

struct row_scan *adapter_scan_open(const struct adapter_list *adapters,
                                   const struct scan_request *request) {
    struct adapter_scan *self = memory_zeroed(1, sizeof *self);
    self->scan = (struct row_scan){next_row, close_scan};
    self->adapters = adapters;
    self->request = request;
    return &self->scan;
}
