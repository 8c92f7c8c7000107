// The program's end of the channel. The device process starts at first need. One thread at a time
// may use these functions.
#pragma once

#include "netlib/channel.h"
#include "netlib/route/entry_point.h"

typedef enum outcome { SERVED, NOT_SERVED, INPUTS_LOST } outcome;

// With `has_host`, a result that holds NaN or infinity is not taken. A device process that stays
// silent for `patience` seconds is given up.
outcome run_remotely(const entry_point *entry, const arguments *a, bool has_host, double patience);

// Why the latest call was not served, or why there is no device process.
const char *remote_complaint(void);
const char *remote_device_name(void);
bool is_remote_lost(void);

sent_call sendable(const entry_point *entry, const arguments *a);

// Gives the job's number, which is negative if it will never be done.
int post_job(const job *j);

// Gives the job if it is done within `seconds`, or else null.
const job *await_job(int number, double seconds);

// In a forked child, which will get a device process of its own.
void forget_remote(void);
