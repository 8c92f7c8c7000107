#include "plan/gemm/align.h"

enum { GROUP = 256, MOST_ITEMS_DOWN = 64, WORD_BYTES = 4 };

bool ab_can_align(const planner *p, const view *input) {
  return type_size(input->type) <= 2 && is_streamable(input) && !has_band(input) &&
         !is_listed(input) && input->row_stride == 1 && p->setting.device->max_group_size >= GROUP;
}

static align_input_params params_of(const alignment *input) {
  const view *from = &input->from, *copy = &input->copy;
  if (!from->type) return (align_input_params){.groups = 0};
  const int64_t words = ceil_div(copy->rows * type_size(from->type), WORD_BYTES);
  const int64_t items_down = min64(next_power_of_two(words), MOST_ITEMS_DOWN);
  const int64_t down = ceil_div(words, items_down),
                across = ceil_div(from->cols, GROUP / items_down * ALIGNED_COLUMNS);
  return (align_input_params){{from->offset, from->batch_stride},
                              {copy->offset, copy->batch_stride},
                              from->col_stride,
                              copy->col_stride,
                              from->rows,
                              copy->rows,
                              from->cols,
                              down * across * input->items,
                              down,
                              across,
                              log2_of(items_down)};
}

const char *ab_align_inputs(planner *p, const alignment *a, const alignment *b) {
  static const kernel_files files = {"gemm_align", {"gemm/params.h", "gemm/align.cl"}};
  if (!a->from.type && !b->from.type) return NULL;
  const anyblas_type type = a->from.type ? a->from.type : b->from.type;
  const align_params params = {params_of(a), params_of(b)};
  step_draft *s = ab_begin_step(p, &files, params.a.groups + params.b.groups, GROUP);
  ab_define_arithmetic(s, ANYBLAS_F32);
  ab_define(s, "element_bytes", type_size(type));
  ab_input_pointer(s, "a", pointer_to(&a->from));
  ab_input_pointer(s, "b", pointer_to(&b->from));
  ab_output_pointer(s, "copies", (device_pointer){.home = HOME_SCRATCH});
  s->reach = max64(s->step.groups, max64(max64(params.a.copy_rows, params.a.cols),
                                         max64(params.b.copy_rows, params.b.cols)));
  s->cycles = cycles_to_stream(ANYBLAS_F32, 2.0 * GROUP * ALIGNED_COLUMNS * (double)s->step.groups);
  return ab_end_step(p, s, &params, sizeof params);
}
