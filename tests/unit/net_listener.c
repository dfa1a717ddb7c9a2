#include "core/net/listener.h"
#include "core/net/socket.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(net_listener, .init = scratch_enter, .fini = scratch_remove, .timeout = 60);

static void count_connection(void *count, int descriptor) {
    ++*(int *)count;
    close(descriptor);
}

Test(net_listener, without_descriptors_it_rests_and_then_takes_the_caller) {
    uv_loop_t loop;
    struct error err;
    int accepted = 0;
    uv_loop_init(&loop);
    struct listener *listener = listener_adopt(&loop, socket_listen(scratch_path("socket"), &err),
                                               count_connection, &accepted);
    int caller = socket_connect(scratch_path("socket"), &err);
    cr_assert_geq(caller, 0, "%s", err.message);

    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    uv_run(&loop, UV_RUN_NOWAIT);
    setrlimit(RLIMIT_NOFILE, &usual);
    cr_assert_eq(accepted, 0);
    cr_assert_geq(uv_backend_timeout(&loop), 0, "the loop has no timer to wait for");

    while (accepted == 0) uv_run(&loop, UV_RUN_ONCE);
    close(caller);
    listener_close(listener);
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&loop), 0);
}
