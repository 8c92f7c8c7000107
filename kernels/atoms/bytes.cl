// Four products of 8-bit integers, in the form that compilers turn into one instruction.

INLINE uint add_four_products(uint a, uint b, uint sum) {
  const int4 x = convert_int4(as_char4(a)), y = convert_int4(as_char4(b));
  return as_uint(x.w * y.w + (x.z * y.z + (x.y * y.y + (x.x * y.x + as_int(sum)))));
}
