#include "base/error.h"

#include <stdio.h>

static _Thread_local char message[2048];
static _Thread_local anyblas_error latest = {ANYBLAS_OK, CL_SUCCESS, "", ""};

anyblas_status ab_vfail(anyblas_status status, cl_int driver_code, const char *operand,
                        const char *format, va_list arguments) {
  vsnprintf(message, sizeof message, format, arguments);
  latest = (anyblas_error){status, driver_code, operand, message};
  return status;
}

anyblas_status ab_fail(anyblas_status status, cl_int driver_code, const char *operand,
                       const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ab_vfail(status, driver_code, operand, format, arguments);
  va_end(arguments);
  return status;
}

anyblas_status ab_restate_failure(anyblas_status status) { return latest.status = status; }

const anyblas_error *ab_last_error(void) { return &latest; }
