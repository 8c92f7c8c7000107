/* anyblas cache */
#include "commands/command.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void print_cache(void) {
  anyblas_storage storage = storage_of_library();
  printf("folder   %s\n", *storage.cache_folder ? storage.cache_folder : "none");
  printf("kernels  %" PRIu64 ", in %.1f MiB of %" PRIu64 "\n", storage.cache_files,
         (double)storage.cache_bytes / 0x1p20, storage.cache_limit >> 20);
}

int command_cache(const struct options *options) {
  if (options->clear && anyblas_clear_cache(ANYBLAS_ON_DISK))
    fail(EXIT_FAILURE, "%s", anyblas_last_error()->message);
  print_cache();
  return EXIT_SUCCESS;
}
