#include "core/client/versions/proposal.h"

#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/named_values.h"
#include "core/client/versions/edits.h"
#include "lua/inspection/inspect.h"
#include "storage/side/index.h"
#include "storage/side/store.h"

#include <unistd.h>

struct loading {
    const struct source_file_list *files;
    const struct settings *settings;
    const struct slice *rehearsal;
    struct arena *arena;
    struct side_file_list side_files, c_modules; /* To use as they are. */
};

static bool load(const struct loading *loading, const struct text_list *overrides,
                 struct proposal *proposal, struct error *err) {
    *proposal = (struct proposal){.version = {.note = "",
                                              .files = *loading->files,
                                              .overrides = *overrides,
                                              .side_files = loading->side_files,
                                              .c_modules = loading->c_modules}};
    return inspect_job(&proposal->version, loading->settings, loading->rehearsal, loading->arena,
                       &proposal->items, err);
}

bool proposal_draft_first(const char *job_path, const struct text_list *overrides,
                          const struct settings *settings, struct arena *arena,
                          struct proposal *proposal, struct error *err) {
    struct source_file job;
    struct source_file_list files = {.items = &job, .count = 1};
    return inspect_read_job(job_path, settings->directory, arena, &job, err) &&
           load(&(struct loading){.files = &files, .settings = settings, .arena = arena}, overrides,
                proposal, err);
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

static bool load_over(const struct loading *loading, const struct text_list *older,
                      const struct text_list *newer, struct proposal *proposal, struct error *err) {
    struct arena *arena = loading->arena;
    struct text_list all = merge_overrides(older, newer, NULL, arena);
    if (load(loading, &all, proposal, err)) return true;

    /* The cause may be an override whose parameter is gone, which the user has no way to take back.
     * Only loading the job without it tells. */
    struct error ignored;
    if (all.count == newer->count) return false;
    if (!load(loading, newer, proposal, &ignored)) return false;
    struct named_value_list params = named_values_of(proposal->version.params, arena);
    struct text_list known = merge_overrides(older, newer, &params, arena);
    return known.count < all.count && load(loading, &known, proposal, err);
}

bool proposal_keep_files(const struct version *version, const char *side_folder,
                         struct error *err) {
    LIST_EACH (module, &version->c_modules) {
        if (!side_keep(side_folder, module, err)) return false;
    }
    return side_index_prepare(side_folder, &version->side_files, err);
}

bool proposal_draft_from(struct session *session, const struct revision *revision,
                         const struct source_file_list *files, struct proposal *proposal) {
    struct settings settings;
    struct loading loading = {files,
                              &settings,
                              NULL,
                              &session->arena,
                              revision->base.side_files,
                              revision->base.c_modules};
    struct slice journal;
    if (!revision_supply(session, revision, &settings)) return false;
    if (revision->finished != FINISHED_REDO) {
        if (!ask_journal(session, JOURNAL_NOT_KEPT, &journal)) return false;
        loading.rehearsal = &journal;
    }
    return load_over(&loading, &revision->base.overrides, &revision->overrides, proposal,
                     &session->err) &&
           proposal_keep_files(&proposal->version, settings.side_folder, &session->err);
}

/* The run's copy stands in for a side file or C module that is not on this machine. */
static struct side_file_list absent_among(const struct side_file_list *files, struct arena *arena) {
    struct side_file_list absent = {0};
    LIST_EACH (file, files) {
        if (access(file->path, F_OK) != 0) LIST_PUSH_IN(arena, &absent, *file);
    }
    return absent;
}

static void remark_on_absent_job(struct session *session, const struct source_file *job) {
    session_remark(session,
                   arena_format(&session->arena,
                                "there is no %s here, so the run's copy stands in; 'darn fetch "
                                "job%s' writes its files into this folder",
                                job->name, session_run_option(session)));
}

bool proposal_draft_next(struct session *session, const struct revision *revision,
                         struct proposal *proposal) {
    const struct version *base = &revision->base;
    struct source_file_list files = {0};
    LIST_EACH (old, &base->files) {
        struct source_file file = *old;
        if (revision->checkout.is_second && access(file.path, F_OK) != 0) {
            if (!*file.module) remark_on_absent_job(session, &file);
        } else if (file.is_edited && !revision->discards_edits) {
            if (!edits_merge(session, base, &file)) return false;
        } else if (*file.module) {
            continue; /* Loading finds it again if it is still required. */
        } else if (!inspect_read_job(old->path, "", &session->arena, &file, &session->err)) {
            return false;
        }
        file.name = old->name;
        LIST_PUSH_IN(&session->arena, &files, file);
    }
    struct revision rereading = *revision;
    rereading.base.side_files = absent_among(&base->side_files, &session->arena);
    rereading.base.c_modules = absent_among(&base->c_modules, &session->arena);
    return proposal_draft_from(session, &rereading, &files, proposal);
}

bool proposal_draft_again(struct session *session, const struct revision *revision,
                          const struct version *earlier, struct proposal *proposal) {
    struct revision from_earlier = *revision;
    from_earlier.base = *earlier;
    if (!proposal_draft_from(session, &from_earlier, &earlier->files, proposal)) return false;
    struct source_file_list *files = &proposal->version.files;
    *files = (struct source_file_list){0};
    LIST_EACH (file, &earlier->files) LIST_PUSH_IN(&session->arena, files, *file);
    LIST_EACH (file, files) edits_revive(session, &revision->base, file);
    return true;
}

struct version proposal_reread(const struct version *base, struct arena *arena) {
    struct version version = *base;
    version.files = (struct source_file_list){0};
    LIST_EACH (old, &base->files) {
        struct source_file file = *old;
        if (file_load(old->path, arena, &file.text, &(struct error){0}))
            LIST_PUSH_IN(arena, &version.files, file);
    }
    version.side_files = (struct side_file_list){0};
    LIST_EACH (old, &base->side_files) {
        struct side_file file = *old;
        struct error ignored;
        if (!side_digest(old->path, arena, &file.digest, &ignored)) file.digest = old->digest;
        LIST_PUSH_IN(arena, &version.side_files, file);
    }
    return version;
}
