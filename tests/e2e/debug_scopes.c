/* The polls job's three bad records: one event, three scopes, and the ways to repair them. */
#include "tests/e2e/debug_rig.h"

TestSuite(debug_scopes, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static const char MATCHED[] = "matched: same stack and variables as in the run\n";

/* Lines 6,112 of 10,000 and the two after 8,000 fall into the last two of five splits. */
static const char FIVE_SPLITS[] = "--split-size 60000";

Test(debug_scopes, one_event_opens_in_three_scopes_and_is_fixed_from_the_debugger) {
    hold_polls(FIVE_SPLITS);
    expect_in_order(debug("E1 --record 2", "print timestamp\nnext-record\ncontinue\nrun-rest\n"),
                    "E1, 2 of 3: polls.txt:8840  Abruzzo Rossi 05-03-2018\n", MATCHED,
                    "\"05-03-2018\"\n", "polls.txt:8841  ", "#0 polls.lua:8 in job.map\n",
                    "E1, 3 of 3: polls.txt:9391", MATCHED,
                    "end of the scope: 1,159 records done, 2 halted\n");
    expect_in_order(debug("E1 --halted", "p name\nc\np name\nc\np name\nc\nc\n"), MATCHED,
                    "\"Bianchi\"", MATCHED, "\"Rossi\"", MATCHED, "\"Greco\"",
                    "end of the scope: 0 records done, 3 halted\n", "no records are left");
    const char *votes = shell("awk 'NR > 6006 && $1 == \"Abruzzo\" && $3 !~ /-/ && "
                              "$3 > 1520000000 { n++ } END { print n \" emits\" }' polls.txt");
    expect_in_order(debug("E1 --partitions", "emits 0\nrun-rest\nemits 0\n"), "polls.txt:6112",
                    MATCHED, "from 105 finished records", "3,991 records done, 3 halted", votes);

    struct background *debugger = darn_start("debug E1 --halted");
    WAIT_UNTIL(strstr(darn_out(debugger), MATCHED));
    mend_polls("math.huge");
    darn_type(debugger, "reload\nemits\ndiff\ncommit --retry\nprint 'never'\n");
    struct ending ending = darn_finish(debugger, EXIT_DONE);
    expect_in(ending.err, "done: 9,997 records by v1, 3 by v2");
    expect_not_in(ending.out, "never");
    expect_in_order(ending.out, "3 records done, 0 halted; mended 3 of 3 in E1\n",
                    "Bianchi\t1\nRossi\t1\nGreco\t1\n", "+++ polls.lua",
                    darn(EXIT_DONE, "run polls.lua polls.txt").out);
    expect_in(darn(EXIT_REFUSED, "debug E1 --run 1").err, "E1 has nothing halted now");
}

Test(debug_scopes, neither_the_job_nor_its_input_need_be_there) {
    hold_polls(FIVE_SPLITS);
    shell("rm polls.lua polls.txt");
    expect_in_order(debug("E1", "list\ncontinue\nreload\nrestart\n"), MATCHED,
                    "   12  return job\n", "so far: 0 records done, 1 halted\n",
                    "cannot go on: ", "polls.txt", "polls.lua", "#0 polls.lua:8");
    expect_in_order(debug("E1 --halted", "run-rest\n"), MATCHED, "0 records done, 3 halted");
    expect_in_order(debug("E1 --partitions", "p name\n"), "snapshot only: ", "polls.txt",
                    "\n\"Bianchi\"\n");
}

Test(debug_scopes, a_commit_is_checked_against_finished_work) {
    hold_polls(FIVE_SPLITS);
    mend_polls("math.huge");
    edit_file("polls.lua", "emit(name, 1)", "emit(name, 2)");
    expect_in(darn_fed("commit --retry\n", EXIT_REFUSED, "debug E1").err, "--redo");
    expect_text(darn_json("status", ".version"), "1");
    expect_in_order(debug("E1", "commit --keep\nbt\nretry\n"), "v2: ", "> #0 polls.lua:9",
                    "9,997 records by v1, 3 by v2");
}

Test(debug_scopes, records_are_saved_and_corrected) {
    hold_polls(FIVE_SPLITS);
    expect_in_order(debug("E1", "save one.txt\nsave polls.txt\n"), "wrote 1 record to one.txt",
                    "cannot create polls.txt: File exists");
    expect_text(scratch_read("one.txt"), "Abruzzo Bianchi 02-03-2018\n");
    const char *repair =
        debug("E1 --halted", "save all.txt\ncorrect Abruzzo Neri 1620000000\nrestart\ncontinue\n"
                             "correct Abruzzo Neri 1620000001\ncontinue\ncorrect Abruzzo Neri 1\n"
                             "emits\nretry\n");
    expect_in_order(repair, "polls.txt:6112  Abruzzo Neri 1620000000\n", "E1, 2 of 3",
                    "1 emit from 1 finished record\nNeri\t1\n", "Neri\t2\n", "done: ");
    expect_in(darn(EXIT_HELD, "run polls.lua all.txt").err, "E1  3 records  polls.lua:9");
}

Test(debug_scopes, an_item_is_corrected_with_a_lua_constant) {
    write_job("job.input = darn.items({ { n = 1 }, { n = 'two' } })\n"
              "function job.map(item, emit) emit(item.n + 1) end");
    darn(EXIT_HELD, "run job.lua");
    expect_in_order(debug("E1", "save x\ncorrect os.exit()\ncorrect { n = 2 }\nretry\n"), "item 2",
                    "darn.items", "global 'os'", "\n2\n3\n");
}

Test(debug_scopes, wrong_calls_are_refused) {
    hold_polls(FIVE_SPLITS);
    expect_in(darn(EXIT_REFUSED, "debug E2").err, "no event E2");
    expect_in(darn(EXIT_REFUSED, "debug E1 --record 4").err, "E1 has only 3 records");
    expect_in(darn(EXIT_REFUSED, "debug E1 --record 2 --halted").err, "--halted");
    expect_in_order(
        debug("E1", "up\nframe 3\nlist 99\nbreak other.lua:1\nbreak x\ndelete 4\nstep 2\ncontnue\n"
                    "p 1 +\ncommit --run 1\nhelp save\n"),
        "this is the outermost frame", "the outermost frame is 0", "polls.lua ends at line 12",
        "'other.lua' names none", "'x' is no place", "no breakpoint 4", "step takes nothing",
        "the command is 'continue'", "near <eof>", "commit takes", "save FILE");
}
