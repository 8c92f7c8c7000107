#include "support/files.h"

#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

anyblas_storage storage_of_library(void) {
  anyblas_storage storage;
  if (anyblas_get_storage(&storage)) fail(EXIT_FAILURE, "%s", anyblas_last_error()->message);
  return storage;
}

/* To its end, not by its size: it may be a pipe. */
static int read_whole(int file, struct contents *to) {
  *to = (struct contents){reallocate(NULL, MAX_FILE_BYTES + 1, 1), 0};
  int cause = file < 0 ? errno : 0;
  for (ssize_t count = 1; !cause && count;) {
    count = read(file, to->bytes + to->size, MAX_FILE_BYTES + 1 - to->size);
    if (count < 0 && errno != EINTR) cause = errno;
    if (count > 0 && (to->size += (size_t)count) > MAX_FILE_BYTES) cause = EFBIG;
  }
  if (cause) to->size = 0;
  to->bytes[to->size] = 0;
  return cause;
}

int read_file(const char *path, struct contents *contents) {
  int file = open(path, O_RDONLY | O_CLOEXEC), cause = read_whole(file, contents);
  if (file >= 0) close(file);
  return cause;
}

static void make_folders_above(const char *path) {
  char *folder = copy_of(path);
  for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(folder, S_IRWXU);
  }
  free(folder);
}

static int open_locked(const char *path) {
  make_folders_above(path);
  for (;;) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    while (flock(file, LOCK_EX) != 0)
      if (errno != EINTR) fail(EXIT_FAILURE, "cannot lock %s: %s", path, strerror(errno));
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
      fail(EXIT_FAILURE, "cannot write %s: it is not a plain file", path);
    if (status.st_nlink) return file;
    close(file); /* the editor before us has deleted it */
  }
}

static int write_range(int file, const char *bytes, size_t start, size_t end) {
  if (start >= end) return 0;
  ssize_t count = pwrite(file, bytes + start, end - start, (off_t)start);
  return count < 0 ? errno : (size_t)count < end - start ? ENOSPC : 0;
}

/* What the file grows by goes first, so that a full disk is met before anything is overwritten. */
static int write_changes(int file, struct contents old, struct contents edited) {
  size_t same = 0, common = old.size < edited.size ? old.size : edited.size;
  while (same < common && old.bytes[same] == edited.bytes[same]) same++;
  int cause = write_range(file, edited.bytes, old.size, edited.size);
  if (!cause) cause = write_range(file, edited.bytes, same, common);
  if (cause) write_range(file, old.bytes, same, common);
  if (ftruncate(file, (off_t)(cause ? old.size : edited.size)) != 0 && !cause) cause = errno;
  return cause;
}

void edit_file(const char *path, void (*edit)(FILE *to, struct contents old, const void *user),
               const void *user) {
  struct contents old, edited = {0};
  int file = open_locked(path), cause = read_whole(file, &old);
  if (cause) fail(EXIT_FAILURE, "%s: %s", path, strerror(cause));
  FILE *stream = open_memstream(&edited.bytes, &edited.size);
  if (stream) edit(stream, old, user);
  cause = !stream || fclose(stream) != 0 ? ENOMEM : edited.size > MAX_FILE_BYTES ? EFBIG : 0;
  if (!cause) cause = write_changes(file, old, edited);
  if (!cause && !edited.size) remove(path);
  if (close(file) != 0 && !cause) cause = errno;
  if (cause) fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(cause));
  free(edited.bytes);
  free(old.bytes);
}
