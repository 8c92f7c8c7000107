#include "common/arguments.h"

option unknown_option(const arguments *a) {
  static const int ranges[OPTION_COUNT][2] = {
      [OPTION_LAYOUT] = {ROW_MAJOR, COLUMN_MAJOR},
      [OPTION_SIDE] = {LEFT, RIGHT},
      [OPTION_UPLO] = {UPPER, LOWER},
      [OPTION_TRANS_A] = {NO_TRANSPOSE, CONJUGATE_TRANSPOSE},
      [OPTION_TRANS_B] = {NO_TRANSPOSE, CONJUGATE_TRANSPOSE},
      [OPTION_DIAG] = {NON_UNIT, UNIT}};
  for (option o = OPTION_LAYOUT; o < OPTION_COUNT; o++)
    if (a->routine->option_positions[o] &&
        (a->options[o] < ranges[o][0] || a->options[o] > ranges[o][1]))
      return o;
  return OPTION_NONE;
}

bool has_foreign_transpose(const arguments *a) {
  const unsigned traits = a->routine->traits;
  const int transpose = a->options[OPTION_TRANS_A];
  return is_complex_call(a) && ((traits & NEVER_CONJUGATES && transpose == CONJUGATE_TRANSPOSE) ||
                                (traits & ALWAYS_CONJUGATES && transpose == TRANSPOSE));
}

const size_name *shape_of(const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const int value = a->options[rule->reshaped_by];
  return rule->shapes[value == RIGHT || value == TRANSPOSE || value == CONJUGATE_TRANSPOSE];
}

anyblas_type element_type(const arguments *a, int operand) {
  switch (a->routine->operands[operand].element) {
  case INDEX: return ANYBLAS_U32;
  case INTEGER: return ANYBLAS_I32;
  case WIDENED: return ANYBLAS_F64;
  case REAL_PART:
    return a->type == ANYBLAS_C32 ? ANYBLAS_F32 : a->type == ANYBLAS_C64 ? ANYBLAS_F64 : a->type;
  default: return a->type;
  }
}

// Absurd sizes wrap here, harmlessly: the native call refuses them.
lines lines_of(const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const size_name *shape = shape_of(a, operand);
  const int64_t step = a->operands[operand].step;
  const int64_t length = a->sizes[shape[is_row_major(a)]];
  const int64_t count = a->sizes[shape[!is_row_major(a)]];
  switch (rule->storage) {
  case FULL: return (lines){length, count, step};
  case BANDED: {
    const uint64_t sides = (uint64_t)a->sizes[SIZE_KL] + (uint64_t)a->sizes[SIZE_KU];
    return (lines){(int64_t)(sides + (uint64_t)a->sizes[SIZE_K] + 1), count, step};
  }
  case PACKED: return (lines){(int64_t)((uint64_t)length * ((uint64_t)length + 1) / 2), 1, 0};
  case ELEMENTS: return (lines){rule->count, 1, 0};
  default: break;
  }
  const int64_t elements = a->sizes[shape[0]];
  if (step == 1 || step == -1) return (lines){elements, 1, 0};
  return (lines){1, step || !elements ? elements : 1, step < 0 ? (int64_t) - (uint64_t)step : step};
}

bool has_bad_step(const arguments *a, int operand) {
  const int64_t step = a->operands[operand].step;
  if (a->routine->operands[operand].storage > BANDED) return step == 0;
  return step < 1 || step < lines_of(a, operand).length;
}

static uint32_t transpose_flags(const arguments *a, int transpose) {
  if (transpose != TRANSPOSE && transpose != CONJUGATE_TRANSPOSE) return 0;
  const bool conjugates = (transpose == CONJUGATE_TRANSPOSE) != has_foreign_transpose(a);
  return ANYBLAS_TRANSPOSED | (conjugates && is_complex_call(a) ? ANYBLAS_CONJUGATED : 0);
}

anyblas_matrix matrix_of(const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const size_name *shape = shape_of(a, operand);
  const placement *place = &a->operands[operand];
  anyblas_matrix matrix = {.buffer = place->memory,
                           .type = a->type,
                           .flags = transpose_flags(a, a->options[rule->transposed_by]),
                           .offset = place->offset,
                           .rows = a->sizes[shape[0]],
                           .cols = a->sizes[shape[1]],
                           .ld = place->step};
  if (is_row_major(a)) matrix.flags |= ANYBLAS_ROW_MAJOR;
  if (rule->triangle)
    matrix.flags |= a->options[OPTION_UPLO] == UPPER ? ANYBLAS_UPPER : ANYBLAS_LOWER;
  if (rule->triangle && a->options[OPTION_DIAG] == UNIT) matrix.flags |= ANYBLAS_UNIT_DIAGONAL;
  if (rule->storage == BANDED) {
    matrix.kl = a->sizes[matrix.flags & ANYBLAS_LOWER ? SIZE_K : SIZE_KL];
    matrix.ku = a->sizes[matrix.flags & ANYBLAS_UPPER ? SIZE_K : SIZE_KU];
  }
  return matrix;
}

anyblas_vector vector_of(const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const placement *place = &a->operands[operand];
  const int64_t length = rule->count ? rule->count : a->sizes[shape_of(a, operand)[0]];
  anyblas_vector x =
      anyblas_strided(element_type(a, operand), place->memory, length, place->offset, place->step);
  if (rule->element == INDEX && a->one_based) x.flags = ANYBLAS_ONE_BASED;
  return x;
}
