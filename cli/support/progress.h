/* Progress on the standard error: one changing line on a terminal, else a line now and then. */
#pragma once

#include "support/support.h"

struct progress {
  bool is_quiet;
  double shown; /* when, or 0 */
};

PRINTF_LIKE(2) void progress_show(struct progress *progress, const char *format, ...);
/* A line that stays. */
PRINTF_LIKE(2) void progress_note(struct progress *progress, const char *format, ...);
void progress_clear(struct progress *progress);
