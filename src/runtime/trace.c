#include "runtime/trace.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "blas/items.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Of an offset, only what decides alignment is kept, or a loop over one array would fill the file.
enum { OFFSET_PERIOD = 16, MOST_LINES = 1 << 14 };
enum { STRUCTURED = SYMMETRIC | HERMITIAN | TRIANGULAR };

// ---- A call in words. The routine's form is told from the names of its operands.

static const given_operand *operand_named(const request *r, const char *name) {
  for (int i = 0; i < r->given_count; i++)
    if (strcmp(r->given[i].name, name) == 0) return &r->given[i];
  return NULL;
}

static bool is_transposed(const given_operand *o) { return o->flags & ANYBLAS_TRANSPOSED; }
static bool is_row_major(const given_operand *o) { return o->flags & ANYBLAS_ROW_MAJOR; }
static bool runs_by_rows(const given_operand *o) { return is_transposed(o) != is_row_major(o); }
static int64_t rows_of(const given_operand *o) { return is_transposed(o) ? o->cols : o->rows; }
static int64_t cols_of(const given_operand *o) { return is_transposed(o) ? o->rows : o->cols; }

// A case has one layout: that of `last`, which it cannot transpose. Any other becomes a transpose.
typedef struct matrices {
  const given_operand *a, *b, *c, *last;
  bool row_major;
} matrices;

static bool takes_transpose(const matrices *m, const given_operand *o) {
  if (!o || o->use & (WRITTEN | SYMMETRIC | HERMITIAN)) return false;
  return o == m->a || !(m->a->use & STRUCTURED);
}

static bool is_turned(const matrices *m, const given_operand *o) {
  return runs_by_rows(o) != m->row_major;
}

static void append_sizes(text *to, const matrices *m) {
  const bool a_turned = takes_transpose(m, m->a) && is_turned(m, m->a);
  if (!m->b && !m->c && m->a->use & STRUCTURED)
    ab_append(to, " %" PRId64, m->a->rows);
  else if (m->a->use & STRUCTURED)
    ab_append(to, " %" PRId64 "x%" PRId64, rows_of(m->last), cols_of(m->last));
  else if (!m->c)
    ab_append(to, " %" PRId64 "x%" PRId64, a_turned ? cols_of(m->a) : rows_of(m->a),
              a_turned ? rows_of(m->a) : cols_of(m->a));
  else if (m->c->use & STRUCTURED)
    ab_append(to, " %" PRId64 "x%" PRId64, m->c->rows, cols_of(m->a));
  else
    ab_append(to, " %" PRId64 "x%" PRId64 "x%" PRId64, rows_of(m->c), cols_of(m->c), cols_of(m->a));
}

static void append_transposes(text *to, const request *r, const matrices *m) {
  const bool has_two = strncmp(r->routine, "gemm", 4) == 0;
  const bool is_adjoint = m->c && m->c->use & HERMITIAN;
  if (!takes_transpose(m, m->a) || !(is_turned(m, m->a) || (has_two && is_turned(m, m->b)))) return;
  ab_append(to, " %c", !is_turned(m, m->a) ? 'n' : is_adjoint ? 'c' : 't');
  if (has_two) ab_append(to, "%c", is_turned(m, m->b) ? 't' : 'n');
}

static void append_structure(text *to, const matrices *m, const given_operand *o) {
  const bool flipped = is_row_major(o) != m->row_major, lower = o->flags & ANYBLAS_LOWER;
  if (o->use & STRUCTURED && lower != flipped) ab_append(to, " lower");
  if (o->flags & ANYBLAS_UNIT_DIAGONAL) ab_append(to, " unit");
  if (o->use & BANDED && o->use & STRUCTURED)
    ab_append(to, " band=%" PRId64, lower ? o->kl : o->ku);
  else if (o->use & BANDED)
    ab_append(to, " kl=%" PRId64 " ku=%" PRId64, o->kl, o->ku);
}

static int64_t tightest_ld(const given_operand *o) {
  if (!(o->use & BANDED)) return is_row_major(o) ? o->cols : o->rows;
  return (o->flags & ANYBLAS_UPPER ? 0 : o->kl) + (o->flags & ANYBLAS_LOWER ? 0 : o->ku) + 1;
}

static void append_matrices(text *to, const request *r) {
  matrices m = {operand_named(r, "A"), operand_named(r, "B"), .c = operand_named(r, "C")};
  m.last = m.c ? m.c : m.b ? m.b : m.a;
  m.row_major = m.last->use & WRITTEN ? runs_by_rows(m.last) : is_row_major(m.last);
  if (m.last->type != m.a->type || m.last->type == ANYBLAS_I8)
    ab_append(to, " out=%s", type_name(m.last->type));
  append_sizes(to, &m);
  append_transposes(to, r, &m);
  if (r->is_right) ab_append(to, " right");
  if (m.row_major) ab_append(to, " row-major");
  append_structure(to, &m, m.c && m.c->use & STRUCTURED ? m.c : m.a);
}

static void append_window(text *to, const request *r) {
  const anyblas_window *w = r->window;
  ab_append(to, " %" PRId64 "x%" PRId64 "x%" PRId64 " filter=%" PRId64 " pad=%" PRId64, w->height,
            w->width, w->channels, w->filter_width, w->pad_x);
  if (w->stride_x > 1) ab_append(to, " stride=%" PRId64, w->stride_x);
  if (w->dilation_x > 1) ab_append(to, " dilation=%" PRId64, w->dilation_x);
  if (w->flags & ANYBLAS_FLIP_FILTER) ab_append(to, " flip");
  const given_operand *images = operand_named(r, "images"), *filters = operand_named(r, "filters");
  if (images && filters)
    ab_append(to, " images=%" PRId64 " filters=%" PRId64,
              images->rows / (w->height * w->width * w->channels),
              filters->rows / (w->filter_width * w->filter_width * w->channels));
}

static bool is_matrix(const given_operand *o) { return !o->name[1] && strchr("ABC", o->name[0]); }
static bool is_vector(const given_operand *o) { return !o->name[1] && strchr("xyz", o->name[0]); }

// The items of a case follow each other without gaps. An offset can misalign them as a gap does.
static int64_t misalignment_of(const request *r, const given_operand *o) {
  const uint64_t dense = (uint64_t)saturated_abs(o->step) *
                         (uint64_t)(is_vector(o) || is_row_major(o) ? o->rows : o->cols);
  const uint64_t gap = r->batch > 1 ? (uint64_t)o->batch_stride - dense : 0;
  const uint64_t stride = gap % OFFSET_PERIOD ? (uint64_t)o->batch_stride : 0;
  return (int64_t)(((uint64_t)o->offset | stride) % OFFSET_PERIOD);
}

static void append_placement(text *to, const request *r, const given_operand *o) {
  if (!is_matrix(o) && !is_vector(o)) return;
  const int letter = is_matrix(o) ? o->name[0] - 'A' + 'a' : o->name[0];
  if (is_matrix(o) && !(o->use & PACKED) && o->step > tightest_ld(o))
    ab_append(to, " ldpad_%c=%" PRId64, letter, o->step - tightest_ld(o));
  if (is_vector(o) && o->step != 1) ab_append(to, " inc_%c=%" PRId64, letter, o->step);
  if (misalignment_of(r, o)) ab_append(to, " offset_%c=%" PRId64, letter, misalignment_of(r, o));
}

// Only zero and one are special.
static const char *scalar_word(scalar s) { return is_zero(s) ? "0" : is_one(s) ? "1" : "0.5"; }

static bool is_routine(const request *r, const char *start) {
  return strncmp(r->routine, start, strlen(start)) == 0;
}

static void append_scalars(text *to, const request *r) {
  if (r->has_alpha && !is_one(r->alpha)) ab_append(to, " alpha=%s", scalar_word(r->alpha));
  if (r->has_beta && !is_routine(r, "axpy") && (!is_zero(r->beta) || is_routine(r, "axpby")))
    ab_append(to, " beta=%s", scalar_word(r->beta));
}

static void append_product_options(text *to, const problem *whole, bool is_turned,
                                   word_format math) {
  static const char *const vectors[] = {"row-scale", "col-scale", "row-bias", "col-bias"};
  static const char *const activations[] = {"", "relu", "gelu", "gelu-tanh"};
  if (whole->kind < PROBLEM_GEMM || whole->kind == PROBLEM_UNFOLD) return;
  if (math) ab_append(to, " math=%s", math == WORDS_SPLIT ? "split" : "tf32");
  if (whole->kind != PROBLEM_GEMM && whole->kind != PROBLEM_CONVOLUTION) return;
  const fusion *f = whole->kind == PROBLEM_GEMM ? &whole->gemm.fusion : &whole->convolution.fusion;
  for (int i = 0; i < FUSED_VECTORS; i++)
    if (f->vectors[i ^ is_turned].type) ab_append(to, " %s", vectors[i]);
  if (f->activation) ab_append(to, " act=%s", activations[f->activation]);
}

static bool has_square_window(const anyblas_window *w) {
  return w->filter_height == w->filter_width && w->pad_y == w->pad_x &&
         max64(w->stride_y, 1) == max64(w->stride_x, 1) &&
         max64(w->dilation_y, 1) == max64(w->dilation_x, 1);
}

// Whether the grammar of cases has words for the call.
static bool has_case(const request *r, const problem *whole) {
  if (whole->kind == PROBLEM_TRANSFER || is_routine(r, "fill_") ||
      !(is_number(r->given[0].type) ||
        (is_integer(r->given[0].type) && whole->kind != PROBLEM_MAP)))
    return false;
  for (const given_operand *o = r->given; o < r->given + r->given_count; o++)
    if (o->rows <= 0 || o->cols <= 0 || (is_vector(o) && o->step == 0)) return false;
  return !r->window || has_square_window(r->window);
}

static void append_case(text *to, const request *r, const problem *whole, const char *solver,
                        word_format math) {
  const char *name = is_routine(r, "copy_matrix") ? "omatcopy" : r->routine;
  const char *strided = strstr(name, "_strided_batched");
  ab_append(to, "%.*s %s", (int)(strided ? (size_t)(strided - name) : strlen(name)), name,
            type_name(r->given[0].type));
  const given_operand *x = operand_named(r, "x"), *result = operand_named(r, "result");
  if (r->window)
    append_window(to, r);
  else if (operand_named(r, "A"))
    append_matrices(to, r);
  else if (x)
    ab_append(to, " %" PRId64, x->rows);
  if (strstr(name, "_batched"))
    ab_append(to, " batch=%" PRId64,
              strided ? r->batch : whole->table.size / (int64_t)sizeof(batch_item));
  for (int i = 0; i < r->given_count; i++) append_placement(to, r, &r->given[i]);
  if (x && result && (is_16_bit(result->type) || result->type == ANYBLAS_U64))
    ab_append(to, " result=%s", type_name(result->type));
  append_scalars(to, r);
  const given_operand *c = operand_named(r, "C");
  append_product_options(to, whole, !c || runs_by_rows(c), math);
  if (r->window && result && (result->type != r->given[0].type || result->type == ANYBLAS_I8))
    ab_append(to, " out=%s", type_name(result->type));

  if (!solver || !*solver) return;
  ab_append(to, " solver=\"");
  for (; *solver; solver++) ab_append(to, "%c", *solver < ' ' ? ' ' : *solver);
  ab_append(to, "\"");
}

// ---- The file

static mutex guard = MUTEX_INIT;
static uint64_t written[2 * MOST_LINES]; // a hash table of the lines' hashes
static int written_count;

static anyblas_status write_once(const text *line) {
  const uint64_t hash = XXH3_64bits(line->chars, line->length) | 1;
  size_t slot = (hash >> 1) % COUNT_OF(written);
  while (written[slot] && written[slot] != hash) slot = (slot + 1) % COUNT_OF(written);
  if (written[slot] || written_count == MOST_LINES) return ANYBLAS_OK;

  // Appending keeps the lines of several processes whole.
  FILE *file = fopen(ab_settings()->trace_file, "a");
  bool is_written = file && fprintf(file, "%s\n", line->chars) > 0;
  is_written &= file && fclose(file) == 0;
  if (!is_written)
    return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "", "ANYBLAS_TRACE: cannot write %s: %s",
                   ab_settings()->trace_file, strerror(errno));
  written[slot] = hash;
  if (++written_count == MOST_LINES) ab_log("trace: it stops at %d lines", MOST_LINES);
  return ANYBLAS_OK;
}

anyblas_status ab_trace(const request *r, const problem *whole, const char *solver,
                        word_format math) {
  if (whole->kind == PROBLEM_NOTHING) return ANYBLAS_OK;
  text line = {0};
  if (has_case(r, whole))
    append_case(&line, r, whole, solver, math);
  else
    ab_append(&line, "# no case describes a call of %s", r->routine);
  mutex_lock(&guard);
  const anyblas_status status = line.out_of_memory ? ab_host_out_of_memory() : write_once(&line);
  mutex_unlock(&guard);
  free(line.chars);
  return status;
}
