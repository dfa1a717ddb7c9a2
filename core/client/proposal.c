#include "core/client/proposal.h"

#include "core/base/file.h"
#include "core/client/named_values.h"
#include "lua/inspect.h"

static bool load(const struct source_file *job, const struct text_list *overrides,
                 const struct settings *settings, struct arena *arena, struct proposal *proposal,
                 struct error *err) {
    *proposal = (struct proposal){.version = {.note = "", .overrides = *overrides}};
    LIST_PUSH_IN(arena, &proposal->version.files, *job);
    return inspect_job(&proposal->version, settings, NULL, arena, &proposal->items, err);
}

bool proposal_draft_first(const char *job_path, const struct text_list *overrides,
                          const struct settings *settings, struct arena *arena,
                          struct proposal *proposal, struct error *err) {
    struct source_file job;
    return inspect_read_job(job_path, settings->directory, arena, &job, err) &&
           load(&job, overrides, settings, arena, proposal, err);
}

static struct slice name_of(const char *override) {
    return (struct slice){override, strcspn(override, "=")};
}

static bool is_replaced(const char *override, const struct text_list *newer) {
    LIST_EACH (other, newer) {
        if (slice_equal(name_of(*other), name_of(override))) return true;
    }
    return false;
}

/* Unless `params` is NULL, an old override must name one of them to be kept. */
static struct text_list merge_overrides(const struct text_list *older,
                                        const struct text_list *newer,
                                        const struct named_value_list *params,
                                        struct arena *arena) {
    struct text_list merged = {0};
    LIST_EACH (override, older) {
        if (is_replaced(*override, newer)) continue;
        if (params && !named_values_find(params, arena_copy(arena, name_of(*override)).data))
            continue;
        LIST_PUSH_IN(arena, &merged, *override);
    }
    LIST_EACH (override, newer) LIST_PUSH_IN(arena, &merged, *override);
    return merged;
}

bool proposal_draft_next(struct session *session, const struct revision *revision,
                         struct proposal *proposal) {
    const struct version *base = &revision->base;
    const struct text_list *overrides = &revision->overrides;
    const struct settings *settings = &revision->run.settings;
    struct arena *arena = &session->arena;
    struct error *err = &session->err;
    struct source_file job;
    if (!inspect_read_job(base->files.items[0].name, settings->directory, arena, &job, err)) {
        return false;
    }
    struct text_list all = merge_overrides(&base->overrides, overrides, NULL, arena);
    if (load(&job, &all, settings, arena, proposal, err)) return true;

    /* The cause may be an override whose parameter is gone, which the user has no way to take back.
     * Only loading the job without it tells. */
    struct error ignored;
    if (all.count == overrides->count) return false;
    if (!load(&job, overrides, settings, arena, proposal, &ignored)) return false;
    struct named_value_list params = named_values_of(proposal->version.params, arena);
    struct text_list known = merge_overrides(&base->overrides, overrides, &params, arena);
    return known.count < all.count && load(&job, &known, settings, arena, proposal, err);
}

struct version proposal_reread(const struct version *base, struct arena *arena) {
    struct version version = *base;
    version.files = (struct source_file_list){0};
    LIST_EACH (old, &base->files) {
        struct buffer text = {0};
        struct error ignored;
        if (file_read(old->path, &text, &ignored)) {
            struct source_file file = *old;
            file.text = arena_copy(arena, buffer_slice(&text));
            LIST_PUSH_IN(arena, &version.files, file);
        }
        buffer_free(&text);
    }
    return version;
}
