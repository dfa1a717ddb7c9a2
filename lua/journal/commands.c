/* os.execute and io.popen. */
#include "core/base/memory.h"
#include "lua/journal/handles.h"

#include <errno.h>

struct pipe {
    luaL_Stream stream;
    FILE *real; /* While recording. */
    char command[];
};

static void keep_status(struct journal *journal, const struct question *question, int status) {
    journal_keep(journal, question,
                 &(struct answer){.failure = status == -1 ? errno : 0, .number = (unsigned)status});
}

/* In a rehearsal, what the journal lacks succeeds. [-0, +0, v] */
static struct answer replay_answer(lua_State *L, const struct question *question) {
    struct journal *journal = journal_of(L);
    struct answer answer;
    journal->commands++;
    if (journal->mode == MODE_REHEARSE) {
        return journal_recall(journal, question, &answer) ? answer : (struct answer){0};
    }
    if (!journal_demand(journal, question, &answer)) journal_raise(L);
    return answer;
}

static int push_status(lua_State *L, struct answer answer) {
    errno = answer.failure;
    return luaL_execresult(L, (int)answer.number);
}

static int execute(lua_State *L) {
    struct journal *journal = journal_of(L);
    const char *command = luaL_optstring(L, 1, NULL);
    if (!command && !journal_is_recording(journal)) {
        lua_pushboolean(L, true); /* There is a shell. */
        return 1;
    }
    if (!command) return journal_run_stock(L);
    struct question question = {.topic = TOPIC_EXECUTE, .subject = slice_of_text(command)};
    if (!journal_is_recording(journal)) {
        journal_note(journal, DEED_RUN, command, (struct slice){0});
        return push_status(L, replay_answer(L, &question));
    }
    journal_expect_effect(journal);
    errno = 0;
    int status = system(command);
    keep_status(journal, &question, status);
    return luaL_execresult(L, status);
}

static int close_pipe(lua_State *L) {
    const struct pipe *pipe = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    struct journal *journal = journal_of(L);
    struct question question = {.topic = TOPIC_PIPE_END, .subject = slice_of_text(pipe->command)};
    /* The collector, which declines all requests while it runs a finalizer, closes a pipe at a time
     * that no replay repeats, and drops the status. */
    bool is_awaited = lua_gc(L, LUA_GCISRUNNING) >= 0;
    if (pipe->stream.f != pipe->real) fclose(pipe->stream.f);
    if (!pipe->real) return is_awaited ? push_status(L, replay_answer(L, &question)) : 0;
    errno = 0;
    int status = pclose(pipe->real);
    if (is_awaited) keep_status(journal, &question, status);
    return luaL_execresult(L, status);
}

/* Returns 0 or an errno. [-0, +0, v] */
static int start_command(lua_State *L, struct pipe *pipe, const char *mode) {
    struct journal *journal = journal_of(L);
    struct question question = {.topic = TOPIC_PIPE, .subject = slice_of_text(pipe->command)};
    fflush(NULL);
    if (!journal_is_recording(journal)) {
        journal_note(journal, DEED_RUN, pipe->command, (struct slice){0});
        return replay_answer(L, &question).failure;
    }
    journal_expect_effect(journal);
    pipe->real = popen(pipe->command, mode);
    struct answer answer = {.failure = pipe->real ? 0 : errno};
    journal_keep(journal, &question, &answer);
    return answer.failure;
}

static int open_pipe(lua_State *L) {
    const char *command = luaL_checkstring(L, 1), *mode = luaL_optstring(L, 2, "r");
    luaL_argcheck(L, strcmp(mode, "r") == 0 || strcmp(mode, "w") == 0, 2, "invalid mode");
    size_t command_bytes = strlen(command) + 1;
    struct pipe *pipe = (struct pipe *)handle_push(L, sizeof *pipe + command_bytes);
    memcpy(pipe->command, command, command_bytes);
    int failure = start_command(L, pipe, mode);
    if (failure) {
        errno = failure;
        return luaL_fileresult(L, false, command);
    }
    struct stream_opening opening = {command, *mode == 'r' ? O_RDONLY : O_WRONLY, pipe->real,
                                     .is_command = true};
    pipe->stream.f =
        pipe->real && *mode == 'w' ? pipe->real : journalled_stream_open(journal_of(L), &opening);
    pipe->stream.closef = close_pipe;
    return 1;
}

void commands_install(lua_State *L) {
    journal_wrap(L, "os", (luaL_Reg[]){{"execute", execute}, {NULL, NULL}});
    journal_wrap(L, "io", (luaL_Reg[]){{"popen", open_pipe}, {NULL, NULL}});
}
