#include "plan/shape.h"

#include "base/error.h"
#include "plan/planner.h"

#include <inttypes.h>
#include <string.h>

// These names are in users' files, so they may be added to, but never changed.
static const char *const trait_names[] = {
    "symmetric", "triangular", "banded", "packed",   "half",  "in_place", "turned", "strided",
    "converted", "unaligned",  "listed", "portable", "split", "tf32",     "fused"};
enum {
  IS_SYMMETRIC = 1 << 0,
  IS_TRIANGULAR = 1 << 1,
  IS_BANDED = 1 << 2,
  IS_PACKED = 1 << 3,
  WRITES_HALF = 1 << 4,
  IS_IN_PLACE = 1 << 5,
  IS_TRANSPOSED = 1 << 6,
  IS_STRIDED = 1 << 7,
  IS_CONVERTED = 1 << 8,
  IS_UNALIGNED = 1 << 9,
  IS_LISTED = 1 << 10,
  IS_PORTABLE = 1 << 11,
  IS_SPLIT = 1 << 12,
  IS_TF32 = 1 << 13,
  IS_FUSED = 1 << 14
};

enum { MAX_FORMS = 16, FIRST_PACKED_FORM = 4 };
static const char *const one_matrix[MAX_FORMS] = {"n", "t"};
static const char *const two_matrices[MAX_FORMS] = {"nn", "nt", "tn", "tt"};
static const char *const gemm_forms[MAX_FORMS] = {
    "nn", "nt", "tn", "tt", [FIRST_PACKED_FORM] = "i8_words", "tf32_words", "split_words"};
static const char *const map_forms[MAX_FORMS] = {
    [MAP_AXPBY] = "axpby",   [MAP_HAD] = "had",   [MAP_RANK_1] = "rank_1",
    [MAP_RANK_2] = "rank_2", [MAP_ROT] = "rot",   [MAP_ROTM] = "rotm",
    [MAP_SWAP] = "swap",     [MAP_COPY] = "copy", [MAP_FILL] = "fill"};
static const char *const reduce_forms[MAX_FORMS] = {
    [REDUCE_DOT] = "dot",   [REDUCE_SUM] = "sum",     [REDUCE_ASUM] = "asum",
    [REDUCE_NRM2] = "nrm2", [REDUCE_IAMAX] = "iamax", [REDUCE_IAMIN] = "iamin",
    [REDUCE_IMAX] = "imax", [REDUCE_IMIN] = "imin"};

static const char *const unfold_forms[MAX_FORMS] = {"im2col", "col2im"};
static const char *const convolution_forms[MAX_FORMS] = {"convgemm"};

// ---- Operands

static bool is_transposed(const view *v) {
  if (v->packing) return v->packed_by_rows;
  return v->cols > 1 && saturated_abs(v->col_stride) == 1 && saturated_abs(v->row_stride) != 1;
}

static unsigned structure_of(const view *v) {
  if (!has_band(v)) return 0;
  const bool banded = v->below < SIZE_LIMIT && v->above < SIZE_LIMIT;
  const unsigned kind = is_mirrored(v) ? IS_SYMMETRIC : !v->below || !v->above ? IS_TRIANGULAR : 0;
  return kind | (banded ? IS_BANDED : 0) | (v->packing ? IS_PACKED : 0);
}

// Aligned lines start and end on multiples of 16 bytes.
static unsigned placement_of(const view *v) {
  if (v->packing || (v->below < SIZE_LIMIT && v->above < SIZE_LIMIT)) return 0;
  const bool transposed = is_transposed(v);
  if ((transposed ? v->col_stride : v->row_stride) != 1) return IS_STRIDED;
  const int64_t pitch = transposed ? v->row_stride : v->col_stride;
  const int64_t lines = v->cols == 1 ? 0 : pitch | (transposed ? v->cols : v->rows);
  return (v->offset | v->batch_stride | lines) * type_size(v->type) % 16 ? IS_UNALIGNED : 0;
}

static unsigned traits_of(const view *v) { return structure_of(v) | placement_of(v); }

// ---- Families

static shape map_shape(const problem *whole) {
  const map_problem *m = &whole->map;
  const view *y = &m->operands[0], *x = &m->operands[1];
  unsigned traits = placement_of(y) | (has_band(y) ? WRITES_HALF : 0) |
                    (y->packing ? IS_PACKED : 0) | (is_listed(y) ? IS_LISTED : 0);
  if (m->operation != MAP_FILL)
    traits |= traits_of(x) | (is_transposed(x) ? IS_TRANSPOSED : 0) |
              (x->type != y->type ? IS_CONVERTED : 0);
  return (shape){.type = y->type, {(int)m->operation, traits}, {y->rows, y->cols, m->batch, 1}};
}

static shape reduce_shape(const problem *whole) {
  const reduce_problem *r = &whole->reduce;
  unsigned traits = placement_of(&r->x) | (r->reduction == REDUCE_DOT ? placement_of(&r->y) : 0);
  if (r->sum_type != arithmetic_type(r->x.type)) traits |= IS_CONVERTED;
  return (shape){.type = r->x.type, {(int)r->reduction, traits}, {r->x.rows, 1, 1, 1}};
}

static shape gemv_shape(const problem *whole) {
  const gemv_problem *g = &whole->gemv;
  const unsigned traits = traits_of(&g->a) | placement_of(&g->x) | (g->in_place ? IS_IN_PLACE : 0);
  return (shape){.type = g->a.type,
                 {is_transposed(&g->a), traits},
                 {g->a.rows, row_width(&g->a), g->batch, 1}};
}

static shape trsv_shape(const problem *whole) {
  const view *a = &whole->trsv.a;
  const unsigned traits = traits_of(a) & ~(unsigned)IS_TRIANGULAR;
  return (shape){.type = a->type, {is_transposed(a), traits}, {a->rows, row_width(a), 1, 1}};
}

// Tuning files call a packed input f16, and count its k in pairs of bytes.
static shape gemm_shape(const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  const bool packed = is_packed_format(g->a.type);
  const anyblas_type type = packed ? ANYBLAS_F16 : gemm_input_type(g);
  const int form = packed ? FIRST_PACKED_FORM + (int)(g->a.type - PACKED_I8)
                          : 2 * is_transposed(&g->a) + is_transposed(&g->b);
  const int64_t k = packed ? g->a.cols * type_size(g->a.type) / 2 : g->a.cols;
  const unsigned traits =
      traits_of(&g->a) | traits_of(&g->b) | placement_of(&g->c) |
      (has_band(&g->c) ? WRITES_HALF : 0) | (g->c.type != type ? IS_CONVERTED : 0) |
      (is_listed(&g->a) ? IS_LISTED : 0) | (is_fused(&g->fusion) ? IS_FUSED : 0);
  return (shape){.type = type, {form, traits}, {g->c.rows, g->c.cols, k, g->batch}};
}

static shape triangular_shape(const problem *whole) {
  const triangular_problem *t = &whole->triangular;

  return (shape){
      .type = t->b.type,
      {2 * is_transposed(&t->a) + is_transposed(&t->b), placement_of(&t->a) | placement_of(&t->b)},
      {t->b.rows, t->b.cols, t->batch, 1}};
}

static unsigned traits_of_window(const window *w) {
  return w->x.stride > 1 || w->y.stride > 1 ? IS_STRIDED : 0;
}

static shape unfold_shape(const problem *whole) {
  const unfold_problem *u = &whole->unfold;
  return (shape){.type = u->image.type,
                 {u->folds, traits_of_window(&u->window)},
                 {u->columns.rows, u->columns.cols, u->batch, 1}};
}

static shape convolution_shape(const problem *whole) {
  const convolution_problem *c = &whole->convolution;
  const unsigned converted = c->result.type != c->images.type ? IS_CONVERTED : 0;
  return (shape){
      .type = c->images.type,
      {0, traits_of_window(&c->window) | converted | (is_fused(&c->fusion) ? IS_FUSED : 0)},
      {c->result.rows, c->result.cols, c->filters.rows, c->batch}};
}

static shape factorization_shape(const problem *whole) {
  const view *a = &whole->lapack.a;
  const int64_t first = whole->lapack.first;
  return (shape){.type = a->type,
                 {is_transposed(a), placement_of(a)},
                 {a->rows - first, a->cols - first, whole->lapack.batch, 1}};
}

// A family with no row here has nothing to tune, though its parts may.
static const struct {
  shape (*shape_of)(const problem *);
  int size_count;
  const char *const *forms;
} shapes[PROBLEM_KINDS] = {[PROBLEM_MAP] = {map_shape, 2, map_forms},
                           [PROBLEM_REDUCE] = {reduce_shape, 1, reduce_forms},
                           [PROBLEM_GEMV] = {gemv_shape, 2, one_matrix},
                           [PROBLEM_TRSV] = {trsv_shape, 2, one_matrix},
                           [PROBLEM_GEMM] = {gemm_shape, 3, gemm_forms},
                           [PROBLEM_UNFOLD] = {unfold_shape, 2, unfold_forms},
                           [PROBLEM_CONVOLUTION] = {convolution_shape, 3, convolution_forms},
                           [PROBLEM_TRMM] = {triangular_shape, 2, two_matrices},
                           [PROBLEM_TRSM] = {triangular_shape, 2, two_matrices},
                           [PROBLEM_GETRF] = {factorization_shape, 2, one_matrix},
                           [PROBLEM_POTRF] = {factorization_shape, 2, one_matrix},
                           [PROBLEM_GEQRF] = {factorization_shape, 2, one_matrix}};

bool ab_shape_of(const planner *p, const problem *whole, shape *to) {
  if (!shapes[whole->kind].shape_of) return false;
  *to = shapes[whole->kind].shape_of(whole);
  to->kind = whole->kind;
  // What wins without the vendor's paths must not displace them in other calls.
  if (p->setting.portable) to->variant.traits |= IS_PORTABLE;
  if (p->setting.math && is_number(to->type) && ab_exclusive_solver(p, whole))
    to->variant.traits |= p->setting.math == MATH_SPLIT ? IS_SPLIT : IS_TF32;
  return to->type < ANYBLAS_BYTES(0) && to->sizes[0] > 0 &&
         shapes[to->kind].forms[to->variant.form];
}

int ab_size_count(problem_kind kind) { return shapes[kind].size_count; }

// ---- In words

// Takes the name up to the next hyphen. Returns its index, or -1.
static int take_name(const char **at, const char *end, const char *const *names, int count) {
  const char *start = *at, *hyphen = memchr(start, '-', (size_t)(end - start));
  *at = hyphen ? hyphen : end;
  while (count-- > 0)
    if (names[count] && ab_equals_nocase(start, (size_t)(*at - start), names[count])) break;
  return count;
}

anyblas_status ab_parse_variant(problem_kind kind, const char *word, size_t length, variant *to) {
  *to = (variant){ANY_FORM, 0};
  if (ab_equals_nocase(word, length, "*")) return ANYBLAS_OK;
  const char *at = word, *end = word + length;
  int found = to->form = take_name(&at, end, shapes[kind].forms, MAX_FORMS);
  while (found >= 0 && at++ < end) {
    found = take_name(&at, end, trait_names, COUNT_OF(trait_names));
    if (found >= 0) to->traits |= 1u << found;
  }
  if (found >= 0) return ANYBLAS_OK;
  return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "records",
                 "\"%.*s\" is not a variant of %s, such as %s or *", (int)length, word,
                 ab_families[kind]->name, shapes[kind].forms[0]);
}

void ab_append_kind(text *to, const shape *s) {
  ab_append(to, "%s %s %s", ab_families[s->kind]->name, type_name(s->type),
            shapes[s->kind].forms[s->variant.form]);
  for (int i = 0; i < COUNT_OF(trait_names); i++)
    if (s->variant.traits >> i & 1) ab_append(to, "-%s", trait_names[i]);
}

void ab_append_shape(text *to, const shape *s) {
  ab_append_kind(to, s);
  for (int i = 0; i < written_size_count(s); i++)
    ab_append(to, "%c%" PRId64, i ? 'x' : ' ', s->sizes[i]);
}
