#include "core/client/interrupt.h"

#include "core/client/exit_status.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

/* SIGTERM and SIGHUP often arrive twice, so a deadline does for them what a second Ctrl-C does. */
enum { GRACE_SECONDS = 10 };

static void on_request(int number) {
    if (number == SIGINT) {
        if (interrupt_is_requested()) _exit(EXIT_INTERRUPTED);
    } else if (!interrupt_is_lasting()) {
        alarm(GRACE_SECONDS);
    }
    interrupt_request(number != SIGINT);
}

static void on_deadline(int number) {
    (void)number;
    _exit(EXIT_INTERRUPTED);
}

/* Unlike SIG_IGN, a handler is not passed on to the programs that a job runs. */
static void on_failed_write(int number) {
    (void)number;
}

static void handle(int number, void (*handler)(int)) {
    sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void interrupt_catch(void) {
    handle(SIGINT, on_request);
    handle(SIGTERM, on_request);
    handle(SIGALRM, on_deadline);
    handle(SIGPIPE, on_failed_write);
    handle(SIGXFSZ, on_failed_write);

    struct sigaction hangup;
    bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    if (!under_nohup) handle(SIGHUP, on_request);
}
