#include "core/client/home.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena arena;
static struct error err;
static const char *home;

static void make_home(void) {
    scratch_enter();
    unsetenv("DARN_HOME");
    cr_assert(home_create(&arena, &home, &err), "%s", err.message);
}

static void release(void) {
    arena_free(&arena);
    scratch_remove();
}

TestSuite(home, .init = make_home, .fini = release, .timeout = 60);

static struct reservation reserve(void) {
    struct reservation reservation;
    cr_assert(home_reserve(home, &arena, &reservation, &err), "%s", err.message);
    return reservation;
}

static uint64_t make_run(void) {
    struct reservation reservation = reserve();
    scratch_write(arena_format(&arena, "%s/summary", reservation.folder), "");
    home_keep(&reservation, &arena);
    return reservation.id;
}

Test(home, is_private_and_hidden_from_git) {
    struct stat facts;
    cr_assert_eq(stat(".darn", &facts), 0);
    cr_expect_eq(facts.st_mode & 0777, 0700);
    cr_expect_str_eq(scratch_read(".darn/.gitignore"), "*\n");
}

Test(home, the_newest_run_has_the_highest_number) {
    uint64_t id;
    cr_expect_not(home_find_run(home, NULL, &arena, &id, &err));
    for (int count = 0; count < 10; count++) make_run();
    reserve();
    cr_expect(home_find_run(home, NULL, &arena, &id, &err) && id == 10);
    cr_expect(home_find_run(home, "9", &arena, &id, &err) && id == 9);
    cr_expect_not(home_find_run(home, "11", &arena, &id, &err));
    cr_expect_not(home_find_run(home, "../.darn/9", &arena, &id, &err));
}

Test(home, the_id_of_a_removed_run_is_not_used_again) {
    cr_assert(home_remove_run(home, make_run(), &arena, &err));
    cr_expect_str_eq(scratch_list(".darn"), ".gitignore last-run");
    cr_expect_eq(make_run(), 2);
}

Test(home, a_failed_start_leaves_no_folder_and_no_gap) {
    struct reservation failed = reserve();
    home_give_back(home, &failed, &arena);
    cr_expect_not(scratch_exists(".darn/1"));
    cr_expect_eq(make_run(), 1);
}

Test(home, a_sweep_takes_only_starts_that_nobody_is_finishing) {
    struct reservation living = reserve(), killed = reserve();
    close(killed.marker);
    home_sweep(home, &arena);
    cr_expect(scratch_exists(living.folder));
    cr_expect_not(scratch_exists(killed.folder));
}

Test(home, may_be_a_folder_that_holds_other_things) {
    const char *precious = scratch_write("shared/1/data", "kept");
    setenv("DARN_HOME", "shared", true);
    cr_assert(home_create(&arena, &home, &err));
    cr_expect_eq(make_run(), 2);
    home_sweep(home, &arena);
    cr_expect_str_eq(scratch_list("shared"), "1 2 last-run");
    cr_expect_not(home_owns(home, precious, &arena));
    cr_expect(home_owns(home, scratch_path("shared/2/summary"), &arena));
}

Test(home, starts_at_the_same_time_get_different_ids) {
    enum { PROCESSES = 4, STARTS = 10 };
    for (int process = 0; process < PROCESSES; process++) {
        if (fork() != 0) continue;
        struct reservation reservation;
        for (int start = 0; start < STARTS; start++) {
            if (!home_reserve(home, &arena, &reservation, &err)) _exit(EXIT_FAILURE);
            home_keep(&reservation, &arena);
        }
        _exit(EXIT_SUCCESS);
    }
    for (int status; wait(&status) > 0;) cr_expect_eq(status, 0);
    cr_expect_eq(make_run(), PROCESSES * STARTS + 1);
}
