/* Word count against a count by the shell's tools. */
#include "tests/e2e/engine_rig.h"

TestSuite(engine_wordcount, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

static const char *count_words(const char *files) {
    shell("awk 1 %s | sed 's/^\\xef\\xbb\\xbf//' |"
          "tr -s ' \\t\\r\\f\\v' '\\n' | grep -a . | sort | uniq -c |"
          "awk '{ print $2 \"\\t\" $1 }' >expected",
          files);
    return scratch_read("expected");
}

Test(engine_wordcount, books_give_the_same_count_at_any_split_size_and_number_of_workers) {
    shell("ln -s \"$DARN_SOURCE/../shared/data/text\" books");
    if (!scratch_exists("books/alice.txt")) cr_skip_test("the books are not beside the repository");
    darn_copy("jobs/wordcount.lua");
    const char *expected = count_words("books/*");
    cr_assert_gt(count_lines(expected), 30000);
    const char *options[] = {"-w 1 --split-size 10M", "-w 2", "-w 3 --split-size 65537",
                             "-w 4 --split-size 4099"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        expect_same(darn(EXIT_DONE, "run wordcount.lua books %s", options[i]).out, expected);
    }
}

Test(engine_wordcount, a_split_may_end_at_any_byte) {
    darn_copy("jobs/wordcount.lua");
    scratch_write("short", "a b\r\n\n\ncaf\xc3\xa9  a\tb\r\na-longer-word a\n \nb");
    const int sizes[] = {1, 2, 3, 7};
    for (int i = 0; i < (int)COUNT_OF(sizes); i++) {
        expect_text(
            darn(EXIT_DONE, "run wordcount.lua short --split-size %d -w %d", sizes[i], i + 1).out,
            "a\t3\na-longer-word\t1\nb\t3\ncaf\xc3\xa9\t1\n");
        expect_accounts("map", "7 = 7 + 0 + 0 + 0");
    }
}

Test(engine_wordcount, plain_lua_counts_as_the_helper_does) {
    darn_copy("jobs/wordcount.lua samples/polls.txt");
    write_job(
        "function job.map(line, emit) for word in line:gmatch('%%S+') do emit(word, 1) end end\n"
        "job.combine = 'sum'");
    const char *expected = count_words("polls.txt");
    expect_same(darn(EXIT_DONE, "run job.lua polls.txt -w 2").out, expected);
    expect_same(darn(EXIT_DONE, "run wordcount.lua polls.txt -w 2").out, expected);
}
