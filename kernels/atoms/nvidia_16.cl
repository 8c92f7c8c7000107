// f16 and bf16 on NVIDIA's tensor cores, summed in float. ATOM_K is 16.

#if INPUT_TYPE == F16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

// Four blocks of 8 x 8. A's are in the order that two instructions take them, B's as one does.
typedef struct {
  uint blocks[4];
} fragment;

// Each lane gives ldmatrix the address of one stored line of one block.
INLINE uint lane_place(int extent, bool along_k, bool is_a) {
  const uint line = LANE % 8, low = LANE / 8 % 2 * 8, high = LANE / 16 * 8;
  return tile_place(extent, along_k, (is_a ? high : low) + (along_k ? line : 0),
                    (is_a ? low : high) + (along_k ? 0 : line));
}

INLINE fragment load_fragment(local const input *stages, uint place, int extent, bool along_k,
                              int outer, int depth, bool conjugated, bool is_a) {
  const uint from =
      local_address(tile_element(stages, place, tile_place(extent, along_k, outer, depth)));
  fragment f;
  if (along_k)
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.blocks[0]), "=r"(f.blocks[1]), "=r"(f.blocks[2]), "=r"(f.blocks[3])
                     : "r"(from)
                     : "memory");
  else
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(f.blocks[0]), "=r"(f.blocks[1]), "=r"(f.blocks[2]), "=r"(f.blocks[3])
                     : "r"(from)
                     : "memory");
  return f;
}

INLINE void multiply_atom(fragment a, fragment b, number *sums) {
  UNROLL
  for (int h = 0; h < 2; h++)
    __asm__ volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(sums[4 * h]), "+f"(sums[4 * h + 1]), "+f"(sums[4 * h + 2]),
                       "+f"(sums[4 * h + 3])
                     : "r"(b.blocks[0]), "r"(b.blocks[1]), "r"(b.blocks[2]), "r"(b.blocks[3]),
                       "r"(a.blocks[2 * h]), "r"(a.blocks[2 * h + 1]));
}

// Even lanes end with the upper half of the rows, and odd lanes with the lower.
INLINE void gather_runs(number *sums) {
  const bool odd = LANE % 2;
  float runs[ATOM_SUMS];
  UNROLL
  for (int e = 0; e < 4; e++) {
    const float upper = sums[e], lower = sums[4 + e];
    float received;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;"
                     : "=f"(received)
                     : "f"(odd ? upper : lower));
    runs[e / 2 * 4 + e % 2] = odd ? received : upper;
    runs[e / 2 * 4 + e % 2 + 2] = odd ? lower : received;
  }
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e++) sums[e] = runs[e];
}
