#include "plan/weights/launch.h"

const family ab_weights_family = {"weights",
                                  {&ab_weights_gathered, &ab_weights_hopper, &ab_weights_mma_staged,
                                   &ab_weights_mma, &ab_weights_expanded, &ab_weights_teams,
                                   &ab_weights_cpu_bytes, &ab_weights_cpu, &ab_weights_direct}};
