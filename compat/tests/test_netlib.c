// libblas.so.3 beyond the reach of Netlib's tests: large calls, and where a call runs.
//
// Its settings are read once a process, so each case runs in a child that loads it afresh.
#include "support.h"

#include "common/tally.h"

#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *our_blas;
#define OURS(function) ((__typeof__(&(function)))dlsym(our_blas, #function))

// What the latest child wrote to stderr, and a line "routine calls place" for each of its tallies.
static char complaints[4096], places[8192];

static int wait_for(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int run_in_child(void (*work)(void), char **variables) {
  FILE *errors = tmpfile(), *tally = tmpfile();
  assert_int_equal(ftruncate(fileno(tally), TALLY_BYTES), 0);
  fflush(NULL);
  const pid_t child = fork();
  if (!child) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(tally));
    setenv(TALLY_VARIABLE, path, 1), setenv("CMOCKA_TEST_ABORT", "1", 1);
    setenv("ANYBLAS_HOST_BLAS", NETLIB_BLAS, 1), setenv("ANYBLAS_OFFLOAD", "always", 1);
    while (*variables) putenv(*variables++);
    dup2(fileno(errors), STDERR_FILENO);
    our_blas = dlopen(OUR_BLAS, RTLD_NOW);
    assert_non_null(our_blas);
    work();
    exit(0);
  }
  const int status = wait_for(child);
  rewind(errors);
  complaints[fread(complaints, 1, sizeof complaints - 1, errors)] = 0;
  FILE *lines = fmemopen(memset(places, 0, sizeof places), sizeof places, "w");
  for (tally_row row; fread(&row, sizeof row, 1, tally);)
    if (row.calls) fprintf(lines, "%s %d %s\n", row.routine, (int)row.calls, row.place);
  fclose(lines), fclose(errors), fclose(tally);
  return status;
}

#define assert_exit(expected, work, ...)                                                           \
  do {                                                                                             \
    const int status = run_in_child(work, (char *[]){__VA_ARGS__, NULL});                          \
    if (status != (expected)) fail_msg("exit status %d: %s", status, complaints);                  \
  } while (0)
#define assert_has(text, part)                                                                     \
  if (!strstr(text, part)) fail_msg("\"%s\" is not in: %s", part, text)

#define NO_HOST "ANYBLAS_HOST_BLAS=none"
#define NO_DEVICE "OCL_ICD_VENDORS=/nonexistent", "OCL_ICD_FILENAMES="

// ---- Large calls

static float *integers(size_t count) {
  float *values = malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = (float)(random_below(7) - 3);
  return values;
}

// Calls both libraries, each with its own `out`, and compares all of it.
#define COMPARE(count, function, ...)                                                              \
  do {                                                                                             \
    float *ours = integers(count), *theirs = malloc((count) * sizeof(float)), *out = ours;         \
    memcpy(theirs, ours, (count) * sizeof(float));                                                 \
    OURS(function)(__VA_ARGS__);                                                                   \
    out = theirs;                                                                                  \
    function(__VA_ARGS__);                                                                         \
    for (size_t i = 0; i < (count); i++)                                                           \
      if (ours[i] != theirs[i])                                                                    \
        fail_msg(#function ": [%zu] is %g, not %g", i, ours[i], theirs[i]);                        \
    free(ours), free(theirs);                                                                      \
  } while (0)

static void level_3_of_many_shapes(void) {
  enum { LD = 701, ALL = LD * LD };
  float *a = integers(ALL), *b = integers(ALL);
  // With one diagonal of units beside its own, a solve stays exact.
  float *sparse = calloc(ALL, sizeof *sparse);
  for (int i = 1; i < LD; i++) sparse[i * LD + i - 1] = sparse[(i - 1) * LD + i] = i % 2 ? 1 : -1;
  for (int v = 0; v < (testing_all() ? 8 : 2); v++) {
    const int w = v * 3 % 8;
    const CBLAS_LAYOUT layout = w & 1 ? CblasRowMajor : CblasColMajor;
    const CBLAS_TRANSPOSE trans = w & 2 ? CblasTrans : CblasNoTrans;
    const CBLAS_TRANSPOSE trans_b = w & 4 ? CblasTrans : CblasNoTrans;
    const CBLAS_UPLO uplo = w & 4 ? CblasUpper : CblasLower;
    COMPARE(ALL, cblas_sgemm, layout, trans, trans_b, 301, 690, 333, 2, a, LD, b, LD, 0, out, LD);
    COMPARE(ALL, cblas_sgemm, layout, trans, trans_b, 690, 301, 333, 2, a, LD, b, LD, -1, out, LD);
    COMPARE(ALL, cblas_ssyrk, layout, uplo, trans, 200, 690, 2, a, LD, -1, out, LD);
    COMPARE(ALL, cblas_ssymm, layout, CblasLeft, uplo, 150, 690, 2, a, LD, b, LD, -1, out, LD);
    COMPARE(ALL, cblas_strsm, layout, CblasRight, uplo, trans, CblasUnit, 690, 150, 2, sparse, LD,
            out, LD);
  }
  free(a), free(b), free(sparse);
}

static void calls_larger_than_the_device_go_in_tiles(void **state) {
  assert_exit(0, level_3_of_many_shapes, NO_HOST, "ANYBLAS_DEVICE_MIB=1");
}

static void operands_of_many_pieces(void) {
  enum { LONG = 1200001, N = 1100, WIDE = 40000 };
  float *a = integers(3 * LONG), *x = integers(3 * LONG);
  COMPARE(3 * LONG, cblas_saxpy, LONG, 2, x, -1, out, 3);
  COMPARE(3 * LONG, cblas_saxpy, LONG, 2, x, 0, out, -1);
  COMPARE(2 * LONG + 9, cblas_sger, CblasColMajor, LONG, 2, 2, x, 1, a, 1, out, LONG + 9);
  COMPARE(70 * WIDE, cblas_sgemm, CblasColMajor, CblasNoTrans, CblasNoTrans, 67, WIDE, 20, 2, a, 67,
          x, 21, -1, out, 70);
  for (CBLAS_LAYOUT layout = CblasRowMajor; layout <= CblasColMajor; layout++) {
    COMPARE(N * (N + 3), cblas_ssyr, layout, CblasLower, N, 2, x, 1, out, N + 3);
    COMPARE(N * N, cblas_sspr, layout, CblasLower, N, 2, x, 1, out);
    COMPARE(WIDE, cblas_sgbmv, layout, CblasNoTrans, WIDE, WIDE - 99, 9, 30, 2, a, 45, x, 1, -1,
            out, 1);
  }
  free(a), free(x);
}

static void large_operands_travel_in_pieces(void **state) {
  assert_exit(0, operands_of_many_pieces, NO_HOST);
}

// Each column takes three pages. Whatever page holds no element of the lower triangle is closed.
static void update_among_closed_pages(void) {
  const size_t page = (size_t)getpagesize(), per_page = page / sizeof(float), n = per_page + 40;
  float *a = mmap(NULL, 3 * page * n, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int ld = 3 * (int)per_page;
  for (size_t col = 0; col < n; col++) {
    const size_t first = col / per_page;
    mprotect(a + col * ld + first * per_page, (2 - first) * page, PROT_READ | PROT_WRITE);
  }
  float *x = integers(n);
  OURS(cblas_ssyr)(CblasColMajor, CblasLower, n, 1, x, 1, a, ld);
  OURS(cblas_sscal)(n, 2, a + n - 1, ld);
  for (size_t col = 0; col < n; col++) assert_true(a[col * ld + n - 1] == 2 * x[col] * x[n - 1]);

  float c = 5;
  OURS(cblas_sgemm)
  (CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 0, NULL, 1, NULL, 1, 2, &c, 1);
  OURS(cblas_sgemv)(CblasColMajor, CblasNoTrans, 1, 0, 1, NULL, 1, NULL, 1, 2, &c, 1);
  OURS(cblas_sscal)(3, 2, NULL, -1);
  assert_true(c == 10 && OURS(cblas_sasum)(3, NULL, -1) == 0);
  free(x);
}

static void only_the_logical_elements_move(void **state) {
  assert_exit(0, update_among_closed_pages, NO_HOST);
}

// ---- Where a call runs

static void small_product(void) {
  const float a[] = {1, 2, 3, 4}, expected[] = {7, 10, 15, 22};
  float c[4] = {0};
  feclearexcept(FE_ALL_EXCEPT);
  OURS(cblas_sgemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
  assert_int_equal(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), 0);
  assert_memory_equal(c, expected, sizeof c);
}

static void the_setting_chooses_the_place(void **state) {
  assert_exit(0, small_product, "ANYBLAS_OFFLOAD=always");
  assert_has(places, "cblas_sgemm 1 device");
  assert_exit(0, small_product, "ANYBLAS_OFFLOAD=auto");
  assert_has(places, "cblas_sgemm 1 host: libblas.so");
  assert_ptr_equal(strchr(places, '\n'), strrchr(places, '\n')); // not its sgemm_ as well
  assert_exit(0, small_product, "ANYBLAS_OFFLOAD=", "ANYBLAS_HOST_BLAS=");
  assert_has(places, "cblas_sgemm 1 host");
  assert_exit(0, small_product, "ANYBLAS_OFFLOAD=auto", NO_HOST);
  assert_has(places, "cblas_sgemm 1 device");
  assert_string_equal(complaints, "");
}

// The oracle has no gemmtr, so its gemm stands in, and the other triangle must stay as it was.
static void triangle_of_products(void) {
  enum { N = 13, K = 5, LD = 16, ALL = 2 * LD * LD };
  float *a = integers(ALL), *b = integers(ALL), *given = integers(ALL), ours[ALL], whole[ALL];
  const float alpha[] = {2, -1}, beta[] = {-1, 3};
  const bool has_host = strcmp(getenv("ANYBLAS_HOST_BLAS"), "none") != 0;
  for (int v = 0; v < 36; v += has_host ? 1 : 31) {
    const CBLAS_LAYOUT layout = CblasRowMajor + v % 2;
    const CBLAS_UPLO uplo = CblasUpper + v / 2 % 2;
    const CBLAS_TRANSPOSE trans_a = CblasNoTrans + v / 4 % 3, trans_b = CblasNoTrans + v / 12;
    memcpy(ours, given, sizeof ours), memcpy(whole, given, sizeof whole);
    ((void (*)(int, int, int, int, int, int, void *, void *, int, void *, int, void *, void *,
               int))dlsym(our_blas, "cblas_cgemmtr"))(
        layout, uplo, trans_a, trans_b, N, K, (void *)alpha, a, LD, b, LD, (void *)beta, ours, LD);
    cblas_cgemm(layout, trans_a, trans_b, N, N, K, alpha, a, LD, b, LD, beta, whole, LD);
    for (int i = 0; i < ALL; i++) {
      const int along = i / 2 % LD, across = i / 2 / LD;
      const bool leads = (uplo == CblasUpper) == (layout == CblasColMajor);
      assert_true(ours[i] == ((leads ? along <= across : along >= across) ? whole : given)[i]);
    }
  }
  free(a), free(b), free(given);
}

static void gemmtr_runs_on_the_device_and_on_older_hosts(void **state) {
  assert_exit(0, triangle_of_products, NO_HOST);
  assert_has(places, "cblas_cgemmtr 2 device");
  assert_exit(0, triangle_of_products, "ANYBLAS_OFFLOAD=auto", NO_DEVICE);
  assert_has(places, "cblas_cgemmtr 36 host");
}

static void long_sum(void) {
  enum { LONG = 1 << 19 };
  float *x = integers(LONG);
  assert_true(OURS(cblas_sasum)(LONG, x, 1) == cblas_sasum(LONG, x, 1));
  free(x);
}

static void the_device_serves_what_the_host_lacks(void **state) {
  assert_exit(0, long_sum, "ANYBLAS_OFFLOAD=auto", "ANYBLAS_HOST_BLAS=" MOCK_BLAS);
  assert_has(places, "cblas_sasum 1 device");
}

static void the_host_serves_what_the_device_cannot(void **state) {
  assert_exit(0, small_product, NO_DEVICE);
  assert_has(places, "there is no OpenCL device");
  assert_exit(0, small_product, "ANYBLAS_DEVICE=no such name");
  assert_has(places, "which is no device");
  assert_exit(0, long_sum, "ANYBLAS_DEVICE_MIB=1");
  assert_has(places, "more than it can hold");
}

static void what_nothing_can_serve_stops_the_program(void **state) {
  assert_exit(1, small_product, NO_DEVICE, NO_HOST);
  assert_has(complaints, "nothing can serve cblas_sgemm. Device: there is no OpenCL device");
  assert_exit(1, long_sum, "ANYBLAS_DEVICE_MIB=1", NO_HOST);
  assert_has(complaints, "nothing can serve cblas_sasum");
  assert_exit(1, small_product, "ANYBLAS_OFFLOAD=never", NO_HOST);
  assert_has(complaints, "ANYBLAS_OFFLOAD is never");
}

static void bad_settings_are_named(void **state) {
  assert_exit(1, small_product, "ANYBLAS_OFFLOAD=sometimes");
  assert_has(complaints, "ANYBLAS_OFFLOAD is \"sometimes\"");
  assert_exit(1, small_product, "ANYBLAS_DEVICE_MIB=2G");
  assert_has(complaints, "ANYBLAS_DEVICE_MIB is \"2G\"");
  assert_exit(1, small_product, "ANYBLAS_HOST_BLAS=libnothing.so");
  assert_has(complaints, "libnothing.so");
  assert_exit(1, small_product, "ANYBLAS_HOST_BLAS=" OUR_BLAS);
  assert_has(complaints, "that is anyblas itself");
  assert_exit(1, small_product, "ANYBLAS_HOST_BLAS=" WIDE_BLAS);
  assert_has(complaints, "its integers have 64 bits");
}

static void product_then_fork(void) {
  small_product();
  const pid_t child = fork();
  small_product();
  if (child) exit(wait_for(child));
  _exit(0);
}

static void a_forked_child_has_the_device_too(void **state) {
  assert_exit(0, product_then_fork, NO_HOST);
  assert_has(places, "cblas_sgemm 3 device");
}

static void *many_products(void *unused) {
  for (int i = 0; i < 20; i++) small_product();
  return unused;
}

static void products_in_four_threads(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, many_products, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void threads_share_the_device(void **state) {
  assert_exit(0, products_in_four_threads, "ANYBLAS_OFFLOAD=always");
  assert_has(places, "cblas_sgemm 80 device");
}

static void each_rank_takes_its_own_device(void **state) {
#define TWO_DEVICES "POCL_DEVICES=pthread pthread", "ANYBLAS_DEVICE=Portable Computing Language"
  assert_exit(0, small_product, TWO_DEVICES, "SLURM_LOCALID=0");
  if (strstr(places, "which is no device")) skip();
  char first[sizeof places];
  strcpy(first, places);
  char *odd_ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK=1", "MPI_LOCALRANKID=3", "SLURM_LOCALID=1"};
  for (int i = 0; i < LENGTH(odd_ranks); i++) {
    assert_exit(0, small_product, TWO_DEVICES, odd_ranks[i]);
    assert_has(places, "cblas_sgemm 1 device");
    assert_string_not_equal(places, first);
  }
  assert_exit(0, small_product, TWO_DEVICES, "SLURM_LOCALID=1", "OMPI_COMM_WORLD_LOCAL_RANK=2");
  assert_string_equal(places, first);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(calls_larger_than_the_device_go_in_tiles),
                                     cmocka_unit_test(large_operands_travel_in_pieces),
                                     cmocka_unit_test(only_the_logical_elements_move),
                                     cmocka_unit_test(the_setting_chooses_the_place),
                                     cmocka_unit_test(gemmtr_runs_on_the_device_and_on_older_hosts),
                                     cmocka_unit_test(the_device_serves_what_the_host_lacks),
                                     cmocka_unit_test(the_host_serves_what_the_device_cannot),
                                     cmocka_unit_test(what_nothing_can_serve_stops_the_program),
                                     cmocka_unit_test(bad_settings_are_named),
                                     cmocka_unit_test(a_forked_child_has_the_device_too),
                                     cmocka_unit_test(threads_share_the_device),
                                     cmocka_unit_test(each_rank_takes_its_own_device)};
  cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
  return cmocka_run_group_tests(tests, NULL, NULL);
}
