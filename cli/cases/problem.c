#include "cases/problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Sizes are worked out in double, which is exact up to here and cannot overflow beyond. */
#define MAX_ELEMENTS 0x1p48

static double window_stops(const struct blas_case *c, int64_t size) {
  double reach = (double)c->dilation * (double)(c->filter - 1) + 1;
  return floor(((double)(size + 2 * c->pad) - reach) / (double)c->stride) + 1;
}

static double extent_of(const struct blas_case *c, enum symbol extent) {
  double m = (double)c->m, n = (double)c->n, k = (double)c->k;
  double patch = k * (double)c->filter * (double)c->filter;
  double stops = window_stops(c, c->m) * window_stops(c, c->n);
  switch (extent) {
  case M: return m;
  case N: return n;
  case K: return k;
  case FIVE: return 5;
  case SIDE_ORDER: return c->right ? n : m;
  case OP_ROWS: return c->transposes[0] == 'n' ? m : n;
  case OP_COLS: return c->transposes[0] == 'n' ? n : m;
  case IMAGE_COUNT: return (double)c->images;
  case FILTER_COUNT: return (double)c->filters;
  case STOPS: return stops;
  case PATCH: return patch;
  case ALL_PIXELS: return (double)c->images * m * n * k;
  case ALL_PATCHES: return patch * stops;
  case ALL_WEIGHTS: return patch * (double)c->filters;
  case ALL_RESPONSES: return (double)c->images * (double)c->filters * stops;
  default: return 1;
  }
}

int64_t problem_extent(const struct problem *problem, enum symbol extent) {
  return (int64_t)extent_of(&problem->c, extent);
}

bool problem_is_possible(const struct blas_case *c, struct text *why) {
  const struct form *form = c->routine->form;
  if (routine_takes(c->routine, WINDOW) && fmin(window_stops(c, c->m), window_stops(c, c->n)) < 1)
    return REFUSE(why, "the filter is larger than the padded %" PRId64 "x%" PRId64 " image", c->m,
                  c->n);
  for (enum symbol name = A; name < OPERAND_END; name++) {
    double rows = extent_of(c, form->operands[name].rows);
    double cols = extent_of(c, form->operands[name].cols);
    double padding =
        is_matrix(name) ? (double)(c->ld_padding + c->own[name].ld_padding) * fmax(rows, cols) : 0;
    double item = rows * cols * (is_vector(name) ? fabs((double)case_increment(c, name)) : 1);
    if (name == A && c->routine->storage == BANDED)
      item = (double)(c->band + c->kl + c->ku + 1) * fmax(rows, cols);
    if ((item + padding) * fmax((double)c->batch, 1) > MAX_ELEMENTS)
      return REFUSE(why, "an operand of %s has over 2^48 elements", case_text(c).chars);
  }
  return true;
}

static anyblas_type operand_type(const struct blas_case *c, enum symbol name) {
  unsigned traits = c->routine->traits;
  anyblas_type arithmetic = types[c->type].arithmetic;
  /* A layer of 16-bit numbers has a bias like its output, and cuBLASLt takes no other. */
  if (is_fused(name) && name >= ROW_BIAS && is_16_bit(c->type) && is_16_bit(c->output_type))
    return c->output_type;
  if (is_fused(name)) return arithmetic;
  if (name == C || name == RESPONSES || (name == B && traits & CONVERTS)) return c->output_type;
  if (name == COSINE) return types[c->type].real;
  if (name != RESULT) return c->type;
  if (c->result_type) return c->result_type;
  if (traits & INDEX_RESULT) return ANYBLAS_U32;
  if (traits & DOUBLE_RESULT) return ANYBLAS_F64;
  return traits & REAL_RESULT ? types[arithmetic].real : arithmetic; /* f16 would overflow */
}

static char operand_transpose(const struct blas_case *c, enum symbol name) {
  if (name != A && name != B) return 'n';
  const char *letter = &c->transposes[name == B && !c->routine->form->shares_transpose];
  return *(*letter ? letter : "n");
}

static void limit_diagonals(struct operand *operand, const struct blas_case *c) {
  bool is_general = operand->structure == GENERAL;
  operand->kl = operand->rows - 1;
  operand->ku = operand->cols - 1;
  if (operand->storage == BANDED) {
    operand->kl = is_general ? c->kl : c->band;
    operand->ku = is_general ? c->ku : c->band;
  }
  if (!is_general) *(c->lower ? &operand->ku : &operand->kl) = 0;
}

static struct operand operand_of(const struct problem *problem, enum symbol name) {
  const struct blas_case *c = &problem->c;
  const struct form *form = c->routine->form;
  int64_t rows = problem_extent(problem, form->operands[name].rows);
  int64_t cols = problem_extent(problem, form->operands[name].cols);
  struct operand operand = {.access = form->operands[name].access,
                            .type = operand_type(c, name),
                            .transpose = operand_transpose(c, name),
                            .row_major = is_matrix(name) && c->row_major,
                            .offset = name == RESULT ? 0 : c->offset + c->own[name].offset,
                            .increment = is_vector(name) ? case_increment(c, name) : 1};
  if (operand.access == BETA_SCALED) operand.access = c->beta == 0 ? WRITTEN : UPDATED;
  operand.rows = operand.transpose == 'n' ? rows : cols;
  operand.cols = operand.transpose == 'n' ? cols : rows;
  if (name == form->structured) {
    operand.structure = c->routine->structure;
    operand.storage = c->routine->storage;
    operand.lower = c->lower;
    operand.unit = c->unit;
  }
  limit_diagonals(&operand, c);

  int64_t line_length = operand.row_major ? operand.cols : operand.rows;
  int64_t lines = operand.row_major ? operand.rows : operand.cols;
  if (operand.storage == BANDED) line_length = operand.kl + operand.ku + 1;
  operand.ld = line_length * llabs(operand.increment) +
               (is_matrix(name) ? c->ld_padding + c->own[name].ld_padding : 0);
  operand.batch_stride = operand.storage == PACKED ? rows * (rows + 1) / 2 : operand.ld * lines;
  operand.bytes = (size_t)(operand.offset + operand.batch_stride * problem->items) *
                  anyblas_type_size(operand.type);
  if (name == RESULT) operand.bytes = sizeof(number); /* CLBlast's real results are complex */
  return operand;
}

struct problem problem_of(const struct blas_case *c) {
  struct problem problem = {.c = *c,
                            .items = c->batch ? c->batch : 1,
                            .out_height = (int64_t)window_stops(c, c->m),
                            .out_width = (int64_t)window_stops(c, c->n)};
  for (enum symbol name = A; name < OPERAND_END; name++)
    if (c->routine->form->operands[name].access &&
        (!is_fused(name) || c->has_fused[name - ROW_SCALE]))
      problem.operands[name] = operand_of(&problem, name);
  return problem;
}

int64_t operand_address(const struct operand *operand, int64_t item, int64_t row, int64_t col) {
  /* A row-major matrix is the column-major storage of its transpose. */
  bool swapped = operand->row_major;
  int64_t i = swapped ? col : row, j = swapped ? row : col, n = operand->rows;
  int64_t base = operand->offset + item * operand->batch_stride;
  if (operand->storage == BANDED)
    return base + (swapped ? operand->kl : operand->ku) + i - j + j * operand->ld;
  if (operand->storage == PACKED)
    return base + i + (operand->lower != swapped ? j * (2 * n - j - 1) : j * (j + 1)) / 2;
  if (operand->increment < 0) i -= n - 1;
  return base + i * operand->increment + j * operand->ld;
}

/* The elements of a rows x cols matrix that lie more than `width` below the diagonal. */
static double elements_below(int64_t rows, int64_t cols, int64_t width) {
  double height = fmax((double)(rows - width - 1), 0), used = fmin(height, (double)cols);
  return used * (2 * height - used + 1) / 2;
}

double problem_work(const struct problem *problem) {
  const struct form *form = problem->c.routine->form;
  double bytes = 0, outputs = 0;
  FOR_EACH_OPERAND(name, problem) {
    const struct operand *operand = &problem->operands[name];
    double elements = (double)operand->rows * (double)operand->cols -
                      elements_below(operand->rows, operand->cols, operand->kl) -
                      elements_below(operand->cols, operand->rows, operand->ku);
    int passes = operand->access == READ || operand->access == WRITTEN ? 1 : 2;
    bytes += passes * elements * (double)anyblas_type_size(operand->type);
    if (operand->access != READ) outputs += elements;
  }
  double flops = outputs * form->flops * extent_of(&problem->c, form->depth) *
                 (is_complex(problem->c.type) ? 4 : 1);
  return (counts_flops(&problem->c) ? flops : bytes) * (double)problem->items;
}
