// Full matrices in guarded arrays, described for both anyblas and CBLAS.
#pragma once

#include "support.h"

typedef enum operation { AS_IS, TRANSPOSE, ADJOINT, CONJUGATE } operation;

typedef struct matrix_form {
  bool row_major;
  operation operation;
  int offset, padding; // before the first element, and after each line
  int batch;           // 0 means 1
} matrix_form;

typedef struct test_matrix {
  array array; // ends with the last element: the smallest legal buffer
  matrix_form form;
  int rows, cols, ld, batch_stride; // as stored
} test_matrix;

// A matrix that is rows x cols once its operation is applied. Its elements come from `value`, or
// are UNREAD if that is null; all else is `filler`.
test_matrix new_matrix(anyblas_type type, int rows, int cols, matrix_form form,
                       double complex (*value)(anyblas_type), double complex filler);

double complex *stored_element(const test_matrix *a, int item, int row, int col);

// Uploads the matrix, then describes it.
anyblas_matrix on_device(test_matrix *a);

// CBLAS has no CONJUGATE, so this conjugates the host's values for it. Call it once, after upload.
CBLAS_TRANSPOSE cblas_operation(test_matrix *a);

static inline CBLAS_LAYOUT cblas_layout(const test_matrix *a) {
  return a->form.row_major ? CblasRowMajor : CblasColMajor;
}
