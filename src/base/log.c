#include "base/log.h"

#include "base/lock.h"
#include "base/settings.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static mutex lock = MUTEX_INIT;
static log_writer *_Atomic writer;
static void *writer_user;

void ab_set_log(log_writer *write, void *user) {
  mutex_lock(&lock);
  writer = write;
  writer_user = user;
  mutex_unlock(&lock);
}

bool ab_is_logging(void) { return writer || ab_settings()->log; }

static void write_line(const char *line) {
  log_writer *write = writer;
  if (write)
    write(line, writer_user);
  else if (ab_settings()->log)
    fprintf(stderr, "anyblas: %s\n", line);
}

void ab_log(const char *format, ...) {
  if (!ab_is_logging()) return;
  char lines[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(lines, sizeof lines, format, arguments);
  va_end(arguments);

  mutex_lock(&lock);
  for (char *line = lines; *line;) {
    char *end = line + strcspn(line, "\n");
    char *next = *end ? end + 1 : end;
    *end = '\0';
    write_line(line);
    line = next;
  }
  mutex_unlock(&lock);
}
