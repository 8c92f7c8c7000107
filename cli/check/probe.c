#include "check/probe.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct probe zero_probe(int64_t length) {
  return (struct probe){length,
                        .elements = allocate((size_t)length + 1, sizeof(struct probe_element))};
}

struct probe random_probe(int64_t length) {
  struct probe x = zero_probe(length);
  uint64_t state = 7;
  for (int64_t i = 0; i < length; i++)
    x.elements[i] = (struct probe_element){copysign(1, next_random(&state)), 1};
  return x;
}

struct probe probe_resized(struct probe x, int64_t length) {
  struct probe y = zero_probe(length);
  memcpy(y.elements, x.elements,
         (size_t)(length < x.length ? length : x.length) * sizeof *y.elements);
  y.is_reflected = x.is_reflected;
  free(x.elements);
  return y;
}

static const struct operand *operand_of(struct factor a) {
  return &a.data->problem->operands[a.name];
}

/* As number_load(), but inlined: a large matrix has billions of elements. */
static inline number load(anyblas_type type, const void *array, int64_t index) {
  return type == ANYBLAS_F32   ? ((const float *)array)[index]
         : type == ANYBLAS_F64 ? ((const double *)array)[index]
         : type == ANYBLAS_C32 ? ((const float complex *)array)[index]
                               : ((const double complex *)array)[index];
}

static inline void add_term(struct probe_element *sum, number a, struct probe_element x) {
  sum->value += cimag(a) == 0 ? creal(a) * x.value : a * x.value;
  sum->squares += square_of(a) * x.squares;
}

/* One column of a matrix in memory, or one row if it is row-major. */
struct line {
  int64_t start, first, end; /* its address, and the places in it that the part holds */
};

/* Of a triangle, it leaves out the diagonal. */
static struct line line_of(struct factor a, int64_t index) {
  const struct operand *o = operand_of(a);
  struct line line = {o->offset + a.item * o->batch_stride + index * o->ld, 0,
                      o->row_major ? a.cols : a.rows};
  bool is_lower = a.part == LOWER || a.part == UNIT_LOWER || a.part == HERMITIAN_LOWER;
  if (a.part != WHOLE && is_lower != o->row_major)
    line.first = index + 1;
  else if (a.part != WHOLE && index < line.end)
    line.end = index;
  return line;
}

/* Goes through the matrix in the order of memory. */
static void add_lines(struct factor a, const struct probe *x, struct probe *y) {
  const struct operand *o = operand_of(a);
  const void *array = a.data->buffers[a.name];
  for (int64_t index = 0; index < (o->row_major ? a.rows : a.cols); index++) {
    struct line line = line_of(a, index);
    struct probe_element sum = {0};
    for (int64_t at = line.first; at < line.end; at++) {
      number element = load(o->type, array, line.start + at);
      if (a.is_conjugated) element = conj(element);
      if (o->row_major == a.is_transposed)
        add_term(&y->elements[at], element, x->elements[index]);
      else
        add_term(&sum, element, x->elements[at]);
    }
    if (o->row_major != a.is_transposed) add_term(&y->elements[index], 1, sum);
  }
}

static number element_of(struct factor a, int64_t row, int64_t col) {
  const struct operand *o = operand_of(a);
  return load(o->type, a.data->buffers[a.name],
              o->offset + a.item * o->batch_stride +
                  (o->row_major ? row * o->ld + col : row + col * o->ld));
}

struct probe probe_times(struct factor a, struct probe x) {
  struct probe y = zero_probe(a.is_transposed ? a.cols : a.rows);
  add_lines(a, &x, &y);
  if (a.part == HERMITIAN_UPPER || a.part == HERMITIAN_LOWER) add_lines(adjoint_of(a), &x, &y);
  for (int64_t i = 0; a.part != WHOLE && i < a.rows && i < a.cols; i++) {
    number diagonal = a.part == UNIT_UPPER || a.part == UNIT_LOWER ? 1 : element_of(a, i, i);
    add_term(&y.elements[i], a.is_conjugated ? conj(diagonal) : diagonal, x.elements[i]);
  }
  y.is_reflected = x.is_reflected;
  free(x.elements);
  return y;
}

struct probe probe_swapped(const struct data *data, int64_t item, bool backwards, struct probe x) {
  int64_t count = data->problem->operands[PIVOTS].rows;
  for (int64_t step = 0; step < count; step++) {
    int64_t i = backwards ? count - 1 - step : step;
    int64_t other = (int64_t)creal(data_get(data, PIVOTS, item, i, 0)) - 1;
    struct probe_element held = x.elements[i];
    x.elements[i] = x.elements[other];
    x.elements[other] = held;
  }
  return x;
}

struct probe probe_reflected(struct factor v, struct probe x) {
  /* Q^T x and conj(Q) x are the conjugates of Q^H conj(x) and Q conj(x). */
  bool conjugates = v.is_conjugated != v.is_transposed;
  for (int64_t i = 0; conjugates && i < x.length; i++)
    x.elements[i].value = conj(x.elements[i].value);
  for (int64_t step = 0; step < v.cols; step++) {
    int64_t j = v.is_transposed ? step : v.cols - 1 - step;
    number tau = data_get(v.data, TAU, v.item, j, 0), weight = x.elements[j].value;
    for (int64_t i = j + 1; i < v.rows; i++)
      weight += conj(element_of(v, i, j)) * x.elements[i].value;
    weight *= v.is_transposed ? conj(tau) : tau;
    x.elements[j].value -= weight;
    for (int64_t i = j + 1; i < v.rows; i++) x.elements[i].value -= weight * element_of(v, i, j);
  }
  for (int64_t i = 0; conjugates && i < x.length; i++)
    x.elements[i].value = conj(x.elements[i].value);
  x.is_reflected = true;
  return x;
}

bool probes_agree(struct probe x, struct probe y, double relative_error, struct text *why) {
  bool by_norm = x.is_reflected || y.is_reflected, agree = true;
  double differences = 0, squares = 0;
  for (int64_t i = 0; i < x.length && agree; i++) {
    differences += square_of(x.elements[i].value - y.elements[i].value);
    squares += x.elements[i].squares + y.elements[i].squares;
    if (by_norm && i + 1 < x.length) continue;
    double error = sqrt(differences), allowed = relative_error * sqrt(squares);
    agree = error <= allowed && isfinite(allowed);
    if (!agree)
      *why = text_of("%s is %.3g, where rounding explains %.3g",
                     by_norm ? "the residual" : text_of("the residual in row %" PRId64, i).chars,
                     error, allowed);
    differences = squares = 0;
  }
  free(x.elements);
  free(y.elements);
  return agree;
}

double largest_square_below(struct factor a) {
  const struct operand *o = operand_of(a);
  double largest = 0;
  a.part = LOWER;
  for (int64_t index = 0; index < (o->row_major ? a.rows : a.cols); index++) {
    struct line line = line_of(a, index);
    for (int64_t at = line.first; at < line.end; at++) {
      double square = square_of(load(o->type, a.data->buffers[a.name], line.start + at));
      if (square > largest) largest = square;
    }
  }
  return largest;
}
