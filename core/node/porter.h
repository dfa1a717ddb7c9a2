/* A master's porter; core/net/messages/porting.h has its orders. */
#pragma once

/* Serves until the channel ends, and returns an exit status. */
int porter_main(int channel_descriptor);
