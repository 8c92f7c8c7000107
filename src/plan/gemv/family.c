#include "plan/gemv/launch.h"

const family ab_gemv_family = {"gemv",
                               {&ab_symv_tiled, &ab_symv_cpu, &ab_gemv_teams, &ab_gemv_cpu,
                                &ab_trmv_by_gemv, &ab_gemv_direct}};
