// Starts the device process so that the program cannot tell: it gets no child, no SIGCHLD and no
// file descriptor.
#pragma once

#include "netlib/channel.h"

// Returns null, with errno set, if it cannot. The device process lives as long as the mapping,
// which a forked child does not inherit. One thread at a time may call this.
channel *launch_device_process(void);

const char *device_program(void);
