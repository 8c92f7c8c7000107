// The calling thread's latest failure.
#pragma once

#include "anyblas.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdbool.h>

#define TRY(expression)                                                                            \
  do {                                                                                             \
    const anyblas_status tried = (expression);                                                     \
    if (tried != ANYBLAS_OK) return tried;                                                         \
  } while (0)

// Each of these records a failure and returns its status. `operand` must be a literal.
anyblas_status ab_vfail(anyblas_status status, cl_int driver_code, const char *operand,
                        const char *format, va_list arguments);
PRINTF_LIKE(4)
anyblas_status ab_fail(anyblas_status status, cl_int driver_code, const char *operand,
                       const char *format, ...);

static inline bool is_lack_of_memory(cl_int driver_code) {
  return driver_code == CL_OUT_OF_HOST_MEMORY || driver_code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

// These two are inline so that an analyzer sees that they never return ANYBLAS_OK.
static inline anyblas_status ab_driver_failed(cl_int driver_code, const char *function) {
  const bool lacks_memory = is_lack_of_memory(driver_code);
  const anyblas_status status = lacks_memory ? ANYBLAS_OUT_OF_MEMORY : ANYBLAS_DRIVER_ERROR;
  ab_fail(status, driver_code, "",
          lacks_memory ? "%s ran out of memory (OpenCL error %d)"
                       : "%s failed with OpenCL error %d",
          function, driver_code);
  return status;
}

static inline anyblas_status ab_host_out_of_memory(void) {
  ab_fail(ANYBLAS_OUT_OF_MEMORY, CL_SUCCESS, "", "the host is out of memory");
  return ANYBLAS_OUT_OF_MEMORY;
}

// Gives the latest failure another status, and returns that.
anyblas_status ab_restate_failure(anyblas_status status);

const anyblas_error *ab_last_error(void);
