#include "storage/outlet/destination.h"

#include "core/base/memory.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

static struct arena arena;
static struct text_list protected_paths;
static struct destination destination;
static struct error err;

static void release(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(destination, .init = scratch_enter, .fini = release, .timeout = 60);

static bool resolve(const char *path) {
    return destination_resolve(path, "r1", &protected_paths, &arena, &destination, &err);
}

static struct draft *start(const char *path) {
    expect_success(resolve(path), &err);
    static const struct output_shape TSV = {.format = FORMAT_TSV};
    struct draft *draft = draft_open(&destination, &TSV, (struct slice){0}, &err);
    expect_success(draft, &err);
    return draft;
}

static void seal(const char *path, const char *rows) {
    struct draft *draft = start(path);
    expect_success(draft_write(draft, slice_of_text(rows), &err) && draft_seal(draft, &err), &err);
}

static void publish(void) {
    expect_success(destination_publish(&destination, &err), &err);
}

static struct stat status_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status;
}

Test(destination, a_file_is_replaced_only_when_published) {
    scratch_write("out.tsv", "old\n");
    seal("out.tsv", "new\n");
    expect_text(scratch_read("out.tsv"), "old\n");
    publish();
    publish();
    expect_text(scratch_read("out.tsv"), "new\n");
    expect_text(scratch_list("."), "out.tsv");
}

Test(destination, an_empty_result_is_one_empty_part) {
    seal("out/", "");
    cr_assert_not(scratch_exists("out"));
    publish();
    expect_text(destination.path, scratch_path("out"));
    expect_text(scratch_list("out"), "part-00000.tsv");
    expect_text(scratch_list("."), "out");
}

Test(destination, a_full_part_ends_between_writes) {
    const size_t size = DESTINATION_PART_BYTES - 1;
    char *zeros = memory_map(size);
    struct draft *draft = start("out/");
    expect_success(draft_write(draft, (struct slice){zeros, size}, &err) &&
                       draft_write(draft, BYTES("a\n"), &err) &&
                       draft_write(draft, BYTES("b\n"), &err) && draft_seal(draft, &err),
                   &err);
    memory_unmap(zeros, size);
    publish();
    expect_text(scratch_list("out"), "part-00000.tsv part-00001.tsv");
    cr_assert_eq(status_of("out/part-00000.tsv").st_size, DESTINATION_PART_BYTES + 1);
    expect_text(scratch_read("out/part-00001.tsv"), "b\n");
}

Test(destination, each_compressed_part_stands_alone_with_its_header) {
    static const struct output_shape SHAPE = {.format = FORMAT_CSV, .packing = PACKING_ZSTD};
    char *zeros = memory_map(DESTINATION_PART_BYTES), text[16] = "";
    expect_success(resolve("out/"), &err);
    struct draft *draft = draft_open(&destination, &SHAPE, BYTES("h\n"), &err);
    expect_success(draft &&
                       draft_write(draft, (struct slice){zeros, DESTINATION_PART_BYTES}, &err) &&
                       draft_write(draft, BYTES("b\n"), &err) && draft_seal(draft, &err),
                   &err);
    memory_unmap(zeros, DESTINATION_PART_BYTES);
    publish();
    expect_text(scratch_list("out"), "part-00000.csv.zst part-00001.csv.zst");
    struct slice last = scratch_read_bytes("out/part-00001.csv.zst");
    cr_assert_eq(ZSTD_decompress(text, sizeof text, last.data, last.size), 4);
    expect_text(text, "h\nb\n");
}

static void seal_over_earlier_parts(void) {
    scratch_write("out/part-00000.tsv", "old\n");
    scratch_write("out/part-00001.tsv", "old\n");
    seal("out", "new\n");
}

static void expect_only_new_parts(void) {
    expect_text(scratch_list("."), "out");
    expect_text(scratch_list("out"), "part-00000.tsv");
    expect_text(scratch_read("out/part-00000.tsv"), "new\n");
}

Test(destination, earlier_parts_are_all_replaced) {
    seal_over_earlier_parts();
    publish();
    publish();
    expect_only_new_parts();
}

static const char *in_draft(const char *name) {
    return arena_format(&arena, "%s/%s", destination.draft, name);
}

/* Leaves what a crash would after `step_count` steps of replacing a folder. */
static void publish_partly(int step_count) {
    uintmax_t inode = status_of("out").st_ino;
    if (step_count >= 1) scratch_make_folder(in_draft(arena_format(&arena, "earlier-%ju", inode)));
    if (step_count >= 2) {
        cr_assert_eq(renameat2(AT_FDCWD, in_draft("parts"), AT_FDCWD, "out", RENAME_EXCHANGE), 0);
    }
    if (step_count >= 3) {
        unlink(in_draft("parts/part-00000.tsv"));
        unlink(in_draft("parts/part-00001.tsv"));
    }
    if (step_count >= 4) cr_assert_eq(rmdir(in_draft("parts")), 0);
}

Test(destination, publishing_again_after_a_crash_never_restores_the_earlier_result) {
    for (int step_count = 1; step_count <= 4; step_count++) {
        seal_over_earlier_parts();
        publish_partly(step_count);
        publish();
        expect_only_new_parts();
    }
}

Test(destination, publishing_finishes_a_replacement_in_two_steps) {
    seal_over_earlier_parts();
    publish_partly(1);
    cr_assert_eq(rename("out", in_draft("earlier")), 0);
    publish();
    expect_only_new_parts();
}

Test(destination, a_file_added_during_the_run_is_not_lost) {
    seal_over_earlier_parts();
    scratch_write("out/notes", "");
    expect_failure(destination_publish(&destination, &err), &err, "out holds notes");
    cr_assert_eq(unlink("out/notes"), 0);
    publish();
    expect_only_new_parts();
}

Test(destination, a_replaced_result_keeps_its_mode) {
    chmod(scratch_write("file", ""), 0640);
    chmod(scratch_make_folder("folder"), 0710);
    seal("file", "a\n");
    publish();
    seal("folder", "a\n");
    publish();
    cr_assert_eq(status_of("file").st_mode & ALLPERMS, 0640);
    cr_assert_eq(status_of("folder").st_mode & ALLPERMS, 0710);
}

Test(destination, a_link_is_followed_even_to_a_file_not_yet_there) {
    scratch_link("links/out", "../real");
    seal("links/out", "a\n");
    publish();
    expect_text(scratch_read("real"), "a\n");
    expect_text(scratch_read("links/out"), "a\n");
}

Test(destination, the_longest_name_is_allowed) {
    const char *name = arena_format(&arena, "%0255d", 0);
    seal(name, "a\n");
    publish();
    expect_text(scratch_list("."), name);
}

Test(destination, a_new_draft_replaces_a_stale_one) {
    seal("out/", "stale\n");
    seal("out/", "new\n");
    publish();
    expect_only_new_parts();
}

Test(destination, discarding_and_abandoning_leave_nothing) {
    static const char *const PATHS[] = {"file", "folder/"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        draft_discard(start(PATHS[i]));
        expect_text(scratch_list("."), "");
        seal(PATHS[i], "a\n");
        destination_abandon(&destination);
        expect_text(scratch_list("."), "");
        expect_failure(destination_publish(&destination, &err), &err, "is gone");
    }
}

Test(destination, a_failed_write_names_the_result_and_spares_the_earlier_one) {
    scratch_write("out", "old\n");
    struct draft *draft = start("out");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max});
    bool written = draft_write(draft, BYTES("new\n"), &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    expect_failure(written, &err, "/out: File too large");
    draft_discard(draft);
    expect_text(scratch_list("."), "out");
    expect_text(scratch_read("out"), "old\n");
}

Test(destination, an_input_is_refused_under_any_name) {
    scratch_write("in/part-00000.tsv", "");
    scratch_link("soft", "in/part-00000.tsv");
    cr_assert_eq(link("in/part-00000.tsv", "hard"), 0);
    LIST_PUSH_IN(&arena, &protected_paths, "soft");
    static const char *const NAMES[] = {"in/../in/part-00000.tsv", "soft", "hard", "in/", "."};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        expect_failure(resolve(NAMES[i]), &err, "would replace soft");
    }
    expect_success(resolve("in/part-00000"), &err);
}

Test(destination, unfit_places_are_refused) {
    scratch_write("file", "");
    scratch_write("home/.profile", "");
    scratch_make_folder("nested/part-00000.tsv");
    scratch_link("loop", "loop");
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    expect_failure(resolve(""), &err, "empty");
    expect_failure(resolve("absent/out"), &err, "absent/out: the folder that would hold it");
    expect_failure(resolve("file/"), &err, "file/: Not a directory");
    expect_failure(resolve("loop"), &err, "cannot write to loop");
    expect_failure(resolve("pipe"), &err, "pipe is not a regular file or folder");
    expect_failure(resolve("home"), &err, "home holds .profile");
    expect_failure(resolve("nested"), &err, "nested holds part-00000.tsv");
}
