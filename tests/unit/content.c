#include "core/base/memory.h"
#include "core/task/source/bookmark.h"
#include "storage/input/plan.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

static const char *const PACKERS[] = {"gzip", "zstd -q", "xz -0", "bzip2 -1"};

static struct arena arena;
static struct input_plan plan;
static struct error err;
static struct input_shape input = {.name = ""};

static void release(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(content, .init = scratch_enter, .fini = release, .timeout = 60);

static struct slice output_of(const char *source, const char *filter) {
    // NOLINTNEXTLINE(cert-env33-c): the real programs make the files.
    cr_assert_eq(system(arena_format(&arena, "%s | %s >made", source, filter)), 0);
    return scratch_read_bytes("made");
}

static struct slice join(struct slice first, struct slice second) {
    char *both = arena_allocate(&arena, first.size + second.size);
    memcpy(mempcpy(both, first.data, first.size), second.data, second.size);
    return (struct slice){both, first.size + second.size};
}

/* NULL if it is refused. */
static struct lines *open_bytes(struct slice bytes) {
    const char *path = scratch_write_bytes("input.gz", bytes);
    if (!plan_find_files(&(struct text_list){&path, 1, 1}, &input, "spool", &arena, &plan.files,
                         &err)) {
        return NULL;
    }
    expect_success(plan_split_files(&plan, 5, 0, &arena, &err), &err);
    cr_assert_eq(plan.splits.count, 1);
    return lines_open(plan.splits.items, plan.files.items, BYTES(""));
}

/* The lines, each with a newline, or NULL after a failure. */
static const char *read_all(struct slice bytes) {
    struct lines *lines = open_bytes(bytes);
    if (!lines) return NULL;
    struct buffer text = {0};
    struct line line;
    uint64_t filtered;
    enum lines_outcome outcome;
    while ((outcome = lines_next(lines, UINT64_MAX, &line, &filtered, &err)) == LINES_LINE) {
        buffer_append_slice(&text, line.text);
        buffer_append_byte(&text, '\n');
    }
    lines_close(lines);
    const char *all = outcome == LINES_END ? arena_copy(&arena, buffer_slice(&text)).data : NULL;
    buffer_free(&text);
    return all;
}

static void expect_content(struct slice bytes, const char *expected) {
    const char *text = read_all(bytes);
    expect_success(text != NULL, &err);
    cr_assert(text && strcmp(text, expected) == 0, "expected <%.99s>, got <%.99s>", expected, text);
}

Test(content, members_are_read_in_turn) {
    const char *numbers = arena_copy(&arena, output_of("seq 60000", "cat")).data;
    for (size_t i = 0; i < COUNT_OF(PACKERS); i++) {
        struct slice empty = output_of("true", PACKERS[i]);
        struct slice first = output_of("seq 59990", PACKERS[i]);
        expect_content(empty, "");
        expect_content(join(join(first, empty), output_of("seq 59991 60000", PACKERS[i])), numbers);
    }
}

Test(content, truncation_damage_and_trailing_bytes_never_pass) {
    for (size_t i = 0; i < COUNT_OF(PACKERS); i++) {
        struct slice one = output_of("seq 3", PACKERS[i]), two = join(one, one);
        for (size_t size = 0; size < two.size; size++) {
            if (size != one.size)
                expect_failure(read_all(slice_at_most(two, size)), &err, "input.gz is ");
        }
        expect_failure(read_all(join(one, BYTES("junk\n"))), &err, "input.gz is a damaged");
        for (size_t at = 0; at < two.size; at += 3) {
            struct slice damaged = arena_copy(&arena, two);
            ((char *)damaged.data)[at] ^= 4;
            const char *text = read_all(damaged);
            cr_assert(!text || strcmp(text, "1\n2\n3\n1\n2\n3\n") == 0, "%s at %zu", PACKERS[i],
                      at);
        }
    }
}

Test(content, confirming_finds_damage_beyond_what_was_read) {
    struct slice whole = output_of("seq 100000", "gzip -1");
    for (size_t cut = 0; cut <= 1; cut++) {
        struct lines *lines = open_bytes(slice_at_most(whole, whole.size - cut));
        struct line line;
        uint64_t filtered;
        cr_assert_eq(lines_next(lines, 1, &line, &filtered, &err), LINES_LINE);
        cr_assert_eq(lines_confirm(lines, &err), cut == 0);
        lines_close(lines);
    }
}

/* Of the file that was last planned. */
static struct bookmark *open_bookmark_at(uint64_t ordinal) {
    struct assignment assignment = {
        .part = plan.splits.items[0], .files = plan.files, .version.shape.inputs = {&input, 1, 1}};
    struct bookmark *bookmark = bookmark_open(&assignment);
    expect_success(bookmark_seek(&bookmark, ordinal, &err), &err);
    return bookmark;
}

static const char *read_on(struct bookmark *bookmark) {
    struct line line;
    uint64_t filtered;
    cr_assert_eq(bookmark_next(bookmark, 1, &line, &filtered, &err), LINES_LINE);
    return arena_copy(&arena, line.text).data;
}

Test(content, a_stretch_goes_on_where_the_last_ended_without_decoding_again) {
    lines_close(open_bytes(output_of("seq 0 99999", "gzip -1")));
    struct bookmark *first = open_bookmark_at(0);
    expect_text(read_on(first), "0");
    expect_success(bookmark_confirm(first, &err), &err);
    static const uint64_t STARTS[] = {1, 1, 70000, 70000, 70001};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        bookmark_release(first);
        cr_assert_eq(open_bookmark_at(STARTS[i]), first);
        cr_assert_eq(strtoull(read_on(first), NULL, 10), STARTS[i]);
    }
    bookmark_release(first);

    struct bookmark *earlier = open_bookmark_at(5);
    expect_text(read_on(earlier), "5");
    bookmark_release(earlier);
    lines_close(open_bytes(output_of("seq 100 199", "gzip -1")));
    struct bookmark *other = open_bookmark_at(6);
    expect_text(read_on(other), "106");
    bookmark_release(other);
}

Test(content, what_is_inside_is_checked_too) {
    expect_failure(read_all(output_of("seq 3 | gzip", "gzip")), &err, "compressed twice");
    expect_failure(read_all(output_of("seq 3 >a; tar c a", "xz -0")), &err, "a tar archive");
}

Test(content, text_is_converted_across_blocks_or_fails_with_its_place) {
    const char *text = arena_copy(&arena, output_of("yes 'é€𝄞 x'", "head -n 30000")).data;
    input.encoding = BYTES("UTF-16");
    scratch_write("text", text);
    expect_content(output_of("iconv -f UTF-8 -t UTF-16 text", "gzip -1"), text);
    input.encoding = BYTES("windows-1252");
    expect_content(BYTES("caf\xe9 \x80\n"), "café €\n");
    expect_failure(read_all(BYTES("ab\ncd\x81\n")), &err, "is not windows-1252 text at byte 6");
    input.encoding = BYTES("klingon");
    expect_failure(read_all(BYTES("text\n")), &err, "no encoding 'klingon'");
}

Test(content, earlier_parts_give_a_line_its_number) {
    const char *path = scratch_write("plain", "1\n2\n3\n4\n5\n6\n");
    expect_success(plan_find_files(&(struct text_list){&path, 1, 1}, &input, "spool", &arena,
                                   &plan.files, &err) &&
                       plan_split_files(&plan, 4, 0, &arena, &err),
                   &err);
    static const uint64_t PARTS[] = {2, 0, 1, 2, 2};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        uint64_t count;
        expect_success(lines_before(&plan.splits.items[PARTS[i]], plan.files.items, &count, &err),
                       &err);
        cr_assert_eq(count, 2 * PARTS[i]);
    }
}
