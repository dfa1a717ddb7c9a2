/* How a run reaches S3 and HDFS. Where the servers are is settled once and stored with the run, so
 * that no later shell can send its result elsewhere. Credentials are secrets of the run. */
#pragma once

#include "core/model/run.h"

/* Settles what the run needs for `url`, which may be a plain path, from this process's environment.
 * Fails if darn has no such storage, or cannot use the settings or the credentials. */
bool access_settle(const char *url, struct storage_settings *storage, struct arena *arena,
                   struct error *err);

/* Adds the credentials that this process's environment has for the run's storage. */
void access_gather(const struct storage_settings *storage, struct arena *arena,
                   struct secret_list *secrets);

/* From now on, this process uses a copy of these settings and their secrets. */
void access_use(const struct settings *settings);
/* The same, with the credentials of this process's environment. */
void access_use_own(const struct storage_settings *storage);
/* The same, with these credentials unless they are NULL. */
void access_use_given(const struct storage_settings *storage,
                      const struct secret_list *credentials);

/* Each lasts until one of those is called again. */
const struct storage_settings *access_settings(void);
const struct secret_list *access_secrets(void);
