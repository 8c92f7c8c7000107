// The counts behind `anyblas run --report`. They live in a file that every process of the run maps,
// so they survive forks and crashes, and nothing has to be written at exit.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define TALLY_VARIABLE "ANYBLAS_TALLY_FILE"

typedef struct tally_row {
  _Atomic uint64_t key; // a hash of the two names, or 0 while the row is free
  _Atomic uint64_t calls;
  char routine[40], place[200];
} tally_row;

enum { TALLY_ROWS = 8192, TALLY_BYTES = TALLY_ROWS * sizeof(tally_row) };

extern tally_row *tally_rows;

static inline bool is_tallying(void) { return tally_rows; }

void tally_call(const char *routine, const char *place);
