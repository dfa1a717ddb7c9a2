#include "core/base/file.h"

#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/unit/expect.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error err;

TestSuite(file, .init = scratch_enter, .fini = scratch_remove, .timeout = 60);

static mode_t mode_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status.st_mode & ALLPERMS;
}

Test(file, reading_appends) {
    struct buffer out = {0};
    buffer_append_text(&out, "one ");
    expect_success(file_read(scratch_write("a", "two"), &out, &err), &err);
    expect_buffer(&out, "one two");
}

Test(file, a_failed_read_names_the_path_and_cause) {
    struct buffer out = {0};
    scratch_make_folder("folder");
    expect_failure(file_read("absent", &out, &err), &err, "cannot read absent: No such file");
    expect_failure(file_read("folder", &out, &err), &err, "cannot read folder: Is a directory");
    buffer_free(&out);
}

static void *read_fifo(void *received) {
    return file_read("fifo", received, &err) ? received : NULL;
}

Test(file, writing_outlasts_a_full_non_blocking_pipe) {
    struct buffer sent = {0};
    struct buffer received = {0};
    random_append(&(struct random){1}, &sent, 1 << 20, (struct slice){0});
    cr_assert_eq(mkfifo("fifo", 0600), 0);
    pthread_t reader;
    cr_assert_eq(pthread_create(&reader, NULL, read_fifo, &received), 0);
    int descriptor = open("fifo", O_WRONLY);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    cr_assert(file_write_all(descriptor, buffer_slice(&sent)));
    close(descriptor);
    pthread_join(reader, NULL);
    cr_assert(slice_equal(buffer_slice(&received), buffer_slice(&sent)));
    buffer_free(&sent);
    buffer_free(&received);
}

Test(file, a_failed_write_sets_errno) {
    cr_assert_not(file_write_all(-1, BYTES("x")));
    cr_assert_eq(errno, EBADF);
}

Test(file, replacing_keeps_the_mode_and_the_link) {
    chmod(scratch_write("jobs/real", "old"), 0754);
    scratch_link("link", "jobs/real");
    expect_success(file_replace("link", BYTES("new"), &err), &err);
    expect_text(scratch_read("jobs/real"), "new");
    expect_text(scratch_list("jobs"), "real");
    cr_assert_eq(mode_of("jobs/real"), 0754);
}

Test(file, a_new_file_is_private) {
    expect_success(file_replace("secret", BYTES("x"), &err), &err);
    cr_assert_eq(mode_of("secret"), 0600);
}

Test(file, a_failed_replacement_leaves_nothing_behind) {
    scratch_make_folder("folder");
    expect_failure(file_replace("folder", BYTES("x"), &err), &err, "folder: Is a directory");
    expect_failure(file_replace("absent/a", BYTES("x"), &err), &err, "cannot write absent/a");
    expect_text(scratch_list("."), "folder");
}

Test(file, making_a_folder_can_be_repeated) {
    expect_success(file_make_folder("runs", &err), &err);
    expect_success(file_make_folder("runs", &err), &err);
    cr_assert_eq(mode_of("runs"), 0700);
    expect_failure(file_make_folder("a/b", &err), &err, "a/b");
    expect_failure(file_make_folder(scratch_write("f", ""), &err), &err, "a file has that name");
}

Test(file, removing_a_tree_does_not_follow_links) {
    scratch_write("kept/a", "");
    scratch_write("tree/inner/.b", "");
    scratch_link("tree/link", "../kept");
    scratch_link("link", "kept");
    expect_success(file_remove_tree("tree", &err) && file_remove_tree("link", &err), &err);
    expect_success(file_remove_tree("tree", &err), &err);
    expect_text(scratch_list("."), "kept");
    expect_text(scratch_list("kept"), "a");
}

Test(file, lying_within_goes_by_whole_names) {
    cr_assert(file_lies_within("/a/b", "/a"));
    cr_assert(file_lies_within("/a", "/a"));
    cr_assert(file_lies_within("/a", "/"));
    cr_assert_not(file_lies_within("/ab", "/a"));
    cr_assert_not(file_lies_within("/a", "/a/b"));
}
