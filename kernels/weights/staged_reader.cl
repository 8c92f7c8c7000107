// Reads blocks from local memory, four places to a word: see block.cl. Those are two pairs of
// neighbours, SECOND_PAIR apart.

#define BLOCK_SPACE local

typedef uint codes;
typedef struct {
  local const uchar *start;
  int place;  // the first of the four
  int offset; // of the block from `start`, where that is a constant
} block;

#define REPEATED(x) ((x)*0x01010101u)
#define FIELD(type, b, at) (*(local const type *)((b).start + (b).offset + (at)))

INLINE float widen_scale(ushort bits) { return widen_16(F16, bits); }

INLINE codes bytes_at(block b, int at) {
  at += b.place;
  if ((BLOCK_BYTES % 4 == 0) & (SECOND_PAIR == 2)) return FIELD(uint, b, at);
  if (BLOCK_BYTES % 2 == 0)
    return FIELD(ushort, b, at) | (uint)FIELD(ushort, b, at + SECOND_PAIR) << 16;
#if SECOND_PAIR == 2
  // A stage has room after its last byte, so two words may stand in for four bytes.
  at += b.offset - b.place;
  const uint first = (CHUNK_ALIGNMENT < 4 ? (uint)(size_t)b.start : 0) + at % 4;
  local const uint *words = (local const uint *)(b.start + at % 4 + b.place - first % 4) + at / 4;
  return permuted_bytes(words[0], words[1], 0x3210 + 0x1111 * (first % 4));
#else
  return as_uint((uchar4)(vload2(0, b.start + b.offset + at),
                          vload2(0, b.start + b.offset + at + SECOND_PAIR)));
#endif
}

INLINE codes bits_at(block b, int at) {
  const uint bits = FIELD(ushort, b, at) >> b.place;
  return ((bits & 3) | (bits >> (SECOND_PAIR - 2) & 12)) * 0x204081u;
}

INLINE codes merged_bits(codes others, codes chosen, uint mask) {
  return (others & ~mask) | (chosen & mask);
}

// One of a word's bytes, which has that many bits, less `zero` and times `scale`. Conversions are
// slow, but under the exponent of 2^7 or 2^15 a byte is a float. The scale must have few enough
// bits that its product with that power plus `zero` is exact.
#define SCALED_BYTE scaled_byte
INLINE float scaled_byte(uint word, uint nth, int bits, float zero, float scale) {
  const uint top = bits < 8 ? 0x43 : 0x47;
  const uint places = bits < 8 ? 0x4055 + nth * 0x100 : 0x4505 + nth * 0x10;
  return fma(as_float(permuted_bytes(word, top, places)), scale,
             -(as_float(top << 24) + zero) * scale);
}
