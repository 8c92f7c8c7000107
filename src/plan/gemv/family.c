#include "plan/gemv/launch.h"

const family ab_gemv_family = {"gemv", {&ab_trmv_by_gemv, &ab_gemv_direct}};
