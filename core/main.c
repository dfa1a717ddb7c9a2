#include "core/client/dispatch.h"
#include "core/client/interrupt.h"
#include "core/net/cluster_secret.h"
#include "core/node/node.h"
#include "debugger/dap/dap.h"
#include "debugger/repl/debug/debug.h"
#include "debugger/repl/repl.h"
#include "debugger/web/web.h"

#include "core/client/console.h"
#include "core/client/reception/reception.h"
#include "core/launch/bundle.h"
#include "core/launch/process.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Otherwise a socket or store could take a closed stream's number, and be written to as that
 * stream. Opened for reading, a closed standard output still fails when written. */
static void occupy_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) return;
    }
}

/* It is built on the client, unlike the other nodes. */
static int run_reception(const char *home) {
    prctl(PR_SET_NAME, "darn");
    setenv("DARN_HOME", home, true);
    interrupt_catch();
    return reception_main(NODE_CHANNEL_DESCRIPTOR);
}

/* For `make archive`. */
static int make_bundle(const char *path) {
    struct error err;
    if (bundle_make(path, &err)) return EXIT_DONE;
    console_say("darn: %s", err.message);
    return EXIT_FAILED;
}

int main(int argument_count, char **arguments) {
    occupy_standard_streams();
    signal(SIGCHLD, SIG_DFL); /* If our parent ignores it, no child could be waited for. */
    cluster_secret_inherit();
    if (argument_count > 1 && strcmp(arguments[1], "node") == 0) {
        if (argument_count == 4 && strcmp(arguments[2], "reception") == 0)
            return run_reception(arguments[3]);
        if (argument_count == 4 && strcmp(arguments[2], "bundle") == 0)
            return make_bundle(arguments[3]);
        return node_main(argument_count - 2, arguments + 2);
    }

    interrupt_catch();
    static const struct fronts fronts = {
        .debug = debug_main, .repl = repl_main, .dap = dap_main, .ui = web_main};
    struct session session = {.fronts = &fronts};
    struct text_list words = {.items = (const char **)arguments + 1,
                              .count = argument_count > 1 ? (size_t)argument_count - 1 : 0};
    enum exit_status status = dispatch_command(&session, &words);
    if (status == EXIT_HELD && repl_should_attend(&words)) status = repl_attend(&session);
    session_close(&session);
    return (int)status;
}
