/* Usage: measure REPORT COMMAND [ARGUMENT...]
 * Runs the command, and writes one line to the file REPORT:
 *
 *     status  wall_s  cpu_s  anonymous_kib  resident_kib  worker_kib
 *
 * CPU time covers every descendant that was waited for. The sizes are peaks over samples of the
 * whole process tree, taken from /proc. */
#include <err.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Sampling starts fast, to catch short commands, and slows down to stay out of their way. */
enum { FIRST_INTERVAL_NS = 1000 * 1000, LAST_INTERVAL_NS = 50 * 1000 * 1000 };

struct memory {
    long anonymous_kib; /* Heaps and stacks, without mapped files, which the kernel can drop. */
    long resident_kib;
    long worker_kib; /* The most anonymous memory of a childless process and its parent. */
};

/* Leaves the text empty if the file has gone with its process. */
static void read_text(const char *path, char *text, size_t size) {
    text[0] = '\0';
    FILE *file = fopen(path, "r");
    if (!file) return;
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static long status_field(const char *status, const char *name) {
    const char *field = strstr(status, name);
    return field ? strtol(field + strlen(name), NULL, 10) : 0;
}

/* Each thread has its own list of children. Returns how many fit in `children`. */
static size_t list_children(long pid, long *children, size_t capacity) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%ld/task/*/children", pid);
    glob_t lists;
    if (glob(pattern, 0, NULL, &lists) != 0) return 0;
    size_t count = 0;
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        char text[4096];
        read_text(lists.gl_pathv[i], text, sizeof text);
        char *rest = text;
        while (count < capacity && (children[count] = strtol(rest, &rest, 10)) > 0) count++;
    }
    globfree(&lists);
    return count;
}

static void add_tree(long pid, long parent_kib, struct memory *sample) {
    char path[64];
    char status[8192];
    snprintf(path, sizeof path, "/proc/%ld/status", pid);
    read_text(path, status, sizeof status);
    long own_kib = status_field(status, "\nRssAnon:");
    sample->anonymous_kib += own_kib;
    sample->resident_kib += status_field(status, "\nVmRSS:");

    long children[256];
    size_t count = list_children(pid, children, sizeof children / sizeof *children);
    if (count == 0) sample->worker_kib = MAX(sample->worker_kib, parent_kib + own_kib);
    for (size_t i = 0; i < count; i++) add_tree(children[i], own_kib, sample);
}

/* Returns the peaks once `child` has ended. `child_signal` holds SIGCHLD, which is blocked. */
static struct memory watch(pid_t child, const sigset_t *child_signal) {
    struct memory peak = {0};
    struct timespec interval = {.tv_nsec = FIRST_INTERVAL_NS};
    while (sigtimedwait(child_signal, NULL, &interval) != SIGCHLD) {
        struct memory sample = {0};
        add_tree(child, 0, &sample);
        peak.anonymous_kib = MAX(peak.anonymous_kib, sample.anonymous_kib);
        peak.resident_kib = MAX(peak.resident_kib, sample.resident_kib);
        peak.worker_kib = MAX(peak.worker_kib, sample.worker_kib);
        interval.tv_nsec = MIN(interval.tv_nsec * 3 / 2, LAST_INTERVAL_NS);
    }
    return peak;
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv) {
    if (argc < 3) errx(2, "usage: measure REPORT COMMAND [ARGUMENT...]");
    if (access("/proc/thread-self/children", R_OK) != 0) err(1, "/proc lists no children");
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);

    double start_s = now_s();
    pid_t child = fork();
    if (child < 0) err(1, "fork");
    if (child == 0) {
        sigprocmask(SIG_UNBLOCK, &child_signal, NULL);
        execvp(argv[2], &argv[2]);
        err(127, "%s", argv[2]);
    }
    struct memory peak = watch(child, &child_signal);
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) err(1, "wait4");
    double wall_s = now_s() - start_s;

    FILE *report = fopen(argv[1], "w");
    if (!report) err(1, "%s", argv[1]);
    fprintf(report, "%d %f %f %ld %ld %ld\n",
            WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), wall_s,
            seconds(usage.ru_utime) + seconds(usage.ru_stime), peak.anonymous_kib,
            peak.resident_kib, peak.worker_kib);
    if (fclose(report) != 0) err(1, "%s", argv[1]);
    return 0;
}
