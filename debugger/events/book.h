/* A run's events: one for each way in which its code has halted. */
#pragma once

#include "core/net/messages/debugging.h"
#include "storage/stores/run_store.h"

struct event_book {
    struct arena arena;
    struct event_list events; /* In order of id. */
};

bool event_book_load(struct event_book *book, struct store *store, struct error *err);
void event_book_free(struct event_book *book);

/* NULL if there is none. The pointer lasts until the next event is entered. */
const struct event *event_book_find(const struct event_book *book, uint32_t id);
/* An error for the user unless there is such an event. */
bool event_book_check(const struct event_book *book, uint32_t id, struct error *err);

/* Returns the event that `halt` belongs to, storing it if that is new or last happened under
 * another version, which `*is_news` says. */
const struct event *event_book_enter(struct event_book *book, struct store *store, uint32_t phase,
                                     uint32_t version, const struct halt *halt, bool *is_news);
/* Counts a breakpoint's hit, and keeps its incident unless that is NULL. Returns its row. */
uint64_t event_book_add_hit(struct event_book *book, struct store *store, uint32_t id,
                            const struct incident *incident);
/* NULL if there is none. */
const struct event *event_book_match(const struct event_book *book, uint32_t phase,
                                     uint64_t signature);
bool event_book_has_hits_after_map(const struct event_book *book);

void event_book_count_snapshots(struct event_book *book, uint32_t id, size_t count);
/* For when parked work is run again, and may halt anew. */
void event_book_forget_snapshots(struct event_book *book);
/* Tells an executor which stacks and snapshots the book has enough of. */
void event_book_brief(const struct event_book *book, struct arena *arena,
                      struct assignment *assignment);
