// Updates of rank 1 and rank 2 against Netlib, with every solver forced in turn.
#include "level2.h"

#include <stdlib.h>

typedef struct update {
  shaped_matrix a;
  spaced_vector x, y;
  double complex alpha;
  bool rank_2, conjugates; // the second is for a general A
} update;

static anyblas_status run(update *u, const anyblas_call *call) {
  const anyblas_scalar alpha = scalar_of(u->alpha);
  const anyblas_vector x = spaced_on_device(&u->x), y = spaced_on_device(&u->y);
  const anyblas_matrix a = shaped_on_device(&u->a);
  const bool packed = u->a.shape.storage == IN_PACK;
  if (u->a.shape.structure == IS_GENERAL)
    return (u->conjugates ? anyblas_gerc
            : a.rows % 2  ? anyblas_geru
                          : anyblas_ger)(alpha, x, y, a, call);
  if (u->a.shape.structure == IS_SYMMETRIC)
    return u->rank_2 ? (packed ? anyblas_spr2 : anyblas_syr2)(alpha, x, y, a, call)
                     : (packed ? anyblas_spr : anyblas_syr)(alpha, x, a, call);
  return u->rank_2 ? (packed ? anyblas_hpr2 : anyblas_her2)(alpha, x, y, a, call)
                   : (packed ? anyblas_hpr : anyblas_her)(alpha, x, a, call);
}

// Netlib has no complex symmetric update, so this makes one from real updates of each part of A.
static void netlib_symmetric(update *u, CBLAS_LAYOUT layout, CBLAS_UPLO uplo) {
  const shaped_form *s = &u->a.shape;
  const spaced_vector *y = u->rank_2 ? &u->y : &u->x;
  const int n = s->rows, count = (int)u->a.array.count - s->form.offset;
  double *plane = malloc(sizeof *plane * (size_t)count);
  for (int part = 0; part < 2; part++) {
    double *a = (double *)(u->a.array.values + s->form.offset) + part;
    cblas_dcopy(count, a, 2, plane, 1);
    for (int term = 0; term < 4; term++) {
      const double complex unit = (term & 1 ? I : 1) * (term & 2 ? I : 1);
      const double complex factor = u->alpha * unit / (u->rank_2 ? 1 : 2);
      const double *x_part = (double *)lowest_element(&u->x, 0) + term % 2;
      const double *y_part = (double *)lowest_element(y, 0) + term / 2;
      const double weight = part ? cimag(factor) : creal(factor);
      if (s->storage == IN_PACK)
        cblas_dspr2(layout, uplo, n, weight, x_part, 2 * u->x.increment, y_part, 2 * y->increment,
                    plane);
      else
        cblas_dsyr2(layout, uplo, n, weight, x_part, 2 * u->x.increment, y_part, 2 * y->increment,
                    plane, u->a.ld);
    }
    cblas_dcopy(count, plane, 1, a, 2);
  }
  free(plane);
}

static void netlib(update *u) {
  const shaped_form *s = &u->a.shape;
  const CBLAS_LAYOUT layout = s->form.row_major ? CblasRowMajor : CblasColMajor;
  const CBLAS_UPLO uplo = s->upper ? CblasUpper : CblasLower;
  const double complex *x = lowest_element(&u->x, 0), *y = lowest_element(&u->y, 0);
  double complex *a = u->a.array.values + s->form.offset;
  const int n = s->rows, incx = u->x.increment, incy = u->y.increment, ld = u->a.ld;
  if (s->structure == IS_GENERAL)
    (u->conjugates ? cblas_zgerc : cblas_zgeru)(layout, n, s->cols, &u->alpha, x, incx, y, incy, a,
                                                ld);
  else if (s->structure == IS_SYMMETRIC)
    netlib_symmetric(u, layout, uplo);
  else if (u->rank_2 && s->storage == IN_PACK)
    cblas_zhpr2(layout, uplo, n, &u->alpha, x, incx, y, incy, a);
  else if (u->rank_2)
    cblas_zher2(layout, uplo, n, &u->alpha, x, incx, y, incy, a, ld);
  else if (s->storage == IN_PACK)
    cblas_zhpr(layout, uplo, n, creal(u->alpha), x, incx, a);
  else
    cblas_zher(layout, uplo, n, creal(u->alpha), x, incx, a, ld);
}

static void check(const char *solver, anyblas_type type, shaped_form shape, bool rank_2,
                  bool aligned) {
  static const int increments[] = {1, 1, 1, 2, -1, -3};
  if (aligned) {
    shape.form.offset = 8;
    shape.form.padding = 8 - (shape.form.row_major ? shape.cols : shape.rows) % 8;
  }
  const bool real_alpha = !is_complex_type(type) || (shape.structure == IS_HERMITIAN && !rank_2);
  update u = {new_shaped_matrix(type, shape, small_integer, NULL),
              .alpha = real_alpha ? -2 : CMPLX(2, -1), .rank_2 = rank_2,
              .conjugates = random_below(2)};
  u.x = new_spaced_vector(type, shape.rows, !aligned, aligned ? 1 : increments[random_below(6)], 1,
                          small_integer, UNREAD);
  u.y = new_spaced_vector(type, shape.cols, 0, aligned ? 1 : increments[random_below(6)], 1,
                          small_integer, UNREAD);
  for (double complex *e = u.a.array.values; e < u.a.array.values + u.a.array.count; e++)
    if (isnan(creal(*e))) *e = UNWRITTEN;
  assert_ok(run(&u, strict_call(solver)));
  netlib(&u);
  assert_on_device(&u.a.array, 0, "\"%s\": rank %d, %s, increments %d %d", solver ? solver : "",
                   1 + rank_2, name_of_shape(&shape), u.x.increment, u.y.increment);
  free_array(&u.a.array);
  free_array(&u.x.array);
  free_array(&u.y.array);
}

static void check_solver(const char *solver, int rank_1_types, int rank_2_types, bool aligned) {
  static const int sizes[][2] = {{1, 9},   {2, 1},   {7, 300},  {33, 17},
                                 {64, 64}, {130, 3}, {301, 270}};
  seed_random(1);
  for (int rank_2 = 0; rank_2 < 2; rank_2++) {
    FOR_TYPES(type, rank_2 ? rank_2_types : rank_1_types) {
      // Full storage in three structures, then packed in two, each in both layouts and triangles.
      for (int kind = rank_2; kind < (aligned ? 3 : 5); kind++)
        for (int i = 0; i < 4 * LENGTH(sizes); i++) {
          const shaped_form shape = {kind < 3 ? kind : kind - 2,
                                     kind < 3 ? IN_FULL : IN_PACK,
                                     sizes[i / 4][0],
                                     sizes[i / 4][kind == 0],
                                     .upper = i & 1,
                                     .form = {i & 2, AS_IS, 1, random_below(3)}};
          check(solver, type, shape, rank_2, aligned);
        }
    }
  }
}

static void own_choice_aligned(void **state) {
  check_solver(NULL, F16 | F32 | F64 | C32, BF16 | C64, true);
}

static void own_choice_unaligned(void **state) {
  check_solver(NULL, F16 | F32 | F64 | C32, BF16 | C64, false);
}

static void patches(void **state) {
  check_solver("map_patches group=32 depth=2 use_vectors=1", F32, C32, true);
  check_solver("map_patches group=32 depth=4 use_vectors=0", C32, 0, false);
}

static void last_resort(void **state) {
  check_solver("map_lines lanes=2 depth=1 stretch=64", C32, 0, false);
}

static void zero_factors(void **state) {
  array x = ARRAY(ANYBLAS_F32, INFINITY, 0), y = ARRAY(ANYBLAS_F32, 0, 1),
        a = ARRAY(ANYBLAS_F32, 1, 2, 3, 4);
  const anyblas_vector dx = anyblas_contiguous(ANYBLAS_F32, x.buffer, 2);
  const anyblas_matrix da = anyblas_col_major(ANYBLAS_F32, a.buffer, 2, 2);
  assert_ok(anyblas_ger(anyblas_real(0), dx, dx, da, strict_call(NULL)));
  assert_ok(anyblas_syr2(anyblas_real(0), dx, dx, anyblas_lower(da), strict_call(NULL)));
  assert_on_device(&a, 0, "a zero alpha");
  assert_ok(anyblas_ger(anyblas_real(1), dx, anyblas_contiguous(ANYBLAS_F32, y.buffer, 2), da,
                        strict_call(NULL)));
  a.values[2] = INFINITY;
  assert_on_device(&a, 0, "a zero in y");
  free_array(&x);
  free_array(&y);
  free_array(&a);
}

// The formula holds for the matrix as it is described, not as it is stored.
static void transposed_output(void **state) {
  array x = ARRAY(ANYBLAS_C32, 1, I), a = ARRAY(ANYBLAS_C32, 0, 0, 0);
  const anyblas_matrix da = anyblas_upper(anyblas_col_major(ANYBLAS_C32, a.buffer, 2, 2));
  assert_ok(anyblas_hpr(anyblas_real(1), anyblas_contiguous(ANYBLAS_C32, x.buffer, 2),
                        anyblas_transposed(da), strict_call(NULL)));
  a.values[0] = a.values[2] = 1;
  a.values[1] = I;
  assert_on_device(&a, 0, "hpr");
  free_array(&x);
  free_array(&a);
}

static void argument_errors(void **state) {
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_C32, NULL, 3),
                       none = anyblas_contiguous(ANYBLAS_C32, NULL, 0);
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_C32, NULL, 3, 3);
  const anyblas_scalar one = anyblas_real(1);
  const anyblas_call *call = strict_call(NULL);
  assert_ok(anyblas_ger(one, none, none, anyblas_col_major(ANYBLAS_C32, NULL, 0, 0), call));
  assert_refused(anyblas_ger(one, x, none, a, call), ANYBLAS_BAD_SIZE, "y's length (0)");
  assert_refused(anyblas_ger(one, anyblas_strided(ANYBLAS_C32, NULL, 3, 0, 0), x, a, call),
                 ANYBLAS_BAD_INCREMENT, "increment of x is 0");
  assert_refused(anyblas_gerc(one, x, x, anyblas_placed(a, 0, 2), call),
                 ANYBLAS_BAD_LEADING_DIMENSION, "lda is 2");
  assert_refused(anyblas_syr(one, x, a, call), ANYBLAS_BAD_ARGUMENT, "anyblas_upper()");
  assert_refused(anyblas_her(anyblas_complex(1, 1), x, anyblas_upper(a), call), ANYBLAS_BAD_TYPE,
                 "alpha has an imaginary part");
  assert_refused(
      anyblas_hpr2(one, x, anyblas_contiguous(ANYBLAS_F32, NULL, 3), anyblas_upper(a), call),
      ANYBLAS_BAD_TYPE, "y is f32");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice_aligned),
                                     cmocka_unit_test(own_choice_unaligned),
                                     cmocka_unit_test(patches),
                                     cmocka_unit_test(last_resort),
                                     cmocka_unit_test(zero_factors),
                                     cmocka_unit_test(transposed_output),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
