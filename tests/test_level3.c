// Level 3 beyond GEMM, against Netlib.
#include "matrix.h"

typedef enum routine { GEMMT, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, TRMM, TRSM } routine;
static const char *const routine_names[] = {"gemmt", "symm",  "hemm", "syrk", "herk",
                                            "syr2k", "her2k", "trmm", "trsm"};

typedef struct level3_case {
  routine routine;
  const char *solver;
  anyblas_type type;
  int m, n, batch;
  bool row_major, upper, right, transposed, conjugated, unit;
} level3_case;

static bool is_hermitian(routine r) { return r == HEMM || r == HERK || r == HER2K; }

// The offset is odd, so that each kernel is needed in its unaligned form alone.
static test_matrix operand(const level3_case *c, int rows, int cols, operation op,
                           double complex filler) {
  const matrix_form form = {c->row_major, op, 1, random_below(3), c->batch};
  return new_matrix(c->type, rows, cols, form, small_integer, filler);
}

// Replaces all that the routine must not touch in a square matrix.
static anyblas_matrix as_triangle(const level3_case *c, test_matrix *a, double complex filler) {
  for (int item = 0; item < a->form.batch; item++)
    for (int col = 0; col < a->cols; col++)
      for (int row = 0; row < a->rows; row++) {
        double complex *x = stored_element(a, item, row, col);
        if ((c->upper ? row > col : row < col) || (row == col && c->unit)) *x = filler;
        if (row == col && is_hermitian(c->routine)) *x = CMPLX(creal(*x), NAN);
      }
  const anyblas_matrix d = (c->upper ? anyblas_upper : anyblas_lower)(on_device(a));
  return c->unit ? anyblas_unit_diagonal(d) : d;
}

static void expect(const level3_case *c, test_matrix *out, double tolerance) {
  assert_on_device(&out->array, tolerance,
                   "%s \"%s\": %s %dx%d, row-major %d, upper %d, right %d, transposed %d, unit %d",
                   routine_names[c->routine], c->solver ? c->solver : "", name_of_type(c->type),
                   c->m, c->n, c->row_major, c->upper, c->right, c->transposed, c->unit);
  free_array(&out->array);
}

static double complex some_alpha(const level3_case *c) {
  return is_complex_type(c->type) && c->routine != HERK ? CMPLX(1, -2) : 2;
}

static void check_symm(const level3_case *c) {
  const int order = c->right ? c->n : c->m;
  const double complex alpha = some_alpha(c), beta = random_below(2) * -2;
  test_matrix a = operand(c, order, order, AS_IS, UNREAD),
              b = operand(c, c->m, c->n, AS_IS, UNREAD);
  test_matrix out = operand(c, c->m, c->n, AS_IS, UNWRITTEN);
  assert_ok((c->routine == HEMM ? anyblas_hemm : anyblas_symm)(
      c->right, scalar_of(alpha), as_triangle(c, &a, UNREAD), on_device(&b), scalar_of(beta),
      on_device(&out), strict_call(c->solver)));
  (c->routine == HEMM ? cblas_zhemm : cblas_zsymm)(
      cblas_layout(&a), c->right ? CblasRight : CblasLeft, c->upper ? CblasUpper : CblasLower, c->m,
      c->n, &alpha, stored_element(&a, 0, 0, 0), a.ld, stored_element(&b, 0, 0, 0), b.ld, &beta,
      stored_element(&out, 0, 0, 0), out.ld);
  expect(c, &out, 0);
  free_array(&a.array);
  free_array(&b.array);
}

// Netlib's BLAS of this age has no gemmt, so its triangle is gemm's, column by column.
static void reference_gemmt(const level3_case *c, double complex alpha, test_matrix *a,
                            test_matrix *b, double complex beta, test_matrix *out) {
  for (int col = 0; col < c->m; col++) {
    const int row = c->upper ? 0 : col, rows = c->upper ? col + 1 : c->m - col;
    cblas_zgemm(cblas_layout(a), c->transposed ? CblasTrans : CblasNoTrans,
                c->transposed ? CblasNoTrans : CblasTrans, rows, 1, c->n, &alpha,
                stored_element(a, 0, c->transposed ? 0 : row, c->transposed ? row : 0), a->ld,
                stored_element(b, 0, c->transposed ? 0 : col, c->transposed ? col : 0), b->ld,
                &beta, stored_element(out, 0, row, col), out->ld);
  }
}

static void check_update(const level3_case *c) {
  const int n = c->m, k = c->n;
  const double complex alpha = some_alpha(c), beta = random_below(2) * -2;
  const operation op = !c->transposed ? AS_IS : is_hermitian(c->routine) ? ADJOINT : TRANSPOSE;
  test_matrix a = operand(c, n, k, op, UNREAD), b = operand(c, n, k, op, UNREAD);
  test_matrix out = operand(c, n, n, AS_IS, UNWRITTEN);
  const anyblas_matrix da = on_device(&a), db = on_device(&b), dc = as_triangle(c, &out, UNWRITTEN);
  const anyblas_scalar s = scalar_of(alpha), t = scalar_of(beta);
  const anyblas_call *call = strict_call(c->solver);

  const CBLAS_LAYOUT layout = cblas_layout(&a);
  const CBLAS_UPLO uplo = c->upper ? CblasUpper : CblasLower;
  const CBLAS_TRANSPOSE trans = cblas_operation(&a);
  const double complex *ha = stored_element(&a, 0, 0, 0), *hb = stored_element(&b, 0, 0, 0);
  double complex *hc = stored_element(&out, 0, 0, 0);
  if (c->routine == GEMMT) {
    assert_ok(anyblas_gemmt(s, da, anyblas_transposed(db), t, dc, call));
    reference_gemmt(c, alpha, &a, &b, beta, &out);
  } else if (c->routine == SYRK) {
    assert_ok(anyblas_syrk(s, da, t, dc, call));
    cblas_zsyrk(layout, uplo, trans, n, k, &alpha, ha, a.ld, &beta, hc, out.ld);
  } else if (c->routine == HERK) {
    assert_ok(anyblas_herk(s, da, t, dc, call));
    cblas_zherk(layout, uplo, trans, n, k, s.re, ha, a.ld, t.re, hc, out.ld);
  } else if (c->routine == SYR2K) {
    assert_ok(anyblas_syr2k(s, da, db, t, dc, call));
    cblas_zsyr2k(layout, uplo, trans, n, k, &alpha, ha, a.ld, hb, b.ld, &beta, hc, out.ld);
  } else {
    assert_ok(anyblas_her2k(s, da, db, t, dc, call));
    cblas_zher2k(layout, uplo, trans, n, k, &alpha, ha, a.ld, hb, b.ld, t.re, hc, out.ld);
  }
  expect(c, &out, 0);
  free_array(&a.array);
  free_array(&b.array);
}

// So few and small entries that every partial result is exact, even in bf16.
static void thin_out(const level3_case *c, test_matrix *a) {
  for (int item = 0; item < a->form.batch; item++)
    for (int col = 0; col < a->cols; col++)
      for (int row = 0; row < a->rows; row++) {
        double complex *x = stored_element(a, item, row, col);
        if (c->type <= ANYBLAS_BF16 && random_below(a->rows) >= 6) *x = 0;
        if (row == col) *x = (is_complex_type(c->type) && row % 2 ? I : 1) * (row % 3 ? 2 : -1);
      }
}

// A solve starts from the product of A and a known X, so it must end exactly at alpha X.
static void check_triangular(const level3_case *c) {
  const int order = c->right ? c->n : c->m;
  const operation op = c->transposed ? (c->conjugated ? ADJOINT : TRANSPOSE) : AS_IS;
  const double complex alpha = some_alpha(c), one = 1;
  test_matrix a = operand(c, order, order, op, UNREAD),
              b = operand(c, c->m, c->n, AS_IS, UNWRITTEN);
  thin_out(c, &a);
  const anyblas_matrix da = as_triangle(c, &a, UNREAD);
#define REFERENCE(function, factor)                                                                \
  for (int i = 0; i < b.form.batch; i++)                                                           \
  function(cblas_layout(&a), c->right ? CblasRight : CblasLeft,                                    \
           c->upper ? CblasUpper : CblasLower, cblas_operation(&a),                                \
           c->unit ? CblasUnit : CblasNonUnit, c->m, c->n, factor, stored_element(&a, i, 0, 0),    \
           a.ld, stored_element(&b, i, 0, 0), b.ld)
  if (c->routine == TRMM) {
    assert_ok(anyblas_trmm(c->right, scalar_of(alpha), da, on_device(&b), strict_call(c->solver)));
    REFERENCE(cblas_ztrmm, &alpha);
  } else {
    REFERENCE(cblas_ztrmm, &one);
    assert_ok(anyblas_trsm_strided_batched(c->right, scalar_of(alpha), da, on_device(&b),
                                           b.form.batch, strict_call(c->solver)));
    REFERENCE(cblas_ztrsm, &alpha);
  }
  expect(c, &b, 0);
  free_array(&a.array);
}

// Every side, triangle and transposition, each on one of the shapes.
static void check_routine(routine r, const char *solver, anyblas_type type) {
  static const int shapes[][2] = {{1, 1},    {5, 3},   {17, 40}, {70, 9}, {33, 33},
                                  {300, 21}, {6, 270}, {45, 1},  {1, 38}};
  if (!device_has_type(type)) return;
  seed_random(r + 1);
  for (int i = 0; i < 16; i++) {
    const int *shape = shapes[(i + type) % LENGTH(shapes)];
    const level3_case c = {r,
                           solver,
                           type,
                           shape[0],
                           shape[1],
                           .batch = r == TRSM && i % 3 == 0 ? 3 : 1,
                           .row_major = i & 1,
                           .upper = i & 2,
                           .right = i & 4,
                           .transposed = i & 8,
                           .conjugated = random_below(2),
                           .unit = r >= TRMM && random_below(2)};
    (r >= TRMM ? check_triangular : r == SYMM || r == HEMM ? check_symm : check_update)(&c);
  }
}

static void check_all_routines(const char *solver, anyblas_type type) {
  for (routine r = GEMMT; r <= TRSM; r++)
    if (is_complex_type(type) || !is_hermitian(r)) check_routine(r, solver, type);
}

#define TILED_IN_PLACE "gemm_tiled tile_m=32 tile_n=16 tile_k=8 item_m=4 item_n=2 split_k=2"
#define TILED "gemm_packed; " TILED_IN_PLACE "; trmm_copied leaf=256; trmm_halved"

static void check_own_choice(anyblas_type type, bool by_default) {
  if (!by_default && !testing_all()) skip();
  check_all_routines(NULL, type);
}
static void own_choice_f16(void **state) { check_own_choice(ANYBLAS_F16, false); }
static void own_choice_bf16(void **state) { check_own_choice(ANYBLAS_BF16, true); }
static void own_choice_f32(void **state) { check_own_choice(ANYBLAS_F32, true); }
static void own_choice_f64(void **state) { check_own_choice(ANYBLAS_F64, false); }
static void own_choice_c32(void **state) { check_own_choice(ANYBLAS_C32, false); }
static void own_choice_c64(void **state) { check_own_choice(ANYBLAS_C64, true); }

static void gpu_solvers(void **state) {
  check_all_routines(TILED "; trsm_rows order=16 width=8 strip=4", ANYBLAS_C32);
  check_routine(HEMM, TILED_IN_PLACE "; gemm_packed", ANYBLAS_C32);
  check_routine(SYMM, TILED_IN_PLACE "; gemm_packed", ANYBLAS_F16);
  check_routine(TRMM, "trmm_rows order=32 width=8 strip=4; trmm_halved", ANYBLAS_C64);
  check_routine(TRMM, "trmm_rows order=16 width=16 strip=8; trmm_halved", ANYBLAS_C32);
  check_routine(TRSM, "trsm_rows order=32 width=16 strip=8", ANYBLAS_F32);
  check_routine(TRSM, "trsm_rows order=16 width=4 strip=8", ANYBLAS_BF16);
}

static void matrix_unit(void **state) {
  const char *solver = "gemm_mma_emulated tile_m=32 tile_n=32 tile_k=8 warp_m=16 warp_n=32 "
                       "stages=2 split_k=1; gemm_packed; trmm_copied";
  check_routine(HERK, solver, ANYBLAS_C64);
  check_routine(TRMM, solver, ANYBLAS_C64);
}

static void other_solvers(void **state) {
  check_routine(TRSM, "trsm_cpu order=16 lanes=4 vectors=1", ANYBLAS_C64);
  check_routine(TRMM, "trmm_cpu order=16 lanes=4 vectors=1; trmm_halved", ANYBLAS_C64);
  check_routine(TRSM, "trsm_direct", ANYBLAS_C64);
  check_routine(TRMM, "trmm_direct", ANYBLAS_C64);
  check_routine(TRMM, "trmm_halved; trmm_direct", ANYBLAS_F32);
  check_routine(SYR2K, "rank_2k_joined", ANYBLAS_F32);
  check_routine(SYMM, "gemm_halved; gemm_direct", ANYBLAS_F32);
  check_routine(HEMM, "gemm_halved; gemm_direct", ANYBLAS_C64);
}

// Diagonals cross several blocks, and several panels of each.
#define SMALL_BLOCKS "lanes=4 panel_vectors=3 panel_n=2 block_panels=2 block_k=16"
static void cpu_panels_of_any_structure(void **state) {
  check_all_routines("gemm_cpu " SMALL_BLOCKS " tile_side=48; trmm_tiles " SMALL_BLOCKS,
                     ANYBLAS_C32);
}

static void little_scratch(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(120000);
  check_routine(HEMM, TILED, ANYBLAS_C32);
  check_routine(TRMM, TILED, ANYBLAS_C32);
  anyblas_set_scratch_limit(0);
  check_all_routines(NULL, ANYBLAS_C64);
  anyblas_set_scratch_limit(former);
}

// Inverting blocks of this matrix, whose inverse grows as 2.1^n, would lose most digits.
static void solves_are_backward_stable(void **state) {
  enum { N = 16 };
  const char *solvers[] = {NULL, "trsm_rows order=32 width=16 strip=8"};
  for (int s = 0; s < LENGTH(solvers); s++) {
    array a = new_array(ANYBLAS_F32, N * N, -1.1F), b = new_array(ANYBLAS_F32, 2 * N, 0);
    double given[N];
    for (int i = 0; i < N; i++) {
      a.values[i * (N + 1)] = 1;
      b.values[i] = b.values[N + i] = given[i] = (float)(1 - 1.1F * (double)i);
    }
    upload(&a);
    upload(&b);
    assert_ok(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1),
                           anyblas_lower(anyblas_col_major(ANYBLAS_F32, a.buffer, N, N)),
                           anyblas_col_major(ANYBLAS_F32, b.buffer, N, 2),
                           strict_call(solvers[s])));
    download(&b);
    for (int i = 0; i < N; i++) {
      double residual = given[i], scale = fabs(given[i]);
      for (int p = 0; p <= i; p++) {
        residual -= creal(a.values[i + p * N] * b.values[p]);
        scale += cabs(a.values[i + p * N] * b.values[p]);
      }
      assert_true(fabs(residual) < 2e-6 * scale);
    }
    free_array(&a);
    free_array(&b);
  }
}

// Each column of B, or row on the right, has one Inf or NaN, at another depth.
static void check_special_values(const char *solver, anyblas_type type, int n, bool upper,
                                 bool right) {
  array a = new_array(type, n * n, 1), b = new_array(type, n * n, 1);
  const int along = right ? n : 1, across = right ? 1 : n;
  for (int i = 0; i < n; i++)
    b.values[(n - 1 - i) * along + i * across] = i % 3 ? INFINITY : i % 2 ? NAN : 1;
  upload(&a);
  upload(&b);
  assert_ok(
      anyblas_trmm(right, anyblas_real(1),
                   (upper ? anyblas_upper : anyblas_lower)(anyblas_col_major(type, a.buffer, n, n)),
                   anyblas_col_major(type, b.buffer, n, n), strict_call(solver)));
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int step = 0; step < n; step++) {
      double complex *x = &b.values[(upper != right ? n - 1 - step : step) * along + i * across];
      *x = sum += creal(*x);
    }
  }
  assert_on_device(&b, 0, "%s trmm of order %d by %s, upper %d, right %d", name_of_type(type), n,
                   solver ? solver : "default", upper, right);
  free_array(&a);
  free_array(&b);
}

static void infinity_never_meets_a_triangles_zeros(void **state) {
  for (int i = 0; i < 4; i++) {
    check_special_values(NULL, ANYBLAS_F32, device_is_gpu() ? 2048 : 150, i & 1, i & 2);
    check_special_values(NULL, ANYBLAS_BF16, device_is_gpu() ? 2048 : 150, i & 1, i & 2);
    check_special_values("trmm_copied; " TILED_IN_PLACE, ANYBLAS_F32, 150, i & 1, i & 2);
  }
  check_special_values("trmm_copied; gemm_cpu", ANYBLAS_F32, device_is_gpu() ? 20 : 1500, false,
                       false);
}

// Its imaginary part is not even zero, which would make NaN of an infinite element's other part.
static void a_unit_diagonal_multiplies_nothing(void **state) {
  enum { N = 41 };
  for (int i = 0; i < 4; i++) {
    const bool upper = i & 1, right = i & 2;
    array a = new_array(ANYBLAS_C32, N * N, 0), b = new_array(ANYBLAS_C32, N * N, 1);
    // Only the diagonal meets the line of B that is multiplied last.
    const int last = upper != right ? 0 : N - 1;
    for (int e = 0; e < N; e++) b.values[right ? e + last * N : last + e * N] = CMPLX(INFINITY, 2);
    upload(&a);
    upload(&b);
    const anyblas_matrix square = anyblas_col_major(ANYBLAS_C32, a.buffer, N, N);
    assert_ok(anyblas_trmm(right, anyblas_real(1),
                           anyblas_unit_diagonal((upper ? anyblas_upper : anyblas_lower)(square)),
                           anyblas_col_major(ANYBLAS_C32, b.buffer, N, N),
                           strict_call("trmm_tiles " SMALL_BLOCKS)));
    assert_on_device(&b, 0, "unit trmm, upper %d, right %d", upper, right);
    free_array(&a);
    free_array(&b);
  }
}

static void zero_alpha_reads_nothing(void **state) {
  array nans = ARRAY(ANYBLAS_C64, UNREAD, UNREAD, UNREAD, UNREAD);
  array out = ARRAY(ANYBLAS_C64, CMPLX(1, 5), 2, UNWRITTEN, 3);
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_C64, nans.buffer, 2, 2);
  const anyblas_matrix c = anyblas_col_major(ANYBLAS_C64, out.buffer, 2, 2);
  const anyblas_scalar zero = anyblas_real(0);
  assert_ok(anyblas_herk(zero, a, anyblas_real(1), anyblas_lower(c), strict_call(NULL)));
  assert_on_device(&out, 0, "herk with nothing to do");
  assert_ok(anyblas_her2k(zero, a, a, anyblas_real(2), anyblas_lower(c), strict_call(NULL)));
  out.values[0] = 2, out.values[1] = 4, out.values[3] = 6;
  assert_on_device(&out, 0, "her2k that only scales");

  assert_ok(anyblas_trsm(ANYBLAS_RIGHT, zero, anyblas_upper(c), a, strict_call(NULL)));
  for (int i = 0; i < 4; i++) nans.values[i] = 0;
  assert_on_device(&nans, 0, "trsm that only clears");
  free_array(&nans);
  free_array(&out);
}

static void bad_arguments_are_named(void **state) {
  const anyblas_matrix square = anyblas_col_major(ANYBLAS_C32, NULL, 4, 4);
  const anyblas_matrix wide = anyblas_col_major(ANYBLAS_C32, NULL, 4, 6);
  const anyblas_matrix lower = anyblas_lower(square);
  const anyblas_scalar one = anyblas_real(1), i = anyblas_complex(0, 1);
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_trsm(ANYBLAS_LEFT, one, square, wide, call), ANYBLAS_BAD_ARGUMENT,
                 "A must be marked with anyblas_upper() or anyblas_lower()");
  assert_refused(anyblas_trmm(ANYBLAS_RIGHT, one, lower, wide, call), ANYBLAS_BAD_SIZE,
                 "B's columns (6) must equal A's order (4)");
  assert_refused(anyblas_symm(7, one, lower, wide, one, wide, call), ANYBLAS_BAD_ARGUMENT,
                 "side is 7");
  assert_refused(anyblas_syrk(one, wide, one, anyblas_lower(wide), call), ANYBLAS_BAD_SIZE,
                 "C is 4 x 6, but must be square");
  assert_refused(anyblas_herk(i, wide, one, lower, call), ANYBLAS_BAD_TYPE, "alpha must be real");
  assert_refused(anyblas_her2k(i, wide, wide, i, lower, call), ANYBLAS_BAD_TYPE,
                 "beta must be real");
  assert_refused(anyblas_trsm_strided_batched(ANYBLAS_LEFT, one, lower, wide, 2, call),
                 ANYBLAS_BAD_BATCH, "the items of the output B overlap");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice_f16),
                                     cmocka_unit_test(own_choice_bf16),
                                     cmocka_unit_test(own_choice_f32),
                                     cmocka_unit_test(own_choice_f64),
                                     cmocka_unit_test(own_choice_c32),
                                     cmocka_unit_test(own_choice_c64),
                                     cmocka_unit_test(gpu_solvers),
                                     cmocka_unit_test(matrix_unit),
                                     cmocka_unit_test(other_solvers),
                                     cmocka_unit_test(cpu_panels_of_any_structure),
                                     cmocka_unit_test(little_scratch),
                                     cmocka_unit_test(solves_are_backward_stable),
                                     cmocka_unit_test(infinity_never_meets_a_triangles_zeros),
                                     cmocka_unit_test(a_unit_diagonal_multiplies_nothing),
                                     cmocka_unit_test(zero_alpha_reads_nothing),
                                     cmocka_unit_test(bad_arguments_are_named)};
  return RUN_TESTS(tests, argc, argv);
}
