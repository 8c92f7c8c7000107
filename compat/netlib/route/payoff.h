// Decides whether a call of Level 3 or LAPACK pays on the device: ANYBLAS_OFFLOAD=auto. One thread
// at a time may use these functions.
#pragma once

#include "netlib/route/host_blas.h"

// No smaller product of m, n and k is looked at.
enum { SMALLEST_VOLUME = 1 << 21 };

typedef struct verdict {
  const char *objection; // null if the call should go to the device
  double host_seconds;   // an estimate
  struct call_class *class;
} verdict;

verdict judge_call(host_blas *blas, const entry_point *entry, const arguments *a);

// Keeps calls like this one on the host for a while.
void note_device_failure(const verdict *v);

// In a forked child.
void forget_past_calls(void);
