// What a product may take on beside alpha and beta: see src/blas/gemm.h.
//
// All of it is decided at run time, but only a kernel with EXTRAS has the code and the arguments.
// Where there is a predicate, the kernel leaves C alone unless an earlier one has set it.

#ifdef PREDICATED
#define IS_SWITCHED_OFF(item)                                                                      \
  (params.predicate.offset >= 0 && *(global const uint *)OPEN_POINTER(predicate, I32, item) == 0)
#else
#define IS_SWITCHED_OFF(item) false
#endif

typedef struct {
  global const uchar *base;
  int type; // 0 if there is none
} fused_vector;

typedef struct {
  fused_vector row_scale, col_scale, row_bias, col_bias, gate;
  index_t gate_row_stride, gate_col_stride;
  int activation;
} fusion;

#if defined(EXTRAS) && !IS_COMPLEX && OUTPUT_TYPE != I32
#define FUSES 1
INLINE fused_vector open_fused(global const void *buffer, fused_vector_params v, long item) {
  const int size = IS_DOUBLE ? 8 : v.type == F32 ? 4 : 2;
  return (fused_vector){(global const uchar *)buffer + (v.offset + item * v.batch_stride) * size,
                        (int)v.type};
}
#define OPEN_FUSED(name, item) open_fused(name##_buffer, params.fusion.name, item)
#else
#define FUSES 0
// Given a struct of plain zeros, NVIDIA's compiler keeps the whole job in memory.
#define OPEN_FUSED(name, item) ((fused_vector){0, (int)params.fusion.name.type})
#endif
#define OPEN_FUSION(item)                                                                          \
  ((fusion){OPEN_FUSED(row_scale, item), OPEN_FUSED(col_scale, item), OPEN_FUSED(row_bias, item),  \
            OPEN_FUSED(col_bias, item), OPEN_FUSED(gate, item),                                    \
            (index_t)params.fusion.gate_row_stride, (index_t)params.fusion.gate_col_stride,        \
            (int)params.fusion.activation})

#define HAS_SCALES(f) (FUSES && (f).row_scale.type | (f).col_scale.type)

// It has no branch on the type, since each load would wait behind its own.
INLINE real fused_element(fused_vector v, index_t at) {
#if IS_DOUBLE
  return ((global const double *)v.base)[at];
#else
  const bool is_float = v.type == F32;
  global const ushort *from = (global const ushort *)v.base + (at << is_float);
  const uint low = from[0], high = from[is_float];
  const float of_half = widen_16(F16, (ushort)low),
              of_rest = as_float(high << 16 | (low & -is_float));
  return v.type == F16 ? of_half : of_rest;
#endif
}

INLINE real gate_element(fusion f, index_t row, index_t col) {
  return fused_element(f.gate, row * f.gate_row_stride + col * f.gate_col_stride);
}

// An atom may have shorter forms of these. The first keeps NaN.
#define POSITIVE_PART(x) ((x) < 0 ? 0 : (x))
#define EXP2 exp2

// GELU is x P(x), or max(x, 0) - a P(-a) for a = |x|, which stays accurate far below zero. In
// float, the logarithm of P(-a) is a fitted polynomial, a fraction of the cost of erf. P is within
// 2e-7.
enum { RELU = 1, GELU, GELU_TANH, SILU };
// SiLU has the same form. In double neither would fit beside a tile's sums: see ab_plan_split_k().
#if IS_DOUBLE && defined(A_ALONG_K)
#define HAS_GELU 0
#else
#define HAS_GELU 1
#endif
#if IS_DOUBLE
#define GELU_TAIL(a, is_exact)                                                                     \
  ((is_exact) ? erfc(a * M_SQRT1_2) / 2                                                            \
              : 1 / (1 + exp(a * (0.071354816272600249 * a * a + 1.5957691216057307))))
#else
#define GELU_TAIL(a, is_exact)                                                                     \
  EXP2(((((((((is_exact ? -2.10619338e-06f : -1.96368808e-05f) * a +                               \
              (is_exact ? 3.18020498e-05f : 0.000354765306f)) *                                    \
                 a +                                                                               \
             (is_exact ? -0.000155382945f : -0.0020143725f)) *                                     \
                a +                                                                                \
            (is_exact ? -0.000199436848f : 0.00270889654f)) *                                      \
               a +                                                                                 \
           (is_exact ? 0.00713038465f : 0.00522285187f)) *                                         \
              a +                                                                                  \
          (is_exact ? -0.0525329286f : -0.0503484886f)) *                                          \
             a +                                                                                   \
         (is_exact ? -0.459199071f : -0.459461507f)) *                                             \
            a +                                                                                    \
        (is_exact ? -1.15110593f : -1.15108773f)) *                                                \
           a -                                                                                     \
       1)
#endif

// Updates each x, which is of `type`: a real, or a vector of them. `each` is the head of the loop
// over them, if there is one. By 40 the tail of GELU has underflowed, and by 800 that of SiLU.
#if FUSES
#define ACTIVATE_EACH(f, type, x, each)                                                            \
  if ((f).activation == RELU) {                                                                    \
    each x = POSITIVE_PART(x);                                                                     \
  } else if (HAS_GELU && (f).activation == SILU) {                                                 \
    each {                                                                                         \
      const type size = fmin(fabs(x), (type)800);                                                  \
      x = POSITIVE_PART(x) - size / (1 + exp(size));                                               \
    }                                                                                              \
  } else if (HAS_GELU && (f).activation) {                                                         \
    const bool is_exact = (f).activation == GELU;                                                  \
    each {                                                                                         \
      const type size = fmin(fabs(x), (type)40);                                                   \
      x = POSITIVE_PART(x) - size * GELU_TAIL(size, is_exact);                                     \
    }                                                                                              \
  }
#else
#define ACTIVATE_EACH(f, type, x, each)
#endif

// alpha times a sum. Scales go ahead of alpha, since only a scaled sum is of its true size. They
// meet first: split mode's are powers of two whose product is always in range.
INLINE number scaled_term(fusion f, index_t row, index_t col, number alpha, sum_t sum) {
  const bool has_row = f.row_scale.type, has_col = f.col_scale.type;
  const real by_row = fused_element(has_row ? f.row_scale : f.col_scale, has_row ? row : 0);
  const real by_col = fused_element(has_col ? f.col_scale : f.row_scale, has_col ? col : 0);
  return scaled(alpha,
                (has_row ? by_row : 1) * (has_col ? by_col : 1) * scaled_sum(from_real(1), sum));
}

INLINE number product_term(fusion f, index_t row, index_t col, number alpha, sum_t sum) {
  if (IS_LATE_ZERO(alpha)) return from_real(0);
  return HAS_SCALES(f) ? scaled_term(f, row, col, alpha, sum) : scaled_sum(alpha, sum);
}

INLINE number with_bias_and_activation(fusion f, index_t row, index_t col, number x) {
  if (FUSES && f.row_bias.type) x += fused_element(f.row_bias, row);
  if (FUSES && f.col_bias.type) x += fused_element(f.col_bias, col);
  ACTIVATE_EACH(f, real, x, )
  if (FUSES && f.gate.type) x *= gate_element(f, row, col);
  return x;
}

// The whole epilogue, for one element that C stores.
INLINE void write_element(view c, fusion f, number alpha, number beta, index_t row, index_t col,
                          sum_t sum) {
  global uchar *to =
      c.base + ((long)row * c.row_stride + (long)col * c.col_stride) * SIZE_OF(OUTPUT_TYPE);
  number x = product_term(f, row, col, alpha, sum);
  if (!is_zero(beta))
    x = add_scaled(x, beta, real_on_diagonal(c, row, col, load_number(OUTPUT_TYPE, to, 0)));
  x = with_bias_and_activation(f, row, col, x);
  store_number(OUTPUT_TYPE, to, 0, real_on_diagonal(c, row, col, x));
}
