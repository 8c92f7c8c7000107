// A GPU that drives a display ends any kernel that runs for 0.5 to 5 s, and its context too. There
// a long step is cut into launches of a few groups each, which changes no bit of the result.
//
// Work is counted in the cycles that a slow compute unit would take, such as a phone's or, for
// doubles, a consumer card's.
#pragma once

#include "plan/device.h"

static inline double cycles_to_multiply(anyblas_type type, double multiply_adds) {
  return multiply_adds * (is_double(type) ? 1 : 1.0 / 8) * (is_complex(type) ? 4 : 1);
}

// A matrix unit does this many times as much on 16-bit words.
enum { MATRIX_UNIT_GAIN = 16 };

static inline double cycles_to_stream(anyblas_type type, double elements) {
  return elements * (double)type_size(type);
}

// For elements that work-items load one by one, each from a place of its own.
static inline double cycles_to_gather(double elements) { return 16 * elements; }

// The most terms that one work-item should take in turn in a launch, if it waits for each load.
enum { MOST_SERIAL_TERMS = 1 << 19 };

// `cycles` are those of all the groups together.
int64_t ab_groups_a_launch(const device_facts *device, int64_t groups, int group_size,
                           double cycles);
