// Four products of 8-bit integers. From gfx11 on, the instruction is told each factor's sign.

INLINE uint add_four_products(uint a, uint b, uint sum) {
#ifdef DOT_TAKES_SIGNS
  return as_uint(__builtin_amdgcn_sudot4(true, as_int(a), true, as_int(b), as_int(sum), false));
#else
  return as_uint(__builtin_amdgcn_sdot4(as_int(a), as_int(b), as_int(sum), false));
#endif
}
