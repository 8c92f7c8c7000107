/* An OpenBLAS that does not know this CPU. INVENTED may make it "stubborn" or "serial". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char kernels[32];

static int has_behaviour(const char *word) {
  const char *behaviours = getenv("INVENTED");
  return behaviours && strstr(behaviours, word);
}

__attribute__((constructor)) static void choose_kernels(void) {
  const char *forced = getenv("OPENBLAS_CORETYPE");
  snprintf(kernels, sizeof kernels, "%s",
           forced && !has_behaviour("stubborn") ? forced : "Prescott");
}

const char *openblas_get_corename(void) { return kernels; }
int openblas_get_num_threads(void) { return 7; }
int openblas_get_parallel(void) { return !has_behaviour("serial"); }

void cblas_scopy(int n, const float *x, int x_increment, float *y, int y_increment) {
  for (int i = 0; i < n; i++) y[i * y_increment] = x[i * x_increment];
}
