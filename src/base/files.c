#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#ifdef _WIN32
#include <windows.h>

static bool is_private(const struct stat *status) { return status; } // by the profile's own rights
static void make_folder(const char *path) { mkdir(path); }
static bool move_over(const char *from, const char *to) {
  errno = EACCES;
  return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}
#else
static bool is_private(const struct stat *status) {
  return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}
static void make_folder(const char *path) { mkdir(path, S_IRWXU); }
static bool move_over(const char *from, const char *to) { return rename(from, to) == 0; }
#endif

static int read_open_file(FILE *file, size_t most_bytes, file_contents *to) {
  struct stat status;
  if (fstat(fileno(file), &status)) return errno;
  if ((uint64_t)status.st_size > most_bytes) return EFBIG;
  to->bytes = calloc((size_t)status.st_size + 1, 1);
  if (!to->bytes) return ENOMEM;
  to->size = fread(to->bytes, 1, (size_t)status.st_size, file);
  to->is_private = is_private(&status);
  return ferror(file) ? EIO : 0;
}

int ab_read_file(const char *path, size_t most_bytes, file_contents *to) {
  *to = (file_contents){0};
  FILE *file = fopen(path, "rb");
  if (!file) return errno;
  const int cause = read_open_file(file, most_bytes, to);
  fclose(file);
  return cause;
}

void ab_make_folders_above(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    make_folder(path);
    *slash = '/';
  }
}

int ab_replace_file(const char *path, const void *bytes, size_t size) {
  char temporary[PATH_BYTES + 64];
  snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
  ab_make_folders_above(temporary);
  const int descriptor = mkstemp(temporary);
  if (descriptor < 0) return errno;
  FILE *file = fdopen(descriptor, "wb");
  bool written = file && fwrite(bytes, 1, size, file) == size;
  written &= (file ? fclose(file) : close(descriptor)) == 0;
  if (written && move_over(temporary, path)) return 0;
  const int cause = errno;
  remove(temporary);
  return cause;
}

void ab_touch_file(const char *path) { utime(path, NULL); }

listed_file *ab_list_files(const char *folder, bool (*wanted)(const char *name), size_t *count) {
  listed_file *list = NULL;
  *count = 0;
  DIR *entries = opendir(folder);
  if (!entries) return NULL;
  size_t capacity = 0;
  for (const struct dirent *entry; (entry = readdir(entries));) {
    char path[PATH_BYTES + sizeof list->name];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    if (!wanted(entry->d_name) || stat(path, &status) || !S_ISREG(status.st_mode)) continue;
    if (*count == capacity) {
      capacity = 2 * capacity + 16;
      listed_file *grown = realloc(list, capacity * sizeof *list);
      if (!grown) break;
      list = grown;
    }
    listed_file *added = &list[(*count)++];
    *added = (listed_file){.size = status.st_size, .changed = status.st_mtime};
    snprintf(added->name, sizeof added->name, "%.255s", entry->d_name);
  }
  closedir(entries);
  return list;
}
