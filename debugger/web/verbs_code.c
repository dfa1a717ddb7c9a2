/* The verbs for a run's code and its working files. */
#include "core/base/encoding/json.h"
#include "core/base/file.h"
#include "core/client/ask.h"
#include "core/client/versions/proposal.h"
#include "core/client/versions/vet.h"
#include "debugger/web/verbs.h"

#include <unistd.h>

struct code_listing {
    struct source_file_list files;
    struct packed params;
};
DEFINE_SCHEMA(code_listing, FIELD_LIST_OF(code_listing, files, source_file),
              FIELD(code_listing, params));

static void append_listing(struct buffer *out, const struct version *version) {
    json_append_struct(out, &code_listing_schema,
                       &(struct code_listing){version->files, version->params});
}

bool verb_source(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    struct version version;
    if (!verb_read_version(session, operands[0], &version)) return false;
    append_listing(&session->report, &version);
    return true;
}

static bool locate_working_files(struct desk *desk) {
    struct revision revision;
    if (!revision_begin(desk->session, &revision)) return false;
    struct version base = revision.base;
    base.side_files.count = 0; /* Rereading would digest them. */
    arena_reset(&desk->working.arena);
    schema_copy(&version_schema, &base, &desk->working.arena, &desk->working.base);
    desk->working.run = desk->session->run;
    /* A remote run names its files, and must not be able to name any file of this machine. */
    struct source_file_list *files = &desk->working.base.files;
    size_t kept = 0;
    LIST_EACH (file, files) {
        if (!revision.checkout.is_second || checkout_holds(&revision.checkout, file->path))
            files->items[kept++] = *file;
    }
    files->count = kept;
    return true;
}

bool verb_working(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    uint64_t number;
    if (!verb_read_number(session, operands[0], UINT32_MAX, &number)) return false;
    bool is_known =
        session->run && desk->working.run == session->run && desk->working.base.number == number;
    if (!is_known && !locate_working_files(desk)) return false;
    struct version working = proposal_reread(&desk->working.base, &session->arena);
    append_listing(&session->report, &working);
    return true;
}

bool verb_write(struct desk *desk, const struct slice *operands) {
    struct session *session = desk->session;
    const char *name = operands[0].data;
    if (!locate_working_files(desk)) return false;
    const struct source_file *known = version_file_named(&desk->working.base, name);
    if (!known) return error_set(&session->err, "%s is not among the run's working files", name);
    /* Replacing a file asks only for the right to write its folder. */
    if (access(known->path, W_OK) != 0)
        return error_set_errno(&session->err, "cannot write %s", known->path);
    struct version working = proposal_reread(&desk->working.base, &session->arena);
    const struct source_file *file = version_file_named(&working, name);
    if (file && slice_equal(file->text, operands[2])) return true;
    if (!file || !slice_equal(file->text, operands[1])) {
        return error_set(&session->err,
                         "%s has changed on disk since you began this edit, and stays as it is; "
                         "copy what you need from here, and then discard the edit",
                         name);
    }
    return file_replace(file->path, operands[2], &session->err) || session_fail(session);
}

bool verb_check(struct desk *desk, const struct slice *operands) {
    (void)operands;
    struct session *session = desk->session;
    struct revision revision;
    struct proposal proposal;
    const char *finding;
    if (!revision_begin(session, &revision) ||
        !proposal_draft_next(session, &revision, &proposal) ||
        !vet_change(session, &revision, &proposal.version, &finding)) {
        return false;
    }
    buffer_append_text(&session->report, finding);
    return true;
}
