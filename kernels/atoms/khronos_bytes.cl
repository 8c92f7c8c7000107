// Four products of 8-bit integers, by cl_khr_integer_dot_product.

// Compilers declare it only for later versions of the language.
int __attribute__((overloadable)) dot_4x8packed_ss_int(uint a, uint b);

INLINE uint add_four_products(uint a, uint b, uint sum) {
  return sum + as_uint(dot_4x8packed_ss_int(a, b));
}
