/* Which S3 server a run uses, and as whom, from the settings that AWS's own tools read. */
#pragma once

#include "core/model/run.h"

struct s3_keys {
    const char *id; /* NULL if there are none, and requests go unsigned. */
    const char *key;
    const char *token; /* Or "". */
};

/* The S3 halves of access_settle() and access_gather(). */
bool s3_settle(struct storage_settings *storage, struct arena *arena, struct error *err);
void s3_gather(const struct storage_settings *storage, struct arena *arena,
               struct secret_list *secrets);

/* Those that were gathered last. */
struct s3_keys s3_keys_among(const struct secret_list *secrets, struct arena *arena);

/* Whether it can be a region or a bucket, and so part of a host's name. */
bool s3_is_plain_name(const char *name);
