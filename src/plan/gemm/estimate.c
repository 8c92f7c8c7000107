#include "plan/gemm/estimate.h"

#include <float.h>

const tile_option *ab_rank_tiles(const planner *p, const gemm_problem *g, const tile_menu *menu,
                                 int rank, int *slices) {
  (void)g;
  *slices = 1;
  for (int i = 0; i < menu->count; i++) {
    const footprint f = menu->measure(&menu->options[i], g->a.type);
    if (f.local_bytes <= menu->local_limit &&
        (f.registers <= p->setting.device->registers || i == menu->count - 1) &&
        f.items <= p->setting.device->max_group_size && rank-- == 0)
      return &menu->options[i];
  }
  return NULL;
}
