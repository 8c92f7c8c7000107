// Compiled programs apart from any context: the latest in memory, and the rest in the user's cache
// folder. Nothing here can fail: whatever goes wrong is logged, and costs a compilation.
#pragma once

#include "anyblas.h"

#include <stdbool.h>

// A hash of all that decides what the driver makes: source, options, device and driver version.
typedef struct binary_key {
  uint64_t high, low;
} binary_key;

// It is in memory as it is on disk, where a change of layout needs a new magic number.
typedef struct binary {
  uint64_t checksum; // of all that follows
  char magic[8];
  binary_key key;
  uint64_t passed_self_test; // see self_test.h
  int64_t refused_at;        // if not 0, the kernel was refused at this time, and `bytes` say why
  uint64_t size;
  unsigned char bytes[];
} binary;

binary_key ab_binary_key(const char *source, const char *entry, const char *options,
                         const char *device_identity);

// These two return null, or a binary to free.
binary *ab_new_binary(binary_key key, size_t size);
binary *ab_find_binary(binary_key key);

// Takes the binary over.
void ab_store_binary(binary *b);

void ab_forget_binary(binary_key key);
void ab_forget_binaries_in_memory(void);

// Deletes the least recently used files until the rest fit. Returns whether they do.
bool ab_trim_cache_folder(int64_t limit);

void ab_measure_cache_folder(uint64_t *files, uint64_t *bytes);
