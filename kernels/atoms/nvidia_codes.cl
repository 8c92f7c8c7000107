// Weights times tokens on the tensor cores of NVIDIA 8.0 and later, with no rounding of either: a
// code's value is a small whole number, a float is the sum of three of bf16, and a half of two.

#define TOKEN_PARTS (B_TYPE == F32 ? 3 : 1)
#define ROW_PARTS (1 + (A_TYPE == F16) * (B_TYPE == F32))

#if B_TYPE == F16
#define PAIR_TYPE "f16"
#define BOTH_ONE 0x3c003c00u
#define COUNTS_FROM 0x6400u // 1024, from which on the last place is 1
#else
#define PAIR_TYPE "bf16"
#define BOTH_ONE 0x3f803f80u
#define COUNTS_FROM 0x4300u // 128
#endif
#define BOTH(bits) ((bits)*0x10001u)

INLINE uint pair_fma(uint a, uint b, uint c) {
  uint sum;
  __asm__("fma.rn." PAIR_TYPE "x2 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(c));
  return sum;
}

#if A_TYPE > F32
// The values of a word's first or second two codes.
INLINE uint value_pair(codes c, int which) {
  const uint places = which ? 0x0706 : 0x0504;
#ifdef CODES_ARE_E2M1
  // The sign and three bits go to their places in a tiny number, which a power of two then raises.
  const uint apart = permuted_bytes(0, c, places);
  if (B_TYPE == F16) return pair_fma((apart << 9 | apart << 12) & BOTH(0x8e00), BOTH(0x7800), 0);
  return pair_fma(apart * 0x1040 & BOTH(0x81c0), BOTH(0x7f00), 0);
#else
  // bf16 has room for seven bits. The eighth, in the exponent's last place, turns 128 into 256.
  if ((B_TYPE != F16) & (CODE_ZERO == 128))
    return pair_fma(permuted_bytes(0x43, c & REPEATED(0x7f), places), BOTH_ONE,
                    permuted_bytes(0xc3, ~c & REPEATED(0x80), places));
  const uint counted = permuted_bytes(COUNTS_FROM >> 8, c, places);
  return pair_fma(counted, BOTH_ONE, BOTH(0x8000 | COUNTS_FROM + CODE_ZERO));
#endif
}

#endif

// The leading bf16 of each of four floats, and what is left of those.
INLINE uint2 leading_parts(float4 x) {
  const uint4 bits = as_uint4(x);
  return (uint2)(permuted_bytes(bits.x, bits.y, 0x7632), permuted_bytes(bits.z, bits.w, 0x7632));
}
INLINE float4 remainders(float4 x) { return x - as_float4(as_uint4(x) & 0xffff0000u); }

// One part of a lane's four places in a piece of a token.
INLINE uint2 load_part(global const uchar *from, uint part, bool exists) {
#if B_TYPE == F32
  float4 x = 0;
  if (exists) x = *(global const float4 *)from;
  if (part > 0) x = isinf(x) ? 0 : remainders(x);
  if (part > 1) x = remainders(x);
  return leading_parts(x);
#else
  uint2 x = 0;
  if (exists) x = *(global const uint2 *)from;
  return x;
#endif
}

// The same places of two rows.
typedef struct {
  uint4 parts[ROW_PARTS];
} row_fragment;

INLINE void load_row(block b, int piece, uint2 *parts) {
#if A_TYPE > F32
  const codes c = codes_of(b, piece) & CODE_MASK;
  parts[0] = (uint2)(value_pair(c, 0), value_pair(c, 1));
#else
  const uint2 bits = FIELD(uint2, b, 2 * (16 * piece + b.place));
  parts[0] = bits;
  const float4 wide = vload_half4(0, (const half *)&bits);
  if (ROW_PARTS > 1)
    parts[0] = leading_parts(wide), parts[ROW_PARTS - 1] = leading_parts(remainders(wide));
#endif
}

INLINE row_fragment load_rows(block first, block second, int piece) {
  uint2 a[ROW_PARTS], b[ROW_PARTS];
  load_row(first, piece, a);
  load_row(second, piece, b);
  row_fragment f;
  UNROLL
  for (int i = 0; i < ROW_PARTS; i++) f.parts[i] = (uint4)(a[i].x, b[i].x, a[i].y, b[i].y);
  return f;
}

// Adds a piece of 16 rows times 8 columns. A lane gets the sums of its
// first row with two columns, then those of its second.
INLINE float4 add_piece(row_fragment rows, uint2 b, float4 sums) {
  float s0 = sums.x, s1 = sums.y, s2 = sums.z, s3 = sums.w;
  UNROLL
  for (int i = ROW_PARTS - 1; i >= 0; i--) {
    const uint4 a = rows.parts[i];
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32." PAIR_TYPE "." PAIR_TYPE ".f32"
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(s0), "+f"(s1), "+f"(s2), "+f"(s3)
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  }
  return (float4)(s0, s1, s2, s3);
}

// The same for 8 depths of floats, to 22 bits: each is the sum of two of tf32. A lane has two
// depths of its first row, the same of its second, and those of its column.
INLINE float4 product_of_floats(float4 rows, float2 column) {
  const float4 high_rows = as_float4(as_uint4(rows) & 0xffffe000u);
  const float2 high_column = as_float2(as_uint2(column) & 0xffffe000u);
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  UNROLL
  for (int i = 0; i < 4; i++) {
    const uint4 a = as_uint4(i % 2 ? high_rows : rows - high_rows);
    const uint2 b = as_uint2(i / 2 ? high_column : column - high_column);
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(s0), "+f"(s1), "+f"(s2), "+f"(s3)
                     : "r"(a.x), "r"(a.z), "r"(a.y), "r"(a.w), "r"(b.x), "r"(b.y));
  }
  return (float4)(s0, s1, s2, s3);
}
