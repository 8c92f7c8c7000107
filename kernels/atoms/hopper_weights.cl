// Hopper's matrix unit with one input in registers: a warpgroup's 64 rows of weights, times the
// LINE * PANELS tokens of a tile in local memory. See hopper_unit.cl.

#if B_TYPE == F16
#define PAIR_TYPE "f16"
#else
#define PAIR_TYPE "bf16"
#endif
#define FROM_REGISTERS(shape, sums, rows, tokens)                                                  \
  "wgmma.mma_async.sync.aligned." shape "k16.f32." PAIR_TYPE "." PAIR_TYPE " {" sums "}, {" rows   \
  "}, " tokens ", 1, 1, 1, 0;"

#if PANELS == 1
#define WEIGHTS_PRODUCT FROM_REGISTERS("m64n64", FIRST_32, "%32, %33, %34, %35", "%36")
#elif PANELS == 2
#define WEIGHTS_PRODUCT                                                                            \
  FROM_REGISTERS("m64n128", FIRST_32 ", " SECOND_32, "%64, %65, %66, %67", "%68")
#elif PANELS == 3
#define WEIGHTS_PRODUCT                                                                            \
  FROM_REGISTERS("m64n192", FIRST_32 ", " SECOND_32 ", " THIRD_32, "%96, %97, %98, %99", "%100")
#else
#define WEIGHTS_PRODUCT                                                                            \
  FROM_REGISTERS("m64n256", FIRST_32 ", " SECOND_32 ", " THIRD_32 ", " FOURTH_32,                  \
                 "%128, %129, %130, %131", "%132")
#endif

INLINE uint rounded_pair(float2 x) {
  uint pair;
  __asm__ volatile("cvt.rn." PAIR_TYPE "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x.y), "f"(x.x));
  return pair;
}

// A lane's four places in a piece, of its two rows.
INLINE uint4 weight_fragment(float4 first, float4 second) {
  return (uint4)(rounded_pair(first.lo), rounded_pair(second.lo), rounded_pair(first.hi),
                 rounded_pair(second.hi));
}

// Starts adding a tile's product, and waits for that of the tile before.
INLINE void start_weights_product(const uint4 *weights, uint tokens, float *sums) {
  open_products(sums);
  UNROLL
  for (int step = 0; step < LINE / 16; step++)
    __asm__ volatile(SM90A WEIGHTS_PRODUCT:ALL_SUMS
                     : "r"(weights[step].x), "r"(weights[step].y), "r"(weights[step].z),
                       "r"(weights[step].w), "l"(tile_descriptor(tokens, true, step))
                     : "memory");
  close_products();
  __asm__ volatile(SM90A "wgmma.wait_group.sync.aligned 1;" : : : "memory");
}
