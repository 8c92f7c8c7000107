// The way of a call on host pointers: check it, then run it on the device or hand it to the host's
// BLAS. The exported functions are made of the macros at the end.
#pragma once

#include "common/routines.gen.h"
#include "netlib/host.h"
#include "netlib/payoff.h"

#include <cblas.h>

typedef struct entry_point {
  const char *name;
  _Atomic(host_function) host; // looked up at the first call
  _Atomic bool is_looked_up;
} entry_point;

typedef struct host_turn {
  host_function function;
  trial trial;
  bool is_nested;
} host_turn;

// Returns false if the caller must call turn->function, and then end_host_turn().
bool serve(entry_point *entry, arguments *a, host_turn *turn);
void end_host_turn(host_turn *turn);

static inline anyblas_scalar from_float_pair(const void *z) {
  return anyblas_complex(((const float *)z)[0], ((const float *)z)[1]);
}
static inline anyblas_scalar from_double_pair(const void *z) {
  return anyblas_complex(((const double *)z)[0], ((const double *)z)[1]);
}

// A Fortran option is one of `letters`, in either case. Their values count up from `first`.
static inline int option_letter(char letter, const char *letters, int first) {
  for (int i = 0; letters[i]; i++)
    if ((letter & ~0x20) == letters[i]) return first + i;
  return 0;
}
static inline int side_letter(char letter) { return option_letter(letter, "LR", LEFT); }
static inline int uplo_letter(char letter) { return option_letter(letter, "UL", UPPER); }
static inline int diag_letter(char letter) { return option_letter(letter, "NU", NON_UNIT); }
static inline int transpose_letter(char letter) {
  return option_letter(letter, "NTC", NO_TRANSPOSE);
}

#define HOST_FUNCTION(returned, ...) ((returned(*)(__VA_ARGS__))turn.function)

// What follows `host_call` initialises the arguments.
#define SERVE(host_call, ...)                                                                      \
  do {                                                                                             \
    static entry_point entry = {.name = __func__};                                                 \
    host_turn turn;                                                                                \
    if (serve(&entry, &(arguments){__VA_ARGS__}, &turn)) break;                                    \
    host_call;                                                                                     \
    end_host_turn(&turn);                                                                          \
  } while (0)

// The device writes a `held` into `result`.
#define SERVE_AND_RETURN(returned, held, host_call, ...)                                           \
  held result = 0;                                                                                 \
  SERVE(result = (held)host_call, __VA_ARGS__);                                                    \
  return (returned)result
