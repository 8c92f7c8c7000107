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
INLINE fragment load_fragment(local const input *tile, int pitch, bool along_k, int outer,
                              int depth, bool is_a, bool conjugated) {
  const int line = LANE % 8, low = LANE / 8 % 2 * 8, high = LANE / 16 * 8;
  const uint from = local_address(tile_element(tile, pitch, along_k,
                                               outer + (is_a ? high : low) + (along_k ? line : 0),
                                               depth + (is_a ? low : high) + (along_k ? 0 : line)));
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
