#include "support/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void progress_clear(struct progress *progress) {
  if (!progress->is_quiet && isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

static void print(struct progress *progress, bool stays, const char *format, va_list arguments) {
  if (progress->is_quiet) return;
  progress_clear(progress);
  vfprintf(stderr, format, arguments);
  if (stays) fputc('\n', stderr);
}

void progress_show(struct progress *progress, const char *format, ...) {
  bool on_terminal = isatty(STDERR_FILENO);
  if (seconds_now() - progress->shown < (on_terminal ? 0.25 : 10)) return;
  progress->shown = seconds_now();
  va_list arguments;
  va_start(arguments, format);
  print(progress, !on_terminal, format, arguments);
  va_end(arguments);
}

void progress_note(struct progress *progress, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(progress, true, format, arguments);
  va_end(arguments);
}
