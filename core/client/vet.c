#include "core/client/vet.h"

#include "core/base/text.h"
#include "core/client/ask.h"
#include "core/client/interrupt.h"
#include "core/client/view/scene.h"
#include "core/client/view/verdict.h"
#include "debugger/reshape.h"

#include <inttypes.h>

enum { RECORD_LIMIT = 1000 };

struct vetting {
    struct session *session;
    const struct revision *revision;
    const struct version *changed;
    struct sample_list samples[PHASE_OUTPUT];
    size_t compared;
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

static bool refuse(struct vetting *vetting, enum phase phase, struct verdict *verdict) {
    struct session *session = vetting->session;
    struct arena *arena = &session->arena;
    struct show_request request = {phase, verdict->excerpt->sample->split,
                                   excerpt_record(verdict->excerpt, verdict->step)};
    struct event_record record;
    if (request.record.size &&
        !ask(session, MESSAGE_SHOW_RECORD, &request, MESSAGE_RECORD, arena, &record)) {
        return false;
    }
    struct secret_list secrets =
        secrets_gather(vetting->changed, &vetting->revision->run.settings.secret_names, arena);
    verdict->old.text = secrets_mask_cut(&secrets, verdict->old.text, arena);
    verdict->new.text = secrets_mask_cut(&secrets, verdict->new.text, arena);
    struct buffer text = {0};
    verdict_append(&text, verdict, phase, request.record.size ? &record : NULL);
    error_format(&session->err, "%s", buffer_text(&text));
    buffer_free(&text);
    return false;
}

static bool vet_phase(struct vetting *vetting, enum phase phase, size_t limit) {
    struct session *session = vetting->session;
    struct trial_plan plan = {
        .phase = phase,
        .excerpts = excerpts_choose(&vetting->samples[phase], limit, &session->arena),
        .settings = &vetting->revision->run.settings,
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

/* Those before `end`. Map has what the later phases leave of the limit. */
static bool vet_phases(struct vetting *vetting, enum phase end) {
    struct session *session = vetting->session;
    for (enum phase phase = PHASE_MAP; phase < end; phase++) {
        struct samples_reply reply;
        if (!ask(session, MESSAGE_GET_SAMPLES, &(struct samples_request){phase}, MESSAGE_SAMPLES,
                 &session->arena, &reply)) {
            return false;
        }
        vetting->samples[phase] = reply.samples;
    }
    size_t share = RECORD_LIMIT / PHASE_OUTPUT;
    return vet_phase(vetting, PHASE_FINISH, share) && vet_phase(vetting, PHASE_REDUCE, share) &&
           vet_phase(vetting, PHASE_MAP, RECORD_LIMIT - vetting->compared);
}

/* As in "9,997 records by v1, 12 keys by v2"; "" if nothing has been done. */
static const char *describe_work(const struct run_status *status, const struct job_shape *shape,
                                 struct arena *arena) {
    const char *text = "";
    LIST_EACH (phase, &status->phases) {
        LIST_EACH (share, &phase->versions) {
            text = arena_format(arena, "%s%s%s by v%" PRIu32, text, *text ? ", " : "",
                                text_counted(share->done, scene_unit(shape, phase->name)).text,
                                share->version);
        }
    }
    return text;
}

bool vet_change(struct session *session, const struct revision *revision,
                const struct version *changed, const char **finding) {
    struct arena *arena = &session->arena;
    *finding = "";
    if (revision->finished == FINISHED_REDO) return true;
    struct run_status status;
    if (!ask_status(session, &status)) return false;
    const char *work = describe_work(&status, &revision->base.shape, arena);
    if (revision->finished == FINISHED_KEEP) {
        if (*work) *finding = arena_format(arena, "mixing versions: keeping %s, unchecked", work);
        return true;
    }
    /* The master refuses to keep work that the new shape makes void, and to change an ended run
     * unless some of it runs again. */
    enum phase end = reshaping_between(&revision->base.shape, &changed->shape).from;
    if (end == PHASE_COUNT && state_is_final(&status)) return true;

    struct vetting vetting = {.session = session, .revision = revision, .changed = changed};
    if (!vet_phases(&vetting, end < PHASE_OUTPUT ? end : PHASE_OUTPUT)) return false;
    if (vetting.compared > 0) {
        *finding = arena_format(arena, "same output on %s",
                                text_counted(vetting.compared, "sampled finished record").text);
    } else if (*work && end > PHASE_MAP) {
        *finding = "no finished record was left to compare";
    }
    return true;
}
