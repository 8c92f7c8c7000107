// What all GEMM mainloops share on the host: operand classes and the tile schedule.
#pragma once

#include "plan/planner.h"

#include "gemm/params.h"

// Every GEMM program is these files, then its mainloop's own.
#define GEMM_FILES                                                                                 \
  "gemm/params.h", SUM_FILES, "gemm/schedule.cl", "gemm/epilogue.cl", "gemm/residues.cl"
#define SUM_FILES "gemm/sums.cl", "gemm/fusion.cl", "gemm/groups.cl"
#define SLICE_FILES "atoms/arrival.cl", "gemm/slices.cl"
// What comes before a mainloop over the atom that these files make.
#define ATOM_FILES(...) GEMM_FILES, "atoms/atom.cl", __VA_ARGS__, "gemm/load.cl", "gemm/warp.cl"

enum { MOST_SLICES = 4096 };

extern const solver ab_gemm_words, ab_gemm_modular, ab_gemm_hopper, ab_gemm_mma,
    ab_gemm_mma_emulated, ab_gemm_staged, ab_gemm_staged_emulated, ab_gemm_tiled, ab_gemm_cpu,
    ab_gemm_cpu_small, ab_gemm_halved, ab_gemm_packed, ab_gemm_small, ab_gemm_small_mma,
    ab_gemm_small_emulated, ab_gemm_direct, ab_rank_2k_small, ab_rank_2k_small_mma,
    ab_rank_2k_direct;

// In multiply-adds.
static inline int64_t ab_gemm_work(const gemm_problem *g) {
  return saturated_multiply(g->c.rows * g->c.cols * g->batch, g->a.cols);
}

// What a matrix unit's mainloop moves: elements, or 16-bit words of a packed format.
static inline anyblas_type unit_load_type(const gemm_problem *g) {
  return is_packed_format(g->a.type) ? RAW16 : gemm_input_type(g);
}

// k, in elements of the type that a mainloop moves.
static inline int64_t loaded_depth(const gemm_problem *g, anyblas_type load_type) {
  return is_packed_format(g->a.type) ? g->a.cols * type_size(g->a.type) / type_size(load_type)
                                     : g->a.cols;
}

// Whether the fast mainloops can read this input where it lies.
static inline bool is_streamable(const view *v) {
  return is_plain(v) && (v->row_stride == 1 || v->col_stride == 1);
}

static inline bool are_streamable(const gemm_problem *g) {
  return is_streamable(&g->a) && is_streamable(&g->b);
}

// Whether a product would need wide indices even where only its lines are counted, or has complex
// numbers at odd addresses. So that no tile has variants for these, they are left to gemm_small.
bool ab_needs_general_kernel(const planner *p, const gemm_problem *g);

// `chunk` is the elements in the mainloop's widest load.
gemm_class ab_classify_gemm(const planner *p, const gemm_problem *g, int chunk);

// Whether A, or the transpose of B, can be loaded in aligned chunks of this many elements.
bool ab_loads_whole_chunks(const planner *p, const view *input, int chunk);

// Whether an input's contiguous lines start on 16-byte boundaries.
bool ab_input_starts_aligned(const planner *p, const view *v);

typedef struct tiling {
  int64_t tile_m, tile_n;
  int64_t slices;         // of k
  anyblas_type load_type; // needed only for packed inputs
  bool finds_lines;       // in 64 bits, so that index_t need hold only sizes and strides
} tiling;

int64_t ab_tile_count(const gemm_problem *g, tiling t);

// The tiles that meet C's triangle, in one column of tiles.
int64_t ab_tiles_in_column(const view *c, tiling t, int64_t across);

// Of each of that many slices of k, but perhaps the last.
int64_t ab_slice_depth(const gemm_problem *g, int64_t slices);

// Adds the defines that SUM_FILES take.
void ab_define_product_types(step_draft *s, anyblas_type a_type, anyblas_type b_type,
                             anyblas_type output_type);

// Binds what kernels/gemm/groups.cl takes.
groups_params ab_groups_params(step_draft *s, const gemm_problem *g);

bool ab_needs_extras(const gemm_problem *g);

// Whatever its alignment: see tile_use.
static inline bool ab_is_rare_class(const gemm_problem *g) {
  return ab_needs_extras(g) || (is_16_bit(g->a.type) && g->c.type != g->a.type);
}

// Whether gemm_packed should go first, though a matrix unit could read the inputs where they lie.
bool ab_prefers_realigned(const planner *p, const problem *whole);

// Gives the kernel the extras, if the product needs any. It comes before operands are bound.
void ab_note_extras(step_draft *s, const gemm_problem *g);

// Adds the defines and binds the operands that kernels/gemm/schedule.cl takes.
gemm_params ab_gemm_params(step_draft *s, const gemm_problem *g, const gemm_class *of, tiling t);

// Adds the defines of kernels/atoms/atom.cl, but for the depth.
void ab_define_atom(step_draft *s, int lanes, int m, int n);

// trmm by gemm_cpu's kernel, in one launch and in place.
extern const solver ab_trmm_tiles;

// Whether gemm_mma, or gemm_staged, is meant for inputs of this type.
bool ab_has_tensor_cores(const planner *p, anyblas_type type);
bool ab_has_staged_unit(const planner *p, anyblas_type type);

// Whether gemm_small, on ordinary cores or on a matrix unit, will take this product.
bool ab_is_small_gemm(const planner *p, const problem *whole);

// For the solvers that only tests ask for.
static inline bool is_never_suited(const planner *p, const problem *whole) {
  (void)p, (void)whole;
  return false;
}

// What gemm_words would make of this problem's inputs, were they plain; 0 if nothing.
anyblas_type ab_packed_format(const planner *p, const gemm_problem *g);

// Whether gemm_modular would take this problem, were its inputs plain.
bool ab_modular_pays(const planner *p, const gemm_problem *g);
bool ab_modular_pays_for(const planner *p, anyblas_type type, int64_t m, int64_t n, int64_t k);

// Why a mainloop that streams its inputs cannot take this problem; null if it can.
static inline const char *check_streamable(const gemm_problem *g) {
  return g->a.cols == 0      ? "there is no product"
         : are_streamable(g) ? NULL
                             : "an input must be packed first";
}
