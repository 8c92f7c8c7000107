// Shorter forms of some parts of gemm/epilogue.cl, since Hopper's unit idles while they run.

#undef KEEP_BRANCH
#define KEEP_BRANCH __asm__ volatile("")

#if FUSES
#undef POSITIVE_PART
#define POSITIVE_PART positive_part
INLINE float positive_part(float x) {
  __asm__("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
  return x;
}

// As OpenCL allows, a result below 2^-126 is zero.
#undef EXP2
#define EXP2 flushed_exp2
INLINE float flushed_exp2(float x) {
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// A warp loads a tile's row biases before it makes the sums: two for each lane in each panel.
INLINE void load_row_biases(const job *j, float *biases) {
  if (!j->fused.row_bias.type) return;
  EACH(2 * PANELS, 1) {
    const index_t row = j->row + i / 2 * LINE + 2 * LANE + i % 2;
    biases[i] = fused_element(j->fused.row_bias, min(row, j->m - 1));
  }
}

// Adds those of the next panel to its sums.
#undef ADD_ROW_BIAS
#define ADD_ROW_BIAS(size) add_row_biases(row_biases, x)
INLINE void add_row_biases(float *biases, float *x) {
  EACH(LINE / 4, 1) {
    float bias;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;"
                     : "=f"(bias)
                     : "f"(biases[i % 2]), "r"(i / 2 * 4 + LANE % 4));
    x[i / 2 * 4 + i % 2] += bias;
    x[i / 2 * 4 + i % 2 + 2] += bias;
  }
  EACH(2 * PANELS - 2, 1) biases[i] = biases[i + 2];
}
#else
INLINE void load_row_biases(const job *j, float *biases) {}
#endif
