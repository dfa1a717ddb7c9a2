#include "core/client/query/nodes.h"

#include "core/base/memory.h"
#include "core/client/ask.h"
#include "core/client/query/choice.h"
#include "core/client/query/log_folders.h"
#include "core/client/state.h"
#include "core/launch/respondents.h"

enum { LISTING_PATIENCE_MS = 10000 };

struct route {
    const char *node;
    const char *switchboard;
};
DEFINE_LIST(route_list, struct route);

struct nodes {
    struct directory directory;
    struct arena *lasting;
    const char *on;
    struct trove_list log_troves;
    const char *run_folder; /* Of a local run, or NULL. */
    const char *run_token;  /* Or "". */
    bool is_run_over;
    struct text_list switchboards; /* The gateway's comes first. */
    /* A node stays once it has been chosen, so that its loss shows. */
    struct text_list chosen;
    bool has_chosen;
    struct respondents respondents;

    struct arena arena; /* For the rest, which is found anew in each round. */
    struct trove_list troves;
    struct route_list routes; /* A later one wins. */
    struct listed_node_list listed;
};

static void list_troves(struct nodes *nodes) {
    if (nodes->run_folder) trove_add_run(&nodes->troves, nodes->run_folder, &nodes->arena);
    LIST_EACH (given, &nodes->log_troves) {
        struct trove *trove = trove_find(&nodes->troves, given->place.node);
        if (trove) {
            trove->logs = given->logs;
        } else {
            LIST_PUSH_IN(&nodes->arena, &nodes->troves, *given);
        }
    }
    LIST_EACH (trove, &nodes->troves) {
        LIST_PUSH_IN(&nodes->arena, &nodes->listed,
                     (struct listed_node){.name = trove->place.node});
    }
}

static bool fetch_roll(const char *address, struct arena *arena, struct node_roll *roll,
                       struct error *err) {
    bool absent;
    struct frame frame;
    struct channel *channel = channel_connect_within(address, LISTING_PATIENCE_MS, &absent, err);
    bool ok = channel && channel_send(channel, MESSAGE_LIST_NODES, NULL, err) &&
              channel_receive(channel, &frame, err) &&
              (frame.kind == MESSAGE_NODES ||
               error_set(err, "it answered with %s", message_name(frame.kind))) &&
              message_decode(&frame, arena, roll, err);
    channel_close(channel);
    return ok || error_prefix(err, "cannot list the nodes");
}

/* A node may be listed by both switchboards. Its agent has its logs and its latest telemetry, but
 * in time makes room for later runs, so the master's copy serves a run that is over. */
static void add_route(struct nodes *nodes, const struct listed_node *node, const char *address) {
    const struct listed_node *agent = listed_node_find(&nodes->listed, node->name);
    if (!agent) LIST_PUSH_IN(&nodes->arena, &nodes->listed, *node);
    if (!agent || (nodes->is_run_over && !agent->has_logs && !node->is_absent))
        LIST_PUSH_IN(&nodes->arena, &nodes->routes, (struct route){node->name, address});
}

/* Whether a run lacks an agent that has gone is for the run's master to say, unless it had logs. */
static bool list_through(struct nodes *nodes, const char *address, struct error *err) {
    struct node_roll roll;
    if (!fetch_roll(address, &nodes->arena, &roll, err)) return false;
    bool is_last = address == nodes->switchboards.items[nodes->switchboards.count - 1];
    LIST_EACH (node, &roll.nodes) {
        if (!node->is_absent || node->has_logs || is_last) add_route(nodes, node, address);
    }
    return true;
}

static bool explain_emptiness(const struct nodes *nodes, struct error *err) {
    if (*nodes->run_token) return error_set(err, "the run has recorded nothing yet");
    return error_set(err, "the cluster has no nodes; start one with 'darn worker --logs DIR'");
}

/* Only the first round can fail. A later one goes on with the nodes that it can reach. */
static bool choose(struct directory *directory, struct text_list *chosen, struct error *err) {
    struct nodes *nodes = CONTAINER_OF(directory, struct nodes, directory);
    bool is_first = !nodes->has_chosen;
    nodes->has_chosen = true;
    arena_reset(&nodes->arena);
    nodes->troves = (struct trove_list){0};
    nodes->routes = (struct route_list){0};
    nodes->listed = (struct listed_node_list){0};
    list_troves(nodes);
    LIST_EACH (address, &nodes->switchboards) {
        if (!list_through(nodes, *address, err) && is_first) return false;
    }
    if (is_first && nodes->listed.count == 0) return explain_emptiness(nodes, err);
    if (is_first && !choice_check(nodes->on, &nodes->listed, err)) return false;
    LIST_EACH (node, &nodes->listed) {
        if (!choice_includes(nodes->on, node) || text_list_has(&nodes->chosen, node->name))
            continue;
        LIST_PUSH_IN(nodes->lasting, &nodes->chosen, arena_copy_text(nodes->lasting, node->name));
    }
    *chosen = nodes->chosen;
    return true;
}

static struct link *call(struct directory *directory, uv_loop_t *loop, const char *node,
                         struct error *err) {
    struct nodes *nodes = CONTAINER_OF(directory, struct nodes, directory);
    const struct trove *trove = trove_find(&nodes->troves, node);
    if (trove) {
        int descriptor = respondents_start(&nodes->respondents, loop, trove, err);
        return descriptor < 0 ? NULL : link_adopt(loop, descriptor, false, NULL, NULL);
    }
    for (size_t i = nodes->routes.count; i-- > 0;) {
        const struct route *route = &nodes->routes.items[i];
        if (strcmp(route->node, node) != 0) continue;
        struct link *link = link_connect(loop, route->switchboard, NULL, NULL);
        link_send(link, MESSAGE_CALL, &(struct node_call){node, .run = nodes->run_token});
        return link;
    }
    error_format(err, "it cannot be reached");
    return NULL;
}

static void hang_up(struct directory *directory) {
    respondents_kill(&CONTAINER_OF(directory, struct nodes, directory)->respondents);
}

/* The session's connection keeps the master there, and asks for no work. */
static bool add_run(struct nodes *nodes, struct session *session, const struct run_place *place) {
    struct run_status status = {.crew = ""};
    nodes->run_token = place->token;
    if (!session_is_remote(session) &&
        !run_folder_read_summary(place->folder, &session->arena, &status, &session->err)) {
        return session_fail(session);
    }
    if (strcmp(status.crew, crew_kind_name(CREW_LOCAL)) == 0) {
        nodes->run_folder = place->folder;
        return true;
    }
    if (!ask_status(session, &status)) return false;
    nodes->is_run_over = state_is_final(&status);
    LIST_PUSH_IN(&session->arena, &nodes->switchboards,
                 arena_copy_text(&session->arena, session_master_address(session)));
    return true;
}

/* A cluster can be queried before it has had a run. */
static bool add_venue(struct nodes *nodes, struct session *session) {
    if (session_is_remote(session)) {
        LIST_PUSH_IN(&session->arena, &nodes->switchboards,
                     arena_format(&session->arena, "%s/" POOL_ROUTE, session->venue.master));
    }
    struct run_place place;
    if (session_find_run(session, &place)) return add_run(nodes, session, &place);
    if (session->has_failed || session->wanted_run) return false;
    if (session_is_remote(session)) return true;
    struct error cause = session->err;
    return error_set(&session->err, "%s; to query files instead, add --logs DIR", cause.message);
}

struct directory *nodes_open(struct session *session, const char *on,
                             const struct text_list *logs) {
    struct nodes *nodes = arena_allocate(&session->arena, sizeof *nodes);
    *nodes = (struct nodes){{choose, call, hang_up}, &session->arena, on ?: "all", .run_token = ""};
    bool ok = log_folders_read_troves(logs, &session->arena, &nodes->log_troves, &session->err) &&
              ((logs->count > 0 && !session->wanted_run) || add_venue(nodes, session));
    return ok ? &nodes->directory : NULL;
}

void nodes_close(struct directory *directory) {
    if (directory) arena_free(&CONTAINER_OF(directory, struct nodes, directory)->arena);
}
