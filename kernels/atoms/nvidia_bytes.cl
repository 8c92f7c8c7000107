// Four products of 8-bit integers, from compute capability 6.1 on.

INLINE uint add_four_products(uint a, uint b, uint sum) {
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
