/* Job code can change the process's locale, whose decimal mark strtod() would follow. */
#pragma once

#include <locale.h>
#include <stdlib.h>

/* strtod(), always with a point. */
static inline double plain_float_read(const char *text) {
    static locale_t plain;
    if (!plain) plain = newlocale(LC_ALL_MASK, "C", NULL);
    return strtod_l(text, NULL, plain);
}
