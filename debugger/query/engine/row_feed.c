#include "debugger/query/engine/row_feed.h"

static void close_scan(struct row_feed *feed) {
    if (feed->scan) feed->scan->close(feed->scan);
    feed->scan = NULL;
}

enum row_scan_status row_feed_next(struct row_feed *feed, struct error *err) {
    for (;;) {
        if (feed->scan) {
            enum row_scan_status status = feed->scan->next(feed->scan, feed->row, err);
            if (status != ROW_SCAN_END) return status;
            close_scan(feed);
        }
        if (feed->next_source == feed->sources->count) return ROW_SCAN_END;
        struct row_source *source = feed->sources->items[feed->next_source++];
        if (source->supply(source, feed->request.relation) == ROW_SUPPLY_NONE) continue;
        memset(feed->row, 0, sizeof feed->row);
        feed->scan = source->open(source, &feed->request);
    }
}

void row_feed_close(struct row_feed *feed) {
    close_scan(feed);
    feed->next_source = 0;
}

bool row_feed_may_repeat(const struct row_source_list *sources, const struct relation *relation) {
    LIST_EACH (source, sources) {
        if ((*source)->supply(*source, relation) == ROW_SUPPLY_REPEATING) return true;
    }
    return false;
}
