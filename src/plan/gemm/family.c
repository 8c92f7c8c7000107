#include "plan/gemm/launch.h"
#include "plan/level3/one_column.h"

const family ab_gemm_family = {
    "gemm",
    {&ab_gemm_words, &ab_gemm_modular, &ab_gemm_as_gemv, &ab_gemm_small_mma, &ab_gemm_small,
     &ab_gemm_hopper, &ab_gemm_mma, &ab_gemm_staged, &ab_gemm_cpu_small, &ab_gemm_cpu,
     &ab_gemm_halved, &ab_gemm_packed, &ab_gemm_tiled, &ab_gemm_mma_emulated,
     &ab_gemm_staged_emulated, &ab_gemm_small_emulated, &ab_gemm_direct}};
