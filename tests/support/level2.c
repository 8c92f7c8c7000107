#include "level2.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_transposed(const shaped_form *s) {
  return s->form.operation == TRANSPOSE || s->form.operation == ADJOINT;
}

// The diagonals that are stored below and above the main one.
static int below(const shaped_form *s) {
  return s->structure != IS_GENERAL && s->upper ? 0 : s->storage == IN_BAND ? s->kl : s->rows;
}
static int above(const shaped_form *s) {
  return s->structure != IS_GENERAL && !s->upper ? 0 : s->storage == IN_BAND ? s->ku : s->cols;
}

static int64_t place_of(const shaped_form *s, int ld, int64_t row, int64_t col) {
  const bool by_rows = s->form.row_major;
  const int64_t line = by_rows ? row : col, along = by_rows ? col : row;
  if (s->storage == IN_FULL) return line * ld + along;
  if (s->storage == IN_BAND) return line * ld + (by_rows ? below(s) : above(s)) + along - line;
  if (s->upper != by_rows) return line * (line + 1) / 2 + along;
  return line * (2 * s->rows - line - 1) / 2 + along;
}

static int first_row(const shaped_form *s, int col) { return col > above(s) ? col - above(s) : 0; }
static int end_row(const shaped_form *s, int col) {
  return col + below(s) < s->rows ? col + below(s) + 1 : s->rows;
}

shaped_matrix new_shaped_matrix(anyblas_type type, shaped_form shape,
                                double complex (*value)(anyblas_type),
                                double complex (*diagonal)(anyblas_type)) {
  if (shape.form.batch == 0) shape.form.batch = 1;
  const shaped_form *s = &shape;
  const int line = s->storage == IN_BAND ? below(s) + above(s) + 1
                   : s->form.row_major   ? s->cols
                                         : s->rows;
  shaped_matrix a = {shape, .ld = line + s->form.padding};
  int64_t span = 0;
  for (int col = 0; col < s->cols; col++)
    for (int row = first_row(s, col); row < end_row(s, col); row++) {
      if (place_of(s, a.ld, row, col) >= span) span = place_of(s, a.ld, row, col) + 1;
    }
  a.batch_stride = (int)span + s->form.offset;
  a.array = new_array(type, (int64_t)s->form.batch * a.batch_stride, UNREAD);
  for (int64_t item = 0; item < s->form.batch; item++)
    for (int col = 0; col < s->cols; col++)
      for (int row = first_row(s, col); row < end_row(s, col); row++) {
        double complex x = row == col && diagonal ? diagonal(type) : value(type);
        if (row == col && s->unit) continue;
        if (row == col && s->structure == IS_HERMITIAN && is_complex_type(type))
          x = CMPLX(creal(x), NAN);
        a.array.values[s->form.offset + item * a.batch_stride + place_of(s, a.ld, row, col)] = x;
      }
  return a;
}

anyblas_matrix shaped_on_device(shaped_matrix *a) {
  const shaped_form *s = &a->shape;
  upload(&a->array);
  anyblas_matrix d = (s->form.row_major ? anyblas_row_major : anyblas_col_major)(
      a->array.type, a->array.buffer, s->rows, s->cols);
  if (s->storage == IN_BAND) d = anyblas_banded(d, s->kl, s->ku);
  d = anyblas_placed(d, s->form.offset, a->ld);
  d.batch_stride = a->batch_stride;
  if (s->structure != IS_GENERAL) d = s->upper ? anyblas_upper(d) : anyblas_lower(d);
  if (s->unit) d = anyblas_unit_diagonal(d);
  if (is_transposed(s)) d = anyblas_transposed(d);
  return s->form.operation >= ADJOINT ? anyblas_conjugated(d) : d;
}

anyblas_status call_product(shaped_matrix *a, double complex alpha, anyblas_vector x,
                            double complex beta, spaced_vector *y, const anyblas_call *call) {
  static __typeof__(anyblas_gemv) *const products[3][3] = {
      {anyblas_gemv, anyblas_gbmv, NULL},
      {anyblas_symv, anyblas_sbmv, anyblas_spmv},
      {anyblas_hemv, anyblas_hbmv, anyblas_hpmv}};
  static __typeof__(anyblas_trmv) *const triangular[3] = {anyblas_trmv, anyblas_tbmv, anyblas_tpmv};
  const shaped_form *s = &a->shape;
  const anyblas_matrix matrix = shaped_on_device(a);
  const anyblas_vector result = spaced_on_device(y);
  if (s->structure == IS_TRIANGULAR) return triangular[s->storage](matrix, result, call);
  if (s->form.batch > 1)
    return anyblas_gemv_strided_batched(scalar_of(alpha), matrix, x, scalar_of(beta), result,
                                        s->form.batch, call);
  return products[s->structure][s->storage](scalar_of(alpha), matrix, x, scalar_of(beta), result,
                                            call);
}

anyblas_status call_solve(shaped_matrix *a, spaced_vector *y, const anyblas_call *call) {
  static __typeof__(anyblas_trsv) *const solves[3] = {anyblas_trsv, anyblas_tbsv, anyblas_tpsv};
  return solves[a->shape.storage](shaped_on_device(a), spaced_on_device(y), call);
}

// ---- Netlib

static CBLAS_LAYOUT layout_of(const shaped_form *s) {
  return s->form.row_major ? CblasRowMajor : CblasColMajor;
}

// One item's values, conjugated if its operation, or that of a Hermitian matrix, comes to that.
static double complex *operated_values(const shaped_matrix *a, int item) {
  const shaped_form *s = &a->shape;
  const bool conjugated =
      (s->form.operation >= ADJOINT) != (s->structure == IS_HERMITIAN && is_transposed(s));
  double complex *values = malloc(sizeof *values * (size_t)(a->batch_stride + 1));
  const double complex *from = a->array.values + (int64_t)item * a->batch_stride;
  for (int i = s->form.offset; i < a->batch_stride; i++)
    values[i - s->form.offset] = conjugated ? conj(from[i]) : from[i];
  return values;
}

static void triangular_product(const shaped_matrix *a, const double complex *values,
                               bool transposed, bool unit, double complex *x, int incx) {
  const shaped_form *s = &a->shape;
  const CBLAS_UPLO uplo = s->upper ? CblasUpper : CblasLower;
  const CBLAS_TRANSPOSE op = transposed ? CblasTrans : CblasNoTrans;
  const CBLAS_DIAG diagonal = unit ? CblasUnit : CblasNonUnit;
  if (s->storage == IN_FULL)
    cblas_ztrmv(layout_of(s), uplo, op, diagonal, s->rows, values, a->ld, x, incx);
  else if (s->storage == IN_BAND)
    cblas_ztbmv(layout_of(s), uplo, op, diagonal, s->rows, below(s) + above(s), values, a->ld, x,
                incx);
  else
    cblas_ztpmv(layout_of(s), uplo, op, diagonal, s->rows, values, x, incx);
}

void netlib_triangular_product(const shaped_matrix *a, double complex *x, int incx) {
  double complex *values = operated_values(a, 0);
  triangular_product(a, values, is_transposed(&a->shape), a->shape.unit, x, incx);
  free(values);
}

// Netlib has no complex symmetric product. With T the triangle, and U that with a unit diagonal,
// A x = T x + U^T x - x.
static void symmetric_product(const shaped_matrix *a, const double complex *values,
                              double complex alpha, const double complex *x, int incx,
                              double complex beta, double complex *y, int incy) {
  const int n = a->shape.rows;
  double complex *part = malloc(sizeof *part * (size_t)n);
  for (int i = 0; i < n; i++, y += abs(incy)) *y = beta == 0 ? 0 : beta * *y;
  y -= (int64_t)n * abs(incy);
  for (int image = 0; image < 2; image++) {
    cblas_zcopy(n, x, incx, part, 1);
    triangular_product(a, values, image, image, part, 1);
    cblas_zaxpy(n, &alpha, part, 1, y, incy);
  }
  cblas_zaxpy(n, &(double complex){-alpha}, x, incx, y, incy);
  free(part);
}

void netlib_product(const shaped_matrix *a, int item, double complex alpha, const double complex *x,
                    int incx, double complex beta, double complex *y, int incy) {
  const shaped_form *s = &a->shape;
  const CBLAS_LAYOUT layout = layout_of(s);
  const CBLAS_UPLO uplo = s->upper ? CblasUpper : CblasLower;
  const CBLAS_TRANSPOSE op = is_transposed(s) ? CblasTrans : CblasNoTrans;
  double complex *v = operated_values(a, item);
  if (s->structure == IS_SYMMETRIC)
    symmetric_product(a, v, alpha, x, incx, beta, y, incy);
  else if (s->structure == IS_GENERAL && s->storage == IN_FULL)
    cblas_zgemv(layout, op, s->rows, s->cols, &alpha, v, a->ld, x, incx, &beta, y, incy);
  else if (s->structure == IS_GENERAL)
    cblas_zgbmv(layout, op, s->rows, s->cols, s->kl, s->ku, &alpha, v, a->ld, x, incx, &beta, y,
                incy);
  else if (s->storage == IN_FULL)
    cblas_zhemv(layout, uplo, s->rows, &alpha, v, a->ld, x, incx, &beta, y, incy);
  else if (s->storage == IN_BAND)
    cblas_zhbmv(layout, uplo, s->rows, below(s) + above(s), &alpha, v, a->ld, x, incx, &beta, y,
                incy);
  else
    cblas_zhpmv(layout, uplo, s->rows, &alpha, v, x, incx, &beta, y, incy);
  free(v);
}

// ---- Shapes and vectors

const char *name_of_shape(const shaped_form *s) {
  static _Thread_local char name[200];
  snprintf(name, sizeof name,
           "structure %d, storage %d, %dx%d, kl %d, ku %d, upper %d, unit %d, row-major %d, "
           "operation %d, offset %d, padding %d, batch %d",
           s->structure, s->storage, s->rows, s->cols, s->kl, s->ku, s->upper, s->unit,
           s->form.row_major, s->form.operation, s->form.offset, s->form.padding, s->form.batch);
  return name;
}

shaped_form random_shape(structure structure, storage storage, int rows, int cols, int width) {
  shaped_form s = {structure, storage, .kl = width, .ku = width};
  s.upper = random_below(2);
  s.unit = structure == IS_TRIANGULAR && random_below(3) == 0;
  s.form.row_major = random_below(2);
  s.form.operation = random_below(4);
  s.form.offset = 1 + 2 * random_below(2);
  s.form.padding = random_below(3);
  s.form.batch = 1;
  s.rows = is_transposed(&s) ? cols : rows;
  s.cols = is_transposed(&s) ? rows : cols;
  if (structure == IS_GENERAL) s.kl = random_below(width + 1), s.ku = width - s.kl;
  return s;
}

spaced_vector new_spaced_vector(anyblas_type type, int length, int offset, int increment, int batch,
                                double complex (*value)(anyblas_type), double complex filler) {
  spaced_vector x = {.length = length, .offset = offset, .increment = increment};
  x.batch_stride = offset + (length - 1) * abs(increment) + 1;
  x.array = new_array(type, (int64_t)batch * x.batch_stride, filler);
  for (int item = 0; item < batch; item++)
    for (int64_t i = 0; i < length; i++)
      lowest_element(&x, item)[i * abs(increment)] = value ? value(type) : UNREAD;
  return x;
}

anyblas_vector spaced_on_device(spaced_vector *x) {
  upload(&x->array);
  anyblas_vector d =
      anyblas_strided(x->array.type, x->array.buffer, x->length, x->offset, x->increment);
  d.batch_stride = x->batch_stride;
  return d;
}
