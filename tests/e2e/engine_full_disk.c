/* A full disk fails a run, publishes nothing, and costs no finished work. The disk is a small
 * tmpfs on the folder "disk", which only commands run by inside() can see. */
#include "tests/e2e/engine_rig.h"

static struct background *keeper;

static void set_up(void) {
    darn_setup();
    write_job("job.input = darn.range(1, 20000)\n"
              "function job.map(n, emit)\n"
              "  if n == 1 then print('first') end\n"
              "  if n == 10001 then gate('half') end\n"
              "  darn.count('seen') emit(('%%099d'):format(n))\n"
              "end");
    shell("mkdir disk; seq -f %%099.0f 20000 >expected");
}

static void tear_down(void) {
    if (keeper) darn_close_input(keeper);
    darn_teardown();
}

TestSuite(engine_full_disk, .init = set_up, .fini = tear_down, .timeout = 120);

static void mount_disk(void) {
    keeper = shell_start("exec unshare -rm sh -c "
                         "'mount -t tmpfs -o size=24m none disk && echo $$ && exec cat'");
    WAIT_UNTIL(*darn_out(keeper) || darn_has_ended(keeper));
    if (darn_has_ended(keeper)) cr_skip_test("cannot mount a tmpfs: %s", darn_err(keeper));
}

static struct background *start_inside(const char *command) {
    return shell_start("exec nsenter -t %ld -U -m -w --preserve-credentials sh -c '%s'",
                       strtol(darn_out(keeper), NULL, 10), command);
}

static struct ending inside(int status, const char *command) {
    return darn_finish(start_inside(command), status);
}

#define FILL "{ cat /dev/zero >disk/filler 2>&-; true; }"
#define FILL_NEARLY FILL " && truncate -s -300K disk/filler"

static void expect_no_space(struct ending ending) {
    expect_text(ending.out, "");
    cr_assert(strstr(ending.err, "No space left") || strstr(ending.err, "the disk is full"), "%s",
              ending.err);
}

Test(engine_full_disk, under_the_result) {
    mount_disk();
    gate_open("half");
    inside(0, "echo earlier >disk/result && " FILL_NEARLY);
    expect_no_space(inside(EXIT_FAILED, "darn run job.lua -w 2 -o disk/result"));
    expect_text(inside(0, "ls -A disk; cat disk/result").out, "filler\nresult\nearlier\n");
    expect_no_space(inside(EXIT_FAILED, "darn resume"));

    inside(EXIT_DONE, "rm disk/filler && darn resume && cmp disk/result expected");
    cr_assert_eq(count_logged("first$"), 1);
}

static void fill_midway_and_resume(const char *fill) {
    mount_disk();
    setenv("DARN_HOME", "disk/home", true);
    struct background *run = start_inside("darn run job.lua -w 1 -o result");
    gate_await("half");
    inside(0, fill);
    gate_open("half");
    struct ending failed = darn_finish(run, EXIT_FAILED);
    expect_no_space(failed);
    expect_in(failed.err, "darn resume");
    cr_assert_not(scratch_exists("result"));
    expect_no_space(inside(EXIT_FAILED, "darn resume"));

    expect_in(inside(EXIT_DONE, "rm disk/filler && darn resume").err, "seen  20,000\n");
    expect_same(scratch_read("result"), scratch_read("expected"));
    expect_text(inside(0, "darn logs | grep -c first$").out, "1\n");
}

Test(engine_full_disk, under_the_partitions) {
    fill_midway_and_resume(FILL_NEARLY);
}

Test(engine_full_disk, under_everything_to_the_last_byte) {
    fill_midway_and_resume(FILL);
}

Test(engine_full_disk, resume_is_offered_even_while_records_are_parked) {
    edit_file("job.lua", "print('first')", "error('first')");
    gate_open("half");
    struct ending failed =
        darn_finish(shell_start("ulimit -f 1000; darn run job.lua -w 1"), EXIT_FAILED);
    expect_in(failed.err, "darn skip E1");
    expect_in(failed.err, "darn resume");
}

Test(engine_full_disk, under_the_copy_of_standard_input) {
    mount_disk();
    write_job("function job.map(line, emit) emit(line) end");
    setenv("DARN_HOME", "disk/home", true);
    inside(0, FILL_NEARLY);
    expect_no_space(inside(EXIT_REFUSED, "cat expected | darn run job.lua"));
    expect_text(inside(0, "find disk/home -name \"input-*\"; darn runs --json").out, "[]\n");
}

Test(engine_full_disk, a_limit_on_file_size_is_met_in_the_same_way) {
    gate_open("half");
    struct ending failed =
        darn_finish(shell_start("ulimit -f 1000; darn run job.lua -w 2 -o result"), EXIT_FAILED);
    expect_in(failed.err, "darn resume");
    cr_assert_not(scratch_exists("result"));
    darn(EXIT_DONE, "resume");
    expect_same(scratch_read("result"), scratch_read("expected"));

    write_job("function job.map(line, emit) emit(line) end");
    struct background *spooling = shell_start("ulimit -f 1000; cat expected | darn run job.lua");
    expect_in(darn_finish(spooling, EXIT_REFUSED).err, "File too large");
}
