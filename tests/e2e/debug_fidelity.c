/* A replay says how far it can be trusted, touches nothing, and survives what the job does. */
#include "tests/e2e/debug_rig.h"

TestSuite(debug_fidelity, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(debug_fidelity, state_order_chance_clock_and_a_lost_file_replay_as_matched) {
    scratch_write("side.txt", "17");
    scratch_write("tally.lua", "return { seen = {}, count = 0 }");
    shell("seq 1 60 >in.txt");
    write_job(
        "local tally = require('tally')\n"
        "function job.map(line, emit)\n"
        "  tally.seen['k' .. line], tally.count = true, tally.count + math.random(1000)\n"
        "  local order = {} for key in pairs(tally.seen) do order[#order + 1] = key end\n"
        "  local first, count, now = table.concat(order, '', 1, math.min(#order, 6)), "
        "tally.count, os.time() + os.clock()\n"
        "  local side = io.open('side.txt'):read('n')\n"
        "  if #order == 40 then error(('%%s %%d %%f %%d'):format(first, count, now, side)) end\n"
        "end");
    darn(EXIT_HELD, "run job.lua in.txt --split-size 1000");
    shell("rm side.txt tally.lua job.lua");
    expect_in_order(debug("E1", "p side, #order\nrestart\ncontinue\nsave one.txt\nrun-rest\n"),
                    darn_json("events", ".[0].message"),
                    "matched: same stack and variables as in the run, after the earlier records",
                    "17\t40\n", "#0 job.lua:3", "matched", "depends on earlier records",
                    "20 records done, 1 halted");
    expect_in(debug("E1 --halted", ""), "matched");
    shell("rm in.txt");
    expect_in_order(debug("E1", ""), "snapshot only: the replay does not halt; the records before");
}

/* Reduce fails on its third key, and then on the third of those that are retried. */
Test(debug_fidelity, the_lead_in_of_a_retry_is_the_records_retried_before) {
    write_job("job.input = darn.range(1, 12)\n"
              "local calls = 0\n"
              "function job.map(n, emit) emit(n, n) end\n"
              "function job.reduce(key, values, emit)\n"
              "  calls = calls + 1 assert(calls %% 3 ~= 0) emit(key, calls)\n"
              "end");
    darn(EXIT_HELD, "run job.lua --partitions 1");
    expect_in_order(debug("E1 --halted", "p calls\nc\np calls\nrr\n"), "key 3\n", "matched",
                    "\n3\n", "key 6\n", "matched", "\n6\n", "0 records done, 4 halted");
    darn(EXIT_HELD, "retry");
    expect_in_order(debug("E1", "p calls\n"), "1 of 1: key 9\n", "matched", "\n3\n");
}

/* The journal keeps no addresses, and neither replay can be given the run's. */
Test(debug_fidelity, what_cannot_be_reproduced_shows_the_snapshot) {
    write_job("job.input = darn.range(1, 2)\n"
              "local function fail(where)\n"
              "  error('here')\n"
              "end\n"
              "function job.map(n, emit) if n == 2 then fail(('%%p'):format(job)) end end");
    darn(EXIT_HELD, "run job.lua --split-size 2");
    expect_in_order(debug("E1", "p n\nup\np n\n"), "diverged: ", " in the run and is ",
                    "the run's snapshot: job.lua:3: here", "where = ", "\n2\n");

    write_job("job.input = darn.range(1, 1)\n"
              "local function fail(doubled) error('only there') end\n"
              "function job.map(n, emit)\n"
              "  if #darn.secret('PIN') == 6 then fail(2 * n) end\n"
              "end");
    setenv("PIN", "918273", true);
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "bt\nlocals\np doubled\nup\nlist\np n\np n + 1\nstep\n"),
                    "snapshot only: the replay does not halt\n", "doubled = 2\n",
                    "> #0 job.lua:2 in fail\n  #1 job.lua:4", "doubled = 2\n2\n", ">   4  ",
                    "\n1\n", "a snapshot runs no code", "#0 job.lua:4 in job.map");
}

Test(debug_fidelity, nothing_is_done_again_and_no_secret_shows) {
    scratch_write("doomed", "");
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit)\n"
              "  local key = darn.secret('KEY')\n"
              "  io.open('log', 'a'):write('x', key):close()\n"
              "  local removed = os.remove('doomed')\n"
              "  os.execute('echo ran >>runs')\n"
              "  local said = io.popen('echo ran >>runs; echo ' .. key):read('l')\n"
              "  error(said)\n"
              "end");
    setenv("KEY", "hunter2hunter2", true);
    darn(EXIT_HELD, "run job.lua");
    scratch_write("doomed", "");
    const char *shown = debug("E1", "locals\nrestart\ncontinue\nos.remove('job.lua')\n"
                                    "os.execute('touch new')\nreload\nsnapshot\n");
    expect_in_order(shown, "matched", "removed = true", "withheld: append to log",
                    "withheld: remove doomed", "matched", "withheld: remove job.lua",
                    "a replay never does that", "reloaded");
    expect_not_in(shown, "hunter2");
    expect_text(scratch_read("log"), "xhunter2hunter2");
    expect_text(scratch_read("runs"), "ran\nran\n");
    expect_text(scratch_list("."), ".darn doomed job.lua log runs");
}

Test(debug_fidelity, reads_beyond_the_journal_need_live_but_dates_do_not) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit) emit(n + nil) end");
    setenv("TZ", "UTC", true);
    darn(EXIT_HELD, "run job.lua");
    scratch_write("rate", "41");
    edit_file("job.lua", "nil", "os.time({ year = 1970, month = 1, day = 1, hour = 1 })");
    expect_in(debug("E1", "reload\nemits\n"), "\n3601\n");
    edit_file("job.lua", "emit(n + ", "emit(io.open('rate'):read('n') + n + ");
    expect_in_order(debug("E1", "reload\n"), "opens rate, which the journal lacks", "--live");
    expect_in(debug("E1 --live", "reload\nemits\n"), "\n3642\n");
}

Test(debug_fidelity, a_c_module_waits_for_consent) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit) package.loadlib('libm.so.6', '*') error('late') end");
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "restart\nallow\n"), "snapshot only", "C module libm.so.6",
                    "cannot vouch", "cannot vouch", "\nmatched");
}

Test(debug_fidelity, a_crash_ends_only_the_replay) {
    darn_use_release();
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit)\n"
              "  if n == 2 then package.loadlib('libc.so.6', 'abort')() end\n"
              "  emit(n)\n"
              "end");
    darn(EXIT_HELD, "run job.lua --split-size 3");
    expect_in_order(debug("E1", "allow\nbt\nrestart\np n\nnext\ncontinue\nemits\n"), "C module",
                    "snapshot only: the replay was killed by SIGABRT", "there is no stack",
                    "#0 job.lua:3", "\n2\n", "killed by SIGABRT", "1 record done, 1 halted",
                    "\n3\n");
}

Test(debug_fidelity, records_that_never_end_are_stopped) {
    write_job("job.input = darn.range(1, 3)\n"
              "local function spin(n)\n"
              "  while n < 3 do n = n + 0 end\n"
              "end\n"
              "function job.map(n, emit) spin(n) emit(n) end");
    darn(EXIT_HELD, "run job.lua --split-size 3 --timeout 0.2");
    expect_in_order(debug("E1", "n = 5\ncontinue\nrun-rest\nemits\n"), "timed out in the run",
                    "matched: still running", "#0 job.lua:3 in spin", "E1, 2 of 2", "matched",
                    "2 records done, 1 halted", "\n1\n3\n");

    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit) string.find(('a'):rep(99), ('a*'):rep(20) .. 'b') end");
    darn(EXIT_HELD, "run job.lua --timeout 0.1");
    expect_in(debug("E1", ""), "snapshot only: the replay ran out of time");
}

Test(debug_fidelity, memory_is_held_to_the_runs_limit) {
    darn_use_release();
    write_job("job.input = darn.range(1, 3)\n"
              "function job.map(n, emit)\n"
              "  local kept = {} while n == 1 do kept[#kept + 1] = ('x'):rep(999) .. #kept end\n"
              "  if n == 2 then kept = ('x'):rep(1 << 30) end\n"
              "  emit(n)\n"
              "end");
    darn(EXIT_HELD, "run job.lua --split-size 3 --memory 64M");
    expect_in_order(debug("E1", "p #kept > 1000\nrun-rest\nemits\n"), "matched: out of memory",
                    "true\n", "1 record done, 2 halted", "\n3\n");
}

/* Alone, the record fails too, but on a nil. */
Test(debug_fidelity, a_division_by_zero_is_not_matched_by_another_error) {
    write_job("job.input = darn.range(1, 2) local divisor\n"
              "function job.map(n, emit)\n"
              "  if n == 1 then divisor = 0 return end\n"
              "  emit(n // divisor)\n"
              "end");
    darn(EXIT_HELD, "run job.lua --split-size 2");
    expect_in_order(debug("E1", "print divisor\n"), "matched", "after the earlier records",
                    "\n0\n");
}
