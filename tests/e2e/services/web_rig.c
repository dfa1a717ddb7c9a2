#include "tests/e2e/services/web_rig.h"

#include "tests/e2e/services/web_server.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sockaddr_in addresses[WEB_PORT_COUNT];
static pid_t server;

static int bind_to(struct sockaddr_in *address) {
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    socklen_t size = sizeof *address;
    cr_assert(descriptor >= 0);
    cr_assert_eq(setsockopt(descriptor, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int)), 0);
    cr_assert_eq(bind(descriptor, (struct sockaddr *)address, size), 0);
    cr_assert_eq(getsockname(descriptor, (struct sockaddr *)address, &size), 0);
    return descriptor;
}

void web_start(void) {
    int listeners[WEB_PORT_COUNT];
    for (size_t i = 0; i < WEB_PORT_COUNT; i++) {
        listeners[i] = bind_to(&addresses[i]);
        cr_assert_eq(listen(listeners[i], SOMAXCONN), 0);
    }
    server = fork();
    cr_assert(server >= 0);
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        web_serve(listeners);
    }
    for (size_t i = 0; i < WEB_PORT_COUNT; i++) close(listeners[i]);
}

void web_stop(void) {
    if (server <= 0) return;
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    server = 0;
}

void web_setup(void) {
    static const char *const NAMES[WEB_PORT_COUNT] = {"SITE", "STRANGER"};
    darn_setup();
    forget_variables("*_proxy");
    for (size_t i = 0; i < WEB_PORT_COUNT; i++) {
        addresses[i] =
            (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        bind_to(&addresses[i]); /* It is never closed, which reserves the port. */
        char url[32];
        snprintf(url, sizeof url, "http://127.0.0.1:%u", ntohs(addresses[i].sin_port));
        setenv(NAMES[i], url, true);
    }
    scratch_write("requests", "");
    web_start();
}

void web_teardown(void) {
    web_stop();
    darn_teardown();
}

long web_count(const char *pattern) {
    return shell_number("grep -cE -e '%s' requests || true", pattern);
}

long web_span_ms(const char *pattern) {
    const char *first = shell("grep -E -e '%s' requests | head -1", pattern);
    const char *last = shell("grep -E -e '%s' requests | tail -1", pattern);
    return strtol(last, NULL, 10) - strtol(first, NULL, 10);
}
