/* Brings together two texts that were each edited from a third. */
#pragma once

#include "core/base/buffer.h"

/* Appends `origin` with the edits of both. False if they differ on the same or neighbouring lines;
 * `*line` is then where that is in `origin`, from 1. */
bool three_way_merge(struct slice origin, struct slice one, struct slice other, struct buffer *out,
                     size_t *line);
