#include "core/model/shape/output.h"

#include "core/base/memory.h"

#include <strings.h>

DEFINE_SCHEMA(output_shape, FIELD(output_shape, format), FIELD(output_shape, packing),
              FIELD_LIST(output_shape, columns), FIELD(output_shape, keeps_formulas),
              FIELD_STRUCT_OF(output_shape, table, table_shape));

static const char *const FORMAT_ENDINGS[] = {[FORMAT_UNSTATED] = "",
                                             [FORMAT_TSV] = ".tsv",
                                             [FORMAT_CSV] = ".csv",
                                             [FORMAT_JSONL] = ".jsonl"};
static const char *const PACKING_ENDINGS[] = {
    [PACKING_NONE] = "", [PACKING_GZIP] = ".gz", [PACKING_ZSTD] = ".zst"};

const char *row_format_ending(enum row_format format) {
    return FORMAT_ENDINGS[format];
}

const char *packing_ending(enum packing packing) {
    return PACKING_ENDINGS[packing];
}

bool output_shapes_equal(const struct output_shape *a, const struct output_shape *b) {
    if (a->columns.count != b->columns.count) return false;
    for (size_t i = 0; i < a->columns.count; i++) {
        if (strcmp(a->columns.items[i], b->columns.items[i]) != 0) return false;
    }
    return a->format == b->format && a->packing == b->packing &&
           a->keeps_formulas == b->keeps_formulas && table_shapes_equal(&a->table, &b->table);
}

static bool take_ending(struct slice *name, const char *ending) {
    size_t size = strlen(ending);
    if (name->size < size || strncasecmp(name->data + name->size - size, ending, size) != 0) {
        return false;
    }
    name->size -= size;
    return true;
}

/* Takes those that darn knows off the end of `name`. */
static struct output_shape take_endings(struct slice *name) {
    struct output_shape shape = {.format = FORMAT_JSONL, .packing = PACKING_ZSTD};
    while (shape.packing && !take_ending(name, PACKING_ENDINGS[shape.packing])) shape.packing--;
    if (take_ending(name, ".ndjson")) return shape;
    while (shape.format && !take_ending(name, FORMAT_ENDINGS[shape.format])) shape.format--;
    return shape;
}

bool output_shape_read_format(const char *name, struct output_shape *shape) {
    char *endings = memory_format(".%s", name);
    struct slice rest = slice_of_text(endings);
    struct output_shape found = take_endings(&rest);
    free(endings);
    shape->format = found.format;
    shape->packing = found.packing;
    return rest.size == 0 && found.format != FORMAT_UNSTATED;
}

static bool check_promises_nothing(const char *name, struct slice stem, struct error *err) {
    static const char *const OTHERS[] = {".json", ".parquet", ".avro", ".orc", ".arrow", ".xlsx",
                                         ".xls",  ".gz",      ".gzip", ".zst", ".zstd",  ".bz2",
                                         ".xz",   ".lz4",     ".zip",  ".tar", ".tgz",   ".7z"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (!take_ending(&stem, OTHERS[i])) continue;
        return error_set(err,
                         "-o %s: darn does not write %s here; end the name in .tsv, .csv or "
                         ".jsonl, and add .gz or .zst to compress it",
                         name, OTHERS[i]);
    }
    return true;
}

bool output_shape_settle(const struct output_shape *job, const char *name,
                         struct output_shape *settled, struct error *err) {
    struct slice stem = slice_of_text(name);
    while (take_ending(&stem, "/")) continue;
    struct output_shape named = take_endings(&stem);
    if (!named.format && !check_promises_nothing(name, stem, err)) return false;
    bool formats_differ = job->format && named.format && job->format != named.format;
    bool packings_differ =
        job->packing && (named.format || named.packing) && job->packing != named.packing;
    if (formats_differ || packings_differ) {
        return error_set(err,
                         "-o %s conflicts with the job's output format \"%s%s\"; make them agree, "
                         "or leave 'format' out",
                         name, FORMAT_ENDINGS[job->format] + 1, PACKING_ENDINGS[job->packing]);
    }
    *settled = *job;
    if (!settled->format) settled->format = named.format ? named.format : FORMAT_TSV;
    if (!settled->packing) settled->packing = named.packing;
    return true;
}
