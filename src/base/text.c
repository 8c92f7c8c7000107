#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ab_append(text *to, const char *format, ...) {
  if (to->out_of_memory) return;
  va_list arguments;
  va_start(arguments, format);
  const size_t added = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);

  if (to->length + added >= to->capacity) {
    const size_t capacity = 2 * (to->length + added) + 256;
    char *grown = realloc(to->chars, capacity);
    to->out_of_memory = !grown;
    if (!grown) return;
    to->chars = grown;
    to->capacity = capacity;
  }
  va_start(arguments, format);
  vsnprintf(to->chars + to->length, added + 1, format, arguments);
  va_end(arguments);
  to->length += added;
}

// Not tolower(), whose answer depends on the program's locale.
static int ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool ab_equals_nocase(const char *word, size_t length, const char *name) {
  for (size_t i = 0; i < length; i++)
    if (!name[i] || ascii_lower(word[i]) != ascii_lower(name[i])) return false;
  return !name[length];
}

bool ab_contains_nocase(const char *whole, const char *part) {
  const size_t length = strlen(part);
  for (; *whole; whole++)
    if (ab_equals_nocase(whole, length, part)) return true;
  return false;
}
