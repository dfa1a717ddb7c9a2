/* All that a trove gives one query to read: its telemetry and its log folders. */
#pragma once

#include "core/net/messages/querying.h"
#include "debugger/query/engine/row_source.h"
#include "debugger/query/exchange/trove.h"

struct records;

/* Borrows both. */
struct records *records_open(const struct trove *trove, const struct program *program,
                             bool is_standing, struct error *err);
/* Accepts NULL. */
void records_close(struct records *records);
struct row_source_list records_sources(struct records *records);

/* Fixes what the sources give until the round ends. */
bool records_begin_round(struct records *records, struct error *err);
/* Fills in the bytes read, and adds notes in `arena`. */
void records_end_round(struct records *records, struct arena *arena, struct round_report *report);
