#include "core/base/memory.h"
#include "tests/unit/journal_rig.h"

JOURNAL_SUITE(journal_secrets);

static void expect_unrecorded(const char *text) {
    struct slice bytes = journal_rig.recorded;
    cr_assert_null(memmem(bytes.data, bytes.size, text, strlen(text)), "<%s> is kept", text);
}

Test(journal_secrets, questions_and_answers_are_masked_and_still_match) {
    add_secret("TOKEN", "hunter2");
    setenv("TOKEN", "hunter2", true);
    scratch_write("hunter2.conf", "key=hunter2\nnext=1\n");
    use_map("local token = darn.secret('TOKEN')"
            "show(os.getenv('TOKEN'), slurp(token .. '.conf'), io.popen('echo ' .. token):read())"
            "spill('out', token)");
    expect_text(record(""), "\"hunter2 key=hunter2\\nnext=1\\n hunter2\";");
    expect_unrecorded("hunter2");
    expect_text(replay(""), "\"<secret TOKEN> key=<secret TOKEN>\\nnext=1\\n <secret TOKEN>\";");
    const char *effects = "run echo <secret TOKEN>\nwrite to out: \"<secret TOKEN>\"\n";
    expect_text(take_effects(), effects);
    expect_text(rehearse(""), "\"hunter2 key=hunter2\\nnext=1\\n <secret TOKEN>\";");
    expect_text(take_effects(), effects);
}

Test(journal_secrets, a_secret_across_the_blocks_of_a_file) {
    static const int SIZES[] = {8, 40, 9000};
    use_map("local text = slurp('conf') show(#text:match('^ *'), text:match('%S.*'):sub(-20))");
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        const char *secret = arena_format(&rig.arena, "Qq%0*dZz", SIZES[i] - 4, 0);
        journal_rig.secrets.count = 0;
        add_secret("KEY", secret);
        for (int offset = 4086; offset <= 4097; offset++) {
            scratch_write("conf", arena_format(&rig.arena, "%*s%s end", offset, "", secret));
            record("");
            expect_unrecorded("Qq");
            expect_unrecorded("Zz");
            expect_text(replay(""), arena_format(&rig.arena, "\"%d <secret KEY> end\";", offset));
        }
    }
}

Test(journal_secrets, a_secret_across_the_reads_of_a_pipe) {
    add_secret("TOKEN", "hunter2");
    scratch_write("conf", "a hunter2 h");
    use_map("local p = io.popen('cat conf') p:setvbuf('no') show(p:read('a'))"
            "p = io.popen('cat ./conf') p:setvbuf('no') show(p:read(7)) p:close()");
    expect_text(record(""), "\"a hunter2 h\";\"a hunte\";");
    expect_unrecorded("hunt");
    expect_unrecorded("ter2");
    expect_text(replay(""), "\"a <secret TOKEN> h\";\"a <secr\";");
}

Test(journal_secrets, a_secret_that_its_own_mask_holds_is_masked_once) {
    add_secret("WORD", "secret");
    scratch_write("conf", "secret");
    use_map("show(slurp('conf'), io.popen('cat conf'):read('a'))");
    record("");
    expect_text(replay(""), "\"<secret WORD> <secret WORD>\";");
}
