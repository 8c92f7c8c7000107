// NVIDIA's driver compiles OpenCL C for sm_90, and takes no option for sm_90a, which has Hopper's
// matrix unit. But its program binary is PTX text, which can be edited and built again.
#pragma once

#include "base/text.h"

// Starts a PTX comment that hides an instruction from the first build. See kernels/atoms/hopper.cl.
#define SM_90A_MARK "//sm_90a "

void ab_append_for_sm_90a(text *to, const char *ptx, size_t length);
