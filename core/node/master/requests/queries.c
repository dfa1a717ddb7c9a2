/* The master is the switchboard for its guests. A guest that has been dismissed is answered for
 * here, from the copy of its telemetry that it left. */
#include "core/node/master/private.h"
#include "core/node/switchboard.h"

static void list(void *owner, struct arena *arena, struct trove_list *here,
                 struct listed_node_list *elsewhere) {
    struct master *master = owner;
    struct trove_list stored = {0};
    trove_add_run(&stored, master->folder, arena);
    for (size_t number = 1; master_has_guests(master) && number < master->crew.count; number++) {
        const struct member *member = master->crew.items[number];
        bool is_copy_current = member->is_dismissed || !member->guest.arrival.name;
        bool has_copy = trove_find(&stored, member->name) != NULL;
        if (is_copy_current && (has_copy || member->guest.slot)) continue;
        LIST_PUSH_IN(arena, elsewhere,
                     (struct listed_node){member->name, member->guest.arrival.labels,
                                          .is_absent = !member->has_joined});
    }
    LIST_EACH (trove, &stored) {
        if (!listed_node_find(elsewhere, trove->place.node)) LIST_PUSH_IN(arena, here, *trove);
    }
}

static struct link *find(void *owner, const char *node) {
    struct master *master = owner;
    LIST_EACH (member, &master->crew) {
        if ((*member)->guest.arrival.name && member_is_ready(*member) &&
            strcmp((*member)->name, node) == 0) {
            return (*member)->link;
        }
    }
    return NULL;
}

bool queries_take(struct master *master, struct link *link, enum message_kind kind,
                  const void *message) {
    static const struct switchboard_handlers HANDLERS = {list, find};
    if (!master->switchboard)
        master->switchboard = switchboard_open(&master->loop, &HANDLERS, master);
    return switchboard_take(master->switchboard, link, kind, message);
}

void queries_close(struct master *master) {
    switchboard_close(master->switchboard);
    master->switchboard = NULL;
}
