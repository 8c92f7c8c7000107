#include "matrix.h"

static bool is_transposed(operation op) { return op == TRANSPOSE || op == ADJOINT; }

double complex *stored_element(const test_matrix *a, int item, int row, int col) {
  const int within = a->form.row_major ? row * a->ld + col : row + col * a->ld;
  return a->array.values + a->form.offset + (int64_t)item * a->batch_stride + within;
}

test_matrix new_matrix(anyblas_type type, int rows, int cols, matrix_form form,
                       double complex (*value)(anyblas_type), double complex filler) {
  if (form.batch == 0) form.batch = 1;
  test_matrix a = {.form = form,
                   .rows = is_transposed(form.operation) ? cols : rows,
                   .cols = is_transposed(form.operation) ? rows : cols};
  const int length = form.row_major ? a.cols : a.rows, lines = form.row_major ? a.rows : a.cols;
  a.ld = length + form.padding > 0 ? length + form.padding : 1;
  a.batch_stride = a.ld * lines + form.offset;
  const int span = rows && cols ? a.ld * (lines - 1) + length : 0;
  a.array =
      new_array(type, form.offset + (int64_t)(form.batch - 1) * a.batch_stride + span, filler);
  for (int item = 0; item < form.batch; item++)
    for (int col = 0; col < a.cols; col++)
      for (int row = 0; row < a.rows; row++)
        *stored_element(&a, item, row, col) = value ? value(type) : UNREAD;
  return a;
}

anyblas_matrix on_device(test_matrix *a) {
  upload(&a->array);
  anyblas_matrix d = (a->form.row_major ? anyblas_row_major : anyblas_col_major)(
      a->array.type, a->array.buffer, a->rows, a->cols);
  d = anyblas_placed(d, a->form.offset, a->ld);
  d.batch_stride = a->batch_stride;
  if (is_transposed(a->form.operation)) d = anyblas_transposed(d);
  return a->form.operation >= ADJOINT ? anyblas_conjugated(d) : d;
}

CBLAS_TRANSPOSE cblas_operation(test_matrix *a) {
  if (a->form.operation == CONJUGATE)
    for (int64_t i = 0; i < a->array.count; i++) a->array.values[i] = conj(a->array.values[i]);
  return (CBLAS_TRANSPOSE[]){CblasNoTrans, CblasTrans, CblasConjTrans,
                             CblasNoTrans}[a->form.operation];
}
