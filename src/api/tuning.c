// Setting tuning records.
#include "runtime/tuning.h"

#include "base/error.h"
#include "base/settings.h"

anyblas_status anyblas_set_tuning(cl_device_id device, const char *lines) {
  TRY(ab_check_settings());
  if (!device) return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_INVALID_DEVICE, "device", "device is null");
  device_facts facts;
  device_names names;
  device_tuning *tuning = NULL;
  TRY(ab_query_device(device, &facts, &names));
  TRY(ab_find_tuning(&facts, &names, &tuning));
  return ab_replace_records(tuning, lines ? lines : "");
}
