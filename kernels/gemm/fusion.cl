// What a product may take on beside alpha and beta: see src/blas/gemm.h.
//
// A fused kernel has ACTIVATION and each vector's type defined, as 0 for none. With PREDICATED,
// the kernel leaves C alone unless an earlier one has set the predicate.

#ifdef PREDICATED
#define IS_SWITCHED_OFF (*(global const uint *)OPEN_POINTER(predicate, I32, 0) == 0)
#else
#define IS_SWITCHED_OFF false
#endif

#ifdef ACTIVATION
#define FUSED_VECTOR(name, type, item)                                                             \
  ((global const uchar *)name##_buffer +                                                           \
   (params.fusion.name.offset + (item)*params.fusion.name.batch_stride) * SIZE_OF(type))
#define OPEN_FUSION(item)                                                                          \
  ((fusion){FUSED_VECTOR(row_scale, ROW_SCALE_TYPE, item),                                         \
            FUSED_VECTOR(col_scale, COL_SCALE_TYPE, item),                                         \
            FUSED_VECTOR(row_bias, ROW_BIAS_TYPE, item),                                           \
            FUSED_VECTOR(col_bias, COL_BIAS_TYPE, item)})
#else
#define OPEN_FUSION(item) ((fusion){0, 0, 0, 0})
#define ROW_SCALE_TYPE 0
#define COL_SCALE_TYPE 0
#define ROW_BIAS_TYPE 0
#define COL_BIAS_TYPE 0
#define ACTIVATION 0
#endif

#define HAS_SCALES (ROW_SCALE_TYPE | COL_SCALE_TYPE)

typedef struct {
  global const uchar *row_scale, *col_scale, *row_bias, *col_bias;
} fusion;

// GELU is x P(x), or max(x, 0) - a P(-a) for a = |x|, which stays accurate far below zero. In
// float, the logarithm of P(-a) is a fitted polynomial, a fraction of the cost of erf. P is within
// 2e-7.
#define POLYNOMIAL(a, c1, c2, c3, c4, c5, c6, c7, c8)                                              \
  ((((((((c8 * a + c7) * a + c6) * a + c5) * a + c4) * a + c3) * a + c2) * a + c1) * a - 1)
#if IS_DOUBLE && ACTIVATION == 2
#define GELU_TAIL(a) (erfc(a * M_SQRT1_2) / 2)
#elif IS_DOUBLE
#define GELU_TAIL(a) (1 / (1 + exp(a * (0.071354816272600249 * a * a + 1.5957691216057307))))
#elif ACTIVATION == 2
#define GELU_TAIL(a)                                                                               \
  exp2(POLYNOMIAL(a, -1.15110593f, -0.459199071f, -0.0525329286f, 0.00713038465f,                  \
                  -0.000199436848f, -0.000155382945f, 3.18020498e-05f, -2.10619338e-06f))
#else
#define GELU_TAIL(a)                                                                               \
  exp2(POLYNOMIAL(a, -1.15108773f, -0.459461507f, -0.0503484886f, 0.00522285187f, 0.00270889654f,  \
                  -0.0020143725f, 0.000354765306f, -1.96368808e-05f))
#endif

// Updates x, which is of `type`: a real, or a vector of them. By 40 the tail has underflowed.
#if ACTIVATION >= 2
#define ACTIVATE(type, x)                                                                          \
  do {                                                                                             \
    const type size = fmin(fabs(x), (type)40);                                                     \
    x = (x < 0 ? 0 : x) - size * GELU_TAIL(size);                                                  \
  } while (0)
#elif ACTIVATION == 1
#define ACTIVATE(type, x) (x = x < 0 ? 0 : x)
#else
#define ACTIVATE(type, x)
#endif

// The two scales meet first: split mode's are powers of two whose product is always in range.
INLINE number with_scales(fusion f, index_t row, index_t col, number x) {
  if (!HAS_SCALES) return x;
  const real by_row = ROW_SCALE_TYPE ? real_part(load_number(ROW_SCALE_TYPE, f.row_scale, row)) : 1;
  const real by_col = COL_SCALE_TYPE ? real_part(load_number(COL_SCALE_TYPE, f.col_scale, col)) : 1;
  return by_row * by_col * x;
}

INLINE number with_bias_and_activation(fusion f, index_t row, index_t col, number x) {
  if (ROW_BIAS_TYPE) x += load_number(ROW_BIAS_TYPE, f.row_bias, row);
  if (COL_BIAS_TYPE) x += load_number(COL_BIAS_TYPE, f.col_bias, col);
  ACTIVATE(number, x);
  return x;
}

// alpha times a sum. Scales go ahead of alpha, since only a scaled sum is of its true size.
INLINE number product_term(fusion f, index_t row, index_t col, number alpha, sum_t sum) {
  if (IS_LATE_ZERO(alpha)) return from_real(0);
  if (!HAS_SCALES) return scaled_sum(alpha, sum);
  return scaled(alpha, with_scales(f, row, col, scaled_sum(from_real(1), sum)));
}
