#include "core/client/versions/vet.h"

#include "core/base/encoding/json.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "core/client/ask.h"
#include "core/client/state.h"
#include "core/client/versions/changes.h"
#include "core/client/view/verdict.h"
#include "debugger/reshape.h"

#include <inttypes.h>

enum { RECORD_LIMIT = 1000 };

struct vetting {
    struct session *session;
    const struct revision *revision;
    const struct version *changed;
    struct settings settings; /* The run's, with the secrets that this process has. */
    struct sample_list samples[PHASE_LIMIT];
    size_t compared;
    bool has_spared; /* A stage needed no comparing. */
};

/* Copies from an earlier excerpt what that has fetched already. */
static bool fetch_context(struct vetting *vetting, const struct excerpt *first,
                          struct excerpt *excerpt) {
    struct session *session = vetting->session;
    const struct sample *sample = excerpt->sample;
    if (sample->version == vetting->revision->base.number)
        excerpt->version = &vetting->revision->base;
    for (const struct excerpt *earlier = first; earlier < excerpt; earlier++) {
        if (earlier->sample->version == sample->version) excerpt->version = earlier->version;
        if (earlier->sample->journal == sample->journal) excerpt->journal = earlier->journal;
    }
    if (!excerpt->version) {
        struct version *version = arena_allocate(&session->arena, sizeof *version);
        if (!ask_version(session, sample->version, version)) return false;
        excerpt->version = version;
    }
    return excerpt->journal.size > 0 || ask_journal(session, sample->journal, &excerpt->journal);
}

/* A transcript shows strings with JSON's escapes. */
static struct secret_list with_escaped_forms(const struct secret_list *secrets,
                                             struct arena *arena) {
    struct secret_list forms = {0};
    struct buffer quoted = {0};
    LIST_EACH (secret, secrets) {
        quoted.size = 0;
        json_append_string(&quoted, secret->value, JSON_KEEP_INVALID);
        struct slice escaped = arena_copy(arena, (struct slice){quoted.data + 1, quoted.size - 2});
        LIST_PUSH_IN(arena, &forms, *secret);
        LIST_PUSH_IN(arena, &forms, (struct secret){secret->name, escaped});
    }
    buffer_free(&quoted);
    return forms;
}

/* A default that comes from the clock or the environment can change without any edit. */
static void append_changed_params(struct buffer *out, const struct vetting *vetting) {
    struct version_changes changes = version_changes_between(
        &vetting->revision->base, vetting->changed, &vetting->session->arena);
    LIST_EACH (param, &changes.params) {
        buffer_append_text(out,
                           param == changes.params.items ? "\nThe parameters that change: " : ", ");
        text_append_printable(out, slice_of_text(param->name), false);
    }
}

static bool refuse(struct vetting *vetting, uint32_t phase, struct verdict *verdict) {
    struct session *session = vetting->session;
    struct arena *arena = &session->arena;
    struct show_request request = {phase, verdict->excerpt->sample->split,
                                   excerpt_record(verdict->excerpt, verdict->step)};
    struct event_record record;
    if (request.record.size &&
        !ask(session, MESSAGE_SHOW_RECORD, &request, MESSAGE_RECORD, arena, &record)) {
        return false;
    }
    struct secret_list secrets = with_escaped_forms(&vetting->settings.secrets, arena);
    verdict->old.text = secrets_mask_cut(&secrets, verdict->old.text, arena);
    verdict->new.text = secrets_mask_cut(&secrets, verdict->new.text, arena);
    struct buffer text = {0};
    verdict_append(&text, verdict, phase, request.record.size ? &record : NULL);
    append_changed_params(&text, vetting);
    error_format(&session->err, "%s", buffer_text(&text));
    buffer_free(&text);
    return false;
}

static bool vet_phase(struct vetting *vetting, uint32_t phase, size_t limit) {
    struct session *session = vetting->session;
    struct trial_plan plan = {
        .phase = phase,
        .excerpts = excerpts_choose(&vetting->samples[phase], limit, &session->arena),
        .settings = &vetting->settings,
        .master_address = session_master_address(session),
    };
    if (plan.excerpts.count == 0) return true;
    LIST_EACH (excerpt, &plan.excerpts) {
        if (!fetch_context(vetting, plan.excerpts.items, excerpt)) return false;
    }
    struct verdict verdict;
    if (!check_change(&plan, &vetting->revision->base, vetting->changed, &session->arena, &verdict,
                      &session->err)) {
        return session_fail(session);
    }
    if (interrupt_is_requested()) return error_set(&session->err, "interrupted");
    vetting->compared += verdict.compared;
    return verdict.finding == FINDING_SAME || refuse(vetting, phase, &verdict);
}

/* Those before `end`. The first that has samples gets what the later ones leave of the limit. */
static bool vet_phases(struct vetting *vetting, const struct run_status *status, uint32_t end) {
    struct session *session = vetting->session;
    struct number_list phases = {0};
    LIST_EACH (phase, &status->phases) {
        struct samples_reply reply;
        if (phase->number >= end) break;
        if (reshaping_spares(&vetting->revision->base.shape, &vetting->changed->shape,
                             phase->number)) {
            vetting->has_spared = true;
            continue;
        }
        if (!ask(session, MESSAGE_GET_SAMPLES, &(struct samples_request){phase->number},
                 MESSAGE_SAMPLES, &session->arena, &reply)) {
            return false;
        }
        vetting->samples[phase->number] = reply.samples;
        if (reply.samples.count > 0) LIST_PUSH_IN(&session->arena, &phases, phase->number);
    }
    for (size_t left = phases.count; left > 0; left--) {
        size_t limit =
            left > 1 ? RECORD_LIMIT / (phases.count + 1) : RECORD_LIMIT - vetting->compared;
        if (!vet_phase(vetting, (uint32_t)phases.items[left - 1], limit)) return false;
    }
    return true;
}

/* As in "9,997 records by v1, 12 keys by v2"; "" if nothing has been done. */
static const char *describe_work(const struct run_status *status, struct arena *arena) {
    const char *text = "";
    LIST_EACH (phase, &status->phases) {
        LIST_EACH (share, &phase->versions) {
            text = arena_format(arena, "%s%s%s by v%" PRIu32, text, *text ? ", " : "",
                                text_counted(share->done, phase->unit).text, share->version);
        }
    }
    return text;
}

/* Code may take a secret apart, which it cannot do with a mask. */
static bool prepare_settings(struct vetting *vetting) {
    struct settings *settings = &vetting->settings;
    struct arena *arena = &vetting->session->arena;
    if (!revision_supply(vetting->session, vetting->revision, settings)) return false;
    settings->secrets = secrets_gather(vetting->changed, &settings->secret_names, arena);
    LIST_EACH (file, &vetting->revision->base.files)
        secrets_gather_named_in(file->text, arena, &settings->secrets);
    return true;
}

bool vet_change(struct session *session, const struct revision *revision,
                const struct version *changed, const char **finding) {
    struct arena *arena = &session->arena;
    *finding = "";
    if (revision->finished == FINISHED_REDO) return true;
    struct run_status status;
    if (!ask_status(session, &status)) return false;
    const char *work = describe_work(&status, arena);
    if (revision->finished == FINISHED_KEEP) {
        if (*work) *finding = arena_format(arena, "mixing versions: keeping %s, unchecked", work);
        return true;
    }
    /* The master refuses to keep work that the new shape makes void, and to change an ended run
     * unless some of it runs again. */
    uint32_t end = reshaping_between(&revision->base.shape, &changed->shape).from;
    if (end == NO_PHASE && state_is_final(&status)) return true;

    struct vetting vetting = {.session = session, .revision = revision, .changed = changed};
    if (!prepare_settings(&vetting) || !vet_phases(&vetting, &status, end)) return false;
    if (vetting.compared > 0) {
        *finding = arena_format(arena, "same output on %s",
                                text_counted(vetting.compared, "sampled finished record").text);
    } else if (vetting.has_spared) {
        *finding = "it reaches no finished record";
    } else if (*work && end > FIRST_PHASE) {
        *finding = "no finished record was left to compare";
    }
    return true;
}
