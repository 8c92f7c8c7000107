// Runs a call on the device, whose operands are in the program's memory.
#pragma once

#include "netlib/device/device.h"

bool offload(const arguments *a, failure *why);

// Compiles the kernels that offload() would use. It may run beside another call.
bool compile_for_offload(const arguments *a, failure *why);
