#include "tests/e2e/cluster/s3_rig.h"

#include "tests/e2e/cluster/shared_server.h"

#include <signal.h>
#include <unistd.h>

static struct background *own_server;

/* It answers some time before it can store anything. */
static bool takes_objects(void) {
    return *shell(S3_CURL "-m 5 -X PUT \"$S3_HTTP\" >/dev/null 2>&1; seq 999 >.probe; "
                          "if " S3_CURL
                          "-m 5 -T .probe \"$S3_HTTP/.probe\" >/dev/null 2>&1; then " S3_CURL
                          "-X DELETE \"$S3_HTTP/.probe\" && echo yes; fi");
}

static void connect_to(const char *port) {
    forget_storage_settings();
    setenv("AWS_ENDPOINT_URL", shell("echo http://127.0.0.1:%s", port), true);
    setenv("AWS_ACCESS_KEY_ID", "darn-test-id", true);
    setenv("AWS_SECRET_ACCESS_KEY", "darn-test-key", true);
    setenv("S3", shell("echo s3://test-%d", getpid()), true);
    setenv("S3_HTTP", shell("echo \"$AWS_ENDPOINT_URL/test-%d\"", getpid()), true);
    WAIT_UNTIL(takes_objects());
}

void s3_join(void) {
    connect_to(shared_server_await("seaweedfs", "port"));
}

void s3_start_own(void) {
    scratch_make_folder("seaweedfs");
    own_server = shell_start("cd seaweedfs && exec setpriv --pdeathsig KILL "
                             "\"$DARN_SOURCE/tests/e2e/cluster/servers/seaweedfs\"");
    WAIT_UNTIL(scratch_exists("seaweedfs/port"));
    connect_to(scratch_read("seaweedfs/port"));
}

void s3_stop_own(void) {
    darn_signal(own_server, SIGKILL);
    darn_finish(own_server, ANY_STATUS);
}

void s3_put(const char *local_file, const char *key) {
    shell(S3_CURL "-T '%s' \"$S3_HTTP\"'/%s'", local_file, key);
}

const char *s3_read(const char *key) {
    shell(S3_CURL "-o .fetched \"$S3_HTTP\"'/%s'", key);
    return scratch_read(".fetched");
}

const char *s3_list(const char *prefix) {
    shell(S3_CURL "-o .fetched \"$S3_HTTP\"'?list-type=2&prefix=%s'",
          shell("echo '%s' | sed 's|/|%%2F|g'", prefix));
    return shell("grep -o '<Key>[^<]*' .fetched | cut -c6- | LC_ALL=C sort | paste -sd' '");
}

long s3_count_uploads(void) {
    shell(S3_CURL "-o .fetched \"$S3_HTTP?uploads=\"");
    return shell_number("grep -o '<UploadId>' .fetched | wc -l");
}
