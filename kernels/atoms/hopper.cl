// Hopper's warpgroup matrix unit, its copy engine, and the barriers between them.
//
// The driver compiles for sm_90, which lacks some of these instructions. They are written behind
// SM90A, which starts a PTX comment; the host removes it and builds the PTX again for sm_90a.

#define SM90A "//sm_90a "
#define LANE ((uint)LOCAL_INDEX % 32)

// Tiles are made of lines of 128 bytes, in the shuffled order that both engines know.
#define LINE 64
#define LINE_BYTES 128

INLINE uint local_address(local const void *p) { return (uint)(size_t)p; }

// Broadcast, so that the assembler knows branches on it to be uniform; else it runs the products
// one at a time.
INLINE uint warp_index(void) {
  uint warp;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;"
                   : "=r"(warp)
                   : "r"(LOCAL_INDEX / 32)
                   : "memory");
  return warp;
}

INLINE void join_warp(void) { __asm__ volatile("bar.warp.sync -1;" : : : "memory"); }
INLINE void give_up_registers(void) {
  __asm__ volatile(SM90A "setmaxnreg.dec.sync.aligned.u32 40;" : : : "memory");
}
INLINE void take_registers(void) {
  __asm__ volatile(SM90A "setmaxnreg.inc.sync.aligned.u32 232;" : : : "memory");
}

// Makes this work-item's writes to local memory visible to the engines.
INLINE void publish_local_writes(void) {
  __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

// ---- Barriers, which count arrivals and bytes, and flip their phase when both are complete

INLINE void create_barrier(uint at, uint arrivals) {
  __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(at), "r"(arrivals) : "memory");
}

INLINE void arrive(uint at) {
  __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(at) : "memory");
}

INLINE void arrive_expecting(uint at, uint bytes) {
  __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                   :
                   : "r"(at), "r"(bytes)
                   : "memory");
}

INLINE void await_phase(uint at, uint phase) {
  for (uint done = 0; !done;) {
    __asm__ volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(at), "r"(phase)
                     : "memory");
  }
}

// ---- The copy engine, which finds a batch of 16-bit matrices through a map of 128 bytes

#define MAP_BYTES 128
#define SET_IN_MAP(field, rest, value)                                                             \
  __asm__ volatile(SM90A "tensormap.replace.tile." field ".shared::cta.b1024." rest ";"            \
                   :                                                                               \
                   : "r"(draft), value                                                             \
                   : "memory")

// A whole warp writes a map for `lines` lines of `length` elements, moved `box_lines` at a time.
// It is drafted in local memory, where its fields are quick to set.
INLINE void write_map(global uchar *map, uint draft, global const uchar *base, uint length,
                      uint lines, long line_stride, uint items, long item_stride, uint box_lines) {
  __asm__ volatile("st.shared.u32 [%0], 0;" : : "r"(draft + 4 * LANE) : "memory");
  join_warp();
  if (LANE == 0) {
    SET_IN_MAP("global_address", "b64 [%0], %1", "l"(base));
    SET_IN_MAP("rank", "b32 [%0], %1", "n"(2));
    SET_IN_MAP("elemtype", "b32 [%0], %1", "n"(6));     // f16, which serves for any 16 bits
    SET_IN_MAP("swizzle_mode", "b32 [%0], %1", "n"(3)); // 128 bytes
    SET_IN_MAP("global_dim", "b32 [%0], 0, %1", "r"(length));
    SET_IN_MAP("global_dim", "b32 [%0], 1, %1", "r"(lines));
    SET_IN_MAP("global_dim", "b32 [%0], 2, %1", "r"(items));
    SET_IN_MAP("global_stride", "b64 [%0], 0, %1", "l"(2 * line_stride));
    SET_IN_MAP("global_stride", "b64 [%0], 1, %1", "l"(2 * item_stride));
    SET_IN_MAP("box_dim", "b32 [%0], 0, %1", "n"(LINE));
    SET_IN_MAP("box_dim", "b32 [%0], 1, %1", "r"(box_lines));
    SET_IN_MAP("box_dim", "b32 [%0], 2, %1", "n"(1));
    SET_IN_MAP("element_stride", "b32 [%0], 0, %1", "n"(1));
    SET_IN_MAP("element_stride", "b32 [%0], 1, %1", "n"(1));
    SET_IN_MAP("element_stride", "b32 [%0], 2, %1", "n"(1));
  }
  join_warp();
  __asm__ volatile(
      SM90A "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
            " [%0], [%1], 128;"
      :
      : "l"(map), "r"(draft)
      : "memory");
}

INLINE void acquire_map(global const uchar *map) {
  __asm__ volatile(SM90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
                   :
                   : "l"(map)
                   : "memory");
}

// What lies past an edge is read as zeros, and is not written.
INLINE void load_box(uint to, global const uchar *map, int along, int line, int item, uint done) {
  __asm__ volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                   " [%0], [%1, {%2, %3, %4}], [%5];"
                   :
                   : "r"(to), "l"(map), "r"(along), "r"(line), "r"(item), "r"(done)
                   : "memory");
}

INLINE void store_box(uint from, global const uchar *map, int along, int line, int item) {
  __asm__ volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];"
                   :
                   : "r"(from), "l"(map), "r"(along), "r"(line), "r"(item)
                   : "memory");
  __asm__ volatile("cp.async.bulk.commit_group;" : : : "memory");
}

INLINE void await_oldest_store(void) {
  __asm__ volatile("cp.async.bulk.wait_group.read %0;" : : "n"(BOXES - 1) : "memory");
}
INLINE void await_all_stores(void) {
  __asm__ volatile("cp.async.bulk.wait_group 0;" : : : "memory");
}

// ---- The matrix unit. A warpgroup of four warps sums TILE_M rows by 64 columns of C.

#define SUMS (TILE_M / 2)

// As in atoms/layout.cl the transposes are multiplied, so a lane's pairs lie in columns of C.
// A warp has 16 columns.
INLINE int sum_row(int e) { return e / 4 * 8 + LANE % 4 * 2 + e % 2; }
INLINE int sum_col(int e) { return e / 2 % 2 * 8 + LANE / 4; }

// Describes 16 depths of a tile, from the step-th on. A tile that does not lie along k is a row of
// square boxes.
INLINE ulong tile_descriptor(uint tile, bool along_k, int step) {
  const uint start = (tile >> 4) + (along_k ? 32 : 16 * LINE_BYTES) / 16 * step;
  const uint next_box = along_k ? 1 : LINE * LINE_BYTES / 16,
             next_eight_lines = 8 * LINE_BYTES / 16;
  return as_ulong((uint2)(start + (next_box << 16), next_eight_lines | 1u << 30));
}

#define SUMS_8(i)                                                                                  \
  "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]),       \
      "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])
#define SUMS_32(i) SUMS_8(i), SUMS_8(i + 8), SUMS_8(i + 16), SUMS_8(i + 24)
#define FIRST_32                                                                                   \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "                         \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define SECOND_32                                                                                  \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "               \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define SECOND_64                                                                                  \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "               \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "               \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "   \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

#if INPUT_TYPE == F16
#define WGMMA(shape) "wgmma.mma_async.sync.aligned." shape ".f32.f16.f16 "
#else
#define WGMMA(shape) "wgmma.mma_async.sync.aligned." shape ".f32.bf16.bf16 "
#endif

#if TILE_M == 64
#define ALL_SUMS SUMS_32(0)
#define PRODUCT WGMMA("m64n64k16") "{" FIRST_32 "}, %32, %33, 1, 1, 1, %34, %35;"
#elif TILE_M == 128
#define ALL_SUMS SUMS_32(0), SUMS_32(32)
#define PRODUCT WGMMA("m64n128k16") "{" FIRST_32 ", " SECOND_32 "}, %64, %65, 1, 1, 1, %66, %67;"
#else
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96)
#define PRODUCT                                                                                    \
  WGMMA("m64n256k16")                                                                              \
  "{" FIRST_32 ", " SECOND_32 ", " SECOND_64 "}, %128, %129, 1, 1, 1, %130, %131;"
#endif

// Starts adding the product of two tiles, LINE deep, and waits for that of the tiles before them.
INLINE void start_product(uint a, uint b, float *sums) {
  __asm__ volatile(SM90A "wgmma.fence.sync.aligned;" : ALL_SUMS : : "memory");
  UNROLL
  for (int step = 0; step < LINE / 16; step++)
    __asm__ volatile(SM90A PRODUCT:ALL_SUMS
                     : "l"(tile_descriptor(b, B_ALONG_K, step)),
                       "l"(tile_descriptor(a, A_ALONG_K, step)), "n"(1 - B_ALONG_K),
                       "n"(1 - A_ALONG_K)
                     : "memory");
  __asm__ volatile(SM90A "wgmma.commit_group.sync.aligned;" : : : "memory");
  __asm__ volatile(SM90A "wgmma.wait_group.sync.aligned 1;" : : : "memory");
}

INLINE void finish_products(float *sums) {
  __asm__ volatile(SM90A "wgmma.wait_group.sync.aligned 0;" : ALL_SUMS : : "memory");
}

INLINE uint narrow_pair(float low, float high) {
  uint pair;
#if INPUT_TYPE == F16
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
  return pair;
}

// The byte at which a box holds an element.
INLINE uint box_place(uint line, uint along) {
  return line * LINE_BYTES + (2 * along ^ line % 8 * 16);
}

// Rounds 32 sums a lane, LINE rows by the warp's 16 columns, into a box.
INLINE void round_into_box(uint box, const float *sums) {
  UNROLL
  for (int i = 0; i < LINE / 16; i++) {
    const float *s = sums + 8 * i;
    __asm__ volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                     :
                     : "r"(box + box_place(LANE % 16, 16 * i + LANE / 16 * 8)),
                       "r"(narrow_pair(s[0], s[1])), "r"(narrow_pair(s[2], s[3])),
                       "r"(narrow_pair(s[4], s[5])), "r"(narrow_pair(s[6], s[7]))
                     : "memory");
  }
}

INLINE ushort box_element(uint box, uint line, uint along) {
  ushort bits;
  __asm__ volatile("ld.shared.u16 %0, [%1];"
                   : "=h"(bits)
                   : "r"(box + box_place(line, along))
                   : "memory");
  return bits;
}
