/* anyblas tune --costs: measures the figures by which the library ranks a GPU's tiles. */
#include "bench/measure.h"
#include "tuner/tuner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double LONG_ENOUGH = 0.005; /* seconds; a larger case would give the same rate */
static const double MOST_FIGURE = 1e9;
enum { LEAST_SIDE = 256, MOST_SIDE = 4096, WAITS = 256 };

/* The best tile and split of k for these are not plain to see. */
void add_trials_of_costs(struct case_list *list) {
  cases_built_in(list, "gemm f32,f16 384,768,1536,3072x48x3072,128x128x16384\n"
                       "dgemm 384,768,128x128x16384\n");
}

/* Seconds a call, or 0 if the device cannot run the case. */
static double seconds_for(struct tuner *tuner, struct text line) {
  struct case_list list = {0};
  cases_built_in(&list, line.chars);
  const struct problem problem = ab_lay_out(list.cases);
  struct text why;
  double seconds = 0;
  tuner->activity = line;
  if (!planner_plan(&tuner->planner, list.cases, 0, &why) &&
      can_measure(&tuner->device, 1, &problem, &why) &&
      !time_case(tuner, list.cases, &seconds, &why) && !workers_must_stop(&tuner->workers))
    fail(EXIT_FAILURE, "%s: %s", line.chars, why.chars);
  free(list.cases);
  return seconds;
}

static double gflops_of(struct tuner *tuner, const char *type, const char *words) {
  double best = 0, seconds = 0;
  for (int side = LEAST_SIDE; side <= MOST_SIDE && seconds < LONG_ENOUGH; side *= 2) {
    seconds = seconds_for(tuner, text_of("gemm %s %d nt %s", type, side, words));
    if (seconds == 0) break;
    best = fmax(best, 2e-9 * side * side * side / seconds);
  }
  return best;
}

/* The largest copy counts, since smaller ones stay in a cache. */
static double gigabytes_a_second(struct tuner *tuner) {
  for (int power = 26; power >= 20; power -= 2) {
    const double seconds = seconds_for(tuner, text_of("scopy 2^%d", power));
    if (seconds > 0) return 8e-9 * ldexp(1, power) / seconds;
  }
  return 0;
}

/* One group with little to multiply does nothing but wait for its tiles. */
static double seconds_a_tile(struct tuner *tuner, double launch) {
  const double seconds = seconds_for(
      tuner, text_of("sgemm 8x8x%d nt solver=\"gemm_tiled tile_m=8 tile_n=8 tile_k=8 item_m=2 "
                     "item_n=1 split_k=1\"",
                     8 * WAITS));
  return fmax(seconds - launch, seconds / 2) / WAITS;
}

static void add_figure(struct text *line, const char *name, double value) {
  if (value > 0) text_append(line, " %s=%.0f", name, fmin(fmax(value, 1), MOST_FIGURE));
}

static struct text measure_costs(struct tuner *tuner) {
  static const char ordinary[] = "solver=gemm_tiled";
  struct text line = {"costs"};
  add_figure(&line, "f32_gflops", gflops_of(tuner, "f32", ordinary));
  add_figure(&line, "f64_gflops", gflops_of(tuner, "f64", ordinary));
  /* Some units take only one of these types. */
  add_figure(&line, "unit_gflops", fmax(gflops_of(tuner, "f16", ""), gflops_of(tuner, "bf16", "")));
  add_figure(&line, "memory_gbs", gigabytes_a_second(tuner));
  const double launch = seconds_for(tuner, text_of("scopy 16"));
  add_figure(&line, "tile_ns", 1e9 * seconds_a_tile(tuner, launch));
  add_figure(&line, "launch_ns", 1e9 * launch);
  return line;
}

/* The choice for the whole case, with a line of costs in force or none. */
static struct text choice_with(struct tuner *tuner, const struct blas_case *c, const char *costs) {
  planner_use(&tuner->planner, costs);
  const anyblas_decisions all = decisions_of(&tuner->planner, c);
  return all.count ? choice_text(all.list, &all.list->choice, false) : text_of("%s", "");
}

/* The geometric mean of the gains on those trials whose choice changes; 0 if one could not finish.
 */
static double gain_from(struct tuner *tuner, const char *costs) {
  double log_sum = 0, count = 0;
  bool is_cut_short = false;
  FOR_EACH_CASE(c, &tuner->cases) {
    const struct text before = choice_with(tuner, c, "");
    if (!strcmp(before.chars, choice_with(tuner, c, costs).chars)) continue;
    tuner->activity = case_text(c);
    const double gain = compare_records(tuner, c, "", costs, TO_COVER).speedup;
    is_cut_short = gain == 0;
    if (is_cut_short) break;
    progress_clear(&tuner->progress);
    printf("%-28s %5.2fx\n", case_text(c).chars, gain);
    log_sum += log(gain), count++;
  }
  return count > 0 ? exp(log_sum / count) : !is_cut_short;
}

int tune_costs(struct tuner *tuner) {
  const struct text costs = measure_costs(tuner);
  progress_clear(&tuner->progress);
  const bool is_whole = !workers_must_stop(&tuner->workers);
  if (is_whole) printf("%s\n", costs.chars);
  const double gain = is_whole ? gain_from(tuner, costs.chars) : 0;
  progress_clear(&tuner->progress);
  if (workers_interrupted()) return EXIT_INTERRUPTED;
  if (gain == 0) {
    printf("not saved: they could not be measured and tried within the --budget\n");
    return EXIT_FAILURE;
  }
  if (gain < 1) {
    printf("not saved: the choices that follow from them run at %.2fx\n", gain);
    return EXIT_SUCCESS;
  }
  save_record(&tuner->device, costs.chars, text_of("%.2fx where they change a choice", gain).chars);
  printf("saved in %s (%.2fx)\n", records_path(&tuner->device).chars, gain);
  return EXIT_SUCCESS;
}
