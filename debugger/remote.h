/* A run as a replay sees it: only what its master sends. For child processes, which have a
 * connection of their own. Replies belong to the arena given. */
#pragma once

#include "core/net/channel.h"
#include "core/task/source/source.h"
#include "lua/journal/journal.h"

struct remote;

struct remote *remote_open(const char *master_address, struct error *err);
void remote_close(struct remote *remote);

/* Sends a request and reads its reply, which must be of `reply_kind`. A refusal is an error. */
bool remote_ask(struct remote *remote, enum message_kind kind, const void *request,
                enum message_kind reply_kind, struct arena *arena, void *reply, struct error *err);

/* The records of a task from GET_TASK, which is borrowed. They are fetched as they are read. To
 * read chosen records of its split, set `is_retry` and `retried` first. Unlike an executor's
 * source, this one does not count what `contains` drops as filtered, though skip() counts it. */
struct source *remote_source(struct remote *remote, const struct assignment *task);

/* As source_record_line(), without reading any file here. */
bool remote_find_line(struct remote *remote, const struct assignment *task,
                      const struct source_record *record, uint64_t *line, struct error *err);

/* Forwards a journal's questions to the master's node. It lasts as long as `remote`. */
struct journal_oracle *remote_oracle(struct remote *remote);
/* The same for the time zone alone, which stays as it was and which any edit about dates needs. */
struct journal_oracle *remote_zone_oracle(struct remote *remote);
