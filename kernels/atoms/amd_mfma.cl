// gfx90a and gfx942. An instruction takes 4 or 8 of the 16 bytes that a lane holds of each input.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// This keeps the sums in ordinary registers. Else doubles are copied out and back in each
// iteration.
#define ATOM_ATTRIBUTES __attribute__((amdgpu_waves_per_eu(2)))

#define TAKES_4_BYTES (A_TYPE == F32 || (A_TYPE == PACKED_I8 && GFX_LEVEL == 910))
#define ATOM_TURNS (TAKES_4_BYTES ? 4 : 2)

// Of a turn's part of each fragment, as the type that the instruction takes.
#define MFMA(kind, as_type, parts, sums)                                                           \
  __builtin_amdgcn_mfma_##kind(as_type(a.parts[turn]), as_type(b.parts[turn]), sums, 0, 0, 0)

// ROCm links vload4() in after it has decided which arrays stay in memory.
#define FOUR(type) (type)(sums[0], sums[1], sums[2], sums[3])

INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
#if A_TYPE == PACKED_I8 && TAKES_4_BYTES
  const uint4 s = as_uint4(MFMA(i32_16x16x16i8, as_int, uints, as_int4(FOUR(uint4))));
#elif A_TYPE == PACKED_I8
  const uint4 s = as_uint4(MFMA(i32_16x16x32_i8, as_long, ulongs, as_int4(FOUR(uint4))));
#elif A_TYPE == F64
  const double4 s = MFMA(f64_16x16x4f64, as_double, ulongs, FOUR(double4));
#elif A_TYPE == F32
  const float4 s = MFMA(f32_16x16x4f32, as_float, uints, FOUR(float4));
#elif A_TYPE == BF16
  const float4 s = MFMA(f32_16x16x16bf16_1k, as_short4, ulongs, FOUR(float4));
#else
  const float4 s = MFMA(f32_16x16x16f16, as_half4, ulongs, FOUR(float4));
#endif
  sums[0] = s.x, sums[1] = s.y, sums[2] = s.z, sums[3] = s.w;
}
