/* Whole commands against a master whose replies are written down beforehand. */
#include "core/client/dispatch.h"
#include "core/client/follow/output.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static struct session session;
static struct channel *master;
static int master_socket;
static struct arena arena;
static struct error err;

static void connect_session(void) {
    scratch_enter();
    unsetenv("DARN_HOME");
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    session = (struct session){.run = 7, .attachment = {.channel = channel_adopt(sockets[0])}};
    session.attachment.address = strdup("socket");
    master = channel_adopt(master_socket = sockets[1]);
}

static void release(void) {
    shutdown(master_socket, SHUT_WR);
    session_close(&session);
    channel_close(master);
    arena_free(&arena);
    scratch_remove();
}

TestSuite(session, .init = connect_session, .fini = release, .timeout = 60);

static void reply(enum message_kind kind, const void *message) {
    cr_assert(channel_send(master, kind, message, &err), "%s", err.message);
}

static void reply_accepted(void) {
    reply(MESSAGE_ACCEPTED, &(struct notice){""});
}

static void reply_bytes(const char *text) {
    reply(MESSAGE_BYTES, &(struct read_reply){slice_of_text(text)});
}

/* Finds the next request of this kind among those that the command sent. */
static void take_request(enum message_kind kind, void *request) {
    struct frame frame;
    do cr_assert(channel_receive(master, &frame, &err), "%s", err.message);
    while (frame.kind != kind);
    cr_assert(message_decode(&frame, &arena, request, &err));
}

static int redirect(int stream, const char *path) {
    int saved = dup(stream), file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, stream);
    close(file);
    return saved;
}

static void restore(int stream, int saved) {
    dup2(saved, stream);
    close(saved);
}

/* The master falls silent after its last reply. Standard error goes to the file "messages". */
static enum exit_status run_into(const char *output, const char *line) {
    struct text_list words = {0};
    char *rest = (char *)arena_copy_text(&arena, line);
    while (rest) LIST_PUSH_IN(&arena, &words, strsep(&rest, " "));
    shutdown(master_socket, SHUT_WR);
    int saved_output = redirect(STDOUT_FILENO, output);
    int saved_messages = redirect(STDERR_FILENO, "messages");
    enum exit_status status = dispatch_command(&session, &words);
    restore(STDOUT_FILENO, saved_output);
    restore(STDERR_FILENO, saved_messages);
    return status;
}

static void expect_message(const char *text) {
    cr_expect(strstr(scratch_read("messages"), text), "%s", scratch_read("messages"));
}

static void reply_to_following(void) {
    reply(MESSAGE_STATUS,
          &(struct run_status){.state = STATE_PAUSED, .crew = crew_kind_name(CREW_LOCAL)});
    reply_accepted();
}

static void reply_up_to_the_result(void) {
    reply_to_following();
    reply(MESSAGE_STATUS, &(struct run_status){.state = STATE_PAUSED});
    reply(MESSAGE_STATUS, &(struct run_status){.state = STATE_DONE});
    reply_accepted();
    reply(MESSAGE_RUN, &(struct run_description){0});
}

Test(session, waiting_outlasts_a_pause_and_prints_the_result_in_whole_lines) {
    reply_up_to_the_result();
    reply_bytes("a\t1\nb\t");
    reply_bytes("b\t\033\n");
    reply_bytes("");
    reply(MESSAGE_EVENTS, &(struct events_reply){0});
    cr_expect_eq(run_into("output", "wait"), EXIT_DONE);
    cr_expect_str_eq(scratch_read("output"), "a\t1\nb\t\033\n");
    expect_message("paused; waiting for 'darn resume --run 7'");

    struct read_request request;
    take_request(MESSAGE_READ, &request);
    take_request(MESSAGE_READ, &request);
    cr_expect_eq(request.offset, strlen("a\t1\n"));
}

Test(session, a_result_that_cannot_be_written_is_a_failure) {
    reply_up_to_the_result();
    reply_bytes("a\t1\n");
    cr_expect_eq(run_into("/dev/full", "wait"), EXIT_FAILED);
    expect_message("cannot write to standard output: No space left on device");
    expect_message("'darn wait --run 7' writes it again");
}

Test(session, a_lost_master_is_a_failure_that_can_be_resumed) {
    reply_to_following();
    cr_expect_eq(run_into("output", "wait"), EXIT_FAILED);
    expect_message("lost the master of run 7");
    expect_message("'darn resume --run 7'");
    cr_expect_null(session.attachment.channel);
}

Test(session, a_refusal_is_made_printable_and_keeps_the_connection) {
    reply(MESSAGE_REFUSED, &(struct notice){"no \033 event"});
    cr_expect_eq(run_into("output", "skip e9"), EXIT_REFUSED);
    cr_expect_str_eq(scratch_read("messages"), "darn: no \\x1b event\n");
    cr_expect_not_null(session.attachment.channel);
}

Test(session, json_pages_through_all_records_of_an_event) {
    struct event_record record = {.file = "in", .line = 4};
    struct event_status event = {.id = "E1", .count = 2};
    struct events_reply events = {{.items = &event, .count = 1}};
    reply(MESSAGE_EVENTS, &events);
    event.records = (struct event_record_list){.items = &record, .count = 1};
    reply(MESSAGE_EVENTS, &events);
    record.line = 5;
    reply(MESSAGE_EVENTS, &events);
    cr_expect_eq(run_into("output", "events 1 --json"), EXIT_DONE);
    cr_expect_str_eq(strstr(scratch_read("output"), "\"records\""),
                     "\"records\":[{\"file\":\"in\",\"line\":4,\"text\":\"\",\"message\":\"\"},"
                     "{\"file\":\"in\",\"line\":5,\"text\":\"\",\"message\":\"\"}]}]\n");
}

static bool resolve(const char *name, struct run_output *output) {
    return output_resolve(name, "1", scratch_make_folder(".darn"), &(struct text_list){0}, &arena,
                          output, &err);
}

Test(session, streams_are_left_to_the_client_and_files_to_the_master) {
    struct run_output output;
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    cr_expect(resolve("-", &output) && !output.path[0] && !output.name[0]);
    cr_expect(resolve("/dev/null", &output) && !output.path[0] && output.name[0]);
    cr_expect(resolve("pipe", &output) && !output.path[0] && output.name[0]);
    cr_assert(resolve("out.tsv", &output));
    cr_expect_str_eq(output.path, scratch_path("out.tsv"));
    cr_expect_not(resolve(".darn/out.tsv", &output));
    cr_expect_not(resolve("", &output));
}
