// A growing string, and words within one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#if defined(__MINGW32__) && !defined(__clang__) // where "printf" means Microsoft's oldest one
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at)
#endif

// Starts zeroed; free `chars` when done. Once memory has run out, appending does nothing.
typedef struct text {
  char *chars;
  size_t length, capacity;
  bool out_of_memory;
} text;

PRINTF_LIKE(2) void ab_append(text *to, const char *format, ...);

// Whether the `length` characters at `word` spell `name`, in any letter case.
bool ab_equals_nocase(const char *word, size_t length, const char *name);

// Whether `part` occurs in `whole`, in any letter case.
bool ab_contains_nocase(const char *whole, const char *part);
