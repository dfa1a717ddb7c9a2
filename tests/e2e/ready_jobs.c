/* The jobs in jobs/ that group and join, on their samples. */
#include "tests/e2e/engine_rig.h"

TestSuite(ready_jobs, .init = darn_setup, .fini = darn_teardown, .timeout = 120);

Test(ready_jobs, join_gives_each_order_its_user) {
    darn_copy("jobs/join.lua samples/orders.csv samples/users.csv");
    darn(EXIT_DONE, "run join.lua orders=orders.csv users=users.csv -w 2 -o joined.csv");
    expect_text(shell("tr -d '\\r' <joined.csv"), "order,day,amount,name,country\n"
                                                  "1002,2024-03-01,8.00,Ada Ferri,IT\n"
                                                  "1007,2024-03-05,310.00,Ada Ferri,IT\n"
                                                  "1006,2024-03-04,23.10,\"Moreau, Luc\",FR\n"
                                                  "1001,2024-03-01,42.50,Mei Tanaka,JP\n"
                                                  "1004,2024-03-02,15.25,Mei Tanaka,JP\n"
                                                  "1005,2024-03-03,60.00,,\n"
                                                  "1003,2024-03-02,129.99,Inês Rocha,PT");
}

Test(ready_jobs, visits_end_after_a_gap_of_over_thirty_minutes) {
    darn_copy("jobs/visits.lua samples/access.log.gz");
    expect_text(
        darn(EXIT_DONE, "run visits.lua access.log.gz -w 2").out,
        "address\tstart\tseconds\trequests\tfirst_request\n"
        "192.0.2.1\t2024-03-01T09:00:00Z\t2130\t3\tGET / HTTP/1.1\n"
        "192.0.2.1\t2024-03-01T10:05:31Z\t90\t2\tGET /basket HTTP/1.1\n"
        "198.51.100.7\t2024-03-01T09:02:05Z\t5\t2\tGET /search?q=\\\\\"heel\\\\\" HTTP/1.1\n"
        "198.51.100.7\t2024-03-01T23:55:00Z\t900\t2\tGET / HTTP/1.1\n"
        "2001:db8::5\t2024-03-01T09:40:00Z\t1560\t2\tGET /needles HTTP/2.0\n"
        "203.0.113.9\t2024-03-01T09:41:00Z\t0\t1\t-\n");
}

Test(ready_jobs, the_inverted_index_lists_each_line_of_a_word_once) {
    darn_copy("jobs/inverted_index.lua samples/words.txt");
    scratch_write("more.txt", "Sock, sock!\n");
    const char *index =
        darn(EXIT_DONE, "run inverted_index.lua words.txt more.txt -w 2 --split-size 200").out;
    expect_in(index, shell("grep -iwnH sock words.txt more.txt | cut -d : -f 1,2 | jq -Rnrc "
                           "'\"\\nsock\\t\\([inputs])\\nsound\"'"));
    cr_assert_eq(count_lines(index),
                 (size_t)shell_number("tr ' ' '\\n' <words.txt | sort -u | grep -c ."));
}

Test(ready_jobs, top_words_ranks_by_count_and_then_by_word) {
    darn_copy("jobs/top_words.lua samples/words.txt");
    shell("echo 'word\tcount' >expected; tr ' ' '\\n' <words.txt | grep . | sort | uniq -c |"
          "sort -s -k 1,1nr | awk 'NR <= 8 { print $2 \"\\t\" $1 }' >>expected");
    expect_text(darn(EXIT_DONE, "run top_words.lua words.txt -p top=8 -w 2 --partitions 3").out,
                scratch_read("expected"));
}
