#include "core/base/isolation.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <unistd.h>

bool isolation_enter(const char *directory, struct error *err) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int null = open("/dev/null", O_RDWR);
    if (null < 0) return error_set_errno(err, "opening /dev/null");
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) dup2(null, stream);
    return chdir(directory) == 0 || error_set_errno(err, "entering %s", directory);
}

static void on_orphaned(int signal) {
    (void)signal;
    kill(-getpid(), SIGKILL);
}

void isolation_end_with_parent(void) {
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_orphaned}, NULL);
    prctl(PR_SET_PDEATHSIG, SIGUSR2);
}
