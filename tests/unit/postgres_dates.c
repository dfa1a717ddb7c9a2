#include "storage/postgres/dates.h"

#include "core/base/memory.h"

#include <criterion/criterion.h>

Test(postgres_dates, those_that_the_server_reads_by_its_style_are_found) {
    const char *dates[] = {"03/02/2024", "3. 2. 2024", "24-02-03",  "03_02_2024", "03\\\\02\\\\24",
                           "03-Feb-24",  "03FEB24",    "3 Feb, 24", "Feb-03-24",  "February 3, 24"};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(dates); i++) {
        const char *array = arena_format(&arena, "{2024-02-03,\"Sat %s 10:11\"}", dates[i]);
        cr_expect(slice_equal(dates_find_ambiguous(slice_of_text(array)), slice_of_text(dates[i])),
                  "%s", dates[i]);
    }
    arena_free(&arena);
}

Test(postgres_dates, those_that_every_style_reads_alike_are_not) {
    const char *dates[] = {"2024-02-03T10:11:12.5-03",
                           "2024 02 03 10:11",
                           "2024. 2. 3. 10:11",
                           "2024-Feb-03 10:11 -03",
                           "03Feb2024",
                           "Feb 3, 2024",
                           "Sat Feb  3 10:11:12 UTC 2024",
                           "[2024-02-03,2024-02-05)",
                           "{[1.5,2),[3,4)}"};
    for (size_t i = 0; i < COUNT_OF(dates); i++)
        cr_expect_eq(dates_find_ambiguous(slice_of_text(dates[i])).size, 0, "%s", dates[i]);
}
