// The trace of choices, builds and fallbacks. It is silent unless asked for.
#pragma once

#include "base/text.h"

typedef void log_writer(const char *line, void *user);

void ab_set_log(log_writer *write, void *user);
bool ab_is_logging(void);

// The text may hold several lines.
PRINTF_LIKE(1) void ab_log(const char *format, ...);
