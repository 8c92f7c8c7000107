// Reads blocks from global memory, a whole run to a vector of 32 bytes: see block.cl. So it is
// asked only for the first piece of each run, and the second comes with that.

#define BLOCK_SPACE global

typedef uint8 codes;
typedef struct {
  global const uchar *start;
} block;

#define REPEATED(x) ((x)*0x01010101u)
#define FIELD(type, b, at) (*(global const type *)((b).start + (at)))

#if defined(__AVX2__) && defined(__clang__)
#define HAS_AVX_2
typedef char char32 __attribute__((ext_vector_type(32))); // which OpenCL lacks
#define AS_BYTES(x) __builtin_astype(x, char32)
#define AS_CODES(x) __builtin_astype(x, codes)
#endif

#define KEEP_WHOLE(x) // so block.cl works out a block's factors in one vector

// CPUs have an instruction only for vectors of halves.
INLINE float widen_scale(ushort bits) {
  const ushort4 all = bits;
  float scale = vload_half4(0, (const half *)&all).x;
#ifdef HAS_AVX_2 // knowing that the other lanes are equal, compilers blend several products
  __asm__("" : "+x"(scale));
#endif
  return scale;
}

// A block with less than a byte for each weight of its one run has the second piece in the high
// nibbles.
INLINE codes bytes_at(block b, int at) {
  if (BLOCK_BYTES >= 32) {
#ifdef HAS_AVX_2
    return LOAD_WIDE(uint, b.start + at);
#else
    return (codes)(as_uint4(vload16(0, b.start + at)), as_uint4(vload16(1, b.start + at)));
#endif
  }
  const uint4 both = as_uint4(vload16(0, b.start + at));
  return (codes)(both, both) >> (codes)(0, 0, 0, 0, 4, 4, 4, 4);
}

INLINE codes bits_at(block b, int at) {
  const codes word = as_uint(vload4(0, b.start + at));
  return (word >> (codes)(0, 4, 8, 12, 16, 20, 24, 28) & 15) * 0x204081u;
}

INLINE codes merged_bits(codes others, codes chosen, uint mask) {
  return (others & ~mask) | (chosen & mask);
}

// Signed bytes, from codes that have no other bits.
INLINE codes less_zero(codes c, int zero) {
#ifdef HAS_AVX_2
  return AS_CODES(AS_BYTES(c) - (char)zero);
#else
  return zero ? c + REPEATED(128 - zero) ^ REPEATED(128) : c;
#endif
}

INLINE codes looked_up(char16 table, codes c) {
#ifdef HAS_AVX_2
  const codes twice = (codes)(as_uint4(table), as_uint4(table));
  return AS_CODES(__builtin_ia32_pshufb256(AS_BYTES(twice), AS_BYTES(c)));
#else
  return (codes)(as_uint4(shuffle(table, as_uchar16(c.lo))),
                 as_uint4(shuffle(table, as_uchar16(c.hi))));
#endif
}
