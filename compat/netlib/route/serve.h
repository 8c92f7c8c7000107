// The way of a call on host pointers, in the preloaded library and in libblas.so.3: the device
// takes it if it is an ordinary one that is worth it, and otherwise the host's BLAS gets it as it
// came.
#pragma once

#include "common/tally.h"
#include "netlib/route/payoff.h"
#include "netlib/route/settings.h"

// One function of one BLAS or LAPACK.
typedef struct binding {
  const entry_point *entry;
  const char *name;          // as the program knows it
  _Atomic(host_blas *) blas; // libblas.so.3 sets these two at a first call, in any thread
  _Atomic(host_function) host;
  _Atomic(tally_row *) usual_row; // for calls that are not looked at
} binding;

static inline offload_mode offload_of(const entry_point *entry) {
  return is_lapack(entry->routine) ? settings.lapack_offload : settings.blas_offload;
}

// Reads the low half of each size, which is safe whatever the width of the BLAS's integers.
static inline bool is_too_small(const entry_point *entry, const raw_call *call) {
  if (entry->routine->level < 3) return true;
  uint64_t sizes[3];
  for (int i = 0; i < 3; i++) {
    const intptr_t word = call->words[entry->size_words[i]];
    sizes[i] = entry->is_fortran ? *(const uint32_t *)pointer_in(word) : (uint32_t)word;
  }
  if (!entry->routine->size_positions[SIZE_K][0] && sizes[0] > sizes[2]) sizes[2] = sizes[0];
  const uint64_t area = sizes[0] * sizes[1];
  return area < SMALLEST_VOLUME && area * sizes[2] < SMALLEST_VOLUME;
}

// Whether the host can be called at once, without serve().
static inline bool passes_by(const entry_point *entry, const raw_call *call) {
  return offload_of(entry) != OFFLOAD_ALWAYS && !is_tallying() && is_too_small(entry, call);
}

typedef struct host_turn {
  bool is_outermost;
  tally_row *row;
  double start;
} host_turn;

// Returns false if the caller must call the host's function, and then end_host_turn().
bool serve(binding *b, raw_call *call, host_turn *turn);
void end_host_turn(const host_turn *turn);

// For a valid call that no host's BLAS can take. Ends the program if the device cannot either.
void serve_without_host(const entry_point *entry, const arguments *a, const char *host_absence);
