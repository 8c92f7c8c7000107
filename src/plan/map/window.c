// Unfolding, folding and convolution: kernels/map/unfold.cl, fold.cl and convolve.cl.
#include "plan/gemm/launch.h"
#include "plan/map/launch.h"

#define WINDOW_FILES "map/params.h", "map/window.cl"

enum { GROUP, RUN };
enum { TAPS_A_GROUP = 8 };

static axis_params axis_of(step_draft *s, const window *w, const axis *a) {
  ab_note_index(s, window_places(w));
  ab_note_index(s, a->size + saturated_abs(a->origin) + (a->places + 16) * a->stride +
                       a->taps * saturated_abs(a->dilation));
  return (axis_params){a->size, a->taps, a->places, a->origin, a->stride, a->dilation};
}

static bool suggest_groups(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  const bool is_cpu = p->setting.device->is_cpu;
  values[GROUP] = is_cpu || rank > 0 ? 1 : 128;
  values[RUN] = is_cpu && rank == 0 ? 1024 : 1;
  return rank < 2;
}

static const char *plan_fold(planner *p, const unfold_problem *u, const int v[]) {
  static const kernel_files files = {"fold", {WINDOW_FILES, "map/fold.cl"}};
  step_draft *s =
      ab_begin_step(p, &files, ceil_div(u->image.rows, (int64_t)v[GROUP] * v[RUN]), v[GROUP]);
  ab_define_parameters(s);
  ab_define_arithmetic(s, u->image.type);
  ab_define(s, "x_type", u->image.type);
  const window *w = &u->window;
  s->cycles = cycles_to_gather((double)u->image.rows * (double)(w->y.taps * w->x.taps));
  const unfold_params params = {.image = ab_output(s, "image", &u->image),
                                .columns = ab_input(s, "columns", &u->columns),
                                .y = axis_of(s, w, &w->y),
                                .x = axis_of(s, w, &w->x),
                                .pixels = u->image.rows};
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan_unfold(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"unfold", {WINDOW_FILES, "lib/lanes.cl", "map/unfold.cl"}};
  const unfold_problem *u = &whole->unfold;
  if (u->folds) return plan_fold(p, u, v);
  const anyblas_type word = ab_word_type(type_size(u->image.type));
  const int64_t down = ceil_div(u->columns.rows, (int64_t)v[GROUP] * v[RUN]);
  const int64_t across = ceil_div(u->columns.cols, TAPS_A_GROUP);

  step_draft *s = ab_begin_step(p, &files, down * across * u->batch, v[GROUP]);
  ab_define_parameters(s);
  ab_define_arithmetic(s, word);
  ab_define(s, "x_type", word);
  // The rows of images are often short.
  ab_define(s, "lanes", 8);
  const window *w = &u->window;
  s->cycles = cycles_to_stream(word, 2 * (double)(u->columns.rows * u->columns.cols * u->batch));
  const unfold_params params = {.image = ab_input(s, "image", &u->image),
                                .columns = ab_output(s, "columns", &u->columns),
                                .y = axis_of(s, w, &w->y),
                                .x = axis_of(s, w, &w->x),
                                .first_place = u->first_place,
                                .places = u->columns.rows,
                                .taps = u->columns.cols,
                                .groups_down = down,
                                .groups_across = across};
  ab_note_index(s, saturated_multiply(u->columns.cols + TAPS_A_GROUP, u->columns.col_stride));
  return ab_end_step(p, s, &params, sizeof params);
}

static const solver unfold_direct = {
    .name = "unfold_direct",
    .parameters = {{"group", 1, 1024, POWER_OF_TWO}, {"run", 1, 4096, POWER_OF_TWO}},
    .suggest = suggest_groups,
    .plan = plan_unfold};

const family ab_unfold_family = {"unfold", {&unfold_direct}};

// ---- Convolution as GEMM, on one slab of columns after another

enum { SLAB_KIB };
enum { PLACE_GRAIN = 64, MOST_SLABS = 4096 };

static bool suggest_slab(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[SLAB_KIB] = p->setting.device->is_cpu ? 8 << 10 : 64 << 10;
  return rank == 0;
}

static const char *convolve_slab(planner *p, const convolution_problem *c, int64_t item,
                                 int64_t items, int64_t place, int64_t places) {
  const int64_t kept = p->scratch_in_use;
  view columns;
  TRY_PLAN(ab_take_scratch(p, c->images.type, places, c->filters.rows, items, &columns));
  TRY_PLAN(ab_plan(
      p, (problem){PROBLEM_UNFOLD, .unfold = {c->window, false, ab_from_item(c->images, item),
                                              columns, place, items}}));
  const view result = ab_slice(ab_from_item(c->result, item), place, 0, places, c->result.cols);
  const gemm_problem product = {ONE,
                                ZERO,
                                columns,
                                c->filters,
                                result,
                                items,
                                .fusion = ab_fusion_from(c->fusion, item, place, 0)};
  TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&product)));
  p->scratch_in_use = kept;
  return NULL;
}

static const char *plan_slabs(planner *p, const problem *whole, const int v[]) {
  const convolution_problem *c = &whole->convolution;
  const int64_t places = c->result.rows, taps = c->filters.rows;
  // GEMM may need scratch of its own.
  const int64_t grain_bytes =
      ab_scratch_needed(c->images.type, min64(places, PLACE_GRAIN), taps, 1);
  const int64_t least = ab_scratch_needed(c->images.type, places, taps, c->batch) / MOST_SLABS;
  const int64_t wanted = max64(v[SLAB_KIB] * (int64_t)1024, max64(least, grain_bytes));
  const int64_t room = min64(wanted, ab_scratch_left(p) / 2);
  if (room < grain_bytes) return "it needs more scratch than the limit allows";

  // Slabs of even size: whole images if they fit, or else parts of one.
  const int64_t fitting = room / ab_scratch_needed(c->images.type, places, taps, 1);
  const int64_t items = ceil_div(c->batch, ceil_div(c->batch, max64(fitting, 1)));
  const int64_t parts = fitting ? 1 : ceil_div(places, room / grain_bytes * PLACE_GRAIN);
  const int64_t part = round_up(ceil_div(places, parts), PLACE_GRAIN);
  for (int64_t item = 0; item < c->batch; item += items)
    for (int64_t place = 0; place < places; place += part)
      TRY_PLAN(convolve_slab(p, c, item, min64(items, c->batch - item), place,
                             min64(part, places - place)));
  return NULL;
}

static const solver convolution_gemm = {.name = "convolution_gemm",
                                        .parameters = {{"slab_kib", 1, 1 << 20, RUN_TIME}},
                                        .suggest = suggest_slab,
                                        .plan = plan_slabs};

static const char *plan_direct(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"convolve", {WINDOW_FILES, SUM_FILES, "map/convolve.cl"}};
  const convolution_problem *c = &whole->convolution;
  const int64_t count = c->result.rows * c->result.cols * c->batch;
  step_draft *s = ab_begin_step(p, &files, ceil_div(count, v[GROUP]), v[GROUP]);
  ab_define_product_types(s, c->images.type, c->filters.type, c->result.type);
  const window *w = &c->window;
  s->cycles = cycles_to_gather((double)count * (double)c->filters.rows);
  const convolve_params params = {.image = ab_input(s, "image", &c->images),
                                  .filters = ab_input(s, "filters", &c->filters),
                                  .result = ab_output_pointer(s, "result", pointer_to(&c->result)),
                                  .fusion = ab_fusion_params(s, &c->fusion),
                                  .y = axis_of(s, w, &w->y),
                                  .x = axis_of(s, w, &w->x),
                                  .channels = w->channels,
                                  .filter_count = c->result.cols,
                                  .elements = count};
  return ab_end_step(p, s, &params, sizeof params);
}

static bool suggest_direct(const planner *p, const problem *whole, int rank, int values[]) {
  (void)p, (void)whole;
  values[GROUP] = rank == 0 ? 64 : 1;
  return rank < 2;
}

static const solver convolution_direct = {.name = "convolution_direct",
                                          .parameters = {{"group", 1, 1024, POWER_OF_TWO}},
                                          .suggest = suggest_direct,
                                          .plan = plan_direct};

const family ab_convolution_family = {"convolution", {&convolution_gemm, &convolution_direct}};
