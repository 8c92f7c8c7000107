#include "support/support.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct text text_of(const char *format, ...) {
  struct text text;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text.chars, sizeof text.chars, format, arguments);
  va_end(arguments);
  return text;
}

void text_append(struct text *text, const char *format, ...) {
  size_t used = strlen(text->chars);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
  va_end(arguments);
}

void fail(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("anyblas: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(status);
}

void *reallocate(void *memory, size_t count, size_t size) {
  void *resized = count < SIZE_MAX / size ? realloc(memory, count ? count * size : 1) : NULL;
  if (!resized) fail(EXIT_FAILURE, "out of host memory for %zu items of %zu bytes", count, size);
  return resized;
}

void *allocate(size_t count, size_t size) {
  return memset(reallocate(NULL, count, size), 0, count * size);
}

char *copy_of(const char *string) { return strcpy(allocate(strlen(string) + 1, 1), string); }

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_doubles(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}
