// Runs each file that is named, and some seeded damage to it.
#include "fuzz.h"

enum { MOST_BYTES = 1 << 16, VARIANTS = 300 };

int main(int argc, char **argv) {
  static uint8_t original[MOST_BYTES];
  REQUIRE(argc > 1);
  for (int i = 1; i < argc; i++) {
    FILE *file = fopen(argv[i], "rb");
    REQUIRE(file);
    const size_t whole = fread(original, 1, sizeof original, file);
    fclose(file);
    unsigned seed = 1;
    for (int variant = 0; variant < VARIANTS && whole; variant++) {
      const size_t size = variant % 8 == 7 ? 1 + (size_t)rand_r(&seed) % whole : whole;
      uint8_t *bytes = memcpy(malloc(size), original, size);
      for (int edit = 0; edit < variant % 4; edit++) {
        const uint8_t other = original[(size_t)rand_r(&seed) % whole];
        bytes[(size_t)rand_r(&seed) % size] = edit == 2 ? (uint8_t)rand_r(&seed) : other;
      }
      LLVMFuzzerTestOneInput(bytes, size);
      free(bytes);
    }
  }
  return 0;
}
