/* Limits on what a job reads. */
#include "tests/e2e/limits/rig.h"

LIMIT_SUITE(input_limits);

Test(input_limits, a_long_line_is_parked_with_its_start) {
    allow_megabytes(128);
    write_job("function job.map() end");
    shell("printf 'first\\nstart' >lines; truncate -s 300M lines; printf '\\nlast\\n' >>lines");
    expect_in_order(darn(EXIT_HELD, "run job.lua lines -w 1").err, "2 records done, 1 parked",
                    "longer than the limit of 64 MB", "lines:2   start");
    cr_assert_lt(darn_number("events", ".[0].records[0].text | length"), 1 << 20);
}

Test(input_limits, a_quote_that_closes_too_late_costs_no_row_between) {
    allow_megabytes(128);
    write_job("job.input = darn.csv{separator = ','} function job.map() end");
    shell("{ printf 'a,b\\n1,\"open\\n'; yes 2,%01021d | head -n 65536; echo '\"'; } >rows.csv", 0);
    expect_in_order(darn(EXIT_HELD, "run job.lua rows.csv -w 1").err, "65,536 records done",
                    "cell 2 opens a quote that is not closed", "rows.csv:2 ");
}

Test(input_limits, a_csv_file_is_refused_for_its_header) {
    const char *const files[][2] = {
        {"seq -s, 50001", "rows.csv has 50,001 columns, and the limit is 50,000"},
        {"head -c 5M /dev/zero | tr '\\0' a", "rows.csv has no whole header in its first 4 MB"},
    };
    write_job("job.input = darn.csv{} function job.map() end");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        shell("%s >rows.csv", files[i][0]);
        expect_in(darn(EXIT_REFUSED, "run job.lua rows.csv").err, files[i][1]);
    }
}

Test(input_limits, a_header_is_looked_for_in_100_rows_and_can_be_named_later) {
    write_job("job.input = darn.csv{columns = {'a', 'b'}} function job.map() end");
    shell("{ yes title | head -n 100; echo a,b; echo 1,2; } >late.csv; sed 1d late.csv >rows.csv");
    darn(EXIT_DONE, "run job.lua rows.csv -w 1");
    expect_in(darn(EXIT_REFUSED, "run job.lua late.csv").err, "late.csv has no column 'a'");
    edit_file("job.lua", "columns", "header = 101, columns");
    expect_in(darn(EXIT_DONE, "run job.lua late.csv -w 1").err, "done: 1 record");
}
