/* The run's secrets, which live only in the master's memory. */
#include "core/node/master/private.h"
#include "storage/fs/access.h"

/* A shorter line of a secret would match ordinary text. */
enum { TELLING_LINE_BYTES = 8 };

#define LOST_SECRET "the master has restarted without the secret"

/* What a job prints arrives a line at a time, so each line of a longer secret is masked too. */
static void add_secret(struct master *master, const struct secret *given) {
    struct secret secret;
    schema_copy(&secret_schema, given, &master->arena, &secret);
    for (struct slice rest = secret.value; rest.size > 0;) {
        struct secret line = {secret.name, slice_take_line(&rest)};
        if (line.value.size >= TELLING_LINE_BYTES && line.value.size < secret.value.size) {
            LIST_PUSH_IN(&master->arena, &master->secrets, line);
        }
    }
    LIST_PUSH_IN(&master->arena, &master->secrets, secret);
}

static void add_unknown_secrets(struct master *master, struct secret_list found) {
    LIST_EACH (secret, &found) {
        if (!secrets_find(&master->secrets, secret->name)) add_secret(master, secret);
    }
}

static void use_secrets(const struct master *master) {
    struct settings settings = settings_to_send(master);
    access_use(&settings);
}

void keyring_gather(struct master *master) {
    const struct settings *settings = &master->run.settings;
    LIST_EACH (version, &master->versions) {
        add_unknown_secrets(master,
                            secrets_gather(version, &settings->secret_names, &master->scratch));
    }
    struct secret_list credentials = {0};
    /* A gateway's credentials are not the submitter's. */
    if (master->run.crew != CREW_POOL)
        access_gather(&settings->storage, &master->scratch, &credentials);
    add_unknown_secrets(master, credentials);
    use_secrets(master);
}

static const char *first_lost_secret(const struct master *master) {
    LIST_EACH (name, &master->standing.given_secrets) {
        if (!secrets_find(&master->secrets, *name)) return *name;
    }
    return NULL;
}

void keyring_await(struct master *master) {
    const char *name = first_lost_secret(master);
    if (!name || master->standing.in_outage) return;
    course_hold(master, arena_format(&master->scratch,
                                     LOST_SECRET " %s, which is never stored; set it where you "
                                                 "type the next command",
                                     name));
}

void keyring_waive(struct master *master) {
    if (!first_lost_secret(master)) return;
    struct text_list *names = &master->standing.given_secrets, kept = {0};
    LIST_EACH (name, names) {
        if (secrets_find(&master->secrets, *name)) LIST_PUSH_IN(&master->arena, &kept, *name);
    }
    *names = kept;
    ledger_save_standing(master);
}

/* A local run's master is always started by a command, whose environment it gets. */
static void note_given(struct master *master, const struct secret_list *given) {
    struct standing *standing = &master->standing;
    if (master->run.crew == CREW_LOCAL) return;
    LIST_EACH (secret, given) {
        if (text_list_has(&standing->given_secrets, secret->name)) continue;
        LIST_PUSH_IN(&master->arena, &standing->given_secrets,
                     arena_copy_text(&master->arena, secret->name));
        ledger_save_standing(master);
    }
    bool awaits_secrets = standing->in_outage && text_after(standing->hold_reason, LOST_SECRET);
    if (!awaits_secrets || first_lost_secret(master)) return;
    standing->in_outage = false;
    standing->hold_reason = "";
    ledger_save_standing(master);
}

bool keyring_add(struct client *client, const void *message, struct error *err) {
    (void)err;
    struct master *master = client->master;
    size_t before = master->secrets.count;
    LIST_EACH (secret, &((const struct secrets_request *)message)->secrets) {
        const struct secret *known = secrets_find(&master->secrets, secret->name);
        if (secret->value.size == 0 || (known && slice_equal(known->value, secret->value)))
            continue;
        add_secret(master, secret);
    }
    use_secrets(master);
    note_given(master, &((const struct secrets_request *)message)->secrets);
    if (master->secrets.count > before) work_refresh(master);
    return client_accept(client, "%s", "");
}
