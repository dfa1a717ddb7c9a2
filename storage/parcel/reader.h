/* Reads chunks from the parcels of one folder. It remembers their indexes, since a parcel never
 * changes, and reads a *window* of a partition's chunks in one request. */
#pragma once

#include "core/model/chunk.h"

struct parcel_reader;

enum { PARCELS_SIDE_BY_SIDE = 16 };

/* It holds at most about `limit_bytes` of indexes, and as much of windows. */
struct parcel_reader *parcel_reader_open(const char *folder, size_t limit_bytes);
/* NULL is allowed. */
void parcel_reader_close(struct parcel_reader *reader);

/* Drops its windows, and fits later ones to this many partitions being read at once. Until the
 * first call, a window is one chunk. */
void parcel_reader_plan(struct parcel_reader *reader, size_t partitions);
/* Reads up to PARCELS_SIDE_BY_SIDE chunks ahead of need. A failure shows in parcel_reader_get(). */
void parcel_reader_fetch(struct parcel_reader *reader, const struct chunk_name *names,
                         size_t count);
/* `*bytes` last until the reader's next use. They are empty if the parcel is absent, cut short or
 * damaged in its index. Fails only if the file system does. */
bool parcel_reader_get(struct parcel_reader *reader, struct chunk_name name, struct slice *bytes,
                       struct error *err);
