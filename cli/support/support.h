/* Small things that the whole program shares. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

/* A short string that is passed by value, and cut to fit. */
struct text {
  char chars[768];
};

PRINTF_LIKE(1) struct text text_of(const char *format, ...);
PRINTF_LIKE(2) void text_append(struct text *text, const char *format, ...);

/* Sets *why and returns false, so that a refusal is one statement. */
#define REFUSE(why, ...) (*(why) = text_of(__VA_ARGS__), false)

/* Prints the message and ends the program. */
PRINTF_LIKE(2) _Noreturn void fail(int status, const char *format, ...);

/* These end the program rather than return null. allocate() zeroes. */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
char *copy_of(const char *string);

double seconds_now(void);

/* Sorts the values. */
double median(double *values, size_t count);
