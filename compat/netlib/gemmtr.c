#include "netlib/gemmtr.h"

#include "netlib/host.h"
#include "netlib/route/traffic.h"

host_function host_gemm(anyblas_type type) {
  static const char names[][8] = {"sgemm_", "dgemm_", "cgemm_", "zgemm_"};
  return find_host_function(names[type - ANYBLAS_F32]);
}

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *,
                          const void *, const void *, const int *, const void *, const int *,
                          const void *, void *, const int *, size_t, size_t);

typedef union scalar {
  float floats[2];
  double doubles[2];
} scalar;

// A column-major call.
typedef struct product {
  fortran_gemm *gemm;
  char transposes[2];
  int k, lds[3];
  scalar alpha, beta;
  char *a, *b, *c;
  int64_t element_bytes;
  bool is_upper;
} product;

static void multiply_block(const product *p, int row, int col, int rows, int cols) {
  const int64_t size = p->element_bytes;
  p->gemm(&p->transposes[0], &p->transposes[1], &rows, &cols, &p->k, &p->alpha,
          p->a + size * row * (p->transposes[0] == 'N' ? 1 : p->lds[0]), &p->lds[0],
          p->b + size * col * (p->transposes[1] == 'N' ? p->lds[1] : 1), &p->lds[1], &p->beta,
          p->c + size * (row + (int64_t)col * p->lds[2]), &p->lds[2], 1, 1);
}

// A triangle is two triangles and a rectangle.
static void multiply_triangle(const product *p, int first, int order) {
  const int half = order / 2, second = first + half;
  if (order == 1) {
    multiply_block(p, first, first, 1, 1);
    return;
  }
  multiply_triangle(p, first, half);
  multiply_triangle(p, second, order - half);
  if (p->is_upper)
    multiply_block(p, first, second, half, order - half);
  else
    multiply_block(p, second, first, order - half, half);
}

static scalar scalar_of(anyblas_type type, anyblas_scalar x) {
  return is_single(type) ? (scalar){.floats = {(float)x.re, (float)x.im}}
                         : (scalar){.doubles = {x.re, x.im}};
}

// A row-major product is the column-major one of the same factors in the other order.
void gemmtr_by_host_gemm(const arguments *a) {
  const int left = is_row_major(a), right = !left;
  const product p = {
      (fortran_gemm *)host_gemm(a->type),
      {"NTC"[a->options[OPTION_TRANS_A + left] - NO_TRANSPOSE],
       "NTC"[a->options[OPTION_TRANS_A + right] - NO_TRANSPOSE]},
      (int)a->sizes[SIZE_K],
      {(int)a->operands[left].step, (int)a->operands[right].step, (int)a->operands[2].step},
      scalar_of(a->type, a->alpha),
      scalar_of(a->type, a->beta),
      a->operands[left].memory,
      a->operands[right].memory,
      a->operands[2].memory,
      element_bytes(a, 2),
      (a->options[OPTION_UPLO] == UPPER) != is_row_major(a)};
  multiply_triangle(&p, 0, (int)a->sizes[SIZE_N]);
}
