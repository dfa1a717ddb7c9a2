#include "core/launch/respondents.h"

#include "core/base/memory.h"
#include "core/launch/process.h"
#include "debugger/query/exchange/respondent.h"

#include <sys/prctl.h>
#include <unistd.h>

enum { ARGUMENT_NAME, ARGUMENT_PARENT, ARGUMENT_ADDRESS, ARGUMENT_TICKET, ARGUMENT_TROVE };

struct respondent_process {
    struct respondents *respondents; /* NULL once it has been killed. */
    struct process *process;
    char *node; /* NULL if it only turns its query away. */
};

static void on_respondent_exit(void *owner, int status, int signal) {
    (void)status, (void)signal;
    struct respondent_process *ended = owner;
    if (ended->respondents) {
        struct respondent_process_list *all = &ended->respondents->all;
        size_t index = 0;
        while (all->items[index] != ended) index++;
        all->items[index] = all->items[--all->count];
    }
    free(ended->node);
    free(ended);
}

static size_t count_for(const struct respondents *respondents, const char *node) {
    size_t count = 0;
    LIST_EACH (each, &respondents->all) count += (*each)->node && strcmp((*each)->node, node) == 0;
    return count;
}

/* Only such a process has a way to the front, so one is started even to say no. */
static bool spawn(struct respondents *respondents, uv_loop_t *loop, const struct trove *trove,
                  int *channel, const char *address, const char *ticket, struct error *err) {
    struct arena arena = {0};
    const char *fixed[] = {
        "darn",  "node", "respondent", trove->place.node, arena_format(&arena, "%d", getpid()),
        address, ticket};
    struct text_list arguments = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) LIST_PUSH_IN(&arena, &arguments, fixed[i]);
    struct trove offered = *trove;
    offered.is_crowded = count_for(respondents, trove->place.node) >= RESPONDENT_LIMIT;
    trove_append_words(&offered, &arena, &arguments);
    LIST_PUSH_IN(&arena, &arguments, NULL);
    struct respondent_process *started = memory_zeroed(1, sizeof *started);
    started->respondents = respondents;
    started->process =
        process_start_node(loop, arguments.items, on_respondent_exit, started, channel, err);
    arena_free(&arena);
    if (!started->process) {
        free(started);
        return false;
    }
    if (!offered.is_crowded) started->node = memory_copy_text(trove->place.node);
    LIST_PUSH(&respondents->all, started);
    return true;
}

int respondents_start(struct respondents *respondents, uv_loop_t *loop, const struct trove *trove,
                      struct error *err) {
    int channel;
    return spawn(respondents, loop, trove, &channel, "", "", err) ? channel : -1;
}

bool respondents_pick_up(struct respondents *respondents, uv_loop_t *loop,
                         const struct trove *trove, const char *address, const char *ticket,
                         struct error *err) {
    return spawn(respondents, loop, trove, NULL, address, ticket, err);
}

void respondents_kill(struct respondents *respondents) {
    LIST_EACH (each, &respondents->all) {
        (*each)->respondents = NULL;
        process_signal((*each)->process, SIGKILL);
    }
    LIST_FREE(&respondents->all);
}

int respondents_main(int count, char **arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (count < ARGUMENT_TROVE || getppid() != strtol(arguments[ARGUMENT_PARENT], NULL, 10))
        return 1;
    struct arena arena = {0};
    struct trove trove = {.place = {.node = arguments[ARGUMENT_NAME]}};
    for (int i = ARGUMENT_TROVE; i < count; i++) trove_take_word(&trove, arguments[i], &arena);
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct link *front;
    if (*arguments[ARGUMENT_ADDRESS]) {
        front = link_connect(&loop, arguments[ARGUMENT_ADDRESS], NULL, NULL);
        link_send(front, MESSAGE_PICK_UP,
                  &(struct node_call){.ticket = arguments[ARGUMENT_TICKET]});
    } else {
        front = link_adopt(&loop, NODE_CHANNEL_DESCRIPTOR, false, NULL, NULL);
    }
    struct respondent *respondent = respondent_open(&loop, front, &trove);
    uv_run(&loop, UV_RUN_DEFAULT);
    respondent_close(respondent);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    arena_free(&arena);
    return 0;
}
