/* S3 cannot rename. So each file of a draft is a multipart upload to its final key, which nobody
 * sees until it is completed, and the hidden object that stands for the draft is a *manifest* of
 * those uploads. */
#pragma once

#include "storage/outlet/destination.h"
#include "storage/s3/call.h"

/* Each object carries its manifest's stamp under this header, which shows who completed it. */
#define STAMP_HEADER "x-amz-meta-darn"

struct upload {
    const char *part; /* Its name in the folder, or "". */
    const char *id;
    struct text_list tags; /* The ETag of each piece, once the draft is sealed. */
};
DEFINE_LIST(upload_list, struct upload);

struct manifest {
    const char *stamp; /* The draft's name, then a random part. NULL if there is no manifest. */
    struct upload_list uploads;
    bool is_sealed;
    bool has_removed_earlier; /* The folder holds no part of an earlier result. */
};

bool manifest_load(const struct destination *destination, struct arena *arena,
                   struct manifest *manifest, struct error *err);
bool manifest_save(const struct destination *destination, const struct manifest *manifest,
                   struct error *err);
bool manifest_remove(const struct destination *destination, struct error *err);
/* Aborts the uploads, and removes the manifest if there is one. */
bool manifest_discard(const struct destination *destination, struct error *err);

/* What the stamps of this destination's drafts begin with. */
const char *manifest_stamp_start(const struct destination *destination);
const char *upload_url(const struct destination *destination, const struct upload *upload,
                       struct arena *arena);
/* A request about the upload. `query_start` is "" or ends in "&". */
struct s3_call upload_call(const char *method, const struct destination *destination,
                           const struct upload *upload, const char *query_start,
                           struct arena *arena);

/* Completes the uploads, as destination_publish(). */
bool manifest_publish(const struct destination *destination, struct error *err);
