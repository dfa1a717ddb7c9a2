/* Runs the blocks of the manual that need a server. */
#include "tests/e2e/services/postgres_rig.h"
#include "tests/e2e/services/web_rig.h"
#include "tests/support/transcript.h"

TestSuite(manual_examples, .timeout = 120);

Test(manual_examples, postgres, .init = postgres_setup, .fini = postgres_teardown) {
    transcript_follow("docs/reference/postgres.md", "console postgres");
}

Test(manual_examples, tables, .init = postgres_setup, .fini = postgres_teardown) {
    transcript_follow("docs/reference/tables.md", "console postgres");
}

Test(manual_examples, http, .init = web_setup, .fini = web_teardown) {
    setenv("TOKEN", "swordfish", true);
    transcript_follow("docs/reference/http.md", "console http");
}
