#include "check/check.h"

#include "check/equations.h"
#include "check/residuals.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Sampling stops at either upper limit, so that a check takes milliseconds at usual sizes. */
enum { CORNERS = 4, MIN_SAMPLES = 16, MAX_SAMPLES = 2048, MAX_COST = 1 << 19 };

static bool moves_bits(const struct sample *sample) {
  return sample->c->routine->equation == EQUATION_copy ||
         sample->c->routine->equation == EQUATION_fill;
}

static double summing_error(const struct sample *sample) {
  if (sample->c->output_type == ANYBLAS_I32 || moves_bits(sample)) return 0;
  return relative_error_of_sum(sample->c, sample->terms) * sqrt(sample->squares);
}

/* Each result is rounded to its type once. In a residual, every term holds such a result. */
static double storing_error(const struct sample *sample, const struct operand *operand) {
  if (moves_bits(sample)) return 0;
  if (operand->type == ANYBLAS_I8) return 0.5;
  number element = data_get(sample->after, sample->output, sample->item, sample->i, sample->j);
  double size = sample->is_explicit ? 0.51 * cabs(element) : 2 * sqrt(sample->squares);
  return facts_of(operand->type)->epsilon * (size + facts_of(operand->type)->smallest);
}

static bool check_sample(const struct sample *sample, const struct operand *operand,
                         struct text *why) {
  double error = cabs(sample->sum);
  anyblas_type fixed = sample->c->routine->operands[sample->output].type;
  bool is_index = fixed && !is_floating(fixed);
  double allowed = is_index ? 0 : summing_error(sample) + storing_error(sample, operand);
  if (error <= allowed && isfinite(allowed)) return true;
  *why = text_of("element (%" PRId64 ", %" PRId64 ")", sample->i, sample->j);
  if (sample->c->batch) text_append(why, " of item %" PRId64, sample->item);
  if (isfinite(allowed))
    text_append(why, " is off by %.3g, where rounding explains %.3g", error, allowed);
  else
    text_append(why, " is NaN or beyond the range of %s", facts_of(operand->type)->name);
  return false;
}

static void place_sample(struct sample *sample, const struct operand *operand, int64_t items,
                         int64_t index) {
  if (index < CORNERS) {
    sample->i = index & 1 ? operand->rows - 1 : 0;
    sample->j = index & 2 ? operand->cols - 1 : 0;
    sample->item = index & 1 ? items - 1 : 0;
  } else {
    /* Steps of a large prime visit every element of a small output, and scatter over a large. */
    int64_t place = index * INT64_C(1618033988749901) % (operand->rows * operand->cols * items);
    sample->i = place % operand->rows;
    sample->j = place / operand->rows % operand->cols;
    sample->item = place / operand->rows / operand->cols;
  }
  if (!operand_holds(operand, sample->i, sample->j)) {
    int64_t i = sample->i;
    sample->i = sample->j;
    sample->j = i;
  }
}

void generate_inputs(struct data *data, const struct problem *problem) {
  data_generate(data, problem);
  (is_lapack(problem->c.routine) ? prepare_factors : prepare_inputs)(data);
}

bool check_outputs(const struct data *before, const struct data *after, struct text *why) {
  const struct problem *problem = before->problem;
  if (is_lapack(problem->c.routine)) return check_residuals(before, after, why);
  FOR_EACH_OPERAND(name, problem) {
    const struct operand *operand = &problem->operands[name];
    if (operand->access == READ) continue;
    int64_t elements = operand->rows * operand->cols * problem->items;
    int64_t count = elements == 1 ? 1 : CORNERS + elements;
    double cost = 0;
    for (int64_t index = 0; index < count && index < MAX_SAMPLES; index++) {
      if (index >= MIN_SAMPLES && cost > MAX_COST) break;
      struct sample sample = {&problem->c, before, after, .output = name};
      place_sample(&sample, operand, problem->items, index);
      evaluate_equation(&sample);
      if (!check_sample(&sample, operand, why)) return false;
      cost += sample.cost;
    }
  }
  return true;
}

static void undo_writes(const struct operand *operand, int64_t items, const char *before,
                        char *after) {
  size_t size = anyblas_type_size(operand->type);
  for (int64_t item = 0; item < items; item++)
    for (int64_t col = 0; col < operand->cols; col++)
      for (int64_t row = 0; row < operand->rows; row++)
        if (operand_holds(operand, row, col)) {
          size_t at = (size_t)operand_address(operand, item, row, col) * size;
          memcpy(after + at, before + at, size);
        }
}

bool check_the_rest(const struct data *before, struct data *after, struct text *why) {
  const struct problem *problem = before->problem;
  FOR_EACH_OPERAND(name, problem) {
    const struct operand *operand = &problem->operands[name];
    const char *old = before->buffers[name];
    char *now = after->buffers[name];
    if (operand->access != READ) undo_writes(operand, problem->items, old, now);
    for (size_t at = 0; at < operand->bytes; at++)
      if (now[at] != old[at])
        return REFUSE(why, "it changed element %zu of %s", at / anyblas_type_size(operand->type),
                      operand->access == READ ? "an input's buffer"
                                              : "a buffer, beside the output");
  }
  return true;
}
