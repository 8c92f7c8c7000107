// f16, bf16 and int8 on gfx11 and gfx12. In waves of 64 these built-ins do not compile.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// The instruction for int8 takes half of a fragment.
#define ATOM_TURNS (A_TYPE == PACKED_I8 ? 2 : 1)

#if GFX_LEVEL == 1100
#define WMMA(kind) __builtin_amdgcn_wmma_##kind##_w32
#define ALL_OF(f, type) as_##type##16((uint8)((f).pieces[0], (f).pieces[1]))
#define HALF_OF(f) as_int4((f).pieces[turn])
#else
#define WMMA(kind) __builtin_amdgcn_wmma_##kind##_w32_gfx12
#define ALL_OF(f, type) as_##type##8((f).pieces[0])
#define HALF_OF(f) as_int2((f).ulongs[turn])
#endif

INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
#if A_TYPE == PACKED_I8
  const uint8 s = as_uint8(
      WMMA(i32_16x16x16_iu8)(true, HALF_OF(a), true, HALF_OF(b), as_int8(vload8(0, sums)), false));
#elif A_TYPE == BF16
  const float8 s = WMMA(f32_16x16x16_bf16)(ALL_OF(a, short), ALL_OF(b, short), vload8(0, sums));
#else
  const float8 s = WMMA(f32_16x16x16_f16)(ALL_OF(a, half), ALL_OF(b, half), vload8(0, sums));
#endif
  vstore8(s, 0, sums);
}
