#include "plan/kernel.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

size_t ab_key_size(const kernel_key *key) {
  return offsetof(kernel_key, defines) + (size_t)key->define_count * sizeof(define);
}

uint64_t ab_key_hash(const kernel_key *key) { return XXH3_64bits(key, ab_key_size(key)); }

static void append_define(text *to, const define *d) {
  ab_append(to, "#define ");
  for (const char *c = d->name; *c; c++)
    ab_append(to, "%c", *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
  ab_append(to, " %ld\n", (long)d->value);
}

static void append_file(text *to, const char *path) {
  const embedded_file *file = ab_embedded_kernels;
  while (file->path && strcmp(file->path, path) != 0) file++;
  ab_append(to, "#line 1 \"%s\"\n%s", path,
            file->path ? (const char *)file->text : "#error there is no such file\n");
}

void ab_append_source(text *to, const kernel_key *key) {
  for (int i = 0; i < key->define_count; i++) append_define(to, &key->defines[i]);
  append_file(to, "lib/launch.cl");
  for (int i = 0; i < MAX_FILES && key->files->paths[i]; i++) append_file(to, key->files->paths[i]);
}
