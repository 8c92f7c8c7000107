// How a file of formats/ sees a block, whichever kernel reads it.
//
// A block is made of pieces of 16 weights, and two pieces make a run. A weight is
// scale value(code) - minimum. The format's file gives:
//
//   codes_of(b, piece)    the piece's codes, a byte each. Its bits above CODE_BITS may hold
//   anything scale_of(b, piece)    the same for a whole run, unless it defines SCALES_EACH_PIECE
//   minimum_of(b, piece)  the same for a whole run; only if it defines HAS_MINIMUM
//   CODE_BITS             how many of a byte's bits a code takes
//   CODE_ZERO             value(code) is code - CODE_ZERO; or CODES_ARE_E2M1
//
// A work-item holds some of a piece's 16 places, as one `codes`. The reader before this file
// decides which, and gives these. `at` is a byte of the block.
//
//   bytes_at(b, at)       those places of the 16 bytes from there on
//   bits_at(b, at)        those places of the 16 bits from there on, each as the lowest bit
//   REPEATED(x)           x in each place
//   FIELD(type, b, at)    one aligned number

#define RUN 32
#define RUNS_A_BLOCK (BLOCK_LENGTH / RUN)

// Plain types have no file, and pass for blocks of one run.
#if A_TYPE <= F32
INLINE float scale_of(block b, int piece) { return 1; }
#endif

#define CODE_MASK REPEATED((1 << CODE_BITS) - 1)

// The low nibbles, under the bits of `high` from bit `first` on.
INLINE codes over_nibble(codes low, codes high, int first) {
  return merged_bits(first < 4 ? high << (4 - first) : high >> (first - 4), low, REPEATED(15));
}

// With the sign and three bits in the places of a half's high byte, that half is the value over
// 2^15.
INLINE codes e2m1_bytes(codes c) { return (c << 1 & REPEATED(14)) | (c << 4 & REPEATED(128)); }

INLINE uint byte_at(block b, int at) { return FIELD(uchar, b, at); }
INLINE float half_at(block b, int at) { return widen_scale(FIELD(ushort, b, at)); }

// Four runs' scales (0) or minima (1) in Q4_K and Q5_K. The first four of each have a byte. The
// others have its top two bits, and a nibble of the last four bytes.
INLINE uint six_bits(block b, int which, bool are_first) {
  const uint own = FIELD(uint, b, 4 + 4 * which), nibbles = FIELD(uint, b, 12) >> 4 * which;
  return are_first ? own & 0x3f3f3f3f : (nibbles & 0x0f0f0f0f) | (own >> 2 & 0x30303030);
}

// One run's, times the half that goes with it. A CPU works out all of a block's in one vector,
// which the compiler then shares.
INLINE float six_bit_factor(block b, int which, int run) {
#ifdef KEEP_WHOLE
  const uint2 bits = (uint2)(six_bits(b, which, true), six_bits(b, which, false));
  float8 all = convert_float8(as_uchar8(bits)) * half_at(b, 2 * which);
  KEEP_WHOLE(all);
  return ((const float *)&all)[run];
#elif defined(SCALED_BYTE)
  return SCALED_BYTE(six_bits(b, which, run < 4), (uint)run % 4, 6, 0, half_at(b, 2 * which));
#else
  return half_at(b, 2 * which) * (six_bits(b, which, run < 4) >> run % 4 * 8 & 0xff);
#endif
}

// One of 16 signed bytes, times the half that follows them.
INLINE float byte_factor(block b, int at, int index) {
#ifdef KEEP_WHOLE
  float16 all =
      convert_float16(vload16(0, (global const char *)b.start + at)) * half_at(b, at + 16);
  KEEP_WHOLE(all);
  return ((const float *)&all)[index];
#else
  return half_at(b, at + 16) * (char)byte_at(b, at + index);
#endif
}
