#include "clblast/parameters.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Before any override, each kernel has modest values that CLBlast itself would accept.
// clang-format off
#define DIRECT_GEMM {{{"KWID", 2}, {"MDIMAD", 8}, {"MDIMCD", 8}, {"NDIMBD", 8}, {"NDIMCD", 8}, \
                      {"PADA", 1}, {"PADB", 1}, {"VWMD", 1}, {"VWND", 1}, {"WGD", 8}}}
static const struct kernel {
  const char *name;
  parameter_set defaults;
} kernels[] = {
    {"Xgemm", {{{"GEMMK", 0}, {"KREG", 1}, {"KWG", 16}, {"KWI", 2}, {"MDIMA", 8}, {"MDIMC", 8},
                {"MWG", 32}, {"NDIMB", 8}, {"NDIMC", 8}, {"NWG", 32}, {"SA", 0}, {"SB", 0},
                {"STRM", 0}, {"STRN", 0}, {"VWM", 1}, {"VWN", 1}}}},
    {"XgemmDirect", DIRECT_GEMM},
    {"Xconvgemm", DIRECT_GEMM},
    {"GemmRoutine", {{{"XGEMM_MIN_INDIRECT_SIZE", 512}}}},
    {"TrsvRoutine", {{{"TRSV_BLOCK_SIZE", 32}}}},
    {"Xaxpy", {{{"VW", 1}, {"WGS", 64}, {"WPT", 1}}}},
    {"Xdot", {{{"WGS1", 64}, {"WGS2", 64}}}},
    {"Xger", {{{"WGS1", 8}, {"WGS2", 8}, {"WPT", 1}}}},
    {"Xgemv", {{{"WGS1", 64}, {"WPT1", 1}}}},
    {"XgemvFast", {{{"VW2", 1}, {"WGS2", 64}, {"WPT2", 1}}}},
    {"XgemvFastRot", {{{"VW3", 1}, {"WGS3", 32}, {"WPT3", 8}}}},
    {"Copy", {{{"COPY_DIMX", 8}, {"COPY_DIMY", 8}, {"COPY_VW", 1}, {"COPY_WPT", 1}}}},
    {"Pad", {{{"PAD_DIMX", 8}, {"PAD_DIMY", 8}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}}}},
    {"Transpose", {{{"TRA_DIM", 8}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0}, {"TRA_WPT", 1}}}},
    {"Padtranspose", {{{"PADTRA_PAD", 0}, {"PADTRA_TILE", 8}, {"PADTRA_WPT", 1}}}},
    {"Invert", {{{"INTERNAL_BLOCK_SIZE", 16}, {"LOCALPAD", 0}, {"TMMWGSX", 4}, {"TMMWGSY", 4}}}},
};
// clang-format on

typedef struct override {
  cl_device_id device;
  const struct kernel *kernel;
  CLBlastPrecision precision;
  parameter_set set;
  struct override *next;
} override;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static override *overrides;

static const struct kernel *kernel_named(const char *name) {
  for (size_t i = 0; name && i < sizeof kernels / sizeof *kernels; i++)
    if (strcmp(kernels[i].name, name) == 0) return &kernels[i];
  return NULL;
}

// The link to the override, or the null one at the end of the list. Hold the guard.
static override **link_to(cl_device_id device, const struct kernel *kernel,
                          CLBlastPrecision precision) {
  override **link = &overrides;
  while (*link && ((*link)->device != device || (*link)->kernel != kernel ||
                   (*link)->precision != precision))
    link = &(*link)->next;
  return link;
}

CLBlastStatusCode retrieve_parameters(cl_device_id device, const char *kernel_name,
                                      CLBlastPrecision precision, parameter_set *set) {
  const struct kernel *kernel = kernel_named(kernel_name);
  if (!device) return (CLBlastStatusCode)CL_INVALID_DEVICE;
  if (!kernel) return CLBlastDatabaseError;
  pthread_mutex_lock(&guard);
  const override *found = *link_to(device, kernel, precision);
  *set = found ? found->set : kernel->defaults;
  pthread_mutex_unlock(&guard);
  return CLBlastSuccess;
}

CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision, size_t count,
                                            const char **names, const size_t *values) {
  override wanted = {device, kernel_named(kernel_name), precision, .next = NULL};
  const CLBlastStatusCode code = retrieve_parameters(device, kernel_name, precision, &wanted.set);
  if (code) return code;
  if (count && (!names || !values)) return CLBlastInvalidValue;
  for (int i = 0; wanted.set.entries[i].name; i++) {
    size_t given = count; // of two with one name, the later counts
    while (given &&
           (!names[given - 1] || strcmp(names[given - 1], wanted.set.entries[i].name) != 0))
      given--;
    if (!given) return CLBlastMissingOverrideParameter;
    wanted.set.entries[i].value = values[given - 1];
  }

  pthread_mutex_lock(&guard);
  override **link = link_to(device, wanted.kernel, precision);
  if (*link) wanted.next = (*link)->next;
  override *stored = *link ? *link : malloc(sizeof *stored);
  if (stored) *stored = wanted;
  *link = stored;
  pthread_mutex_unlock(&guard);
  return stored ? CLBlastSuccess : CLBlastOpenCLOutOfHostMemory;
}
