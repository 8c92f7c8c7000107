#include "plan/map/launch.h"

// As in kernels/lib/number.cl.
enum { RAW8 = 11, RAW16 = 12 };

anyblas_type ab_word_type(int64_t size) {
  return size == 16  ? ANYBLAS_C64
         : size == 8 ? ANYBLAS_C32
         : size == 4 ? ANYBLAS_F32
                     : ANYBLAS_BYTES((uint32_t)size);
}

void ab_define_storage(step *s, const char *name, anyblas_type type) {
  ab_define(s, name, is_number(type) ? type : type_size(type) == 1 ? RAW8 : RAW16);
}

anyblas_type ab_carrier_type(anyblas_type type) {
  return is_number(type) ? arithmetic_type(type) : ANYBLAS_F32;
}

// An element of several words becomes a column of them.
static void cut_into_words(const planner *p, map_problem *m) {
  const anyblas_type type = m->operands[0].type;
  const int64_t size = type_size(type);
  int64_t word = min64(size & -size, p->setting.device->has_double ? 16 : 8);
  // Opaque elements in the caller's own memory may lie at any address.
  if (p->setting.unaligned_buffers && type >= ANYBLAS_BYTES(0) && m->operation == MAP_COPY)
    word = 1;
  const int64_t words = size / word;
  if (words > 1) m->batch = m->operands[0].cols;
  for (int i = 0; i < ab_map_operand_count(m->operation); i++) {
    view *v = &m->operands[i];
    v->type = ab_word_type(word);
    if (words == 1) continue;
    v->offset *= words;
    v->batch_stride = v->cols > 1 ? v->col_stride * words : 0;
    v->cols = v->rows;
    v->col_stride = v->rows > 1 ? v->row_stride * words : 0;
    v->rows = words;
    v->row_stride = 1;
  }
}

static bool is_rank_update(const map_problem *m) {
  return m->operation == MAP_RANK_1 || m->operation == MAP_RANK_2;
}

// Joins columns that follow on from each other, then makes a batch of columns into a matrix.
static void join_columns(map_problem *m) {
  const int count = ab_map_operand_count(m->operation);
  bool follow_on = true;
  for (const view *v = m->operands; v < m->operands + count; v++) {
    if (!is_plain(v) || has_band(v)) return;
    follow_on &= v->cols == 1 || v->col_stride == v->rows * v->row_stride;
  }
  if (!follow_on) return;
  for (view *v = m->operands; v < m->operands + count; v++) {
    v->rows *= v->cols;
    v->cols = m->batch;
    v->col_stride = v->batch_stride;
    v->batch_stride = 0;
  }
  const bool was_batch = m->batch > 1;
  m->batch = 1;
  if (was_batch) join_columns(m);
}

map_problem ab_simplest_map(const planner *p, const map_problem *given) {
  map_problem m = *given;
  if (m.operation >= MAP_SWAP) cut_into_words(p, &m);
  if (!is_rank_update(&m) && !m.has_table) join_columns(&m);
  return m;
}

static anyblas_type input_type(const map_problem *m) {
  return m->operands[m->operation != MAP_FILL].type;
}

anyblas_type ab_map_arithmetic(const map_problem *m) {
  return ab_carrier_type(is_double(input_type(m)) ? input_type(m) : m->operands[0].type);
}

bool ab_map_has_vector_types(const map_problem *m) {
  return !is_double(ab_map_arithmetic(m)) ||
         !(is_16_bit(m->operands[0].type) || is_16_bit(input_type(m)));
}

// The operands that are the same all the way down a column, as bits.
static int broadcast_operands(const map_problem *m) {
  return is_rank_update(m) ? 1 << 2 | 1 << 4 : 0;
}

static bool input_is_structured(const map_problem *m) {
  return m->operation == MAP_AXPBY && !is_plain(&m->operands[1]);
}

bool ab_map_is_contiguous(const planner *p, const map_problem *m, int64_t alignment) {
  for (int i = 0; i < ab_map_operand_count(m->operation); i++) {
    const view *v = &m->operands[i];
    if (broadcast_operands(m) >> i & 1) continue;
    if (alignment > 1 ? !ab_columns_aligned(p, v, alignment) : v->row_stride != 1) return false;
  }
  return !input_is_structured(m) && ab_map_has_vector_types(m);
}

bool ab_map_input_is_awkward(const map_problem *m) {
  const view *x = &m->operands[1];
  return input_is_structured(m) ||
         ((m->operation == MAP_AXPBY || m->operation == MAP_COPY) && x->col_stride != 0 &&
          saturated_abs(x->col_stride) < saturated_abs(x->row_stride));
}

step *ab_begin_map(planner *p, const kernel_files *files, const map_problem *m, patching patch,
                   int group_size) {
  static const char *const names[] = {
      [MAP_AXPBY] = "axpby",        [MAP_HAD] = "had",   [MAP_RANK_1] = "rank_update",
      [MAP_RANK_2] = "rank_update", [MAP_ROT] = "rot",   [MAP_ROTM] = "rotm",
      [MAP_SWAP] = "swap",          [MAP_COPY] = "copy", [MAP_FILL] = "fill"};
  const view *y = &m->operands[0];
  const int count = ab_map_operand_count(m->operation);
  const anyblas_type arithmetic = ab_map_arithmetic(m);
  const int64_t down = ceil_div(y->rows, patch.height), across = ceil_div(y->cols, patch.width);

  step *s = ab_begin_step(p, files, down * across * m->batch, group_size);
  ab_define_parameters(s);
  ab_define(s, names[m->operation], 1);
  ab_define(s, "operands", count);
  ab_define(s, "broadcast", broadcast_operands(m));
  ab_define(s, "structured", input_is_structured(m));
  ab_define(s, "number_type", arithmetic);
  ab_define_storage(s, "y_type", y->type);
  ab_define_storage(s, "x_type", input_type(m));

  // Where x is written too, both it and y are the caller's.
  ab_pass_output(s, y);
  for (int i = 1; i < count + (m->operation == MAP_ROTM); i++) ab_pass_input(s, &m->operands[i]);
  if (m->operation == MAP_FILL)
    ab_pass_bytes(s, m->element, (size_t)type_size(arithmetic));
  else
    ab_pass_number(s, m->alpha, arithmetic);
  ab_pass_number(s, m->beta, arithmetic);
  ab_pass_long8(s, (int64_t[8]){y->rows, y->cols, down, across, patch.height, patch.width,
                                patch.form, m->scaling});
  if (m->has_table) ab_pass_table(s);
  return s;
}
