#include "tests/unit/adapter_rig.h"

#include <time.h>
#include <zlib.h>

static struct arena arena;
static struct error err;
static struct program *program;
static struct adapters *adapters;
static const struct relation *relation;

void adapter_rig_setup(void) {
    setenv("TZ", "UTC", true);
    tzset();
    scratch_enter();
    scratch_make_folder("logs");
}

static void release(void) {
    adapters_close(adapters);
    program_free(program);
    adapters = NULL;
    program = NULL;
}

void adapter_rig_teardown(void) {
    release();
    arena_free(&arena);
    scratch_remove();
}

static void parse(const char *name, const char *directives) {
    release();
    const char *text =
        arena_format(&arena, "%s\noutput found. found(@Me) :- %s{@Me}.", directives, name);
    program = program_parse("query", slice_of_text(text), &err);
    expect_success(program, &err);
    relation = program_find_relation(program, name);
}

static void begin(const char *name, const char *directives, bool is_standing) {
    parse(name, directives);
    const char *folder = "logs";
    adapters = adapters_open(program, &(struct text_list){&folder, 1, 1}, is_standing, &err);
    expect_success(adapters, &err);
    next_round();
}

void adapt(const char *name, const char *directives) {
    begin(name, directives, false);
}

void adapt_standing(const char *name, const char *directives) {
    begin(name, directives, true);
}

const char *refusal_of(const char *directives) {
    parse("r", directives);
    cr_assert_not(adapters_check(program, &err), "<%s> was accepted", directives);
    return err.message;
}

static void append_row(struct buffer *out, const struct value *row) {
    for (size_t column = 0; column < relation->width; column++) {
        value_append_text(out, row[column]);
        buffer_append_byte(out, column + 1 < relation->width ? '|' : '\n');
    }
}

/* NULL if it fails. */
static const char *scan_all(struct scan_demand_list demands) {
    bool is_needed[PROGRAM_WIDTH_LIMIT];
    memset(is_needed, true, sizeof is_needed);
    struct scan_request request = {relation, is_needed, demands};
    struct row_source *source = adapters_source(adapters);
    struct row_scan *scan = source->open(source, &request);
    struct value row[PROGRAM_WIDTH_LIMIT] = {0};
    struct buffer out = {0};
    enum row_scan_status status;
    while ((status = scan->next(scan, row, &err)) == ROW_SCAN_ROW || status == ROW_SCAN_PAUSE) {
        if (status == ROW_SCAN_ROW) append_row(&out, row);
    }
    scan->close(scan);
    const char *text = arena_copy_text(&arena, buffer_text(&out));
    buffer_free(&out);
    return status == ROW_SCAN_END ? text : NULL;
}

const char *rows(void) {
    const char *text = scan_all((struct scan_demand_list){0});
    expect_success(text, &err);
    return text;
}

const char *rows_demanding(struct scan_demand demand) {
    const char *text = scan_all((struct scan_demand_list){&demand, 1, 1});
    expect_success(text, &err);
    return text;
}

const char *scan_failure(void) {
    cr_assert_null(scan_all((struct scan_demand_list){0}));
    return err.message;
}

void next_round(void) {
    expect_success(adapters_begin_round(adapters, &err), &err);
}

struct adapter_tally tally(void) {
    return adapters_tally(adapters, &arena);
}

const char *notes(void) {
    struct adapter_tally counted = tally();
    const char *text = "";
    LIST_EACH (note, &counted.notes) text = arena_format(&arena, "%s%s\n", text, *note);
    return text;
}

void write_gzip(const char *name, const char *text) {
    gzFile file = gzopen(name, "wb");
    cr_assert_eq((size_t)gzputs(file, text), strlen(text));
    gzclose(file);
}
