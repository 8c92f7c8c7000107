// Runs a call on host pointers on the device, which the caller has entered.
#pragma once

#include "netlib/device.h"

bool offload(const arguments *a, failure *why);

// The bytes that offload() moves, both ways together.
double bytes_moved(const arguments *a);

// The steps of a call that is not cut up, for whoever wants to time them apart.
// `placed` becomes the same call on buffers.
bool upload_whole(const arguments *a, arguments *placed, failure *why);
bool compute(const arguments *placed, lane *l, failure *why);
