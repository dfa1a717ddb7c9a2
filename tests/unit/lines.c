#include "storage/input/lines.h"

#include "storage/input/plan.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;
static struct input_plan plan;
static struct error err;
static struct lines *lines;
static struct line line;
static uint64_t filtered;

static void release(void) {
    lines_close(lines);
    arena_free(&arena);
    scratch_remove();
}

TestSuite(lines, .init = scratch_enter, .fini = release, .timeout = 60);

static void make_plan(const char *path, uint64_t split_size) {
    expect_success(plan_find_files(&(struct text_list){&path, 1, 1},
                                   &(struct input_shape){.name = ""}, "spool", &arena, &plan.files,
                                   &err) &&
                       plan_split_files(&plan, split_size, 0, &arena, &err),
                   &err);
}

static void open_split(size_t index, struct slice contains) {
    const struct split *split = &plan.splits.items[index];
    lines_close(lines);
    lines = lines_open(split, plan.files.items + split->first_file, contains);
}

static void open_text(const char *text, const char *contains) {
    scratch_write("input", text);
    make_plan("input", UINT64_MAX);
    open_split(0, slice_of_text(contains));
}

static enum lines_outcome next(uint64_t limit) {
    return lines_next(lines, limit, &line, &filtered, &err);
}

/* Each line is shown as FILE:OFFSET:LINE=TEXT. */
static void expect_rest(const char *expected) {
    struct buffer shown = {0};
    enum lines_outcome outcome;
    while ((outcome = next(UINT64_MAX)) == LINES_LINE) {
        buffer_format(&shown, "%s%u:%" PRIu64 ":%" PRIu64 "=", shown.size ? " " : "",
                      line.place.file, line.place.offset, line.place.line);
        buffer_append_slice(&shown, line.text);
    }
    expect_success(outcome == LINES_END, &err);
    expect_buffer(&shown, expected);
}

static void expect_lines(const char *text, const char *expected) {
    open_text(text, "");
    expect_rest(expected);
}

Test(lines, line_ends_and_a_leading_mark_are_removed) {
    expect_lines("", "");
    expect_lines("a\n\nb", "0:0:0=a 0:2:1= 0:3:2=b");
    expect_lines("a\r\nb\rc\r\r\n", "0:0:0=a 0:3:1=b\rc\r");
    expect_lines("a\r\rb\r", "0:0:0=a 0:2:1= 0:3:2=b");
    expect_lines("\uFEFFa\n\uFEFF", "0:3:0=a 0:5:1=\uFEFF");
    expect_lines("\uFEFF", "");
}

Test(lines, each_file_of_a_group_counts_its_own_lines) {
    scratch_write("d/0", "fills a split\n");
    scratch_write("d/1", "a\nb");
    scratch_write("d/2", "");
    scratch_write("d/3", "c\rd");
    make_plan("d", 14);
    open_split(1, BYTES(""));
    expect_rest("1:0:0=a 1:2:1=b 3:0:0=c 3:2:1=d");
}

Test(lines, a_split_without_files_has_no_lines) {
    lines = lines_open(&(struct split){.part_count = 1}, NULL, BYTES("x"));
    expect_rest("");
    cr_assert_eq(lines_fraction(lines), 1);
}

Test(lines, the_limit_counts_filtered_lines) {
    open_text("a\nb\nc\nwanted\nd\n", "want");
    cr_assert(next(2) == LINES_END && filtered == 2);
    cr_assert(next(2) == LINES_LINE && filtered == 1);
    cr_assert(next(2) == LINES_END && filtered == 1);
    cr_assert(next(2) == LINES_END && filtered == 0);
}

Test(lines, the_fraction_runs_from_zero_to_one) {
    open_text("a\nb\n", "");
    cr_assert_eq(lines_fraction(lines), 0);
    next(1);
    cr_assert_eq(lines_fraction(lines), 0.5);
    expect_success(lines_skip(lines, 100, &err), &err);
    cr_assert_eq(lines_fraction(lines), 1);
}

/* A reader too simple to be wrong, for one part of a file. */
struct model {
    struct slice file;
    char terminator;
    size_t offset;
    size_t end_offset;
    uint64_t line_count;
};

static bool model_take(struct model *model, struct line *taken) {
    if (model->offset >= model->end_offset) return false;
    size_t mark_bytes =
        model->offset == 0 && slice_starts_with(model->file, BYTES("\uFEFF")) ? 3 : 0;
    size_t start = model->offset + mark_bytes;
    if (start == model->file.size) return false;
    size_t end = start;
    while (end < model->file.size && model->file.data[end] != model->terminator) end++;
    model->offset = end + 1;
    if (end < model->file.size && end > start && model->file.data[end - 1] == '\r') end--;
    *taken = (struct line){.text = {model->file.data + start, end - start},
                           .place = {.offset = start, .line = model->line_count++}};
    return true;
}

static void expect_same_skip(struct model *model, uint64_t count) {
    struct line skipped;
    expect_success(lines_skip(lines, count, &err), &err);
    while (count > 0 && model_take(model, &skipped)) count--;
}

/* Returns false at the end of the split. */
static bool expect_same_next(struct model *model, struct slice needle, uint64_t limit,
                             unsigned seed) {
    struct line wanted = {0};
    uint64_t passed = 0;
    bool found = false;
    while (!found && passed < limit && model_take(model, &wanted)) {
        found = memmem(wanted.text.data, wanted.text.size, needle.data, needle.size);
        passed += !found;
    }
    cr_assert_eq(next(limit), found ? LINES_LINE : LINES_END, "seed %u", seed);
    cr_assert_eq(filtered, passed, "seed %u", seed);
    if (!found) return passed == limit;
    cr_assert(slice_equal(line.text, wanted.text) && !line.too_long, "seed %u", seed);
    cr_assert(line.place.offset == wanted.place.offset && line.place.line == wanted.place.line,
              "seed %u", seed);
    /* The sanitizer stops the test if the padding cannot be read. */
    (void)*(const volatile char *)(line.text.data + line.text.size + LINE_PADDING_BYTES - 1);
    return true;
}

static void compare_with_model(struct slice file, uint64_t split_size, struct slice needle,
                               unsigned seed) {
    struct random random = {seed};
    make_plan(scratch_write_bytes("input", file), split_size);
    struct model model = {.file = file,
                          .terminator = plan.files.items->ends_lines_with_cr ? '\r' : '\n'};
    LIST_EACH (split, &plan.splits) {
        model.end_offset = split_boundary(file.size, split->part + 1, split->part_count);
        model.line_count = 0;
        open_split(split->part, needle);
        do {
            if (random_one_in(&random, 10)) expect_same_skip(&model, random_below(&random, 40));
        } while (expect_same_next(&model, needle, 1 << random_below(&random, 12), seed));
        uint64_t count;
        expect_success(lines_count(split, plan.files.items, &count, &err), &err);
        cr_assert_eq(count, model.line_count, "seed %u", seed);
    }
}

static void compare_random_file(unsigned seed, size_t most_bytes, size_t smallest_split) {
    static const char *const ALPHABETS[] = {"ab\n", "ab\r\n", "abab\r", "aaaaaaaaabbbbbbbbbc\n"};
    struct random random = {seed};
    struct buffer file = {0};
    if (random_one_in(&random, 4)) buffer_append_text(&file, "\uFEFF");
    size_t size = random_between(&random, 1, most_bytes);
    while (file.size < size) {
        size_t count = random_between(&random, 1, size);
        const char *alphabet = random_one_in(&random, 5) ? "ab" : ALPHABETS[seed % 4];
        random_append(&random, &file, count, slice_of_text(alphabet));
    }
    /* A piece of the file, so that it may well hold a line end. */
    struct slice needle = slice_of_text(buffer_text(&file) + random_below(&random, file.size));
    needle = slice_at_most(needle, random_below(&random, random_one_in(&random, 8) ? 100 : 6));
    uint64_t split_size = smallest_split << random_below(&random, 10);
    compare_with_model(buffer_slice(&file), split_size, needle, seed);
    buffer_free(&file);
}

Test(lines, any_split_size_filter_and_limit_agree_with_a_simple_reader) {
    for (unsigned seed = 0; seed < 400; seed++) compare_random_file(seed, seed % 3 ? 300 : 8, 1);
}

Test(lines, files_of_several_blocks_agree_with_a_simple_reader) {
    for (unsigned seed = 0; seed < 12; seed++) compare_random_file(seed, 700000, 20000);
}

/* Plans a line of NULs that takes no room on disk, with `ending` after it. */
static void open_long_line(off_t size, const char *ending, const char *contains) {
    cr_assert_eq(truncate(scratch_write("input", "first\nstart"), 6 + size), 0);
    make_plan(scratch_append("input", ending), UINT64_MAX);
    open_split(0, slice_of_text(contains));
    expect_success(lines_skip(lines, 1, &err), &err);
}

Test(lines, a_line_at_the_limit_is_whole) {
    open_long_line(LINE_LIMIT_BYTES, "\r\n", "");
    cr_assert_eq(next(1), LINES_LINE);
    cr_assert(!line.too_long && line.text.size == LINE_LIMIT_BYTES);
}

Test(lines, a_longer_line_gives_its_start_and_spares_the_next) {
    open_long_line(LINE_LIMIT_BYTES, "x\nlast", "");
    cr_assert_eq(next(1), LINES_LINE);
    cr_assert(line.too_long && line.place.offset == 6);
    cr_assert(slice_starts_with(line.text, BYTES("start")));
    cr_assert_eq(next(1), LINES_LINE);
    cr_assert(!line.too_long && line.place.line == 2 && slice_equal(line.text, BYTES("last")));
}

Test(lines, the_filter_sees_all_of_a_line_that_is_too_long) {
    const off_t size = LINE_LIMIT_BYTES + (1 << 20);
    open_long_line(size, "needle\n", "needle");
    cr_assert(next(1) == LINES_LINE && line.too_long);
    cr_assert(slice_starts_with(line.text, BYTES("start")));
    open_split(0, BYTES("start"));
    cr_assert(next(2) == LINES_LINE && line.too_long);
    open_split(0, BYTES("absent"));
    cr_assert(next(9) == LINES_END && filtered == 2);
}

Test(lines, a_growing_file_is_read_to_its_planned_length) {
    open_text("a\nb", "");
    scratch_append("input", "c\nd\n");
    expect_rest("0:0:0=a 0:2:1=b");
}

static void expect_refusal(const char *words) {
    expect_failure(next(1) != LINES_FAILED, &err, words);
}

Test(lines, a_changed_file_fails_by_name) {
    open_text("a\nb\n", "");
    scratch_write("input", "a\n");
    expect_refusal("input changed after the run began (it shrank)");
    scratch_write("input", "a\nc\n");
    expect_refusal("input changed after the run began (it was rewritten)");
    scratch_write("input", "a\nc\nd\n");
    expect_refusal("rewritten");
    unlink("input");
    expect_refusal("cannot read input");
    cr_assert_eq(mkfifo("input", 0600), 0);
    expect_refusal("input");
    uint64_t count;
    expect_failure(lines_count(plan.splits.items, plan.files.items, &count, &err), &err, "input");
}

Test(lines, a_change_while_reading_fails_at_the_end) {
    open_text(arena_format(&arena, "a%100000s\n", ""), "");
    cr_assert_eq(next(1), LINES_LINE);
    scratch_write("input", arena_format(&arena, "b%100000s\n", ""));
    expect_refusal("rewritten");
}

Test(lines, a_small_file_that_was_read_whole_may_change) {
    open_text("a\nb\n", "");
    cr_assert_eq(next(1), LINES_LINE);
    scratch_write("input", "c\nd\n");
    cr_assert_eq(next(1), LINES_LINE);
    cr_assert(slice_equal(line.text, slice_of_text("b")));
    cr_assert_eq(next(1), LINES_END);
}

Test(lines, no_line_comes_from_a_file_after_it_changes) {
    open_text(arena_format(&arena, "a\n%600000s", "old\n"), "");
    cr_assert_eq(next(1), LINES_LINE);
    scratch_write("input", arena_format(&arena, "a\n%600000s and more", "new\n"));
    expect_refusal("rewritten");
}
