/* What darn sends to S3 under each of AWS's settings, as a web server repeats it. */
#include "storage/fs/access.h"
#include "storage/fs/filesystem.h"
#include "tests/e2e/services/web_rig.h"

/* Criterion gives each test its own process, and so its own copy of these. */
static struct arena arena;
static struct storage_settings storage;
static struct error err;

static void set_up(void) {
    web_setup();
    forget_variables("AWS_*");
    setenv("HOME", scratch_make_folder("home"), true);
    setenv("AWS_ENDPOINT_URL", shell("echo $SITE/echo/"), true);
}

TestSuite(storage_requests, .init = set_up, .fini = web_teardown, .timeout = 120);

static bool settle(void) {
    storage = (struct storage_settings){0};
    return access_settle("s3://bucket/key", &storage, &arena, &err);
}

/* The object's bytes, or the error. */
static const char *fetch(const char *url) {
    access_use_own(&storage);
    struct buffer bytes = {0};
    struct file_range range = {.url = url, .count = 4096, .out = &bytes};
    bool ok = filesystem_read(&range, 1, &err);
    const char *text = arena_copy_text(&arena, ok ? buffer_text(&bytes) : err.message);
    buffer_free(&bytes);
    return text;
}

static void set_keys(const char *id) {
    setenv("AWS_ACCESS_KEY_ID", id, true);
    setenv("AWS_SECRET_ACCESS_KEY", "the-key", true);
}

Test(storage_requests, a_request_is_signed_with_its_token_and_its_key_is_sent_as_written) {
    set_keys("the-id");
    setenv("AWS_SESSION_TOKEN", "the-token", true);
    setenv("AWS_REGION", "eu-west-1", true);
    cr_assert(settle());
    const char *request = fetch("s3://bucket/a/../b c+=");
    expect_in(request, "GET /echo/bucket/a/../b%20c%2B%3D HTTP");
    expect_in(request, "/eu-west-1/s3/aws4_request, SignedHeaders=host;range;x-amz-content-sha256;"
                       "x-amz-date;x-amz-security-token,");
    expect_in(request, "x-amz-security-token: the-token\r\n");
    expect_not_in(request, "the-key");
}

Test(storage_requests, a_profile_fills_in_what_variables_leave_open) {
    scratch_write(
        "home/.aws/config",
        shell("printf '[default]\\nregion=x\\n[profile work] # mine\\nregion = ap-south-1\\r\\n"
              "services = own\\n[services own]\\nsts =\\n  endpoint_url = %%s/sts\\n"
              "s3 =\\n  endpoint_url = %%s/echo/s3\\n[profile sso]\\nsso_session = a' "
              "$SITE $SITE"));
    scratch_write("home/.aws/credentials",
                  "[work]\naws_access_key_id=work-id\naws_secret_access_key = work-key\n");
    setenv("AWS_PROFILE", "absent", true);
    cr_assert(!settle() && strstr(err.message, "AWS_PROFILE is 'absent'"));
    setenv("AWS_PROFILE", "sso", true);
    cr_assert(!settle() && strstr(err.message, "export-credentials"));

    setenv("AWS_PROFILE", "work", true);
    cr_assert(settle());
    expect_in(fetch("s3://bucket/a"), "Credential=work-id/");
    expect_in(fetch("s3://bucket/a"), "/ap-south-1/s3/");
    set_keys("own-id");
    expect_in(fetch("s3://bucket/a"), "Credential=own-id/");
    unsetenv("AWS_ENDPOINT_URL");
    cr_assert(settle());
    expect_text(storage.s3_endpoint, shell("echo $SITE/echo/s3"));
}

Test(storage_requests, a_run_keeps_its_server_and_takes_no_keys_meant_for_another) {
    cr_assert(settle());
    set_keys("other-id");
    setenv("AWS_ENDPOINT_URL_S3", shell("echo $STRANGER"), true);
    const char *request = fetch("s3://bucket/a");
    expect_in(request, "GET /echo/bucket/a HTTP");
    expect_not_in(request, "Authorization");
}

Test(storage_requests, a_passing_failure_is_retried_and_a_redirect_is_not_followed) {
    setenv("AWS_ENDPOINT_URL", shell("echo $SITE/flaky/503/2"), true);
    cr_assert(settle());
    expect_text(fetch("s3://bucket/a"), "/flaky/503/2/bucket/a");
    cr_assert_eq(web_count("flaky"), 3);
    setenv("AWS_ENDPOINT_URL", shell("echo $SITE/redirect/307/$STRANGER/echo"), true);
    cr_assert(settle());
    expect_text(fetch("s3://bucket/a"), "cannot read s3://bucket/a: the server answered 307");
}

Test(storage_requests, settings_that_would_leak_or_misdirect_are_refused) {
    cr_assert(settle());
    expect_in(fetch("s3://id:password@bucket/a"), "with no host or password");
    expect_not_in(err.message, "id:");
    set_keys("line\nend");
    cr_assert(!settle() && strstr(err.message, "control character"));
    setenv("AWS_ENDPOINT_URL", shell("echo $SITE | sed 's|//|//me:hidden@|'"), true);
    cr_assert(!settle() && !strstr(err.message, "hidden"));
    setenv("AWS_REGION", "elsewhere/", true);
    cr_assert(!settle() && strstr(err.message, "AWS_REGION"));
    cr_assert_eq(web_count("."), 0);
}
