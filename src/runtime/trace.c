#include "runtime/trace.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_LINES = 1 << 14 };

static mutex guard = MUTEX_INIT;
static uint64_t written[2 * MOST_LINES]; // a hash table of the lines' hashes
static int written_count;

static anyblas_status write_once(const char *line) {
  const uint64_t hash = XXH3_64bits(line, strlen(line)) | 1;
  size_t slot = (hash >> 1) % COUNT_OF(written);
  while (written[slot] && written[slot] != hash) slot = (slot + 1) % COUNT_OF(written);
  if (written[slot] || written_count == MOST_LINES) return ANYBLAS_OK;

  // Appending keeps the lines of several processes whole.
  FILE *file = fopen(ab_settings()->trace_file, "a");
  bool is_written = file && fprintf(file, "%s\n", line) > 0;
  is_written &= file && fclose(file) == 0;
  if (!is_written)
    return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "", "ANYBLAS_TRACE: cannot write %s: %s",
                   ab_settings()->trace_file, strerror(errno));
  written[slot] = hash;
  if (++written_count == MOST_LINES) ab_log("trace: it stops at %d lines", MOST_LINES);
  return ANYBLAS_OK;
}

anyblas_status ab_trace(const request *r, const char *solver, uint32_t math) {
  char line[CASE_LINE_BYTES];
  if (!ab_write_record(r->routine, &r->record, math, solver, line))
    snprintf(line, sizeof line, "# the routine table has no row for %s", r->routine);
  mutex_lock(&guard);
  const anyblas_status status = write_once(line);
  mutex_unlock(&guard);
  return status;
}
