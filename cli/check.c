#include "check.h"

#include <inttypes.h>
#include <math.h>

/* Sampling stops at either limit, so that a check takes milliseconds at any size. */
enum { CORNERS = 4, MAX_SAMPLES = 2048, MAX_COST = 1 << 19 };

void sample_add(struct sample *sample, number term, double times) {
  sample->cost++;
  if (term == 0) return;
  sample->sum += times * term;
  sample->squares += times * (creal(term) * creal(term) + cimag(term) * cimag(term));
  sample->terms += times;
}

/* On random data, rounding errors add up like a random walk. The worst-case bound, terms times
 * epsilon, would pass anything at large sizes; this one notices sums made in a lower precision. */
static double allowed_error(const struct sample *sample) {
  anyblas_type type = sample->before->problem->operands[sample->output].type;
  const struct type_facts *stored = &types[type];
  if (type == ANYBLAS_U32) return 0;
  double summing = 4 * sqrt(sample->terms) * types[types[sample->c->type].arithmetic].epsilon;
  return (summing + 2 * stored->epsilon) * sqrt(sample->squares) +
         stored->epsilon * stored->smallest;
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

bool check_outputs(const struct data *before, const struct data *after, struct text *why) {
  const struct problem *problem = before->problem;
  FOR_EACH_OPERAND(name, problem) {
    const struct operand *operand = &problem->operands[name];
    if (operand->access == READ) continue;
    int64_t count = CORNERS + operand->rows * operand->cols * problem->items;
    double cost = 0;
    for (int64_t index = 0; index < count && index < MAX_SAMPLES; index++) {
      if (index >= CORNERS && cost > MAX_COST) break;
      struct sample sample = {&problem->c, before, after, .output = name};
      place_sample(&sample, operand, problem->items, index);
      problem->c.routine->form->equation(&sample);
      double error = cabs(sample.sum), allowed = allowed_error(&sample);
      if (!(error <= allowed && isfinite(allowed)))
        return REFUSE(why,
                      "element (%" PRId64 ", %" PRId64 ") of item %" PRId64
                      " is off by %.3g, where rounding explains %.3g",
                      sample.i, sample.j, sample.item, error, allowed);
      cost += sample.cost;
    }
  }
  return true;
}
