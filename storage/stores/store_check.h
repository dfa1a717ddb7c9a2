/* LMDB trusts its file: damage makes it crash, or give wrong rows. So a store is read through in a
 * child process before it is used. */
#pragma once

#include "core/base/error.h"
#include "core/base/slice.h"

#include <stdint.h>

/* The store's own rows. The first holds its format, in 4 bytes, highest first. The second holds
 * the sum of store_row_digest() over all other rows, in 8 bytes, lowest first. */
#define STORE_FORMAT_KEY ((struct slice){"\0", 1})
#define STORE_DIGEST_KEY ((struct slice){"\0\1", 2})

enum store_verdict { STORE_SOUND, STORE_EMPTY, STORE_DAMAGED, STORE_FOREIGN, STORE_UNREADABLE };

/* A worker's values have checksums of their own, so there only their sizes count. */
uint64_t store_row_digest(struct slice key, struct slice value, bool covers_values);

/* It changes nothing. The error is set unless the store is sound. */
enum store_verdict store_check(const char *folder, uint32_t format, bool covers_values,
                               struct error *err);
