#include "core/base/dynamic.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool load(const char *file, const char *const *names, void *functions, struct error *err) {
    void *function;
    memcpy(&function, functions, sizeof function);
    if (function) return true;
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    size_t left = 0;
    while (names[left]) left++;
    /* The first is set last, since it stands for them all. */
    while (library && left > 0 && (function = dlsym(library, names[left - 1]))) {
        memcpy((char *)functions + --left * sizeof function, &function, sizeof function);
    }
    return left == 0 || error_set(err, "%s; install %s on this machine", dlerror(), file);
}

bool dynamic_load(const char *file, const char *const *names, void *functions, struct error *err) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool ok = load(file, names, functions, err);
    pthread_mutex_unlock(&lock);
    return ok;
}

extern const char *first_library[] __asm__("__start_darn_libraries") __attribute__((weak));
extern const char *end_of_libraries[] __asm__("__stop_darn_libraries") __attribute__((weak));

void dynamic_open_all(void) {
    for (const char **file = first_library; file != end_of_libraries; file++) {
        dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    }
}
