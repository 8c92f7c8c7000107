// f16, bf16 and packed formats on NVIDIA's tensor cores. Every instruction takes 32 bytes of each
// line, laid out alike, so ATOM_K is 16; or 32 for the split format, which has 16 leading parts and
// their remainders.

#if A_TYPE == PACKED_I8
#define MMA "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
#elif A_TYPE == PACKED_TF32
#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#elif A_TYPE != BF16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

// Four blocks of 8 x 8 for each 16 depths. A's are in the order that two instructions take them,
// B's as one does.
typedef struct {
  uint blocks[ATOM_K / 4];
} fragment;

// Each lane gives ldmatrix the address of one stored line of one block.
INLINE uint lane_place(bool is_a) {
  const bool along_k = LIES_ALONG_K(is_a);
  const uint line = LANE % 8, low = LANE / 8 % 2 * 8, high = LANE / 16 * 8;
  return tile_place(is_a, (is_a ? high : low) + (along_k ? line : 0),
                    (is_a ? low : high) + (along_k ? 0 : line));
}

INLINE void load_blocks(uint from, bool along_k, uint *to) {
  if (along_k)
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(from)
                     : "memory");
  else
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(from)
                     : "memory");
}

INLINE fragment load_fragment(bool is_a, local const input *stages, uint place, int outer,
                              int depth, bool conjugated) {
  fragment f;
  UNROLL
  for (int p = 0; p < ATOM_K; p += 16)
    load_blocks(local_address(tile_element(stages, place, tile_place(is_a, outer, depth + p))),
                LIES_ALONG_K(is_a), f.blocks + p / 4);
  return f;
}

// Adds 16 lines of B times 8 lines of A.
INLINE void multiply_half(const uint *a, const uint *b, sum_t *s) {
  __asm__ volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : SUM_IN_OUT(s[0]), SUM_IN_OUT(s[1]), SUM_IN_OUT(s[2]), SUM_IN_OUT(s[3])
                   : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(a[0]), "r"(a[1]));
}

#define ATOM_TURNS (PTX_LEVEL < 80 ? 2 : 1)

#if PTX_LEVEL < 80
// Turing's instructions are half as deep, and for int8 also half as high.
INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
#if A_TYPE == PACKED_I8
  UNROLL
  for (int i = 0; i < 4; i++)
    __asm__ volatile(
        "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(sums[2 * i]), "+r"(sums[2 * i + 1])
        : "r"(b.blocks[2 * turn + i % 2]), "r"(a.blocks[i / 2 * 2 + turn]));
#else
  UNROLL
  for (int h = 0; h < 2; h++) {
    float *s = sums + 4 * h;
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                     " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                     : "r"(b.blocks[2 * turn]), "r"(b.blocks[2 * turn + 1]),
                       "r"(a.blocks[2 * h + turn]));
  }
#endif
}
#elif A_TYPE == PACKED_SPLIT
// Tensor cores truncate as they sum, so each starts from zero, and ordinary cores keep the total.
INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
  float leading[ATOM_SUMS] = {0}, crossed[ATOM_SUMS] = {0};
  UNROLL
  for (int h = 0; h < 2; h++) multiply_half(a.blocks + 4 + 2 * h, b.blocks, crossed + 4 * h);
  UNROLL
  for (int h = 0; h < 2; h++) multiply_half(a.blocks + 2 * h, b.blocks, leading + 4 * h);
  UNROLL
  for (int h = 0; h < 2; h++) multiply_half(a.blocks + 2 * h, b.blocks + 4, crossed + 4 * h);
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e++) sums[e] += crossed[e] * REMAINDER_UNIT + leading[e];
}
#else
INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
  UNROLL
  for (int h = 0; h < 2; h++) multiply_half(a.blocks + 2 * h, b.blocks, sums + 4 * h);
}
#endif

// Even lanes end with the upper half of the rows, and odd lanes with the lower.
INLINE void gather_packets(sum_t *sums) {
  const bool odd = LANE % 2;
  sum_t packets[ATOM_SUMS];
  UNROLL
  for (int e = 0; e < 4; e++) {
    const sum_t upper = sums[e], lower = sums[4 + e];
    sum_t received;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;"
                     : SUM_OUT(received)
                     : SUM_IN(odd ? upper : lower));
    packets[e / 2 * 4 + e % 2] = odd ? received : upper;
    packets[e / 2 * 4 + e % 2 + 2] = odd ? lower : received;
  }
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e++) sums[e] = packets[e];
}
