/* A blocking connection, for processes that do one thing at a time: clients and executors. */
#pragma once

#include "core/net/messages.h"

struct channel;

/* Takes a connected socket. */
struct channel *channel_adopt(int descriptor);
/* Connects to a listening socket and exchanges HELLOs. `*absent` says that the failure is only that
 * nobody is there. */
struct channel *channel_connect(const char *address, bool *absent, struct error *err);
void channel_close(struct channel *channel);

bool channel_send(struct channel *channel, enum message_kind kind, const void *message,
                  struct error *err);
/* Waits for a frame, through signals. It lasts until the next is received. The other side closing
 * is a failure. */
bool channel_receive(struct channel *channel, struct frame *frame, struct error *err);
