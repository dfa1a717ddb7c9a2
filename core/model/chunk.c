#include "core/model/chunk.h"

DEFINE_SCHEMA(chunk_name, FIELD(chunk_name, output), FIELD(chunk_name, run),
              FIELD(chunk_name, partition), FIELD(chunk_name, index));

DEFINE_SCHEMA(feed, FIELD(feed, output), FIELD(feed, holder), FIELD(feed, run_count),
              FIELD(feed, split), FIELD(feed, input));
