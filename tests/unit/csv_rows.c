#include "core/base/memory.h"
#include "storage/csv/cells.h"
#include "storage/csv/headings.h"
#include "storage/input/lines.h"
#include "storage/input/plan.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <inttypes.h>
#include <zlib.h>

static struct arena arena;
static struct input_plan plan;
static struct error err;
static struct input_shape input = {.name = "", .kind = INPUT_CSV};

static void release(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(csv_rows, .init = scratch_enter, .fini = release, .timeout = 60);

static void find(const char *path) {
    expect_success(plan_find_files(&(struct text_list){&path, 1, 1}, &input, "spool", &arena,
                                   &plan.files, &err),
                   &err);
}

static struct slice read_rows(uint64_t split_size,
                              void (*show)(const struct line *, struct buffer *)) {
    struct buffer shown = {0};
    expect_success(plan_split_files(&plan, split_size, 0, &arena, &err), &err);
    LIST_EACH (split, &plan.splits) {
        struct lines *lines = lines_open(split, plan.files.items, BYTES(""));
        struct line line;
        uint64_t filtered;
        enum lines_outcome outcome;
        while ((outcome = lines_next(lines, UINT64_MAX, &line, &filtered, &err)) == LINES_LINE) {
            show(&line, &shown);
        }
        if (outcome != LINES_END) cr_assert_fail("%s", err.message);
        lines_close(lines);
    }
    struct slice copy = arena_copy(&arena, buffer_slice(&shown));
    buffer_free(&shown);
    return copy;
}

static void show_place(const struct line *line, struct buffer *out) {
    buffer_format(out, "%" PRIu64 "=", line->place.line + 1);
    buffer_append_slice(out, slice_at_most(line->text, 200));
    buffer_append_byte(out, ' ');
}

static void expect_rows(const char *text, const char *expected) {
    find(scratch_write("input", text));
    for (size_t size = 1; size <= strlen(text); size++) {
        expect_text(read_rows(size, show_place).data, expected);
    }
}

Test(csv_rows, a_row_has_the_number_of_its_first_line) {
    expect_rows("a,b\n\"1\n\n\",2\n\n,\n3,\"\"\"\n\"\n4,5", "2=\"1\n\n\",2 7=3,\"\"\"\n\" 9=4,5 ");
    expect_rows("a,b\r1,\"x\ny\"\r2,3\r", "2=1,\"x\ny\" 3=2,3 ");
    expect_rows("\uFEFFsep=;\r\na;b\r\r\n1;\"2\"\r\r\n", "3=1;\"2\" ");
    expect_rows("a,b\n", "");
}

Test(csv_rows, a_stray_quote_costs_only_its_own_line) {
    expect_rows("a,b\n1,\"x\n2,y\n3,z\n", "2=1,\"x 3=2,y 4=3,z ");
    expect_rows("a,b\n1,\"x\n2,\"\"\n3,\"y\nz\"\n", "2=1,\"x 3=2,\"\" 4=3,\"y\nz\" ");
    expect_rows("a,b\n1,5\" disk\n2,3\" disk\n", "2=1,5\" disk 3=2,3\" disk ");
}

Test(csv_rows, a_heading_that_is_padded_with_nuls_is_found_by_its_name) {
    struct text_list headings = headings_cut(BYTES("a,b \0\0"), ',', &arena);
    size_t index;
    cr_assert(headings_find(&headings, "b", &index) && index == 1);
}

Test(csv_rows, a_quoted_cell_may_be_longer_than_many_blocks) {
    const char *cell = arena_format(&arena, "%900000s", "\n");
    find(scratch_write("input", arena_format(&arena, "a,b\n1,\"%s%s\"\n2,3\n", cell, cell)));
    const char *expected = arena_format(&arena, "2=1,\"%.197s 5=2,3 ", cell);
    expect_text(read_rows(UINT64_MAX, show_place).data, expected);
    expect_text(read_rows(100000, show_place).data, expected);
}

static void append_odd_text(struct random *random, struct buffer *text) {
    static const char *const PIECES[] = {
        "x,",      "\"a,b\",", "\"\n\",",   "\"\"\"\",",
        "\"q\"\n", "y\n",      "\"q\"\r\n", "a long cell without quotes,"};
    bool is_rough = random_one_in(random, 2);
    while (text->size < 600) {
        buffer_append_text(text, PIECES[random_below(random, COUNT_OF(PIECES))]);
        if (random_one_in(random, is_rough ? 2 : 30))
            random_append(random, text, 1, BYTES("\"\",\n\r"));
    }
}

/* Parts are found, and rows skipped, by another scanner than the one that reads them. */
Test(csv_rows, any_text_has_the_same_rows_however_it_is_split) {
    input.csv = (struct csv_options){.separator = ',', .header_line = 1};
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct random random = {seed};
        struct buffer text = {0};
        buffer_append_text(&text, "a,b\n");
        append_odd_text(&random, &text);
        find(scratch_write("input", buffer_text(&text)));
        const char *whole = read_rows(UINT64_MAX, show_place).data;
        const char *parted = read_rows(random_between(&random, 20, 400), show_place).data;
        cr_assert(strcmp(whole, parted) == 0, "seed %" PRIu64 ": <%s> <%s>", seed, whole, parted);
        buffer_free(&text);
    }
}

static void show_cells(const struct line *line, struct buffer *out) {
    struct csv_cell cells[32];
    size_t count;
    if (csv_cut(line->text, ',', cells, COUNT_OF(cells), &count) != CSV_SOUND) {
        cr_assert_fail("line %" PRIu64 " is flawed", line->place.line + 1);
    }
    for (size_t i = 0; i < count; i++) {
        struct slice text = cells[i].text;
        if (cells[i].has_doubled_quotes) {
            out->size += csv_undouble(text, buffer_reserve(out, text.size));
        } else {
            buffer_append_slice(out, text);
        }
        buffer_append_byte(out, '\x1f');
    }
    buffer_append_byte(out, '\x1e');
}

static const char *summarise(const char *name, uint64_t split_size) {
    struct buffer cells = {0};
    show_cells(&(struct line){.text = plan.files.items->header}, &cells);
    buffer_append_slice(&cells, read_rows(split_size, show_cells));
    size_t rows = 0;
    for (size_t i = 0; i < cells.size; i++) rows += cells.data[i] == '\x1e';
    unsigned long checksum = crc32(0, (const Bytef *)cells.data, (uInt)cells.size);
    buffer_free(&cells);
    return arena_format(&arena, "%s %zu %lu", name, rows, checksum);
}

/* Files of FiveThirtyEight and of csv-spectrum, as Python's csv module reads them: the rows with
 * the header, and the CRC-32 of their cells as show_cells() joins them. */
static const char *const READ_BY_PYTHON[] = {
    "messy-csv/avengers.csv 174 3188553583",
    "messy-csv/biopics.csv 762 2761291279",
    "messy-csv/cabinet-turnover.csv 380 2951651130",
    "messy-csv/castle-solutions-2.csv 903 635510594",
    "csv-spectrum/csvs/comma_in_quotes.csv 2 3166850575",
    "csv-spectrum/csvs/empty.csv 3 368409053",
    "csv-spectrum/csvs/empty_crlf.csv 3 368409053",
    "csv-spectrum/csvs/escaped_quotes.csv 3 1559210938",
    "csv-spectrum/csvs/json.csv 2 4052789463",
    "csv-spectrum/csvs/newlines.csv 4 4012566209",
    "csv-spectrum/csvs/newlines_crlf.csv 4 1645675264",
    "csv-spectrum/csvs/quotes_and_newlines.csv 3 1121290810",
    "csv-spectrum/csvs/simple.csv 2 3029757332",
    "csv-spectrum/csvs/simple_crlf.csv 2 3029757332",
    "csv-spectrum/csvs/utf8.csv 3 3694394371",
};

Test(csv_rows, public_files_read_as_python_reads_them) {
    const char *folder = arena_format(&arena, "%s/../shared/data", getenv("DARN_SOURCE"));
    if (!scratch_exists(folder)) cr_skip_test("the files are not beside the repository");
    for (size_t i = 0; i < COUNT_OF(READ_BY_PYTHON); i++) {
        const char *expected = READ_BY_PYTHON[i];
        const char *name = arena_format(&arena, "%.*s", (int)strcspn(expected, " "), expected);
        find(arena_format(&arena, "%s/%s", folder, name));
        uint64_t size = plan.files.items->size;
        for (uint64_t split_size = 1 + size / 200; split_size < 4 * size;
             split_size = 3 * split_size + 1) {
            expect_text(summarise(name, split_size), expected);
        }
    }
}
