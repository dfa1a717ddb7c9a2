/* Puts a query's front through to a node, in a gateway or a run's master. Nodes only ever connect
 * outwards, so the switchboard *rings* the one that is called, whose respondent then *picks up* on
 * a connection of its own. From there on bytes are relayed unread, and no query's traffic ever
 * waits in front of a run's. */
#pragma once

#include "core/net/link.h"
#include "debugger/query/exchange/trove.h"

struct switchboard_handlers {
    /* Adds each node to one list, by whether its records are on this machine. */
    void (*list)(void *owner, struct arena *arena, struct trove_list *here,
                 struct listed_node_list *elsewhere);
    /* The link to whoever answers for a node that is elsewhere, or NULL. */
    struct link *(*find)(void *owner, const char *node);
};

struct switchboard;

struct switchboard *switchboard_open(uv_loop_t *loop, const struct switchboard_handlers *handlers,
                                     void *owner);
/* Ends every call. NULL is allowed. */
void switchboard_close(struct switchboard *switchboard);

/* Takes the link if its first message, given here, is for a switchboard. */
bool switchboard_take(struct switchboard *switchboard, struct link *link, enum message_kind kind,
                      const void *message);
