/* Compresses one file. The same pieces give the same bytes: no time or name is stored. */
#pragma once

#include "core/model/shape/output.h"

struct packer;

struct packer *packer_create(enum packing packing);
void packer_free(struct packer *packer);

/* Returns what is ready to be written, which lasts until the next call. `piece` is under 4 GB. */
struct slice packer_feed(struct packer *packer, struct slice piece, bool is_last);
