// What all GEMM mainloops share on the host: operand classes, the tile schedule and split K.
#pragma once

#include "plan/planner.h"

// Every GEMM program is these files, then its mainloop's own.
#define GEMM_FILES SUM_FILES, "lib/item.cl", "gemm/schedule.cl", "gemm/epilogue.cl"
#define SUM_FILES "lib/number.cl", "lib/view.cl", "gemm/sums.cl", "gemm/fusion.cl"

enum { SLICE_GRAIN = 64, MOST_SLICES = 4096 };

extern const solver ab_gemm_words, ab_gemm_hopper, ab_gemm_mma, ab_gemm_mma_emulated, ab_gemm_tiled,
    ab_gemm_cpu, ab_gemm_packed, ab_gemm_direct;

// In multiply-adds.
static inline int64_t ab_gemm_work(const gemm_problem *g) {
  return saturated_multiply(g->c.rows * g->c.cols * g->batch, g->a.cols);
}

// Whether the fast mainloops can read this input where it lies.
static inline bool is_streamable(const view *v) {
  return is_plain(v) && (v->row_stride == 1 || v->col_stride == 1);
}

static inline bool are_streamable(const gemm_problem *g) {
  return is_streamable(&g->a) && is_streamable(&g->b);
}

// Whether gemm_tiled, reading inputs of any structure, is done before a copy of them could be used.
static inline bool is_too_small_to_pack(const gemm_problem *g) {
  const int64_t most_depth = 1024 / type_size(arithmetic_type(g->a.type));
  return g->a.cols > 0 && g->a.cols <= most_depth && ab_gemm_work(g) <= most_depth << 16;
}

// `chunk` is the elements in the mainloop's widest load.
gemm_class ab_classify_gemm(const planner *p, const gemm_problem *g, int chunk);

// Whether A, or the transpose of B, can be loaded in aligned chunks of this many elements.
bool ab_loads_whole_chunks(const planner *p, const view *input, int chunk);

// Whether an input's contiguous lines start on 16-byte boundaries.
bool ab_input_starts_aligned(const planner *p, const view *v);

typedef struct tiling {
  int64_t tile_m, tile_n;
  int64_t slices; // of k
} tiling;

int64_t ab_tile_count(const gemm_problem *g, tiling t);

// Adds the defines that SUM_FILES take.
void ab_define_product_types(step *s, anyblas_type input_type, anyblas_type output_type);

// Adds the defines and the arguments that kernels/gemm/schedule.cl takes.
void ab_pass_gemm(step *s, const gemm_problem *g, const gemm_class *of, tiling t);

// Finishes g, whose product is the sum of `count` slices for each item.
const char *ab_join_slices(planner *p, const gemm_problem *g, const view *slices, int64_t count);

// Adds one step that writes each slice's product to the next item of g->c.
typedef const char *gemm_mainloop(planner *p, const gemm_problem *g, const int values[],
                                  int64_t slices);

// Runs a mainloop on up to `slices` parts of k side by side, then adds up the parts.
const char *ab_plan_sliced(planner *p, const gemm_problem *g, const int values[], int64_t slices,
                           gemm_mainloop *mainloop);

bool ab_has_matrix_unit(const planner *p, anyblas_type type);

// What gemm_words would make of this problem's inputs, were they plain.
word_format ab_word_format(const planner *p, const gemm_problem *g);
