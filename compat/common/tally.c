#include "common/tally.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

tally_row *tally_rows;

// Before the other constructors of its library, which may count.
__attribute__((constructor(101))) static void map_tally(void) {
  const char *path = secure_getenv(TALLY_VARIABLE);
  const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return;
  if (lseek(file, 0, SEEK_END) == TALLY_BYTES) {
    void *rows = mmap(NULL, TALLY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (rows != MAP_FAILED) tally_rows = rows;
  }
  close(file);
}

tally_row *tally_row_of(const char *routine, const char *place) {
  if (!is_tallying()) return NULL;
  const uint64_t key = XXH64(place, strlen(place), XXH64(routine, strlen(routine), 0)) | 1;
  for (uint64_t probe = 0; probe < TALLY_ROWS; probe++) {
    tally_row *row = &tally_rows[(key / 2 + probe) % TALLY_ROWS];
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&row->key, &found, key)) {
      snprintf(row->routine, sizeof row->routine, "%s", routine);
      snprintf(row->place, sizeof row->place, "%s", place);
    } else if (found != key) {
      continue;
    }
    return row;
  }
  return NULL;
}

tally_row *tally_call(const char *routine, const char *place) {
  tally_row *row = tally_row_of(routine, place);
  if (row) row->calls++;
  return row;
}
