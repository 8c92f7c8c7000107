// A CPU's vector of LANES reals (4, 8 or 16), holding LANE_NUMBERS numbers, at any alignment.

#define LANE_NUMBERS (LANES / PARTS)
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define WIDE(name) PASTE(name, LANES) // WIDE(vload) is vload16

#if IS_DOUBLE
typedef WIDE(double) lanes;
#else
typedef WIDE(float) lanes;
#endif

INLINE lanes load_lanes(int type, global const void *base, index_t at) {
#if NUMBER_TYPE == F32
  if (type == F16) return WIDE(vload_half)(0, (global const half *)base + at);
  if (type == BF16)
    return WIDE(as_float)(WIDE(convert_uint)(WIDE(vload)(0, (global const ushort *)base + at))
                          << 16);
#endif
  return WIDE(vload)(0, (global const real *)((global const number *)base + at));
}

INLINE void store_lanes(int type, global void *base, index_t at, lanes x) {
#if NUMBER_TYPE == F32
  if (type == F16) {
    PASTE(WIDE(vstore_half), _rte)(x, 0, (global half *)base + at);
    return;
  }
  if (type == BF16) {
    const WIDE(uint) bits = WIDE(as_uint)(x);
    const WIDE(uint) rounded = select(bits + 0x7fff + (bits >> 16 & 1), bits | 0x400000, isnan(x));
    WIDE(vstore)(WIDE(convert_ushort)(rounded >> 16), 0, (global ushort *)base + at);
    return;
  }
#endif
  WIDE(vstore)(x, 0, (global real *)((global number *)base + at));
}

#if IS_COMPLEX
INLINE lanes times_i(lanes x) {
  lanes turned = x;
  turned.even = -x.odd;
  turned.odd = x.even;
  return turned;
}
INLINE lanes conjugate_lanes_if(bool wanted, lanes x) {
  if (wanted) x.odd = -x.odd;
  return x;
}
INLINE lanes scaled_lanes(number factor, lanes x) {
  return factor.y == 0 ? factor.x * x : factor.x * x + factor.y * times_i(x);
}
#else
INLINE lanes conjugate_lanes_if(bool wanted, lanes x) { return x; }
INLINE lanes scaled_lanes(number factor, lanes x) { return factor * x; }
#endif

// Parts the numbers of two vectors into those at even places and those at odd ones.
INLINE void unzip(lanes first, lanes second, lanes *evens, lanes *odds) {
#if IS_COMPLEX
  const lanes re = (lanes)(first.even, second.even), im = (lanes)(first.odd, second.odd);
  lanes e = first, o = first;
  e.even = re.even;
  e.odd = im.even;
  o.even = re.odd;
  o.odd = im.odd;
  *evens = e;
  *odds = o;
#else
  *evens = (lanes)(first.even, second.even);
  *odds = (lanes)(first.odd, second.odd);
#endif
}

// Transposes a square of numbers. Each round moves one bit of the column's index into the row's.
INLINE void turn_square(lanes square[LANE_NUMBERS]) {
  UNROLL
  for (int round = 1; round < LANE_NUMBERS; round *= 2) {
    lanes next[LANE_NUMBERS];
    UNROLL
    for (int i = 0; i < LANE_NUMBERS / 2; i++)
      unzip(square[2 * i], square[2 * i + 1], &next[i], &next[LANE_NUMBERS / 2 + i]);
    UNROLL
    for (int i = 0; i < LANE_NUMBERS; i++) square[i] = next[i];
  }
}
