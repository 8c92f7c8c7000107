// Clearing and inspecting the kernel cache.
#include "base/error.h"
#include "base/settings.h"
#include "runtime/binaries.h"
#include "runtime/device_state.h"

anyblas_status anyblas_clear_cache(uint32_t flags) {
  if (flags & ~(uint32_t)ANYBLAS_ON_DISK)
    return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "flags", "flags has an unknown bit");
  TRY(ab_check_settings());
  ab_drop_states(NULL);
  ab_forget_binaries_in_memory();
  if (!flags || ab_trim_cache_folder(0)) return ANYBLAS_OK;
  return ab_fail(ANYBLAS_UNSUPPORTED, CL_SUCCESS, "", "the kernels in %s cannot be deleted",
                 ab_settings()->cache_folder);
}

anyblas_status anyblas_get_storage(anyblas_storage *storage) {
  if (!storage) return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "storage", "storage is null");
  TRY(ab_check_settings());
  const settings *environment = ab_settings();
  *storage = (anyblas_storage){.tuning_folder = environment->tuning_folder,
                               .cache_folder = environment->cache_folder,
                               .cache_limit = (uint64_t)environment->cache_limit};
  ab_measure_cache_folder(&storage->cache_files, &storage->cache_bytes);
  return ANYBLAS_OK;
}
