// The tuning parameters of CLBlast's own kernels. Programs set them and read them back, so they
// are kept; anyblas's kernels do not use them.
#pragma once

#include <clblast_c.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_PARAMETERS = 16 };

typedef struct parameter_set {
  struct {
    const char *name; // null after the last
    size_t value;
  } entries[MOST_PARAMETERS + 1];
} parameter_set;

CLBlastStatusCode retrieve_parameters(cl_device_id device, const char *kernel_name,
                                      CLBlastPrecision precision, parameter_set *set);

#ifdef __cplusplus
}
#endif
