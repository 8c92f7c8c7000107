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

// Calls the routine for A's structure and storage. For a triangle, y = A y, or y = A^-1 y.
anyblas_status call_product(shaped_matrix *a, double complex alpha, anyblas_vector x,
                            double complex beta, spaced_vector *y, const anyblas_call *call);
anyblas_status call_solve(shaped_matrix *a, spaced_vector *y, const anyblas_call *call);

// Solvers with parts small enough for small problems to have many. Each use of the same words
// saves a compilation.
#define SMALL_TEAMS "gemv_teams group=64 item_rows=4 depth=4"
#define SMALL_GEMV_CPU "gemv_cpu lanes=4 panel=3 stretch=32"
#define SMALL_SYMV_TILED "symv_tiled group=64 side=64 depth=2"
#define SMALL_SYMV_CPU "symv_cpu stretch=32"
#define SMALL_TRSV_GROUP "trsv_group group=32 side=16 step=4"
#define SMALL_TRSV_RELAY "trsv_relay group=32 side=16 step=8"
#define SMALL_TRSV_CPU "trsv_cpu lanes=4 panel=3 stretch=32"

// Every type, or by default those whose bits are set in `usual`.
#define FOR_TYPES(type, usual)                                                                     \
  for (anyblas_type type = ANYBLAS_F16; (type) <= ANYBLAS_C64; (type)++)                           \
    if (((usual) >> (type)&1 || testing_all()) && device_has_type(type))
enum { F16 = 2, BF16 = 4, F32 = 8, F64 = 16, C32 = 32, C64 = 64, EVERY_TYPE = 126 };
