#include "dense.h"

#include <stdlib.h>

typedef struct kept {
  struct kept *older;
  test_matrix matrix;
} kept;
static kept *newest;

static test_matrix *keep(test_matrix a) {
  kept *k = malloc(sizeof *k);
  assert_non_null(k);
  *k = (kept){newest, a};
  newest = k;
  return &k->matrix;
}

int free_dense(void **state) {
  while (newest) {
    kept *k = newest;
    newest = k->older;
    free_array(&k->matrix.array);
    free(k);
  }
  return 0;
}

dense new_dense(int rows, int cols) {
  const array values = new_array(ANYBLAS_C64, (int64_t)rows * cols + 1, 0);
  return (dense){rows, cols, keep((test_matrix){.array = values})->array.values};
}

dense random_dense(anyblas_type type, int rows, int cols) {
  const dense a = new_dense(rows, cols);
  for (int i = 0; i < rows * cols; i++) a.values[i] = random_value(type);
  return a;
}

dense copy_of(dense a, operation op) {
  const bool transposes = op == TRANSPOSE || op == ADJOINT;
  const dense b = transposes ? new_dense(a.cols, a.rows) : new_dense(a.rows, a.cols);
  for (int j = 0; j < a.cols; j++)
    for (int i = 0; i < a.rows; i++)
      *(transposes ? &AT(b, j, i) : &AT(b, i, j)) = op >= ADJOINT ? conj(AT(a, i, j)) : AT(a, i, j);
  return b;
}

dense product_of(dense a, dense b) {
  const dense c = new_dense(a.rows, b.cols);
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.cols, a.cols,
              &(double complex){1}, a.values, a.rows, b.values, b.rows, &(double complex){0},
              c.values, c.rows);
  return c;
}

double distance(dense a, dense b) {
  double sum = 0;
  for (int i = 0; i < a.rows * a.cols; i++) sum = hypot(sum, cabs(a.values[i] - b.values[i]));
  return sum;
}

void round_dense(anyblas_type type, dense a) {
  for (int i = 0; i < a.rows * a.cols; i++) a.values[i] = rounded_to(type, a.values[i]);
}

dense shuffled_dominant(anyblas_type type, int rows, int cols) {
  const dense a = random_dense(type, rows, cols);
  for (int i = 0; i < rows * cols; i++) a.values[i] /= 2 * sqrt(cols);
  for (int i = 0; i < rows && i < cols; i++) AT(a, i, i) += 2;
  for (int i = rows - 1; i > 0; i--)
    cblas_zswap(cols, &AT(a, i, 0), rows, &AT(a, random_below(i + 1), 0), rows);
  round_dense(type, a);
  return a;
}

dense positive_definite(anyblas_type type, int order) {
  const dense root = shuffled_dominant(type, order, order);
  const dense a = product_of(root, copy_of(root, ADJOINT));
  for (int i = 0; i < order; i++) AT(a, i, i) = creal(AT(a, i, i));
  round_dense(type, a);
  return a;
}

void set_item(test_matrix *to, int item, dense a, char uplo) {
  for (int j = 0; j < a.cols; j++)
    for (int i = 0; i < a.rows; i++)
      *stored_element(to, item, i, j) =
          (uplo == 'U' && i > j) || (uplo == 'L' && i < j) ? UNWRITTEN : AT(a, i, j);
}

test_matrix *placed(anyblas_type type, dense a, matrix_form form, char uplo) {
  const operation op = form.operation;
  form.operation = AS_IS;
  test_matrix *to = keep(new_matrix(type, a.rows, a.cols, form, NULL, UNWRITTEN));
  to->form.operation = op;
  set_item(to, 0, a, uplo);
  return to;
}

dense read_back(test_matrix *a) {
  const dense values = new_dense(a->rows, a->cols);
  download(&a->array);
  for (int j = 0; j < a->cols; j++)
    for (int i = 0; i < a->rows; i++) AT(values, i, j) = *stored_element(a, 0, i, j);
  return values;
}

anyblas_matrix triangle_on_device(test_matrix *a, char uplo) {
  return (uplo == 'U' ? anyblas_upper : anyblas_lower)(on_device(a));
}

static double complex stale_integer(anyblas_type type) { return 77; }

test_matrix *integers(int length, int batch, const int *values) {
  const matrix_form form = {.offset = 1, .padding = 1, .batch = batch};
  test_matrix *x = keep(new_matrix(ANYBLAS_I32, 1, length, form, stale_integer, UNWRITTEN));
  if (values) set_integers(x, 0, values);
  return x;
}

void set_integers(test_matrix *to, int item, const int *values) {
  for (int i = 0; i < to->cols; i++) *stored_element(to, item, 0, i) = values[i];
}

test_matrix *spaced_row(anyblas_type type, dense row) {
  return placed(type, row, (matrix_form){.offset = 1, .padding = 1}, 0);
}

anyblas_vector vector_on_device(test_matrix *x) {
  upload(&x->array);
  anyblas_vector v = anyblas_strided(x->array.type, x->array.buffer, x->cols, 1, x->ld);
  v.batch_stride = x->batch_stride;
  return v;
}

matrix_form random_form(bool row_major, int batch) {
  return (matrix_form){row_major, AS_IS, 1 + random_below(3), random_below(3), batch};
}

bool can_factor(const char *solver, int rows) {
  anyblas_call *call = strict_call(solver);
  call->flags |= ANYBLAS_PLAN_ONLY;
  return anyblas_getrf(anyblas_col_major(ANYBLAS_F32, NULL, rows, 1),
                       anyblas_element(ANYBLAS_I32, NULL, 0), anyblas_element(ANYBLAS_I32, NULL, 1),
                       call) == ANYBLAS_OK;
}
