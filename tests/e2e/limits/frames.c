/* The limit on one message between processes. Other limits keep jobs below it. */
#include "core/net/channel.h"
#include "tests/support/cap.h"
#include "tests/unit/expect.h"

#include <endian.h>
#include <sys/socket.h>
#include <unistd.h>

TestSuite(frame_limits, .timeout = 60);

static struct error err;

static struct channel *open_pair(int *far_end) {
    int ends[2];
    cr_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    *far_end = ends[1];
    return channel_adopt(ends[0]);
}

Test(frame_limits, one_that_is_too_large_is_refused_by_its_header) {
    cap_test(16, 2);
    int far_end;
    struct channel *channel = open_pair(&far_end);
    const uint32_t header[] = {htole32((256 << 20) + 1), htole32(MESSAGE_BYTES)};
    cr_assert(write(far_end, header, FRAME_HEADER_BYTES) == FRAME_HEADER_BYTES);
    close(far_end);
    expect_failure(channel_receive(channel, &(struct frame){0}, &err), &err, "larger than 256 MB");
    channel_close(channel);
}

Test(frame_limits, one_that_is_too_large_is_not_sent) {
    struct read_reply reply = {{calloc(1, 256 << 20), 256 << 20}};
    cap_test(600, 5);
    int far_end;
    struct channel *channel = open_pair(&far_end);
    close(far_end);
    expect_failure(channel_send(channel, MESSAGE_BYTES, &reply, &err), &err,
                   "a BYTES message is larger than the limit of 256 MB");
    channel_close(channel);
    free((char *)reply.bytes.data);
}
