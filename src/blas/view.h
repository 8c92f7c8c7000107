// One description for every operand, whatever its storage:
//
//   address(i, j) = offset + i row_stride + j col_stride + packing t (t + 1) / 2
//
// where t is j, or i if packed_by_rows. Row-major order, transposition and negative increments
// are all just values of these fields. A vector is a single column.
//
// In a view of a block type, the offset and the strides between lines and items count bytes. The
// stride along the blocks is 1.
#pragma once

#include "base/arithmetic.h"
#include "blas/type.h"
#include "lib/params.h"

// No size, stride or operand's end, in bytes, passes this. It keeps index arithmetic from overflow.
#define SIZE_LIMIT ((int64_t)1 << 48)

typedef enum home {
  HOME_CALLER,  // view.buffer
  HOME_SCRATCH, // the call's scratch block
  HOME_TABLE // the call's table, uploaded from the host: a batch's items, or an element to repeat
} home;

typedef struct view {
  const char *name; // of the caller's operand, for messages
  cl_mem buffer;
  home home;
  anyblas_type type;
  int64_t rows, cols;
  int64_t offset, row_stride, col_stride, batch_stride;
  // If not 0, the items are not evenly spaced: this is where the call's table lists the first one's
  // offset. The batch stride then only tells a power of two that divides them all.
  int64_t table_entry;
  // Element (i, j) is on diagonal d = i - j + shift, and is stored if -above <= d <= below.
  int64_t below, above, shift;
  outside_rule outside;
  diagonal_rule diagonal;
  int packing; // 0; 1 if each packed line is longer than the last; -1 if shorter
  bool packed_by_rows;
  bool conjugated;
  uint16_t unused; // in the place of padding, whose bytes would keep equal problems apart
} view;

// Where each item of a contiguous operand starts. There is none if its type is 0.
typedef struct device_pointer {
  cl_mem buffer;
  home home;
  anyblas_type type;
  int64_t offset, batch_stride;
} device_pointer;

static inline device_pointer pointer_to(const view *v) {
  return (device_pointer){v->buffer, v->home, v->type, v->offset, v->batch_stride};
}

// An element, divided by another if there is one.
typedef struct device_scalar {
  device_pointer numerator, denominator;
} device_scalar;

static inline bool is_listed(const view *v) { return v->table_entry != 0; }

static inline bool is_empty(const view *v) { return v->rows == 0 || v->cols == 0; }

static inline bool has_band(const view *v) {
  return v->below < SIZE_LIMIT || v->above < SIZE_LIMIT;
}

static inline bool is_lower(const view *triangle) { return triangle->above == 0; }
static inline bool is_mirrored(const view *v) { return v->outside >= OUTSIDE_MIRRORED; }

// A mirror image is found by exchanging row and column, which is wrong off the diagonal.
static inline bool is_whole_if_mirrored(const view *a) {
  return !is_mirrored(a) || (a->shift == 0 && a->rows == a->cols);
}

// Whether every element can be read at i row_stride + j col_stride.
static inline bool is_plain(const view *v) {
  return !v->packing && v->diagonal == DIAGONAL_STORED &&
         (!has_band(v) || v->outside == OUTSIDE_STORED_ZERO);
}

static inline bool has_stored_part(const view *v) {
  return v->shift - (v->cols - 1) <= v->below && v->shift + v->rows - 1 >= -v->above;
}

// The most elements that one row holds, its mirror image apart.
static inline int64_t row_width(const view *a) { return min64(a->cols, a->below + a->above + 1); }

// Which lines are contiguous. At most one of these holds.
static inline bool lies_by_columns(const view *v) {
  return v->row_stride == 1 &&
         (v->packing ? !v->packed_by_rows : v->col_stride != 1 || v->rows >= v->cols);
}

static inline bool lies_by_rows(const view *v) {
  return v->col_stride == 1 && (v->packing ? v->packed_by_rows : !lies_by_columns(v));
}

// A column-major view with no buffer yet.
view ab_dense_view(anyblas_type type, int64_t rows, int64_t cols, int64_t ld);

view ab_transposed(view v);
view ab_conjugated(view v);

// The rows from last to first, and the columns too. An upper triangle becomes a lower one.
view ab_reversed(view v);

// A part that misses the diagonal and the band's edges loses its structure, and so becomes plain.
view ab_slice(view v, int64_t row, int64_t col, int64_t rows, int64_t cols);

// A square on the diagonal. Unlike a slice, it keeps its band even if it is one element.
view ab_diagonal_block(view v, int64_t first, int64_t order);

// The same bytes of a plain, column-major view as elements of another type, which must divide them.
view ab_columns_as(view v, anyblas_type type);

// The batch from item `first` on.
view ab_from_item(view v, int64_t first);

// No address within one item, and no index, is further than this from the offset or from zero.
int64_t ab_reach(const view *v);
