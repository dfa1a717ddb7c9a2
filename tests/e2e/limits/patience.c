/* Limits of minutes, which pass at once on a clock that leaps. */
#include "tests/e2e/limits/rig.h"

static void set_up(void) {
    darn_setup();
    shell("cc -D_GNU_SOURCE -shared -fPIC \"$DARN_SOURCE/tests/e2e/injection/leaping.c\" -o "
          "leaping.so");
    darn_cap(SMALL_CAP_MEGABYTES, CAP_SECONDS);
    setenv("LEAPING_FILE", scratch_write("leap", ""), true);
    setenv("LD_PRELOAD", scratch_path("leaping.so"), true);
    scratch_write("bin/hang", "#!/bin/sh\ncd \"${0%/bin/*}\"; echo $$ >pid.new; mv pid.new pid\n"
                              "exec tail -f /dev/null\n");
    shell("chmod +x bin/hang");
    write_job("job.input = darn.range(1, 1) function job.map() error('no') end");
}

TestSuite(patience_limits, .init = set_up, .fini = darn_teardown, .timeout = 120);

/* Waits for bin/hang to start, and leaps a tenth of its time at each look until it has ended. */
static void expect_killed_after(long seconds) {
    WAIT_UNTIL(scratch_exists("pid"));
    pid_t process = (pid_t)strtol(scratch_read("pid"), NULL, 10);
    long leapt = 0;
    for (struct patience patience = {0}; !process_has_ended(process);) {
        shell("truncate -s %ld leap; sleep 0.05", leapt += seconds / 10);
        patience_spend(&patience, "the command's end");
    }
    cr_assert_geq(leapt, seconds * 9 / 10);
}

Test(patience_limits, an_on_event_command_is_killed) {
    struct background *run = darn_start("run job.lua -w 1 --on-event \"exec $PWD/bin/hang\"");
    WAIT_UNTIL(*shell("grep -s 'the run is held' .darn/1/log || true"));
    expect_killed_after(60);
    darn_finish(run, EXIT_HELD);
    cr_assert_eq(count_logged("on-event command has outlasted the run.s work"), 1);
}

Test(patience_limits, an_on_alert_command_is_killed) {
    scratch_write("node/app.log", "one\n");
    scratch_write("q.ndlog", "alert o. o(@\"front\", T) :- Log{@Me, text: T}.");
    struct background *query =
        darn_start("query q.ndlog --logs node --silence 3600 --on-alert \"exec $PWD/bin/hang\"");
    expect_killed_after(60);
    expect_in(darn_finish(query, ANY_STATUS).err, "the --on-alert command has run for 1m");
}

Test(patience_limits, a_silent_command_of_a_manager_is_killed) {
    allow_megabytes(128);
    scratch_link("bin/sbatch", "hang");
    shell("ln -s /bin/true bin/squeue; ln -s /bin/true bin/scancel");
    struct background *run = shell_start(
        "PATH=$PWD/bin:$PATH exec darn run job.lua -w 1 --cluster slurm --listen 127.0.0.1:0");
    expect_killed_after(300);
    expect_in(darn_finish(run, EXIT_FAILED).err, "sbatch was killed, or gave no answer in 5m");
}
