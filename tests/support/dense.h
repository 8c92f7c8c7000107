// Plain matrices on the host, and Netlib's LAPACK as their oracle.
#pragma once

#include "level2.h"

enum { LAPACK_TYPES = F32 | F64 | C32 | C64 };
#define FOR_LAPACK_TYPES(type, usual) FOR_TYPES(type, usual) if (LAPACK_TYPES >> (type)&1)

// By columns, with no padding. They last until free_dense().
typedef struct dense {
  int rows, cols;
  double complex *values;
} dense;
#define AT(a, row, col) ((a).values[(row) + (int64_t)(col) * (a).rows])

dense new_dense(int rows, int cols); // of zeros
dense random_dense(anyblas_type type, int rows, int cols);
dense copy_of(dense a, operation op);
dense product_of(dense a, dense b);
double distance(dense a, dense b); // in Frobenius's norm
void round_dense(anyblas_type type, dense a);

// Each column has one element that far outweighs the rest, so rounding cannot change the pivots.
dense shuffled_dominant(anyblas_type type, int rows, int cols);
dense positive_definite(anyblas_type type, int order);

// Also frees all that placed() and integers() have made.
int free_dense(void **state);
#define DENSE_TEST(name) cmocka_unit_test_teardown(name, free_dense)

// Whether the device can run this solver of getrf on a matrix of `rows`.
bool can_factor(const char *solver, int rows);

// An operand in a guarded array. `uplo` is 'U' or 'L' if the other triangle is not to be touched.
test_matrix *placed(anyblas_type type, dense a, matrix_form form, char uplo);
void set_item(test_matrix *to, int item, dense a, char uplo);
dense read_back(test_matrix *a);
anyblas_matrix triangle_on_device(test_matrix *a, char uplo);

// Vectors are a row of a matrix, so that their increment is not 1.
test_matrix *integers(int length, int batch, const int *values);
void set_integers(test_matrix *to, int item, const int *values);
test_matrix *spaced_row(anyblas_type type, dense row);
anyblas_vector vector_on_device(test_matrix *x);

matrix_form random_form(bool row_major, int batch);

// What a well-conditioned result, of elements near 1, may be off by.
static inline double tolerance_of(anyblas_type type, int order) {
  return 8 * (order + 8) * epsilon_of(type);
}

// Netlib's, with the lengths of their characters at the end.
typedef double complex *numbers;
void zgetrf_(int *m, int *n, numbers a, int *lda, int *pivots, int *info);
void zgetrs_(const char *trans, int *n, int *nrhs, numbers a, int *lda, int *pivots, numbers b,
             int *ldb, int *info, size_t);
void zgetri_(int *n, numbers a, int *lda, int *pivots, numbers work, int *size, int *info);
void zpotrf_(char *uplo, int *n, numbers a, int *lda, int *info, size_t);
void zpotrs_(char *uplo, int *n, int *nrhs, numbers a, int *lda, numbers b, int *ldb, int *info,
             size_t);
void zpotri_(char *uplo, int *n, numbers a, int *lda, int *info, size_t);
void ztrtri_(char *uplo, const char *diag, int *n, numbers a, int *lda, int *info, size_t, size_t);
void zgeqrf_(int *m, int *n, numbers a, int *lda, numbers tau, numbers work, int *size, int *info);
void zungqr_(int *m, int *n, int *k, numbers a, int *lda, numbers tau, numbers work, int *size,
             int *info);
void zgels_(const char *trans, int *m, int *n, int *nrhs, numbers a, int *lda, numbers b, int *ldb,
            numbers work, int *size, int *info, size_t);
double zlange_(const char *norm, int *m, int *n, numbers a, int *lda, double *work, size_t);

// Solvers whose parts are small enough for small problems to have many.
#define SMALL_GETRF                                                                                \
  "getrf_blocked block=16; getrf_registers width=8 strip=4 group=64 team=64 parts=2"
#define SMALL_POTRF "potrf_registers width=8 strip=4 group=32 team=16 block=16 parts=2"
#define SMALL_GEQRF "geqrf_blocked block=16; geqrf_registers width=8 item_rows=8 group=32 parts=2"
#define SMALL_LASWP "laswp_traced group=16 tile=2 runs=2"
#define SMALL_GROUP "group=16 chunk=2 width=4 parts=2"
#define SMALL_PIPELINE(routine)                                                                    \
  routine "_blocked block=15; " routine "_pipeline group=16 item_rows=3 strip=2"
