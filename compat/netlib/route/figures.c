// A figure is the text of a symbolic link. That is made whole or not at all, only once, and without
// a file descriptor of the program's.
#include "netlib/route/figures.h"

#include "netlib/route/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t extended_key(uint64_t key, const void *bytes, uint64_t count) {
  return XXH64(bytes, (size_t)count, key);
}

static uint64_t with_text(uint64_t key, const char *text) {
  return extended_key(key, text ? text : "", text ? strlen(text) : 0);
}

static uint64_t with_variables(uint64_t key, const char *const *names) {
  while (*names) key = with_text(key, getenv(*names++));
  return key;
}

// Another file under the same name has another time.
static uint64_t with_file(uint64_t key, const char *path) {
  struct stat status;
  const int64_t changed = stat(path, &status) ? 0 : status.st_mtime;
  return extended_key(with_text(key, path), &changed, sizeof changed);
}

uint64_t host_key(const char *blas_path) {
  static const char *const variables[] = {"OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS",
                                          "MKL_NUM_THREADS",   "BLIS_NUM_THREADS",
                                          "OPENBLAS_CORETYPE", NULL};
  struct utsname machine = {0};
  uname(&machine);
  const uint64_t key = with_text((uint64_t)settings.cores, machine.nodename);
  return with_variables(with_file(key, blas_path), variables);
}

uint64_t device_key(const char *blas_path) {
  static const char *const variables[] = {
      "ANYBLAS_DEVICE",       "ANYBLAS_MATH",      "ANYBLAS_PORTABLE",
      "OCL_ICD_VENDORS",      "OCL_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES",
      "ROCR_VISIBLE_DEVICES", "RUSTICL_ENABLE",    NULL};
  const bool has_gpu[] = {!access("/dev/nvidia0", F_OK), !access("/dev/dri", F_OK)};
  const uint64_t key = extended_key(host_key(blas_path), has_gpu, sizeof has_gpu);
  return with_variables(with_file(key, "/etc/OpenCL/vendors"), variables);
}

// In the library's cache folder. Static, since the caller's stack may be small.
static char *path_of(uint64_t key, const char *name) {
  static const char *const places[][2] = {
      {"ANYBLAS_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/anyblas"}, {"HOME", "/.cache/anyblas"}};
  static char path[PATH_MAX];
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *folder = secure_getenv(places[i][0]);
    if (!folder || !*folder) continue;
    const int length = snprintf(path, sizeof path, "%s%s/speeds/%016" PRIx64 "-%s", folder,
                                places[i][1], key, name);
    return length < (int)sizeof path ? path : NULL;
  }
  return NULL;
}

int64_t stored_figure(uint64_t key, const char *name) {
  const char *path = path_of(key, name);
  char text[24] = "";
  return path && readlink(path, text, sizeof text - 1) > 0 ? strtoll(text, NULL, 10) : 0;
}

int64_t store_figure(uint64_t key, const char *name, int64_t value) {
  char *path = path_of(key, name), text[24];
  if (!path) return 0;
  snprintf(text, sizeof text, "%" PRId64, value);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  return symlink(text, path) == 0 ? value : stored_figure(key, name);
}
