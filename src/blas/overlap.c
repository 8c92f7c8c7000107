#include "blas/overlap.h"

#include <stdlib.h>

// A general operand as `count` runs of `length` neighbouring elements, `pitch` apart.
typedef struct lines {
  int64_t length, count, pitch;
} lines;

static lines lines_of(const view *v) {
  const int64_t down = saturated_abs(v->row_stride), across = saturated_abs(v->col_stride);
  if (v->cols == 1 && down == 0) return (lines){1, 1, 1};
  if (v->cols == 1) return down > 1 ? (lines){1, v->rows, down} : (lines){v->rows, 1, v->rows};
  if (v->rows == 1) return (lines){1, v->cols, across};
  return down == 1 ? (lines){v->rows, v->cols, across} : (lines){v->cols, v->rows, down};
}

// Whether two copies, `distance` elements apart, share an element.
static bool copies_overlap(const view *v, int64_t distance) {
  const lines l = lines_of(v);
  const int64_t apart = saturated_abs(distance) / l.pitch, rest = saturated_abs(distance) % l.pitch;
  return (apart < l.count && rest < l.length) || (apart < l.count - 1 && l.pitch - rest < l.length);
}

// Items may interleave, so compare every distance between items with every distance between
// lines, walking whichever are fewer.
bool ab_strided_items_overlap(const view *v, int64_t batch) {
  const lines l = lines_of(v);
  const int64_t stride = saturated_abs(v->batch_stride), span = (l.count - 1) * l.pitch + l.length;
  if (stride >= span) return false;
  if (stride < l.length) return true;
  if (saturated_multiply(l.length * l.count, batch) > (batch - 1) * stride + span) return true;
  if (batch <= l.count) {
    for (int64_t apart = 1; apart < batch; apart++)
      if (copies_overlap(v, apart * stride)) return true;
    return false;
  }
  const view line_of_each_item = ab_dense_view(v->type, l.length, batch, stride);
  for (int64_t apart = 1; apart < l.count; apart++)
    if (copies_overlap(&line_of_each_item, apart * l.pitch)) return true;
  return false;
}

// ---- Items at any offsets
//
// Cut memory into lines of the items' pitch. An item is then a rectangle, or two if it wraps, and
// all are equally tall. Group them into bands of that height, by their first lines: those of one
// band must lie side by side, and can meet no others but those of the bands next to it.

typedef struct rectangle {
  int64_t band, line, begin, end, item;
} rectangle;

static int by_band_then_begin(const void *first, const void *second) {
  const rectangle *a = first, *b = second;
  if (a->band != b->band) return a->band < b->band ? -1 : 1;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

static bool meet(const rectangle *a, const rectangle *b, int64_t height, int64_t *pair) {
  pair[0] = a->item;
  pair[1] = b->item;
  return a->begin < b->end && b->begin < a->end && saturated_abs(a->line - b->line) < height;
}

static bool any_meet(const rectangle *all, const rectangle *end, int64_t height, int64_t *pair) {
  const rectangle *above = all; // the first in the band above that is not wholly to the left
  for (const rectangle *r = all; r < end; r++) {
    if (r > all && meet(r - 1, r, height, pair)) return true;
    while (above->band < r->band - 1 || (above->band < r->band && above->end <= r->begin)) above++;
    for (const rectangle *a = above; a->band < r->band && a->begin < r->end; a++)
      if (meet(a, r, height, pair)) return true;
  }
  return false;
}

overlap ab_find_overlap(const view *v, const int64_t *offsets, int64_t count, int64_t *pair) {
  const lines l = lines_of(v);
  const int64_t span = (l.count - 1) * l.pitch + l.length;
  int64_t lowest = offsets[0];
  bool one_after_another = true;
  for (int64_t i = 1; i < count; i++) {
    one_after_another &= offsets[i] - offsets[i - 1] >= span;
    lowest = min64(lowest, offsets[i]);
  }
  if (one_after_another) return OVERLAP_NONE;

  rectangle *all = calloc((size_t)count, 2 * sizeof *all), *end = all;
  if (!all) return OVERLAP_UNKNOWN;
  for (int64_t i = 0; i < count; i++) {
    const int64_t line = (offsets[i] - lowest) / l.pitch, begin = (offsets[i] - lowest) % l.pitch;
    const int64_t wrapped = begin + l.length - l.pitch;
    *end++ = (rectangle){line / l.count, line, begin, min64(begin + l.length, l.pitch), i};
    if (wrapped > 0) *end++ = (rectangle){(line + 1) / l.count, line + 1, 0, wrapped, i};
  }
  qsort(all, (size_t)(end - all), sizeof *all, by_band_then_begin);
  const bool found = any_meet(all, end, l.count, pair);
  free(all);
  return found ? OVERLAP_FOUND : OVERLAP_NONE;
}
