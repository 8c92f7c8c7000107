// Files in the kernel cache. The input is laid over a good file, or no header would ever pass.
#include "fuzz.h"

#include "runtime/binaries.h"

#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PAYLOAD = 16, GOOD_SIZE = sizeof(binary) + PAYLOAD };

static char folder[] = "/tmp/anyblas-fuzz-XXXXXX", path[128];
static uint8_t good[GOOD_SIZE];
static const binary_key name = {1, 2};

static void remove_folder(void) { remove(path), rmdir(folder); }

static void make_good_file(void) {
  setenv("ANYBLAS_CACHE_DIR", mkdtemp(folder), 1);
  atexit(remove_folder);
  snprintf(path, sizeof path, "%s/%016x%016x.kernel", folder, 1, 2);
  ab_store_binary(ab_new_binary(name, PAYLOAD));
  FILE *file = fopen(path, "rb");
  REQUIRE(file && fread(good, 1, sizeof good, file) == sizeof good);
  fclose(file);
}

// An odd first byte asks for a checksum that fits. The others say which bits to turn over.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (!*path) make_good_file();
  if (size-- == 0) return 0;
  const bool mends_checksum = *bytes++ & 1 && size >= 8;
  uint8_t *contents = malloc(size + 1);
  for (size_t i = 0; i < size; i++) contents[i] = bytes[i] ^ (i < GOOD_SIZE ? good[i] : 0);
  if (mends_checksum) memcpy(contents, &(uint64_t){XXH3_64bits(contents + 8, size - 8)}, 8);
  FILE *file = fopen(path, "wb");
  REQUIRE(file && fwrite(contents, 1, size, file) == size);
  fclose(file);
  chmod(path, S_IRUSR | S_IWUSR);

  ab_forget_binaries_in_memory();
  binary *found = ab_find_binary(name);
  const bool is_good = size == GOOD_SIZE && !memcmp(contents, good, size);
  REQUIRE(found ? is_good || mends_checksum : !is_good && access(path, F_OK) != 0);
  REQUIRE(!found || (sizeof *found + found->size == size && !memcmp(found, contents, size)));
  free(found);
  free(contents);
  return 0;
}
