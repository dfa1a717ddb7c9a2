/* A run that holds, and the ways to finish it. */
#include "tests/support/darn.h"

TestSuite(engine_repair, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(engine_repair, polls_holds_with_one_event_that_names_its_three_records) {
    darn_copy("jobs/polls.lua samples/polls.txt");
    struct ending held = darn(EXIT_HELD, "run polls.lua polls.txt -w 2");
    expect_text(held.out, "");
    expect_in(held.err, "held in map: 9,997 records done, 3 parked\n");
    expect_text(darn_json("events", "map([.id, .kind, .count])"), "[[\"E1\",\"error\",3]]");
    expect_text(darn_json("events", ".[0].records[] | \"\\(.line):\\(.text)\""),
                shell("grep -n '^Abruzzo .*-2018' polls.txt"));
}
