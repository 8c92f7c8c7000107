#include "netlib/route/settings.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

blas_settings settings;

void stop(const char *format, ...) {
  char message[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  fprintf(stderr, "anyblas: %s\n", message);
  exit(EXIT_FAILURE);
}

// -1 unless the variable holds a whole number.
static int64_t number_in(const char *variable) {
  const char *text = getenv(variable);
  if (!text || !*text) return -1;
  char *end = NULL;
  const int64_t number = strtoll(text, &end, 10);
  return *end || number < 0 ? -1 : number;
}

// mpirun comes first: under Slurm its ranks all inherit the one SLURM_LOCALID of its daemon.
static int64_t local_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    if (number_in(variables[i]) >= 0) return number_in(variables[i]);
  return 0;
}

static void read_environment(void) {
  const char *offload = getenv("ANYBLAS_OFFLOAD");
  if (!offload || !*offload || strcasecmp(offload, "auto") == 0)
    settings.blas_offload = settings.lapack_offload = OFFLOAD_AUTO;
  else if (strcasecmp(offload, "always") == 0)
    settings.blas_offload = settings.lapack_offload = OFFLOAD_ALWAYS;
  else if (strcasecmp(offload, "lapack") == 0)
    settings.blas_offload = OFFLOAD_NEVER, settings.lapack_offload = OFFLOAD_ALWAYS;
  else if (strcasecmp(offload, "never") == 0)
    settings.blas_offload = settings.lapack_offload = OFFLOAD_NEVER;
  else
    stop("ANYBLAS_OFFLOAD is \"%s\", but must be auto, always, lapack or never", offload);

  const char *memory = getenv("ANYBLAS_DEVICE_MIB");
  const int64_t mebibytes = number_in("ANYBLAS_DEVICE_MIB");
  if (memory && *memory && (mebibytes < 1 || mebibytes > INT64_MAX >> 20))
    stop("ANYBLAS_DEVICE_MIB is \"%s\", but must be a positive whole number", memory);
  settings.device_bytes = mebibytes > 0 ? mebibytes << 20 : 0;

  settings.local_rank = local_rank();
  cpu_set_t allowed;
  settings.cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void read_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
}
