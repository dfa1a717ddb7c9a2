/* Unix sockets, addressed by absolute paths of any length. Descriptors are close-on-exec. */
#pragma once

#include "core/base/error.h"

/* Replaces any socket left at `address`, so the caller must hold a lock on it. Returns the
 * descriptor, or -1. */
int socket_listen(const char *address, struct error *err);
/* Returns the descriptor, or -1 with errno set. */
int socket_connect(const char *address, struct error *err);
/* The same, for a socket that never blocks. EAGAIN says that the listener's queue is full. */
int socket_connect_at_once(const char *address, struct error *err);
/* Returns the next waiting connection from this process's own user, or -1 if there is none. */
int socket_accept(int listener);
/* Closes the descriptor, and leaves errno as it was. */
void socket_abandon(int descriptor);
