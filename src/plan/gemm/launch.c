#include "plan/gemm/launch.h"

enum { BAND_TILES = 8 };

// The input as a column-major matrix.
static view as_stored(const view *v) { return lies_by_columns(v) ? *v : ab_transposed(*v); }

bool ab_input_starts_aligned(const planner *p, const view *v) {
  const view stored = as_stored(v);
  return ab_columns_aligned(p, &stored, 16 / type_size(v->type));
}

static bool holds_whole_runs(const planner *p, const view *v, int length) {
  return ab_columns_aligned(p, v, length) && (v->rows & (length - 1)) == 0;
}

// A chunk may cross the edge of the side that is not k, if there is scratch beyond it.
bool ab_loads_whole_chunks(const planner *p, const view *input, int chunk) {
  if (input->home == HOME_SCRATCH && lies_by_columns(input))
    return ab_columns_aligned(p, input, chunk);
  const view stored = as_stored(input);
  return holds_whole_runs(p, &stored, chunk);
}

gemm_class ab_classify_gemm(const planner *p, const gemm_problem *g, int chunk) {
  const view b = ab_transposed(g->b);
  gemm_class of = {.input_type = g->a.type,
                   .output_type = g->c.type,
                   .words = g->words,
                   .a_along_k = !lies_by_columns(&g->a),
                   .b_along_k = lies_by_columns(&g->b)};
  // Three levels of alignment, not eight: each one is another compilation.
  of.inputs_aligned = ab_loads_whole_chunks(p, &g->a, chunk) && ab_loads_whole_chunks(p, &b, chunk);
  of.output_aligned =
      of.inputs_aligned && !has_band(&g->c) && holds_whole_runs(p, &g->c, longest_run(g->a.type));
  return of;
}

static int64_t slice_depth(int64_t k, int64_t slices) {
  return slices > 1 ? round_up(ceil_div(k, slices), SLICE_GRAIN) : k;
}

// As span_of_column() in kernels/gemm/schedule.cl.
static int64_t tiles_in_column(const view *c, tiling t, int64_t across) {
  const int64_t left = across * t.tile_n - c->shift, right = left + t.tile_n;
  const int64_t end = ceil_div(clamp64(right + c->below, 0, c->rows), t.tile_m);
  return max64(end - max64(left - c->above, 0) / t.tile_m, 0);
}

typedef struct tile_grid {
  int64_t down, across;
} tile_grid;

// A triangle's grid is folded: see unfold_tile() there.
static tile_grid grid_of(const view *c, tiling t) {
  const tile_grid whole = {ceil_div(c->rows, t.tile_m), ceil_div(c->cols, t.tile_n)};
  if (!has_band(c) || whole.across == 1) return whole;
  tile_grid folded = {1, ceil_div(whole.across, 2)};
  for (int64_t left = 0, right = whole.across - 1; left <= right; left++, right--)
    folded.down = max64(folded.down, tiles_in_column(c, t, left) +
                                         (left < right ? tiles_in_column(c, t, right) : 0));
  return folded;
}

int64_t ab_tile_count(const gemm_problem *g, tiling t) {
  const tile_grid grid = grid_of(&g->c, t);
  return grid.down * grid.across * g->batch * t.slices;
}

void ab_define_product_types(step *s, anyblas_type input_type, anyblas_type output_type) {
  ab_define(s, "number_type", arithmetic_type(input_type));
  ab_define(s, "input_type", input_type);
  ab_define(s, "output_type", output_type);
}

void ab_pass_gemm(step *s, const gemm_problem *g, const gemm_class *of, tiling t) {
  ab_define_product_types(s, of->input_type, of->output_type);
  if (g->words) ab_define(s, "words", g->words);
  ab_define(s, "a_along_k", of->a_along_k);
  ab_define(s, "b_along_k", of->b_along_k);
  ab_define(s, "output_aligned", of->output_aligned);

  const view b = ab_transposed(g->b);
  ab_pass_input(s, &g->a);
  ab_pass_input(s, &b);
  ab_pass_output(s, &g->c);
  ab_pass_number(s, g->alpha, g->a.type);
  ab_pass_number(s, g->beta, g->a.type);

  const int64_t m = g->c.rows, n = g->c.cols, k = g->a.cols;
  const tile_grid grid = grid_of(&g->c, t);
  const int64_t down = grid.down, across = grid.across;
  // Under a triangular B a sum's length goes with its column, so whole columns go in order.
  const int64_t band = has_band(&b) ? down : min64(down, across <= BAND_TILES / 2 ? 1 : BAND_TILES);
  ab_pass_long8(s, (int64_t[8]){m, n, k, slice_depth(k, t.slices), t.slices, down, across, band});
  if (g->has_table) ab_pass_table(s);
  ab_pass_fusion(s, &g->fusion);
  ab_pass_gate(s, &g->gate);
  ab_note_index(s, down * across * g->batch * t.slices);
}

const char *ab_join_slices(planner *p, const gemm_problem *g, const view *slices, int64_t count) {
  static const kernel_files files = {"gemm_join", {SUM_FILES, "gemm/join.cl"}};
  const device_facts *device = p->setting.device;
  const int group = device->max_group_size >= 256 ? 256 : 1;
  const bool few_elements = g->c.rows * g->c.cols * g->batch < 512L * device->compute_units;
  const int sharers = group > 1 && count >= 16 && few_elements && !device->is_cpu ? 8 : 1;
  const int64_t groups_an_item = ceil_div(g->c.rows * g->c.cols, group / sharers);

  step *s = ab_begin_step(p, &files, groups_an_item * g->batch, group);
  ab_define_product_types(s, slices->type, g->c.type);
  ab_define(s, "sharers", sharers);
  ab_pass_input(s, slices);
  ab_pass_output(s, &g->c);
  ab_pass_number(s, g->alpha, g->a.type);
  ab_pass_number(s, g->beta, g->a.type);
  ab_pass_long8(s, (int64_t[8]){g->c.rows, g->c.cols, count, groups_an_item});
  ab_pass_fusion(s, &g->fusion);
  ab_pass_gate(s, &g->gate);
  return ab_end_step(p, s);
}

const char *ab_plan_sliced(planner *p, const gemm_problem *g, const int values[], int64_t slices,
                           gemm_mainloop *mainloop) {
  if (!are_streamable(g)) return "an input must be packed first";
  const anyblas_type sum_type = gemm_sum_type(g);
  const int64_t k = g->a.cols;
  if (k == 0) return "there is no product";
  if (g->has_table) slices = 1;
  if (slices > 1) {
    const int64_t slice_bytes = ab_scratch_needed(sum_type, g->c.rows, g->c.cols, g->batch);
    slices = ceil_div(k, slice_depth(k, min64(slices, ab_scratch_left(p) / slice_bytes)));
  }
  if (slices == 1) return mainloop(p, g, values, 1);

  gemm_problem parts = *g;
  parts.alpha = ONE;
  parts.beta = ZERO;
  parts.fusion = (fusion){.activation = 0};
  TRY_PLAN(ab_take_scratch(p, sum_type, g->c.rows, g->c.cols, g->batch * slices, &parts.c));
  parts.c.below = g->c.below;
  parts.c.above = g->c.above;
  parts.c.shift = g->c.shift;
  TRY_PLAN(mainloop(p, &parts, values, slices));
  return ab_join_slices(p, g, &parts.c, slices);
}
