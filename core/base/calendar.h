/* Dates and times as text, in the Gregorian calendar and the years 0 to 9999. Names are English,
 * and nothing here depends on the machine's zone or locale. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

#include <stdint.h>

enum { SECONDS_PER_DAY = 86400 };

/* What a clock and a calendar on the wall show. */
struct moment {
    int64_t wall_seconds; /* Since they showed the start of 1970. */
    int32_t nanoseconds;
    int32_t offset_seconds; /* East of UTC; 0 unless `has_offset`. */
    bool has_offset;
    bool has_time; /* The text gave a time of day. */
};

static inline int64_t moment_utc_seconds(const struct moment *moment) {
    return moment->wall_seconds - moment->offset_seconds;
}

/* `format` has directives like strptime's, which docs/reference/library.md lists. With NULL, the
 * spellings that cannot be misread are taken: ISO 8601, RFC 2822, web logs, and months by name. The
 * error quotes the text and gives the cause. */
bool calendar_parse(struct slice text, const char *format, struct moment *moment,
                    struct error *err);
/* Whether calendar_parse() can use the format. */
bool calendar_check_format(const char *format, struct error *err);

/* Appends the moment by directives like strftime's; "%F" gives 2018-03-02. `zone_name` is for %Z.
 * On failure `out` may have grown. */
bool calendar_format(struct buffer *out, const struct moment *moment, const char *format,
                     const char *zone_name, struct error *err);

/* Days since the start of 1970. `month` and `day` count from 1. */
int64_t calendar_days(int year, int month, int day);
int calendar_month_length(int year, int month);
/* Sunday is 0. */
int calendar_weekday(int64_t days);

/* The start of the year 0, and of the year 10000. */
#define CALENDAR_FIRST_SECOND INT64_C(-62167219200)
#define CALENDAR_END_SECOND INT64_C(253402300800)

struct date {
    int year, month, day;
};

struct date calendar_date(int64_t days);

static inline int64_t calendar_day_of(int64_t seconds) {
    return seconds / SECONDS_PER_DAY - (seconds % SECONDS_PER_DAY < 0);
}

extern const char *const CALENDAR_MONTHS[12];
extern const char *const CALENDAR_WEEKDAYS[7];
