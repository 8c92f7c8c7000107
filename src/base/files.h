// Files that many processes share.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PATH_BYTES = 1024 };

typedef struct file_contents {
  char *bytes; // followed by a zero; free it
  size_t size;
  bool is_private; // no other user can have written it
} file_contents;

// Returns 0, or an errno value.
int ab_read_file(const char *path, size_t most_bytes, file_contents *to);

// Readers see the old file or the whole new one. Missing folders are made, and all is private to
// the user. Returns 0, or an errno value.
int ab_replace_file(const char *path, const void *bytes, size_t size);

// They are private to the user. `path` is left as it was.
void ab_make_folders_above(char *path);

// Sets the time of last change to now.
void ab_touch_file(const char *path);

typedef struct listed_file {
  char name[256];
  int64_t size, changed; // in bytes; in seconds
} listed_file;

// The plain files of a folder whose names pass `wanted`, in no order. Free the list.
listed_file *ab_list_files(const char *folder, bool (*wanted)(const char *name), size_t *count);
