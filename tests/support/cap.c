#include "tests/support/cap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* Terabytes, nearly all ASan's shadow. A sanitized child has the same, so the cap suits it too. */
static rlim_t mapped_bytes(void) {
    static const char FIELD[] = "VmData:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) abort();
    char line[256] = "";
    while (fgets(line, sizeof line, status) && strncmp(line, FIELD, strlen(FIELD)) != 0) continue;
    fclose(status);
    return strtoull(line + strlen(FIELD), NULL, 10) << 10;
}

static void set_soft_limit(int resource, rlim_t value) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    if (setrlimit(resource, &limit) != 0) abort();
}

void cap_test(unsigned megabytes, unsigned seconds) {
    set_soft_limit(RLIMIT_DATA, mapped_bytes() + ((rlim_t)megabytes << 20));
    set_soft_limit(RLIMIT_CPU, (rlim_t)(clock() / CLOCKS_PER_SEC) + seconds);
}

__attribute__((constructor)) static void cap_every_test(void) {
    cap_test(USUAL_CAP_MEGABYTES, USUAL_CAP_SECONDS);
}
