/* Moving through job code: in each of its functions, at breakpoints, and on a paused worker. */
#include "tests/e2e/debug_rig.h"

#include <signal.h>

TestSuite(debug_stepping, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(debug_stepping, steps_frames_and_assignments) {
    write_job("job.input = darn.range(1, 3)\n"
              "local function half(n)\n"
              "  local whole = n // 2\n"
              "  assert(n ~= 2, 'no twos')\n"
              "  return whole\n"
              "end\n"
              "function job.map(n, emit)\n"
              "  local result = half(n)\n"
              "  emit(n, result)\n"
              "end");
    darn(EXIT_HELD, "run job.lua --split-size 3");
    expect_in_order(debug("E1", "bt\nlocals\nup\nlocals\ndown\nn + 1\n"),
                    "> #0 job.lua:4 in half\n  #1 job.lua:8 in job.map\n", "n = 2\nwhole = 1\n",
                    "#1 job.lua:8", "upvalue half = ", "#0 job.lua:4", "\n3\n");
    expect_in_order(debug("E1", "restart\nstep\nn = 40\nnext\nfinish\n"
                                "for i = 1, 2 do\nresult = result + i\nend\n"
                                "break 4 if n == 3\nbreak\ncontinue\nemits\ndelete 1\nbreak list\n"
                                "restart\ncontinue\nemits\n"),
                    "#0 job.lua:8", "#0 job.lua:3 in half", "#0 job.lua:4", "#0 job.lua:9",
                    "breakpoint 1 at job.lua:4 if n == 3\n", "breakpoint 1 at",
                    "item 3  3\nat breakpoint 1\n", "2\t23\n", "no breakpoints",
                    "2 records done, 0 halted; mended 1 of 1", "2\t23\n3\t1\n");
}

Test(debug_stepping, steps_follow_coroutines) {
    write_job("job.input = darn.range(1, 1)\n"
              "local function count(limit)\n"
              "  coroutine.yield(limit)\n"
              "  error('dry')\n"
              "end\n"
              "function job.map(n, emit)\n"
              "  local take = coroutine.wrap(count)\n"
              "  local first = take(n + 6)\n"
              "  take()\n"
              "end");
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "bt\np limit\nrestart\nnext\nstep\nbt\nstep\np first\nstep\n"),
                    "matched", "> #0 job.lua:4", "job.lua:9 in job.map", "\n7\n", "#0 job.lua:8",
                    "> #0 job.lua:3", "job.lua:8 in job.map", "#0 job.lua:9", "\n7\n",
                    "#0 job.lua:4");
}

/* The job fails once in each site. `broken` is a variable, so a failure can be mended by hand. */
static void hold_in(const char *site) {
    write_job("job.input, job.params = darn.range(1, 4), { site = '' }\n"
              "local function check(site, broken)\n"
              "  if broken and site == darn.params.site then error('in ' .. site) end\n"
              "end\n"
              "function job.setup() check('setup', true) end\n"
              "function job.map(n, emit) emit(n %% 2, n) end\n"
              "function job.combine(a, b) check('combine', a == 1) return a + b end\n"
              "function job.reduce(key, values, emit)\n"
              "  for sum in values do check('reduce', sum == 4) emit(key, sum) end\n"
              "end\n"
              "function job.finish(results, emit)\n"
              "  for key, sum in results do emit(key, -sum) check('finish', key == 1) end\n"
              "end\n"
              "function job.teardown() check('teardown', true) end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 4 --partitions 1 -p site=%s", site);
}

Test(debug_stepping, setup_and_teardown) {
    hold_in("setup");
    expect_in_order(debug("E1", "bt\nrestart\nstep\nbroken = false\ncontinue\nquit\n"),
                    "halted in setup: ", "matched", "#1 job.lua:5 in job.setup",
                    "#0 job.lua:5 in job.setup", "end of the scope: 4 records done, 0 halted");
    hold_in("teardown");
    expect_in_order(debug("E1", "emits\nrestart\n"), "halted in teardown: ", "matched",
                    "4 emits from 4 finished records", "#0 job.lua:14 in job.teardown");
}

Test(debug_stepping, combine_reduce_and_finish) {
    hold_in("combine");
    expect_in_order(debug("E1", "up\nlocals\n"), "key 1\nhalted in combine: ", "matched",
                    "a = 1\nb = 3\n");
    hold_in("reduce");
    expect_in_order(debug("E1 --partitions", "emits\nup\np sum\nrestart\nsave x\n"),
                    "key 1\nhalted in reduce: ", "matched", "0\t6\n", "\n4\n",
                    "#0 job.lua:9 in job.reduce", "are not input");
    hold_in("finish");
    expect_in_order(debug("E1", "emits\n"), "halted in finish: ", "matched", "0\t-6\n1\t-4\n");
}

/* The job loads when it is submitted, and then its side file changes. */
Test(debug_stepping, loading) {
    scratch_write("mode", "1");
    write_job("job.input = darn.range(1, 2)\n"
              "local mode = io.open('mode'):read('n')\n"
              "local scale = 10 // mode\n"
              "function job.map(n, emit) assert(n == 1) emit(n * scale) end");
    darn(EXIT_HELD, "run job.lua -w 1 --split-size 2");
    scratch_write("mode", "x");
    darn(EXIT_HELD, "retry");
    shell("rm mode");
    expect_in_order(debug("E2", "p mode\nrestart\nnext\nnext\nmode = 5\ncontinue\n"),
                    "halted in load: job.lua:3", "matched", "\nnil\n", "in main chunk",
                    "item 2  2\nhalted in map");
}

Test(debug_stepping, a_division_by_zero_shows_its_own_line) {
    write_job("job.input = darn.range(0, 0)\n"
              "function job.map(n, emit)\n"
              "  local text = tostring(n)\n"
              "  local share = 10 // n\n"
              "end");
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "p text\n"), "matched", "#0 job.lua:4", "\"0\"");
}

static void write_loop(const char *statement) {
    write_job("job.input = darn.range(1, 2)\n"
              "function job.map(n, emit)\n"
              "  for i = 1, 3 do\n"
              "    local product = n * i\n"
              "    %s emit(product)\n"
              "  end\n"
              "end",
              statement);
}

Test(debug_stepping, hits_open_at_their_own_pass) {
    write_loop("");
    darn(EXIT_DONE, "run job.lua --split-size 2 --break job.lua:5");
    expect_in_order(debug("E1 --record 5", "p n, i\ncontinue\np n, i\nnext\nnext\n"),
                    "at the run's breakpoint in map\nmatched", "2\t2\n", "E1, 6 of 6", "matched",
                    "2\t3\n", "#0 job.lua:3", "#0 job.lua:7");

    write_loop("if i == 2 then darn.breakpoint() end");
    darn(EXIT_DONE, "run job.lua --split-size 1");
    expect_in_order(debug("E1 --halted", "p n, i\nc\np n, i\nc\n"), "matched", "1\t2\n", "matched",
                    "2\t2\n", "2 records done, 0 halted");
}

Test(debug_stepping, a_paused_task_is_changed_in_place) {
    write_loop("if n == 1 and i == 1 then gate('go') end");
    struct background *run = darn_start("run job.lua -w 1 --split-size 2");
    gate_await("go");
    darn(EXIT_DONE, "break 5 --pause --hits 1 --if 'product == 4'");
    gate_open("go");
    darn_await_json("events", "[.[].paused] | add", "1");
    expect_in_order(debug("E1", "product = 40\nrestart\n"), "in place: the task is paused on w1",
                    "cannot move by whole records", "the task stays paused");
    expect_in_order(debug("E1", "p product\nnext\nnext\nnext\nproduct = 60\ncontinue\nbt\n"),
                    "\n40\n", "#0 job.lua:3", "#0 job.lua:5", "the task runs on", "no stack here");
    expect_text(darn_finish(run, EXIT_DONE).out, "1\n2\n3\n2\n40\n60\n");
}

static void interrupt(struct background *debugger, const char *command, const char *sign,
                      const char *outcome) {
    darn_type(debugger, command);
    WAIT_UNTIL(strstr(darn_out(debugger), sign));
    darn_signal(debugger, SIGINT);
    darn_type(debugger, "list 1\n");
    WAIT_UNTIL(strstr(darn_out(debugger), outcome) || strstr(darn_err(debugger), outcome));
}

Test(debug_stepping, ctrl_c_stops_code_and_keeps_the_debugger) {
    write_job("job.input = darn.range(1, 1)\n"
              "function job.map(n, emit)\n"
              "  assert(n == 0)\n"
              "  print('spinning') while true do n = n + 1 end\n"
              "end");
    darn(EXIT_HELD, "run job.lua");
    struct background *debugger = darn_start("debug E1");
    interrupt(debugger, "restart\nn = 0\ncontinue\n", "spinning\n", "interrupted\n#0 job.lua:4");
    interrupt(debugger, "print('typed') while true do end\n", "typed\n", "interrupted\n");
    interrupt(debugger,
              "p 6 * 7\nprint('stuck') string.find(('a'):rep(99), ('a*'):rep(20) .. 'b')\n",
              "stuck\n", "cannot be interrupted");
    darn_type(debugger, "restart\n");
    darn_close_input(debugger);
    expect_in_order(darn_finish(debugger, EXIT_DONE).out, "\n42\n", "cannot be", "#0 job.lua:3");
}

Test(debug_stepping, users_text_stays_text) {
    scratch_write("in.txt", "a\033[2Jb\n");
    write_job("function job.map(line, emit) print(line) emit(line) error(line) end -- \033[1m");
    darn(EXIT_HELD, "run job.lua in.txt");
    const char *shown =
        debug("E1", "locals\nlist\nemits\nrestart\ncontinue\nerror(line)\nsnapshot\n");
    expect_in(shown, "\na\\x1b[2Jb\n");
    expect_not_in(shown, "\033");
}

Test(debug_stepping, a_place_is_a_function_or_a_line_of_a_module) {
    scratch_write("half.lua", "local M = {}\nfunction M.of(n)\n  return n / 2\nend\nreturn M\n");
    write_job("job.input = darn.range(1, 1) local half = require('half')\n"
              "function job.map(n) error(half.of(n)) end");
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "list half:1\nlist\nbreak half.of\nbreak half.off\nrestart\nc\n"),
                    "1  local M", "half.lua ends at line 5", "breakpoint 1 at half.lua:3",
                    "'half.off' is no place", "at breakpoint 1", "#0 half.lua:3");
    expect_in(darn(EXIT_DONE, "break half.of").out, "half.lua:3");
}
