// An item is a list of segments of neighbouring bytes, one for each column, in rising order. Two
// such lists are merged, and so are the two lists of items.
#include "blas/footprint.h"

#include <stdlib.h>

// Some milliseconds' worth. Only batches whose items interleave can take more than they have
// columns.
enum { MOST_STEPS = 1 << 20 };

typedef struct span {
  int64_t begin, end;
} span;

typedef struct item_start {
  int64_t byte, item;
} item_start;

typedef struct operand {
  view v;                    // with contiguous, rising columns; its offset is in `origin`
  bool transposed, reversed; // to make it so
  int64_t size, origin, items;
  span hull;          // of an item, from its start
  item_start *listed; // in rising order
} operand;

static span segment(const operand *o, int64_t col) {
  const view *v = &o->v;
  const bool skips_diagonal = v->diagonal == DIAGONAL_UNIT;
  const int64_t top = max64(col - v->shift - v->above + (skips_diagonal && !v->above), 0);
  const int64_t end = min64(col - v->shift + v->below + !(skips_diagonal && !v->below), v->rows);
  const int64_t start = col * v->col_stride + (v->packing ? v->packing * (col * (col + 1) / 2) : 0);
  return (span){(start + top) * o->size, (start + max64(top, end)) * o->size};
}

static operand operand_of(const footprint *f) {
  view v = f->view;
  if (!has_band(&v) && v.row_stride == 0) v.rows = 1;
  if (!has_band(&v) && v.col_stride == 0) v.cols = 1;
  operand o = {.size = type_size(v.type), .items = v.batch_stride ? f->batch : 1};
  o.reversed = (v.rows > 1 && v.row_stride < 0) || (!v.packing && v.cols > 1 && v.col_stride < 0);
  if (o.reversed) v = ab_reversed(v);
  o.transposed = has_band(&v) ? v.packed_by_rows
                 : v.rows > 1 ? v.row_stride != 1
                              : v.col_stride == 1;
  o.v = o.transposed ? ab_transposed(v) : v;
  o.v.cols = min64(o.v.cols, o.v.rows + o.v.shift + o.v.above);
  o.origin = f->origin + v.offset * o.size;
  o.hull = (span){segment(&o, 0).begin, segment(&o, o.v.cols - 1).end};
  return o;
}

static int by_byte(const void *first, const void *second) {
  const item_start *a = first, *b = second;
  return (a->byte > b->byte) - (a->byte < b->byte);
}

static bool sort_items(operand *o, const cl_long *table) {
  if (!is_listed(&o->v)) return true;
  o->listed = malloc((size_t)o->items * sizeof *o->listed);
  if (!o->listed) return false;
  for (int64_t i = 0; i < o->items; i++)
    o->listed[i] =
        (item_start){o->origin + table[o->v.table_entry + i * TABLE_ITEM_LONGS] * o->size, i};
  qsort(o->listed, (size_t)o->items, sizeof *o->listed, by_byte);
  return true;
}

// In rising order of address.
static item_start nth_item(const operand *o, int64_t n) {
  if (o->listed) return o->listed[n];
  const int64_t item = o->v.batch_stride < 0 ? o->items - 1 - n : n;
  return (item_start){o->origin + item * o->v.batch_stride * o->size, item};
}

static int64_t item_end(const operand *o, int64_t n) { return nth_item(o, n).byte + o->hull.end; }
static int64_t segment_end(const operand *o, int64_t col) { return segment(o, col).end; }

// The first index from `low` on whose end lies past `byte`; `count` if there is none.
static int64_t first_past(const operand *o, int64_t (*end_of)(const operand *, int64_t),
                          int64_t low, int64_t count, int64_t byte) {
  if (low < count && end_of(o, low) > byte) return low;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (end_of(o, middle) > byte)
      count = middle;
    else
      low = middle + 1;
  }
  return low;
}

// The place of a byte in a column of a plain operand, as one number in the view's own terms.
static int64_t place_of(const operand *o, int64_t col, int64_t byte) {
  const int64_t within = byte - segment(o, col).begin, row = within / o->size;
  const int64_t element = o->transposed ? row * o->v.cols + col : col * o->v.rows + row;
  return (o->reversed ? o->v.rows * o->v.cols - 1 - element : element) * o->size + within % o->size;
}

// b's item starts `apart` bytes after a's.
static bool items_share(const operand *a, const operand *b, int64_t apart, bool but_in_step,
                        int64_t *steps) {
  for (int64_t i = 0, j = 0; i < a->v.cols && j < b->v.cols && ++*steps < MOST_STEPS;) {
    const span x = segment(a, i), y = segment(b, j);
    const int64_t begin = max64(x.begin, y.begin + apart), last = min64(x.end, y.end + apart) - 1;
    if (begin <= last && !(but_in_step && place_of(a, i, begin) == place_of(b, j, begin - apart) &&
                           place_of(a, i, last) == place_of(b, j, last - apart)))
      return true;
    if (x.end <= y.end + apart)
      i = first_past(a, segment_end, i + 1, a->v.cols, y.begin + apart);
    else
      j = first_past(b, segment_end, j + 1, b->v.cols, x.begin - apart);
  }
  return false;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

// Every segment starts a multiple of this many bytes from the origin.
static int64_t period_of(const operand *o) {
  const int64_t across = o->v.cols > 1 ? o->v.col_stride : 0;
  return common_divisor(across, o->items > 1 ? saturated_abs(o->v.batch_stride) : 0) * o->size;
}

// As different rows of one matrix do, or the two parts of complex numbers. That spares the merge.
static bool interleave_evenly(const operand *a, const operand *b) {
  const int64_t period = common_divisor(period_of(a), period_of(b));
  if (!period || a->v.packing || b->v.packing || is_listed(&a->v) || is_listed(&b->v)) return false;
  const int64_t apart = ((b->origin - a->origin) % period + period) % period;
  return apart >= a->v.rows * a->size && period - apart >= b->v.rows * b->size;
}

static bool coincide(const operand *a, const operand *b) {
  const view *x = &a->v, *y = &b->v;
  return a->origin == b->origin && a->transposed == b->transposed && a->reversed == b->reversed &&
         (x->cols == 1 || x->col_stride == y->col_stride) && x->batch_stride == y->batch_stride &&
         !is_listed(x);
}

static bool batches_share(const operand *a, const operand *b, bool but_in_step) {
  // At equal strides, a's first and last items show every distance to an item of b.
  const bool evenly =
      !a->listed && !b->listed && a->v.batch_stride * a->size == b->v.batch_stride * b->size;
  int64_t steps = 0;
  for (int64_t i = 0, first = 0; i < a->items && ++steps < MOST_STEPS;
       i += evenly ? max64(a->items - 1, 1) : 1) {
    const item_start x = nth_item(a, i);
    first = first_past(b, item_end, first, b->items, x.byte + a->hull.begin);
    if (first == b->items) break;
    for (int64_t j = first; j < b->items && steps < MOST_STEPS; j++) {
      const item_start y = nth_item(b, j);
      if (y.byte + b->hull.begin >= x.byte + a->hull.end) break;
      if (items_share(a, b, y.byte - x.byte, but_in_step && x.item == y.item, &steps)) return true;
    }
  }
  return false;
}

bool ab_share_elements(const footprint *first, const footprint *second, bool but_in_step) {
  operand a = operand_of(first), b = operand_of(second);
  // An element that stands for several has no one place.
  but_in_step &= a.size == b.size && a.items == b.items &&
                 a.v.rows * a.v.cols == b.v.rows * b.v.cols && !has_band(&a.v) && !has_band(&b.v);
  if ((but_in_step && coincide(&a, &b)) || interleave_evenly(&a, &b)) return false;
  if (!is_listed(&a.v) && !is_listed(&b.v) &&
      nth_item(&b, 0).byte + b.hull.begin >= item_end(&a, a.items - 1))
    return false;
  const bool shared = sort_items(&a, first->table) && sort_items(&b, second->table) &&
                      batches_share(&a, &b, but_in_step);
  free(a.listed);
  free(b.listed);
  return shared;
}
