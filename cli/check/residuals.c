#include "check/residuals.h"

#include "check/probe.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* One item of a call. */
struct item {
  const struct blas_case *c;
  const struct data *before, *after;
  int64_t index;
  double relative_error; /* that rounding explains */
  struct text *why;
};

static struct factor whole(const struct data *data, int64_t item, enum symbol name) {
  const struct operand *o = &data->problem->operands[name];
  return (struct factor){
      data, name, item, o->rows, o->cols, WHOLE, o->is_transposed, o->is_conjugated};
}

static struct factor before(const struct item *it, enum symbol name) {
  return whole(it->before, it->index, name);
}

static struct factor after(const struct item *it, enum symbol name) {
  return whole(it->after, it->index, name);
}

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

/* L of an LU, or the reflectors of a QR. */
static struct factor below_diagonal(struct factor a) {
  a.part = UNIT_LOWER, a.cols = smaller(a.rows, a.cols);
  return a;
}

/* U of an LU, or R of a QR. */
static struct factor upper_part(struct factor a) {
  a.part = UPPER, a.rows = smaller(a.rows, a.cols);
  return a;
}

static struct factor triangle(const struct item *it, struct factor a) {
  a.part = it->c->unit ? (it->c->lower ? UNIT_LOWER : UNIT_UPPER) : it->c->lower ? LOWER : UPPER;
  return a;
}

static struct factor hermitian(const struct item *it, struct factor a) {
  a.part = it->c->lower ? HERMITIAN_LOWER : HERMITIAN_UPPER;
  return a;
}

static struct probe probed(struct factor a) { return probe_times(a, random_probe(a.cols)); }

static bool agree(const struct item *it, struct probe x, struct probe y) {
  return probes_agree(x, y, it->relative_error, it->why);
}

/* ---- LU -------------------------------------------------------------------------------------- */

static struct probe lu_times(struct factor lu, struct probe x) {
  if (lu.is_transposed) {
    x = probe_times(below_diagonal(lu), probe_swapped(lu.data, lu.item, false, x));
    return probe_times(upper_part(lu), x);
  }
  x = probe_times(below_diagonal(lu), probe_times(upper_part(lu), x));
  return probe_swapped(lu.data, lu.item, true, x);
}

static bool residual_getrf(const struct item *it) {
  struct factor lu = after(it, A);
  for (int64_t i = 0; i < smaller(lu.rows, lu.cols); i++) {
    double pivot = creal(data_get(it->after, PIVOTS, it->index, i, 0));
    if (pivot <= (double)i || pivot > (double)lu.rows)
      return REFUSE(it->why, "pivot %" PRId64 " is %.0f", i + 1, pivot);
  }
  /* A complex pivot is the largest by |re| + |im|. */
  double largest = sqrt(largest_square_below(lu));
  if (largest > (is_complex(it->c->type) ? M_SQRT2 : 1) * (1 + it->relative_error))
    return REFUSE(it->why, "L holds an element of size %.9g, so a pivot was not the largest",
                  largest);
  return agree(it, probed(before(it, A)), lu_times(lu, random_probe(lu.cols)));
}

static bool lu_solves(const struct item *it, struct factor lu) {
  return agree(it, lu_times(lu, probed(after(it, B))), probed(before(it, B)));
}

static bool residual_getrs(const struct item *it) { return lu_solves(it, before(it, A)); }

static bool residual_gesv(const struct item *it) {
  return residual_getrf(it) && lu_solves(it, after(it, A));
}

static bool residual_getri(const struct item *it) {
  struct probe product = lu_times(before(it, A), random_probe(it->c->n));
  return agree(it, probe_times(after(it, A), product), random_probe(it->c->n));
}

static bool residual_laswp(const struct item *it) {
  struct probe swapped = probe_swapped(it->before, 0, it->c->backward, probed(before(it, A)));
  return probes_agree(swapped, probed(after(it, A)), 0, it->why);
}

/* ---- Cholesky, and triangles ----------------------------------------------------------------- */

static struct probe cholesky_times(const struct item *it, struct factor a, struct probe x) {
  struct factor l = it->c->lower ? triangle(it, a) : adjoint_of(triangle(it, a));
  return probe_times(l, probe_times(adjoint_of(l), x));
}

static bool residual_potrf(const struct item *it) {
  return agree(it, probed(hermitian(it, before(it, A))),
               cholesky_times(it, after(it, A), random_probe(it->c->n)));
}

static bool cholesky_solves(const struct item *it, struct factor a) {
  return agree(it, cholesky_times(it, a, probed(after(it, B))), probed(before(it, B)));
}

static bool residual_potrs(const struct item *it) { return cholesky_solves(it, before(it, A)); }

static bool residual_posv(const struct item *it) {
  return residual_potrf(it) && cholesky_solves(it, after(it, A));
}

static bool residual_potri(const struct item *it) {
  struct probe product = cholesky_times(it, before(it, A), random_probe(it->c->n));
  return agree(it, probe_times(hermitian(it, after(it, A)), product), random_probe(it->c->n));
}

static bool residual_trtri(const struct item *it) {
  struct probe product = probed(triangle(it, before(it, A)));
  return agree(it, probe_times(triangle(it, after(it, A)), product), random_probe(it->c->n));
}

/* ---- QR -------------------------------------------------------------------------------------- */

/* Its `squares` are the squared lengths of the reflectors. */
static struct probe reflector_lengths(struct factor a) {
  a.is_transposed = true;
  return probe_times(below_diagonal(a), random_probe(a.rows));
}

static bool residual_geqrf(const struct item *it) {
  struct factor qr = after(it, A);
  struct probe lengths = reflector_lengths(qr);
  int64_t j = 0;
  for (; j < lengths.length; j++) {
    number tau = data_get(it->after, TAU, 0, j, 0);
    if (fabs(square_of(tau) * lengths.elements[j].squares / 2 - creal(tau)) >
        2 * it->relative_error)
      break;
  }
  free(lengths.elements);
  if (j < lengths.length) return REFUSE(it->why, "reflector %" PRId64 " is not unitary", j);
  struct probe r = probe_resized(probed(upper_part(qr)), qr.rows);
  return agree(it, probed(before(it, A)), probe_reflected(below_diagonal(qr), r));
}

static bool residual_orgqr(const struct item *it) {
  struct factor v = before(it, A);
  v.cols = it->c->k;
  return agree(it, probed(after(it, A)),
               probe_reflected(v, probe_resized(random_probe(it->c->n), it->c->m)));
}

static bool residual_ormqr(const struct item *it) {
  struct factor v = before(it, A), c = before(it, C);
  return agree(it, probed(after(it, C)),
               it->c->right ? probe_times(c, probe_reflected(v, random_probe(c.cols)))
                            : probe_reflected(v, probed(c)));
}

/* A tall system is held to its normal equations. Of a wide one, any solution passes. */
static bool residual_gels(const struct item *it) {
  struct factor a = before(it, A), b = before(it, B), x = after(it, B);
  b.rows = a.is_transposed ? a.cols : a.rows, x.rows = a.is_transposed ? a.rows : a.cols;
  if (!x.rows || !b.rows) return true;
  struct probe left = probe_times(a, probed(x)), right = probed(b);
  left.is_reflected = true;
  if (b.rows <= x.rows) return agree(it, left, right);
  return agree(it, probe_times(adjoint_of(a), left), probe_times(adjoint_of(a), right));
}

/* ---- Norms ----------------------------------------------------------------------------------- */

static bool residual_lange(const struct item *it) {
  const struct blas_case *c = it->c;
  double *sums = allocate((size_t)(c->m + c->n + 1), sizeof *sums), norm = 0, squares = 0;
  for (int64_t j = 0; j < c->n; j++)
    for (int64_t i = 0; i < c->m; i++) {
      double square = square_of(data_get(it->before, A, 0, i, j));
      double *sum = &sums[c->norm == ANYBLAS_NORM_ONE ? j : i];
      *sum = sqrt(square) + (c->norm == ANYBLAS_NORM_MAX ? 0 : *sum);
      norm = fmax(norm, *sum);
      squares += square;
    }
  free(sums);
  if (c->norm == ANYBLAS_NORM_FROBENIUS) norm = sqrt(squares);
  double found = creal(data_get(it->after, RESULT, 0, 0, 0));
  return fabs(found - norm) <= it->relative_error * norm ||
         REFUSE(it->why, "the norm is %.17g, not %.17g", found, norm);
}

/* ---- By the table's names -------------------------------------------------------------------- */

bool check_residuals(const struct data *before, const struct data *after, struct text *why) {
#define FUNCTION_OF(name) [EQUATION_##name] = residual_##name
  static bool (*const residuals[])(const struct item *) = {FOR_EACH_RESIDUAL(FUNCTION_OF)};
  const struct blas_case *c = &before->problem->c;
  /* A reflector or a complex quotient takes a few roundings, however small the matrix. */
  double terms = fmax(ab_extent(c, MAX_MN), (double)c->k) + 4;
  struct item it = {c, before, after, 0, relative_error_of_sum(c, terms), why};
  for (; it.index < before->problem->items; it.index++) {
    double info =
        routine_takes(c->routine, INFO) ? creal(data_get(after, INFO, it.index, 0, 0)) : 0;
    if (info != 0) *why = text_of("info is %.0f", info);
    if (info == 0 && residuals[c->routine->equation](&it)) continue;
    if (c->batch) text_append(why, ", in item %" PRId64, it.index);
    return false;
  }
  return true;
}

/* ---- Inputs ---------------------------------------------------------------------------------- */

/* The eigenvalues of a random Hermitian matrix reach 1.7 times the root of its order. A larger
 * diagonal than need be would hide errors in the rest. */
static number diagonal_element(const struct blas_case *c, uint64_t *state) {
  double random = next_random(state);
  if (!(c->routine->traits & TAKES_FACTORS)) return (4 + random / 2) * sqrt((double)c->n);
  return c->routine->structured ? 1 + random / 8 : copysign(1, random) + random / 8 * (1 + I);
}

static void prepare_item(struct data *data, int64_t item, uint64_t *state) {
  const struct blas_case *c = &data->problem->c;
  const struct operand *operands = data->problem->operands, *a = &operands[A];
  if (c->routine->traits & TAKES_FACTORS || a->structure == HERMITIAN)
    for (int64_t i = 0; i < smaller(a->rows, a->cols); i++)
      data_set(data, A, item, i, i, diagonal_element(c, state));
  for (int64_t i = 0; operands[PIVOTS].access == READ && i < operands[PIVOTS].rows; i++)
    data_set(data, PIVOTS, item, i, 0,
             floor((double)(i + 1) + fabs(next_random(state)) * (double)(a->rows - i)));
  if (operands[TAU].access != READ) return;
  struct probe lengths = reflector_lengths(whole(data, item, A));
  for (int64_t j = 0; j < operands[TAU].rows; j++) {
    number phase = is_complex(c->type) ? cexp(I * next_random(state)) : 1;
    data_set(data, TAU, item, j, 0, (1 + phase) / lengths.elements[j].squares);
  }
  free(lengths.elements);
}

void prepare_factors(struct data *data) {
  uint64_t state = 2;
  for (int64_t item = 0; item < data->problem->items; item++) prepare_item(data, item, &state);
}
