#include "debugger/events/book.h"

bool event_book_load(struct event_book *book, struct store *store, struct error *err) {
    for (uint64_t id = 1; run_store_has(store, TABLE_EVENTS, id); id++) {
        struct event event;
        if (!run_store_get(store, TABLE_EVENTS, id, &book->arena, &event, err)) return false;
        LIST_PUSH(&book->events, event);
    }
    return true;
}

void event_book_free(struct event_book *book) {
    LIST_FREE(&book->events);
    arena_free(&book->arena);
}

const struct event *event_book_find(const struct event_book *book, uint32_t id) {
    return id >= 1 && id <= book->events.count ? &book->events.items[id - 1] : NULL;
}

static struct event *find_or_add(struct event_book *book, enum phase phase, uint64_t signature) {
    LIST_EACH (event, &book->events) {
        if (event->halt.signature == signature && event->phase == phase) return event;
    }
    LIST_PUSH(&book->events, (struct event){.id = book->events.count + 1, .phase = phase});
    return &book->events.items[book->events.count - 1];
}

const struct event *event_book_enter(struct event_book *book, struct store *store, enum phase phase,
                                     uint32_t version, const struct halt *halt, bool *is_news) {
    struct event *event = find_or_add(book, phase, halt->signature);
    *is_news = version > event->version;
    if (*is_news) {
        event->version = version;
        schema_copy(&halt_schema, halt, &book->arena, &event->halt);
        run_store_put(store, TABLE_EVENTS, event->id, event);
    }
    return event;
}
