// A 16-bit result is rounded once: nothing on the way to it overflows, vanishes or loses bits.
#include "support.h"

#define TILED "gemm_packed; gemm_tiled tile_m=32 tile_n=16 tile_k=8 item_m=4 item_n=2"

typedef struct entry {
  int row, col;
  double value;
} entry;

// A is the identity but for some entries, and each column of B is `usual` but for its first row.
typedef struct equations {
  int order;
  entry entries[3];
  double first, usual;
  double first_result, last_result;
} equations;

typedef enum routine { TRSM, TRMM, TRSV, TBSV } routine;

// An upper triangle is the same system with its rows and columns reversed.
static void check(routine r, const char *solver, equations s, int cols, bool upper) {
  const int n = s.order, band = r == TBSV ? s.entries[0].row - s.entries[0].col : 0;
  const int ld = r == TBSV ? band + 1 : n;
  array a = new_array(ANYBLAS_F16, (int64_t)ld * n, 0),
        b = new_array(ANYBLAS_F16, n * cols, s.usual);
  for (int i = 0; i < n + LENGTH(s.entries); i++) {
    entry e = i < n ? (entry){i, i, 1} : s.entries[i - n];
    if (upper) e = (entry){n - 1 - e.row, n - 1 - e.col, e.value};
    const int row = r == TBSV ? e.row - e.col + (upper ? band : 0) : e.row;
    if (e.value) a.values[row + (int64_t)e.col * ld] = e.value;
  }
  const int first = upper ? n - 1 - s.entries[0].col : s.entries[0].col,
            last = upper ? n - 1 - s.entries[0].row : s.entries[0].row;
  for (int col = 0; col < cols; col++) b.values[first + col * n] = s.first;
  upload(&a);
  upload(&b);

  const anyblas_matrix triangle =
      (upper ? anyblas_upper : anyblas_lower)(anyblas_col_major(a.type, a.buffer, n, n));
  const anyblas_matrix sides = anyblas_col_major(b.type, b.buffer, n, cols);
  const anyblas_vector x = anyblas_contiguous(b.type, b.buffer, n);
  const anyblas_call *call = strict_call(solver);
  if (r == TRSM) assert_ok(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), triangle, sides, call));
  if (r == TRMM) assert_ok(anyblas_trmm(ANYBLAS_LEFT, anyblas_real(1), triangle, sides, call));
  if (r == TRSV) assert_ok(anyblas_trsv(triangle, x, call));
  if (r == TBSV)
    assert_ok(anyblas_tbsv(anyblas_banded(triangle, upper ? 0 : band, upper ? band : 0), x, call));
  for (int col = 0; col < cols; col++) {
    b.values[first + col * n] = s.first_result;
    b.values[last + col * n] = s.last_result;
  }
  assert_on_device(&b, 0, "routine %d of order %d by %s, upper %d", r, n,
                   solver ? solver : "default", upper);
  free_array(&a);
  free_array(&b);
}

// The sum for the last row passes 65504, and its first unknown is under the least f16.
static void check_solves(routine r, const char *solver, int first, int last, int order) {
  const int cols = r == TRSM ? 3 : 1;
  for (int upper = 0; upper < 2; upper++) {
    check(r, solver,
          (equations){order, {{last, first, -300}, {last, last, 300}}, 300, 300, 300, 301}, cols,
          upper);
    check(r, solver,
          (equations){
              order, {{last, first, -0x1p15}, {first, first, 0x1p15}}, 0x1p-14, 0, 0, 0x1p-14},
          cols, upper);
  }
}

static void check_products(const char *solver, int n) {
  for (int upper = 0; upper < 2; upper++) {
    check(TRMM, solver, (equations){n, {{n - 1, 0, -300}, {n - 1, n - 1, 301}}, 300, 300, 300, 300},
          3, upper);
    // Each term alone is half of the least f16.
    check(
        TRMM, solver,
        (equations){
            n, {{n - 1, 0, 0x1p-13}, {n - 1, n - 1, 0x1p-13}}, 0x1p-12, 0x1p-12, 0x1p-12, 0x1p-24},
        3, upper);
  }
}

static void solves_for_matrices(void **state) {
  check_solves(TRSM, NULL, 0, 128, 129);
  check_solves(TRSM, NULL, 0, 599, 600);
  check_solves(TRSM, "trsm_rows order=16 width=4 strip=8; " TILED, 0, 128, 129);
  check_solves(TRSM, "trsm_direct", 0, 19, 20);
}

static void solves_for_vectors(void **state) {
  check_solves(TRSV, NULL, 0, 128, 129);
  check_solves(TBSV, NULL, 4090, 4100, 5000);
  check_solves(TRSV, "trsv_by_gemv block=64", 0, 128, 129);
  check_solves(TRSV, "trsv_group group=32 side=16 step=4", 0, 128, 129);
  check_solves(TRSV, "trsv_direct", 0, 19, 20);
}

static void triangular_products(void **state) {
  check_products(NULL, 129);
  check_products(NULL, 600);
  check_products("trmm_copied leaf=64; " TILED, 129);
  check_products("trmm_direct", 800);
}

static void check_syr2k(const char *solver, int n) {
  array a = new_array(ANYBLAS_F16, 2 * n, 300), b = new_array(ANYBLAS_F16, 2 * n, 0),
        c = new_array(ANYBLAS_F16, n * n, 1);
  for (int i = 0; i < n; i++) b.values[i] = i % 2 ? -299 : 300;
  upload(&a);
  upload(&b);
  upload(&c);
  assert_ok(anyblas_syr2k(anyblas_real(1), anyblas_col_major(a.type, a.buffer, n, 2),
                          anyblas_col_major(b.type, b.buffer, n, 2), anyblas_real(2),
                          anyblas_lower(anyblas_col_major(c.type, c.buffer, n, n)),
                          strict_call(solver)));
  for (int col = 0; col < n; col++)
    for (int row = col; row < n; row++)
      c.values[row + col * n] = 300 * creal(b.values[row] + b.values[col]) + 2;
  assert_on_device(&c, 0, "syr2k by %s", solver ? solver : "default");
  free_array(&a);
  free_array(&b);
  free_array(&c);
}

static void rank_2k_updates(void **state) {
  check_syr2k(NULL, 20);
  check_syr2k("rank_2k_twice", 20);
}

static void with_little_scratch_or_none(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(8000);
  check_solves(TRSM, NULL, 0, 599, 600);
  for (int first = 480; first < 520; first += 10) check_solves(TBSV, NULL, first, first + 10, 5000);
  anyblas_set_scratch_limit(70000);
  check_syr2k("rank_2k_twice", 150);
  check_products("trmm_copied; " TILED, 190);
  anyblas_set_scratch_limit(0);
  check_solves(TRSM, NULL, 0, 599, 600);
  check_solves(TBSV, "trsv_direct", 100, 110, 600);
  check_solves(TBSV, NULL, 100, 110, 20000);
  check_products(NULL, 300);
  check_syr2k(NULL, 20);

  const anyblas_matrix large = anyblas_col_major(ANYBLAS_F16, NULL, 50000, 50000);
  anyblas_call *call = strict_call(NULL);
  call->flags |= ANYBLAS_PLAN_ONLY;
  assert_refused(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), anyblas_lower(large), large, call),
                 ANYBLAS_UNSUPPORTED, "needs 4 bytes of scratch for each row");
  anyblas_set_scratch_limit(former);
}

static void an_output_with_an_increment_of_zero(void **state) {
  array x = ARRAY(ANYBLAS_F16, 1), y = ARRAY(ANYBLAS_F16, 0);
  assert_ok(anyblas_axpy(anyblas_real(1), anyblas_strided(x.type, x.buffer, 4096, 0, 0),
                         anyblas_strided(y.type, y.buffer, 4096, 0, 0), strict_call(NULL)));
  y.values[0] = 4096;
  assert_on_device(&y, 0, "axpy");
  free_array(&x);
  free_array(&y);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(solves_for_matrices),
                                     cmocka_unit_test(solves_for_vectors),
                                     cmocka_unit_test(triangular_products),
                                     cmocka_unit_test(rank_2k_updates),
                                     cmocka_unit_test(with_little_scratch_or_none),
                                     cmocka_unit_test(an_output_with_an_increment_of_zero)};
  return RUN_TESTS(tests, argc, argv);
}
