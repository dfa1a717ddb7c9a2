#include "storage/input/plan.h"

#include "core/base/file.h"
#include "core/base/memory.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;
static struct input_file_list files;
static struct error err;

static void release(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(plan_files, .init = scratch_enter, .fini = release, .timeout = 60);

/* `arguments` are separated by spaces. */
static bool find(const char *arguments) {
    struct text_list paths = {0};
    char *rest = (char *)arena_copy_text(&arena, arguments);
    while (rest) LIST_PUSH_IN(&arena, &paths, strsep(&rest, " "));
    return plan_find_files(&paths, &(struct input_shape){.name = ""}, ".spool", &arena, &files,
                           &err);
}

static void expect_names(const char *arguments, const char *expected) {
    expect_success(find(arguments), &err);
    struct buffer names = {0};
    LIST_EACH (file, &files) buffer_format(&names, "%s%s", names.size ? " " : "", file->name);
    expect_buffer(&names, expected);
}

static struct input_file *only_file(const char *argument) {
    expect_success(find(argument), &err);
    cr_assert_eq(files.count, 1);
    return files.items;
}

Test(plan_files, files_keep_their_order_and_spelling) {
    scratch_write("a", "1\n");
    scratch_write(".b", "");
    expect_names(".b ./a a", ".b ./a a");
    expect_text(files.items[1].path, scratch_path("a"));
    cr_assert_eq(files.items[1].size, 2);
}

Test(plan_files, a_folder_gives_its_visible_files_in_name_order) {
    static const char *const NAMES[] = {"d/z", "d/m/x", "d/B", "d/a", "d/.hidden", "d/.git/y"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) scratch_write(NAMES[i], "");
    cr_assert_eq(mkfifo("d/pipe", 0600), 0);
    expect_names("d", "d/B d/a d/m/x d/z");
    expect_names("d/", "d/B d/a d/m/x d/z");
    expect_names(".", "./d/B ./d/a ./d/m/x ./d/z");
    expect_names("d/.git", "d/.git/y");
}

Test(plan_files, links_are_followed_but_not_round_a_loop) {
    scratch_write("d/inner/a", "");
    scratch_write("other/b", "");
    scratch_link("d/inner/again", ".");
    scratch_link("d/inner/root", "..");
    scratch_link("d/above", "..");
    scratch_link("d/self", "self");
    scratch_link("d/linked", "../other");
    expect_names("d", "d/inner/a d/linked/b");
}

Test(plan_files, every_link_on_the_way_to_a_file_is_resolved) {
    static const char *const REAL[] = {"d/a", "other/x", "d/c", "other/x", "other/y", "d/e"};
    for (size_t i = 0; i < COUNT_OF(REAL); i++) scratch_write(REAL[i], "");
    scratch_link("d/b", "../other/x");
    scratch_link("d/d", "../other");
    static const char *const ARGUMENTS[] = {"d", "d/*", "d/a d/b d/c d/d/x d/d/y d/e"};
    for (size_t way = 0; way < COUNT_OF(ARGUMENTS); way++) {
        expect_names(ARGUMENTS[way], "d/a d/b d/c d/d/x d/d/y d/e");
        for (size_t i = 0; i < COUNT_OF(REAL); i++)
            expect_text(files.items[i].path, scratch_path(REAL[i]));
    }
}

Test(plan_files, many_files_each_keep_their_own_header_and_the_first_flaw_is_named) {
    enum { COUNT = 600 };
    for (int i = 0; i < COUNT; i++)
        scratch_write(arena_format(&arena, "d/%03d", i), arena_format(&arena, "id,c%d\n1,2\n", i));
    const struct text_list paths = {(const char *[]){"d"}, 1, 1};
    const struct input_shape csv = {.name = "", .kind = INPUT_CSV};
    expect_success(plan_find_files(&paths, &csv, ".spool", &arena, &files, &err), &err);
    cr_assert_eq(files.count, COUNT);
    for (int i = 0; i < COUNT; i++)
        expect_text(files.items[i].headings.items[1], arena_format(&arena, "c%d", i));

    scratch_write("d/599", "PK\3\4");
    expect_failure(find("d"), &err, "d/599 is a zip archive");
    scratch_write("d/100", "PK\3\4");
    expect_failure(find("d"), &err, "d/100 is a zip archive");
}

Test(plan_files, a_broken_link_is_not_passed_over) {
    scratch_write("d/a", "");
    scratch_link("d/b", "absent");
    expect_failure(find("d"), &err, "d/b is a broken link");
}

Test(plan_files, a_path_is_a_pattern_only_if_it_does_not_exist) {
    scratch_write("b.log", "");
    scratch_write("a.log/inner", "");
    scratch_write("[ab].log", "");
    expect_names("?.log", "a.log/inner b.log");
    expect_names("[ab].log", "[ab].log");
}

Test(plan_files, finding_nothing_names_the_path) {
    scratch_write("a", "");
    scratch_write("empty/.hidden", "");
    expect_failure(find("a absent"), &err, "cannot read absent: No such file");
    expect_failure(find("a *.log"), &err, "no file matches *.log");
    expect_failure(find("a empty"), &err, "empty holds no files");
}

static int pipe_holding(struct slice bytes) {
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cr_assert(file_write_all(ends[1], bytes));
    close(ends[1]);
    return ends[0];
}

static void expect_spooled(const char *argument, const char *name, const char *text) {
    const struct input_file *file = only_file(argument);
    expect_text(file->name, name);
    cr_assert(file_lies_within(file->path, scratch_path(".spool")));
    expect_text(scratch_read(file->path), text);
    cr_assert_eq(file->size, strlen(text));
}

Test(plan_files, what_cannot_be_read_twice_is_spooled) {
    dup2(pipe_holding(BYTES("one\n")), STDIN_FILENO);
    expect_spooled("-", "(standard input)", "one\n");
    const char *pipe_path = arena_format(&arena, "/dev/fd/%d", pipe_holding(BYTES("two\n")));
    expect_spooled(pipe_path, pipe_path, "two\n");
    expect_spooled("/dev/null", "/dev/null", "");
    expect_spooled("/proc/sys/kernel/ostype", "/proc/sys/kernel/ostype", "Linux\n");
}

Test(plan_files, a_deleted_file_on_standard_input_is_spooled) {
    dup2(open(scratch_write("gone", "text\n"), O_RDONLY), STDIN_FILENO);
    unlink("gone");
    expect_spooled("/dev/stdin", "/dev/stdin", "text\n");
}

Test(plan_files, a_refused_stream_leaves_no_copy) {
    dup2(pipe_holding(BYTES("PK\3\4")), STDIN_FILENO);
    expect_failure(find("-"), &err, "(standard input) is a zip archive");
    expect_text(scratch_list(".spool"), "");
}

static void expect_refusal(struct slice contents, const char *words) {
    scratch_write_bytes("input", contents);
    expect_failure(find("input"), &err, words);
}

Test(plan_files, what_is_not_lines_is_refused_with_a_remedy) {
    expect_refusal(BYTES("\xff\xfeh\0i\0"), "input is UTF-16 text");
    expect_refusal(BYTES("h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0h\0"),
                   "encoding = \"UTF-16LE\"");
    expect_refusal(BYTES("\x1f\x8b\x08\0"), "input is a damaged gzip file");
    expect_refusal(BYTES("\3757zXZ\0"), "input is a damaged xz file");
    expect_refusal(BYTES("BZh91AY&SY"), "input is a damaged bzip2 file");
    expect_refusal(BYTES("PK\3\4"), "zip archive");
    char header[512] = {'a', [257] = 'u', 's', 't', 'a', 'r', '\0', '0', '0'};
    expect_refusal((struct slice){header, sizeof header}, "tar archive");
}

Test(plan_files, odd_text_is_accepted) {
    scratch_write("a", "BZh is a prefix\n");
    scratch_write("b", "PK\n");
    scratch_write_bytes("c", BYTES("caf\xe9\0\n"));
    expect_names("a b c", "a b c");
}

Test(plan_files, only_a_file_without_lf_ends_lines_with_cr) {
    cr_assert(only_file(scratch_write("a", "1\r2\r"))->ends_lines_with_cr);
    cr_assert_not(only_file(scratch_write("a", "1\r\n2\r\n"))->ends_lines_with_cr);
    cr_assert_not(only_file(scratch_write("a", "1"))->ends_lines_with_cr);
    scratch_write("a", arena_format(&arena, "%500000s", "\r"));
    cr_assert(only_file("a")->ends_lines_with_cr);
    cr_assert_not(only_file(scratch_append("a", "\n"))->ends_lines_with_cr);
}

static bool refresh(struct input_file *file) {
    bool changed;
    expect_success(
        plan_refresh_file(file, &(struct input_shape){.name = ""}, &arena, &changed, &err), &err);
    return changed;
}

static void touch(const char *path) {
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
}

Test(plan_files, touching_or_appending_is_no_change) {
    struct input_file *file = only_file(scratch_write("a", "1\n"));
    touch("a");
    cr_assert_not(refresh(file));
    scratch_append("a", "2\n");
    cr_assert_not(refresh(file));
    cr_assert_eq(file->size, 2);
}

Test(plan_files, a_rewritten_file_is_recorded_afresh) {
    struct input_file *file = only_file(scratch_write("a", "1\n"));
    scratch_write("a", "2\r3\r");
    cr_assert(refresh(file));
    cr_assert(file->size == 4 && file->ends_lines_with_cr);
    cr_assert_not(refresh(file));
}

Test(plan_files, an_edit_in_the_middle_of_a_large_file_is_a_change) {
    struct buffer text = {0};
    random_append(&(struct random){1}, &text, 200000, BYTES("ab\n"));
    struct input_file *file = only_file(scratch_write_bytes("a", buffer_slice(&text)));
    text.data[text.size / 2] = 'X';
    touch(scratch_write_bytes("a", buffer_slice(&text)));
    cr_assert(refresh(file));
    buffer_free(&text);
}

Test(plan_files, a_failed_refresh_leaves_the_record_alone) {
    struct input_file *file = only_file(scratch_write("a", "1\n"));
    bool changed;
    scratch_write("a", "PK\3\4");
    expect_failure(
        plan_refresh_file(file, &(struct input_shape){.name = ""}, &arena, &changed, &err), &err,
        "zip archive");
    unlink("a");
    expect_failure(
        plan_refresh_file(file, &(struct input_shape){.name = ""}, &arena, &changed, &err), &err,
        "/a: No such file");
    cr_assert_eq(file->size, 2);
}
