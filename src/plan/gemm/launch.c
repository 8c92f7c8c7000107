#include "plan/gemm/launch.h"

enum { BAND_TILES = 8 };

// The input as a column-major matrix.
static view as_stored(const view *v) { return lies_by_columns(v) ? *v : ab_transposed(*v); }

bool ab_input_starts_aligned(const planner *p, const view *v) {
  const view stored = as_stored(v);
  return ab_columns_aligned(p, &stored, 16 / type_size(v->type));
}

static bool holds_whole_packets(const planner *p, const view *v, int length) {
  return ab_columns_aligned(p, v, length) && (v->rows & (length - 1)) == 0;
}

// A chunk may cross the edge of the side that is not k, if there is scratch beyond it.
bool ab_loads_whole_chunks(const planner *p, const view *input, int chunk) {
  if (input->home == HOME_SCRATCH && lies_by_columns(input))
    return ab_columns_aligned(p, input, chunk);
  const view stored = as_stored(input);
  return holds_whole_packets(p, &stored, chunk);
}

gemm_class ab_classify_gemm(const planner *p, const gemm_problem *g, int chunk) {
  const view b = ab_transposed(g->b);
  gemm_class of = {.a_type = g->a.type,
                   .b_type = g->b.type,
                   .output_type = g->c.type,

                   .a_along_k = !lies_by_columns(&g->a),
                   .b_along_k = lies_by_columns(&g->b)};
  // One alignment for both: each one is another compilation.
  of.inputs_aligned = is_packed_format(g->a.type) || (ab_loads_whole_chunks(p, &g->a, chunk) &&
                                                      ab_loads_whole_chunks(p, &b, chunk));
  return of;
}

int64_t ab_slice_depth(const gemm_problem *g, int64_t slices) {
  // The grain is counted in words, which hold up to four elements. A block holds up to 256.
  const int64_t grain = DEPTH_GRAIN * (g->a.type == PACKED_I8 || is_blocks(g->a.type) ? 4 : 1);
  return slices > 1 ? round_up(ceil_div(g->a.cols, slices), grain) : g->a.cols;
}

// As span_of_column() in kernels/gemm/schedule.cl.
int64_t ab_tiles_in_column(const view *c, tiling t, int64_t across) {
  const int64_t left = across * t.tile_n - c->shift, right = left + t.tile_n;
  const int64_t end = ceil_div(clamp64(right + c->below, 0, c->rows), t.tile_m);
  return max64(end - max64(left - c->above, 0) / t.tile_m, 0);
}

typedef struct tile_grid {
  int64_t down, across;
} tile_grid;

// A triangle's grid is folded: see unfold_tile() there.
static tile_grid grid_of(const gemm_problem *g, tiling t) {
  const view *c = &g->c;
  // Each group's last tile may hold a single column.
  const int64_t spare_cols = min64(max64(g->groups.count, 1), c->cols) * (t.tile_n - 1);
  const tile_grid whole = {ceil_div(c->rows, t.tile_m), (c->cols + spare_cols) / t.tile_n};
  if (!has_band(c) || whole.across == 1) return whole;
  tile_grid folded = {1, ceil_div(whole.across, 2)};
  for (int64_t left = 0, right = whole.across - 1; left <= right; left++, right--)
    folded.down = max64(folded.down, ab_tiles_in_column(c, t, left) +
                                         (left < right ? ab_tiles_in_column(c, t, right) : 0));
  return folded;
}

int64_t ab_tile_count(const gemm_problem *g, tiling t) {
  const tile_grid grid = grid_of(g, t);
  return grid.down * grid.across * g->batch * t.slices;
}

void ab_define_product_types(step_draft *s, anyblas_type a_type, anyblas_type b_type,
                             anyblas_type output_type) {
  ab_define_arithmetic(s, a_type);
  ab_define(s, "a_type", a_type);
  ab_define(s, "b_type", b_type);
  ab_define(s, "output_type", output_type);
}

static int64_t reach_by_lines(const view *v) {
  return max64(v->rows + v->cols + saturated_abs(v->shift),
               max64(saturated_abs(v->row_stride), saturated_abs(v->col_stride)));
}

static int64_t gemm_reach_by_lines(const gemm_problem *g) {
  return max64(reach_by_lines(&g->c), max64(reach_by_lines(&g->a), reach_by_lines(&g->b)));
}

bool ab_needs_general_kernel(const planner *p, const gemm_problem *g) {
  const int64_t most_tiles = ceil_div(g->c.rows, 8) * ceil_div(g->c.cols, 8) * g->batch;
  return !is_packed_format(g->a.type) &&
         (max64(gemm_reach_by_lines(g), most_tiles) > NARROW_REACH ||
          (p->setting.wide_indices && !p->setting.device->large_buffer_option) ||
          (p->setting.unaligned_buffers && is_complex(g->a.type)));
}

bool ab_needs_extras(const gemm_problem *g) {
  if (g->c.type == RESIDUES) return false; // those always have a predicate, and nothing else
  return is_fused(&g->fusion) || g->predicate.type || g->alpha.on_device || g->beta.on_device ||
         is_listed(&g->a) || is_listed(&g->c) || is_grouped(g) ||
         (is_number(g->a.type) && g->a.type != g->b.type);
}

void ab_note_extras(step_draft *s, const gemm_problem *g) {
  if (ab_needs_extras(g)) ab_take_extras(s);
}

void ab_define_atom(step_draft *s, int lanes, int m, int n) {
  ab_define(s, "atom_lanes", lanes);
  ab_define(s, "atom_m", m);
  ab_define(s, "atom_n", n);
}

groups_params ab_groups_params(step_draft *s, const gemm_problem *g) {
  const column_groups *all = &g->groups;
  if (!is_grouped(g)) return (groups_params){.count = 0};
  ab_define(s, "grouped", 1);
  ab_note_index(s, max64(all->first + all->count, all->first_col + g->c.cols));
  return (groups_params){ab_input_pointer(s, "counts", all->counts), all->first, all->count,
                         all->first_col};
}

gemm_params ab_gemm_params(step_draft *s, const gemm_problem *g, const gemm_class *of, tiling t) {
  ab_define_product_types(s, of->a_type, of->b_type, of->output_type);
  ab_define(s, "a_along_k", of->a_along_k);
  ab_define(s, "b_along_k", of->b_along_k);
  ab_note_extras(s, g);

  view a = g->a, b = ab_transposed(g->b);
  int64_t slice_depth = ab_slice_depth(g, t.slices);
  if (is_packed_format(a.type)) {
    ab_define(s, "word_type", t.load_type);
    slice_depth = slice_depth * type_size(a.type) / type_size(t.load_type);
    a = ab_transposed(ab_columns_as(ab_transposed(a), t.load_type));
    b = ab_transposed(ab_columns_as(g->b, t.load_type));
  }
  const tile_grid grid = grid_of(g, t);
  const int64_t tiles = grid.down * grid.across * g->batch * t.slices;
  ab_note_index(s, tiles);
  s->cycles = cycles_to_multiply(a.type, (double)tiles * (double)(t.tile_m * t.tile_n) *
                                             (double)slice_depth);
  // Under a triangular B a sum's length goes with its column, so whole columns go in order.
  const bool is_narrow =
      grid.across <= (is_grouped(g) ? BAND_TILES * g->groups.count : BAND_TILES / 2);
  const int64_t band = has_band(&b) ? grid.down : is_narrow ? 1 : BAND_TILES;
  const gemm_params params = {.a = ab_input(s, "a", &a),
                              .b = ab_input(s, "b", &b),
                              .c = ab_output(s, "c", &g->c),
                              .scalars = ab_alpha_beta(s, g->alpha, g->beta, g->a.type),
                              .fusion = ab_fusion_params(s, &g->fusion),
                              .predicate = ab_predicate(s, g->predicate),
                              .column_groups = ab_groups_params(s, g),
                              .m = g->c.rows,
                              .n = g->c.cols,
                              .k = a.cols,
                              .slice_depth = slice_depth,
                              .slices = t.slices,
                              .tiles_down = grid.down,
                              .tiles_across = grid.across,
                              .band_tiles = min64(band, grid.down),
                              .tiles = tiles,
                              .groups = s->step.groups,
                              .batch = is_grouped(g) ? g->groups.count : g->batch};
  if (t.finds_lines) s->reach = max64(gemm_reach_by_lines(g) + g->groups.first_col, tiles);
  return params;
}
