// Packs an input, `lines` by k, into B_TYPE, along k: see src/plan/gemm/pack.c. A group
// takes LINES lines, and SHARERS work-items share the chunks of each.
//
// A complex input becomes a real one twice as deep. With DOUBLES_LINES it also gets two lines for
// each, which give a product's real and imaginary parts.

#define SHARERS (GROUP_SIZE / LINES)
#define CHUNK (B_TYPE == PACKED_I8 ? 16 : B_TYPE == PACKED_TF32 ? 4 : 8) // reals in one store
#define CHUNK_NUMBERS (CHUNK / PARTS)

// Neighbouring work-items read neighbouring elements, and in pairs they fill whole transactions.
#define PAIR MIN(2, SHARERS)
#define MY_LINE (ALONG_K ? LOCAL_INDEX / SHARERS : LOCAL_INDEX / PAIR % LINES)
#define MY_SHARE                                                                                   \
  (ALONG_K ? LOCAL_INDEX % SHARERS : LOCAL_INDEX % PAIR + LOCAL_INDEX / (PAIR * LINES) * PAIR)

// What lies past k is zero.
INLINE void read_chunk(view v, index_t line, index_t chunk, index_t k, float *x) {
  const index_t source = DOUBLES_LINES ? line / 2 : line, first = chunk * CHUNK_NUMBERS;
  number z[CHUNK_NUMBERS];
  if (WHOLE_PACKETS && first + CHUNK_NUMBERS <= k) {
    UNROLL
    for (int i = 0; i < CHUNK_NUMBERS; i += LONGEST_PACKET) {
      const packet r =
          load_packet(A_TYPE, v.base, source * v.row_stride + first + i, LONGEST_PACKET);
      UNROLL
      for (int e = 0; e < LONGEST_PACKET; e++)
        z[i + e] = conjugate_if(v.conjugated, packet_element(A_TYPE, r, e));
    }
  } else {
    UNROLL
    for (int i = 0; i < CHUNK_NUMBERS; i++)
      z[i] = first + i < k ? plain_element(v, source, first + i) : from_real(0);
  }
  UNROLL
  for (int i = 0; i < CHUNK; i++) {
    const float same = part_of(z[i / PARTS], i % PARTS),
                other = part_of(z[i / PARTS], 1 - i % PARTS);
    x[i] = !DOUBLES_LINES ? same : line % 2 ? other : i % 2 ? -same : same;
  }
}

// To the nearest; but what would reach infinity is cut short, and NaN stays NaN.
INLINE uint tf32_bits(float x) {
  const uint bits = as_uint(x), rounded = bits + 0xfff + (bits >> 13 & 1);
  return (isnan(x) ? bits | 0x400000 : fabs(x) >= 0x1.ffcp127f ? bits : rounded) & 0xffffe000;
}

INLINE uint4 rounded_chunk(const float *x) {
  uint w[4];
  UNROLL
  for (int i = 0; i < 4; i++) {
#if B_TYPE == PACKED_I8
    w[i] = as_uint(convert_char4((float4)(x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3])));
#else
    w[i] = tf32_bits(x[i]);
#endif
  }
  return (uint4)(w[0], w[1], w[2], w[3]);
}

// ---- The split format. A line is scaled so that its largest element lies in [2^14, 2^15).

INLINE float power_of_two(int exponent) { return as_float((127 + exponent) << 23); }

// How far a line falls short of what two halves can hold: see split_check.cl.
typedef struct {
  float tiny, small;
} shortfall;

INLINE void split_chunk(const float *x, float scale, global uint4 *to, shortfall *s) {
  packet leading, remainders;
  UNROLL
  for (int i = 0; i < 8; i++) {
    const float y = x[i] * scale;
    leading.halves[i] = narrow_16(F16, y);
    remainders.halves[i] =
        narrow_16(F16, (y - widen_16(F16, leading.halves[i])) * (1 / REMAINDER_UNIT));
    // On the bits, since a device may take a subnormal for zero.
    const uint size = as_uint(x[i]) & 0x7fffffff;
    if (size && fabs(y) < 0x1p-13f) s->tiny += size < 0x800000 ? INFINITY : 1;
    s->small += fabs(y) < 1;
  }
  to[0] = leading.sixteen_bytes;
  to[2] = remainders.sixteen_bytes;
}

KERNEL(gemm_pack, pack_params) {
  MASK_TRAPS;
  const index_t lines = (index_t)params.lines, k = (index_t)params.k,
                chunks = (index_t)params.chunks;
  const index_t down = (index_t)params.groups_down, along = (index_t)params.groups_along;
  const index_t span = (index_t)params.chunks_a_group;
  const index_t item = GROUP_INDEX / (down * along), line = GROUP_INDEX % down * LINES + MY_LINE;
  const index_t start = GROUP_INDEX / down % along * span, first = start + MY_SHARE;
  const index_t end = line < lines ? min(chunks, start + span) : 0;
  const view from = OPEN_VIEW(from, A_TYPE, item), packed = OPEN_VIEW(packed, RAW16, item);
  global uint4 *to =
      (global uint4 *)((global ushort *)packed.base + min(line, lines - 1) * packed.col_stride);
  float x[CHUNK];

#if B_TYPE != PACKED_SPLIT
#pragma unroll 2
  for (index_t chunk = first; chunk < end; chunk += SHARERS) {
    read_chunk(from, line, chunk, k, x);
    to[chunk] = rounded_chunk(x);
  }
#else
  // Sizes are compared as integers, among which infinity and NaN are the largest.
  local uint sizes[SHARERS][LINES];
  local shortfall shortfalls[SHARERS][LINES];
  uint largest = 0;
#pragma unroll 2
  for (index_t chunk = first; chunk < end; chunk += SHARERS) {
    read_chunk(from, line, chunk, k, x);
    UNROLL
    for (int i = 0; i < CHUNK; i++) largest = max(largest, as_uint(x[i]) & 0x7fffffff);
  }
  sizes[MY_SHARE][MY_LINE] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = 0; s < SHARERS; s++) largest = max(largest, sizes[s][MY_LINE]);

  // Within this range, no product of two scales and no plain sum leaves that of floats.
  const int found = (int)(largest >> 23) - 127, exponent = clamp(found, -47, 47);
  shortfall mine = {largest && found != exponent ? INFINITY : 0, 0};
#pragma unroll 2
  for (index_t chunk = first; chunk < end; chunk += SHARERS) {
    read_chunk(from, line, chunk, k, x);
    split_chunk(x, power_of_two(14 - exponent), to + chunk / 2 * 4 + chunk % 2, &mine);
  }
  shortfalls[MY_SHARE][MY_LINE] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (MY_SHARE == 0 && line < lines) {
    for (int s = 1; s < SHARERS; s++) {
      mine.tiny += shortfalls[s][MY_LINE].tiny;
      mine.small += shortfalls[s][MY_LINE].small;
    }
    const view notes = OPEN_VIEW(notes, F32, item);
    global float *note = (global float *)notes.base + line;
    note[0] = power_of_two(exponent - 14);
    note[notes.col_stride] = mine.tiny;
    note[2 * notes.col_stride] = largest ? mine.small : 0; // a line of zeros gives exact zeros
  }
#endif
}
