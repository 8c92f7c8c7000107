// Reads blocks from global memory, four neighbouring places at a time: see block.cl. Each word of
// `codes` has two in its low half, as most formats' alignment allows no wider load.

#define BLOCK_SPACE global

typedef uint2 codes;
typedef struct {
  global const uchar *start;
  int place; // the first of the four
} block;

#define REPEATED(x) ((x)*0x0101u)
#define FIELD(type, b, at) (*(global const type *)((b).start + (at)))

INLINE float widen_scale(ushort bits) { return widen_16(F16, bits); }

INLINE codes bytes_at(block b, int at) {
  at += b.place;
  if (BLOCK_BYTES % 4 == 0) return (codes)(FIELD(uint, b, at) & 0xffff, FIELD(uint, b, at) >> 16);
  if (BLOCK_BYTES % 2 == 0) return (codes)(FIELD(ushort, b, at), FIELD(ushort, b, at + 2));
  const uint4 bytes = convert_uint4(vload4(0, b.start + at));
  return bytes.even + bytes.odd * 256;
}

INLINE codes bits_at(block b, int at) {
  const uint bits = FIELD(ushort, b, at) >> b.place;
  return ((codes)(bits, bits >> 2) & 3) * 0x81u;
}

INLINE codes merged_bits(codes others, codes chosen, uint mask) {
  return (others & ~mask) | (chosen & mask);
}

// Conversions are slow on GPUs. But under the exponent of a large power of two, a code is a float.
// Setting all its other bits takes one operation, where clearing them would take a second.
INLINE float4 less_zero(codes c, uint mask, float zero) {
  const uint2 set = (uint2)(0x4b7fffff & ~(mask & 0xff), 0x477fffff & ~(mask & 0xff00));
  return as_float4(c.xxyy | set.xyxy) - (as_float2(set) + zero).xyxy;
}

INLINE uint4 spread(codes c) { return c.xxyy >> (uint4)(0, 8, 0, 8); }
