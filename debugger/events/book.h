/* A run's events: one for each way in which its code has halted. */
#pragma once

#include "storage/run_store.h"

struct event_book {
    struct arena arena;
    struct event_list events; /* In order of id. */
};

bool event_book_load(struct event_book *book, struct store *store, struct error *err);
void event_book_free(struct event_book *book);

/* NULL if there is none. The pointer lasts until the next event is entered. */
const struct event *event_book_find(const struct event_book *book, uint32_t id);

/* Returns the event that `halt` belongs to, storing it if that is new or last happened under
 * another version, which `*is_news` says. */
const struct event *event_book_enter(struct event_book *book, struct store *store, enum phase phase,
                                     uint32_t version, const struct halt *halt, bool *is_news);
