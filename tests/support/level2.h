// Vectors, and matrices of every structure and storage, for the routines of Level 2.
#pragma once

#include "matrix.h"

typedef enum structure { IS_GENERAL, IS_SYMMETRIC, IS_HERMITIAN, IS_TRIANGULAR } structure;
typedef enum storage { IN_FULL, IN_BAND, IN_PACK } storage;

typedef struct shaped_form {
  structure structure;
  storage storage;
  int rows, cols, kl, ku; // as stored; a triangle ignores the width of the other
  bool upper, unit;
  matrix_form form;
} shaped_form;

typedef struct shaped_matrix {
  shaped_form shape;
  array array; // ends with the last element, and holds UNREAD wherever BLAS may not look
  int ld, batch_stride;
} shaped_matrix;

// `diagonal` may be null; it gives the values there.
shaped_matrix new_shaped_matrix(anyblas_type type, shaped_form shape,
                                double complex (*value)(anyblas_type),
                                double complex (*diagonal)(anyblas_type));

// Uploads the matrix, then describes it.
anyblas_matrix shaped_on_device(shaped_matrix *a);

// With Netlib's routine for A, on the host's values, for one item: y = alpha A x + beta y; x = A x.
void netlib_product(const shaped_matrix *a, int item, double complex alpha, const double complex *x,
                    int incx, double complex beta, double complex *y, int incy);
void netlib_triangular_product(const shaped_matrix *a, double complex *x, int incx);

// In words, valid until the next use.
const char *name_of_shape(const shaped_form *shape);

// A shape with a random triangle, diagonal, layout, operation, offset and padding, that is
// rows x cols once its operation is applied. A band has `width` diagonals beside the main one.
shaped_form random_shape(structure structure, storage storage, int rows, int cols, int width);

typedef struct spaced_vector {
  array array; // ends with the last element
  int length, offset, increment, batch_stride;
} spaced_vector;

// Its elements come from `value`, or are UNREAD if that is null; all else is `filler`.
spaced_vector new_spaced_vector(anyblas_type type, int length, int offset, int increment, int batch,
                                double complex (*value)(anyblas_type), double complex filler);
anyblas_vector spaced_on_device(spaced_vector *x);

static inline double complex *lowest_element(const spaced_vector *x, int item) {
  return x->array.values + x->offset + (int64_t)item * x->batch_stride;
}

// Every type, or by default those whose bits are set in `usual`.
#define FOR_TYPES(type, usual)                                                                     \
  for (anyblas_type type = ANYBLAS_F16; (type) <= ANYBLAS_C64; (type)++)                           \
    if (((usual) >> (type)&1 || testing_all()) && device_has_type(type))
enum { F16 = 2, BF16 = 4, F32 = 8, F64 = 16, C32 = 32, C64 = 64, EVERY_TYPE = 126 };
