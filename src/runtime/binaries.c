#include "runtime/binaries.h"

#include "base/arithmetic.h"
#include "base/files.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_BYTES_IN_MEMORY = 64 << 20, MOST_IN_MEMORY = 1024, NAME_DIGITS = 32 };

static const char MAGIC[8] = "anyblas2", SUFFIX[] = ".kernel";

binary_key ab_binary_key(const char *source, const char *entry, const char *options,
                         const char *device_identity) {
  const char *const parts[] = {source, entry, options, device_identity, ANYBLAS_VERSION_TEXT};
  XXH128_hash_t hashes[COUNT_OF(parts)];
  for (int i = 0; i < COUNT_OF(parts); i++) hashes[i] = XXH3_128bits(parts[i], strlen(parts[i]));
  const XXH128_hash_t all = XXH3_128bits(hashes, sizeof hashes);
  return (binary_key){all.high64, all.low64};
}

static size_t whole_size(const binary *b) { return sizeof *b + (size_t)b->size; }

static uint64_t checksum_of(const binary *b) {
  const size_t skipped = sizeof b->checksum;
  return XXH3_64bits((const char *)b + skipped, whole_size(b) - skipped);
}

static bool has_key(const binary *b, binary_key key) {
  return b->key.high == key.high && b->key.low == key.low;
}

binary *ab_new_binary(binary_key key, size_t size) {
  binary *b = size < MOST_BYTES_IN_MEMORY ? calloc(1, sizeof *b + size) : NULL;
  if (!b) return NULL;
  memcpy(b->magic, MAGIC, sizeof MAGIC);
  b->key = key;
  b->size = size;
  return b;
}

static binary *copy_of(const binary *b) {
  binary *copy = malloc(whole_size(b));
  return copy ? memcpy(copy, b, whole_size(b)) : NULL;
}

// ---- In memory

static mutex lock = MUTEX_INIT;
static binary *held[MOST_IN_MEMORY]; // oldest first
static size_t held_count, held_bytes;

static size_t index_of(binary_key key) {
  size_t index = 0;
  while (index < held_count && !has_key(held[index], key)) index++;
  return index;
}

static void drop(size_t index) {
  if (index == held_count) return;
  held_bytes -= whole_size(held[index]);
  free(held[index]);
  memmove(&held[index], &held[index + 1], (--held_count - index) * sizeof held[0]);
}

static void hold(binary *b) {
  mutex_lock(&lock);
  drop(index_of(b->key));
  while (held_count == MOST_IN_MEMORY || held_bytes > MOST_BYTES_IN_MEMORY) drop(0);
  held[held_count++] = b;
  held_bytes += whole_size(b);
  mutex_unlock(&lock);
}

void ab_forget_binaries_in_memory(void) {
  mutex_lock(&lock);
  while (held_count) drop(held_count - 1);
  mutex_unlock(&lock);
}

// ---- On disk

typedef struct cache_path {
  char chars[PATH_BYTES + 260];
} cache_path;

static bool uses_disk(void) { return ab_settings()->cache_folder[0] && ab_settings()->cache_limit; }

static cache_path path_of(binary_key key) {
  cache_path path;
  snprintf(path.chars, sizeof path.chars, "%s/%016" PRIx64 "%016" PRIx64 "%s",
           ab_settings()->cache_folder, key.high, key.low, SUFFIX);
  return path;
}

// The folder may hold other people's files. Temporary files that a crash left behind count as ours.
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
         strncmp(name + NAME_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static const char *defect_in(const file_contents *file, binary_key key) {
  const binary *b = (const binary *)file->bytes;
  if (!file->is_private) return "another user could have written it";
  const bool is_whole = file->size >= sizeof *b && b->size == file->size - sizeof *b &&
                        memcmp(b->magic, MAGIC, sizeof MAGIC) == 0 && has_key(b, key) &&
                        b->checksum == checksum_of(b);
  return is_whole ? NULL : "it is damaged";
}

static binary *read_binary(binary_key key) {
  const cache_path path = path_of(key);
  file_contents file;
  const int cause = ab_read_file(path.chars, MOST_BYTES_IN_MEMORY, &file);
  const char *defect = cause ? strerror(cause) : defect_in(&file, key);
  if (!defect) {
    ab_touch_file(path.chars);
    return (binary *)file.bytes;
  }
  free(file.bytes);
  if (cause != ENOENT) {
    ab_log("cache: %s is not used: %s", path.chars, defect);
    remove(path.chars);
  }
  return NULL;
}

static int by_age(const void *left, const void *right) {
  const int64_t a = ((const listed_file *)left)->changed, b = ((const listed_file *)right)->changed;
  return (a > b) - (a < b);
}

bool ab_trim_cache_folder(int64_t limit) {
  const char *folder = ab_settings()->cache_folder;
  size_t count = 0;
  listed_file *files = ab_list_files(folder, is_ours, &count);
  int64_t bytes = 0;
  for (size_t i = 0; i < count; i++) bytes += files[i].size;
  if (count) qsort(files, count, sizeof *files, by_age);
  for (size_t i = 0; i < count && (bytes > limit || limit == 0); i++) {
    cache_path path;
    snprintf(path.chars, sizeof path.chars, "%s/%s", folder, files[i].name);
    if (remove(path.chars) == 0 || errno == ENOENT) bytes -= files[i].size;
  }
  free(files);
  return bytes <= limit;
}

void ab_measure_cache_folder(uint64_t *files, uint64_t *bytes) {
  size_t count = 0;
  listed_file *list = ab_list_files(ab_settings()->cache_folder, is_ours, &count);
  *files = count;
  *bytes = 0;
  for (size_t i = 0; i < count; i++) *bytes += (uint64_t)list[i].size;
  free(list);
}

static void write_binary(const binary *b) {
  const int64_t room_for_others = ab_settings()->cache_limit - (int64_t)whole_size(b);
  const cache_path path = path_of(b->key);
  const int cause = room_for_others >= 0 && ab_trim_cache_folder(room_for_others)
                        ? ab_replace_file(path.chars, b, whole_size(b))
                        : EFBIG;
  if (cause) ab_log("cache: %s was not written: %s", path.chars, strerror(cause));
}

// ---- Both

binary *ab_find_binary(binary_key key) {
  mutex_lock(&lock);
  const size_t index = index_of(key);
  binary *found = index < held_count ? copy_of(held[index]) : NULL;
  mutex_unlock(&lock);
  if (found || !uses_disk()) return found;
  found = read_binary(key);
  binary *copy = found ? copy_of(found) : NULL;
  if (copy) hold(copy);
  return found;
}

void ab_store_binary(binary *b) {
  b->checksum = checksum_of(b);
  if (uses_disk()) write_binary(b);
  hold(b);
}

void ab_forget_binary(binary_key key) {
  mutex_lock(&lock);
  drop(index_of(key));
  mutex_unlock(&lock);
  if (uses_disk()) remove(path_of(key).chars);
}
