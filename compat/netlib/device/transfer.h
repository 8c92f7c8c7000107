// Moves an operand between the program's memory and a buffer.
#pragma once

#include "netlib/device/device.h"

// The bytes that the operand takes in a buffer, and its leading dimension or increment there.
int64_t bytes_on_device(const arguments *a, int operand);
int64_t step_on_device(const arguments *a, int operand);

typedef enum direction { TO_DEVICE, TO_HOST } direction;

// On the lane `l`, or on all if it is null. A transfer to the host is complete on return; one to
// the device, before whatever that lane (or the first) enqueues next.
bool transfer(direction way, const arguments *a, int operand, cl_mem buffer, lane *l, failure *why);
