// What a product is summed in: its arithmetic type, or for 8-bit inputs a 32-bit integer.
//
// An input of WORDS holds not elements but packed words: see src/plan/gemm/words.c. A mainloop
// moves them as if they were of INPUT_TYPE, and only the multiplication knows better.

#define NO_WORDS 0
#define WORDS_I8 1
#define WORDS_TF32 2
#define WORDS_SPLIT 3
#ifndef WORDS
#define WORDS NO_WORDS
#endif

// A split element is its leading part, plus its remainder times this.
#define REMAINDER_UNIT 0x1p-11f

#define WHOLE_SUMS (WORDS == WORDS_I8 || INPUT_TYPE == I8 || INPUT_TYPE == I32)

#if WHOLE_SUMS
typedef uint sum_t; // unsigned, so that it may wrap
#define SUM_IN "r"
#define SUM_OUT "=r"
#define SUM_IN_OUT "+r"

INLINE sum_t as_sum(number bits) { return as_uint(bits); }
INLINE sum_t add_product(number a, number b, sum_t sum) { return sum + (uint)(int)(a * b); }

// An i32 output stays exact, and goes on in the bits of a float.
INLINE number scaled_sum(number alpha, sum_t sum) {
  return OUTPUT_TYPE == I32 ? as_float((uint)(int)alpha * sum) : alpha * (float)as_int(sum);
}
INLINE number add_scaled(number x, number beta, number old) {
  return OUTPUT_TYPE == I32 ? as_float(as_uint(x) + (uint)(int)beta * as_uint(old))
                            : x + beta * old;
}
#else
typedef number sum_t;
#define SUM_IN "f"
#define SUM_OUT "=f"
#define SUM_IN_OUT "+f"

INLINE sum_t as_sum(number x) { return x; }
INLINE sum_t add_product(number a, number b, sum_t sum) { return multiply_add(a, b, sum); }
INLINE number scaled_sum(number alpha, sum_t sum) { return scaled(alpha, sum); }
INLINE number add_scaled(number x, number beta, number old) { return x + scaled(beta, old); }
#endif
