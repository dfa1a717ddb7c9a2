/* Changes to a run that make no new version. */
#include "core/base/text.h"
#include "core/node/master/private.h"

struct settings settings_to_send(const struct master *master) {
    struct settings settings = master->run.settings;
    settings.secrets = master->secrets;
    return settings;
}

static bool set_variable(struct master *master, const struct environment_entry *entry,
                         struct settings *settings, struct error *err) {
    if (!environment_entry_check(entry, &master->secrets, err)) return false;
    struct environment kept = {0};
    LIST_EACH (old, &settings->environment) {
        bool is_replaced = strcmp(old->name, entry->name) == 0 &&
                           (!*entry->node || strcmp(old->node, entry->node) == 0);
        if (!is_replaced) LIST_PUSH_IN(&master->scratch, &kept, *old);
    }
    LIST_PUSH_IN(&master->scratch, &kept, *entry);
    settings->environment = kept;
    return true;
}

static bool apply(struct master *master, const struct setting_change *change,
                  struct settings *settings, struct error *err) {
    uint64_t number = change->number;
    switch (change->setting) {
    case SETTING_WORKERS:
        settings->workers = (uint32_t)number;
        return (number >= 1 && number <= WORKER_LIMIT) ||
               error_set(err, "workers must be from 1 to %s", text_count(WORKER_LIMIT).text);
    case SETTING_MEMORY:
        settings->memory_bytes = number;
        return number >= LEAST_MEMORY_BYTES ||
               error_set(err, "memory must be at least %s", text_bytes(LEAST_MEMORY_BYTES).text);
    case SETTING_LOG_LEVEL:
        settings->log_level = (enum log_level)number;
        return number <= LOG_DEBUG || error_set(err, "there is no such log level");
    case SETTING_ON_ERROR:
        settings->on_error = (enum error_policy)number;
        return number <= ON_ERROR_SKIP || error_set(err, "there is no such policy");
    case SETTING_HTTP_RATE:
        settings->http_rate = change->rate;
        return change->rate >= 0 || error_set(err, "a rate cannot be below 0");
    case SETTING_TIMEOUT: settings->timeout_ms = number; return true;
    case SETTING_MAX_SKIP: settings->max_skip = number; return true;
    case SETTING_MODULE_PATH: settings->module_path = change->text; return true;
    case SETTING_MODULE_CPATH: settings->module_cpath = change->text; return true;
    case SETTING_LIBS: settings->libs = change->libs; return true;
    case SETTING_ENVIRONMENT: return set_variable(master, &change->entry, settings, err);
    }
    return error_set(err, "there is no such setting");
}

bool settings_change(struct client *client, const void *message, struct error *err) {
    struct master *master = client->master;
    struct settings settings = master->run.settings;
    if (!apply(master, message, &settings, err)) return false;
    schema_copy(&settings_schema, &settings, &master->arena, &master->run.settings);
    run_store_put(master->store, TABLE_RUN, 0, &master->run);
    crew_apply_size(master);
    ledger_save_standing(master);
    work_refresh(master);
    return client_accept(client, "%s", "");
}
