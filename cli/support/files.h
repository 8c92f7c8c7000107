/* Small files, read whole and edited in place. */
#pragma once

#include <anyblas.h>

#include <stdio.h>

enum { MAX_FILE_BYTES = 8 << 20 };

struct contents {
  char *bytes; /* followed by a zero, and may hold others; free() it */
  size_t size;
};

/* The library's folders for tuning files and compiled kernels. */
anyblas_storage storage_of_library(void);

/* Returns 0, or an errno value and empty contents. Over MAX_FILE_BYTES is EFBIG. */
int read_file(const char *path, struct contents *contents);

/* Has `edit` write the new contents, under a lock that other editors respect. It stays the same
 * file, so links to it, its owner and its mode are kept. A missing file is made, with its folders,
 * and one that ends up empty is deleted. On failure the file is as it was, and the program ends. */
void edit_file(const char *path, void (*edit)(FILE *to, struct contents old, const void *user),
               const void *user);
