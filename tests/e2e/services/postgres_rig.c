#include "tests/e2e/services/postgres_rig.h"

#include "core/base/buffer.h"
#include "storage/postgres/connection.h"

#include <signal.h>
#include <unistd.h>

/* Criterion gives each test its own process, and so its own copy of these. */
static struct arena arena;
static struct background *server;
static struct postgres session;

/* The server refuses to run as root. */
static const char *as_owner(void) {
    return geteuid() == 0 ? "setpriv --reuid=postgres --regid=postgres --clear-groups" : "setpriv";
}

static void give_to_owner(void) {
    if (geteuid() == 0) shell("chmod 711 . && chown -R postgres: postgres");
}

/* initdb takes seconds, so the first test keeps its result beside the binary. */
static void make_cluster(void) {
    const char *kept = shell("echo \"$(dirname \"$DARN\")/cluster-$(id -u)-$(pg_config --version | "
                             "cut -d' ' -f2)\"");
    scratch_make_folder("postgres");
    give_to_owner();
    if (scratch_exists(kept)) {
        shell("cp -R '%s' postgres/data", kept);
        give_to_owner();
        return;
    }
    shell("%s \"$(pg_config --bindir)/initdb\" -D postgres/data -A trust -U postgres -E UTF8 "
          "--no-locale --no-sync --wal-segsize=1 && "
          "printf 'local all guarded scram-sha-256\\nlocal all all trust\\n' "
          ">postgres/data/pg_hba.conf",
          as_owner());
    shell("draft='%s'.$$ && cp -R postgres/data \"$draft\" && "
          "{ mv -T \"$draft\" '%s' || rm -r \"$draft\"; }",
          kept, kept);
}

void postgres_setup(void) {
    darn_setup();
    forget_variables("PG*");
    setenv("PGHOST", scratch_path("postgres"), true);
    setenv("PGPORT", "5432", true);
    setenv("PGUSER", "postgres", true);
    setenv("PGDATABASE", "postgres", true);
    make_cluster();
    postgres_start();
}

void postgres_teardown(void) {
    if (server) postgres_crash();
    arena_free(&arena);
    darn_teardown();
}

static bool accepts_connections(void) {
    cr_assert_not(darn_has_ended(server), "PostgreSQL did not start: %s", darn_err(server));
    struct error err;
    return postgres_connect(&session, "user=postgres dbname=postgres", &err);
}

void postgres_start(void) {
    const char *folder = scratch_path("postgres");
    server = shell_start("exec %s --pdeathsig QUIT \"$(pg_config --bindir)/postgres\" -D '%s/data' "
                         "-k '%s' -p 5432 -c listen_addresses= -c fsync=off -c shared_buffers=32MB "
                         "-c autovacuum=off -c jit=off",
                         as_owner(), folder, folder);
    WAIT_UNTIL(accepts_connections());
}

static void end_server(int signal) {
    darn_signal(server, signal);
    darn_finish(server, ANY_STATUS);
    server = NULL;
    postgres_close(&session);
}

void postgres_stop(void) {
    end_server(SIGINT);
}

void postgres_crash(void) {
    end_server(SIGQUIT);
}

static const char *run(const char *statements) {
    struct error err;
    PGresult *result = postgres_query(&session, statements, NULL, &err);
    cr_assert(result, "%s\n%s", statements, err.message);
    struct buffer rows = {0};
    for (int row = 0; row < libpq.PQntuples(result); row++) {
        for (int column = 0; column < libpq.PQnfields(result); column++) {
            if (row || column) buffer_append_byte(&rows, column ? '|' : '\n');
            buffer_append_text(&rows, libpq.PQgetvalue(result, row, column));
        }
    }
    libpq.PQclear(result);
    const char *text = arena_copy_text(&arena, buffer_text(&rows));
    buffer_free(&rows);
    return text;
}

const char *sql(const char *statements, ...) {
    return run(EXPANDED(statements));
}

long sql_number(const char *statements, ...) {
    return expect_integer(run(EXPANDED(statements)));
}
