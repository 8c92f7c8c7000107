// What a reduction computes. The host defines the name of one operation.
//
// An `accumulator` gathers vectors, lane by lane: absorb() adds to it, and lane_partial() turns one
// of its reals into a `partial`. Partials merge() in any grouping, carry() is CARRY for them, and
// finish() gives the result from the last. PADDING is a value that changes nothing.

typedef union {
  lanes all;
  real reals[LANES];
  number numbers[LANE_NUMBERS];
} spread_lanes;

INLINE real lane_of(lanes x, int lane) { return ((spread_lanes){x}).reals[lane]; }

INLINE void store_real(view result, real x) {
  if (IS_COMPLEX)
    *(global real *)result.base = x;
  else
    store_number(result.type, result.base, 0, from_real(x));
}

#if defined(DOT) || defined(SUM)

#define PADDING 0
typedef lanes accumulator;
typedef real2 partial; // of the even lanes and the odd ones

INLINE accumulator no_accumulator(void) { return 0; }
INLINE partial no_partial(void) { return 0; }

// `option` asks SUM for magnitudes.
INLINE void absorb(accumulator *t, lanes x, lanes y, int round, int option) {
#ifdef DOT
  *t += multiply_lanes(x, y);
#else
  *t += option ? fabs(x) : x;
#endif
}

INLINE partial lane_partial(accumulator t, int lane, long first, long round_length) {
  return lane % 2 ? (partial)(0, lane_of(t, lane)) : (partial)(lane_of(t, lane), 0);
}

INLINE partial merge(partial a, partial b) { return a + b; }
INLINE void carry(partial *total, partial *recent) { CARRY(partial, *total, *recent); }

INLINE void finish(view result, partial p, view x, long length, int option, number addend) {
#if IS_COMPLEX
  if (!option) {
    store_number(result.type, result.base, 0, p);
    return;
  }
#endif
  store_real(result, real_part(addend) + (p.x + p.y));
}

#elif defined(NRM2)

// Blue's method: squares of small, middling and large values are summed apart, each at a scale at
// which no square is denormal and 2^49 of them do not overflow.
#if IS_DOUBLE
#define SMALL 0x1p-511
#define LARGE 0x1p487
#define UP 0x1p563
#define DOWN 0x1p-537
#define DWARFS_SMALL 0x1p-110
#else
#define SMALL 0x1p-63f
#define LARGE 0x1p39f
#define UP 0x1p86f
#define DOWN 0x1p-89f
#define DWARFS_SMALL 0x1p-50f
#endif

#define PADDING 0
typedef struct {
  lanes small, middle, large;
} accumulator;
typedef struct {
  real small, middle, large;
} partial;

INLINE accumulator no_accumulator(void) { return (accumulator){(lanes)0, (lanes)0, (lanes)0}; }
INLINE partial no_partial(void) { return (partial){0, 0, 0}; }

// NaN counts as middling.
INLINE void absorb(accumulator *t, lanes x, lanes y, int round, int option) {
  const lanes size = fabs(x);
  const lanes small = (size < SMALL ? size : 0) * UP, large = (size > LARGE ? size : 0) * DOWN;
  const lanes middle = ((size < SMALL) | (size > LARGE)) ? 0 : size;
  t->small += small * small;
  t->middle += middle * middle;
  t->large += large * large;
}

INLINE partial lane_partial(accumulator t, int lane, long first, long round_length) {
  return (partial){lane_of(t.small, lane), lane_of(t.middle, lane), lane_of(t.large, lane)};
}

INLINE partial merge(partial a, partial b) {
  return (partial){a.small + b.small, a.middle + b.middle, a.large + b.large};
}

INLINE void carry(partial *total, partial *recent) {
  CARRY(real, total->small, recent->small);
  CARRY(real, total->middle, recent->middle);
  CARRY(real, total->large, recent->large);
}

INLINE void finish(view result, partial p, view x, long length, int option, number addend) {
  const bool large = p.large > 0, small = !large && p.middle < DWARFS_SMALL;
  const real sum = large   ? p.large + p.middle * DOWN * DOWN
                   : small ? p.small + p.middle * UP * UP
                           : p.middle;
  store_real(result, square_root(sum) * (large ? 1 / DOWN : small ? 1 / UP : 1));
}

#elif defined(EXTREME)

// NaN is never greater, so it never wins here. Nor does a value as bad as the start value; but if
// there is no other, then element 0 is the answer, and that is the start index.
#define PADDING NAN
typedef struct {
  lanes best, round;
} accumulator;
typedef struct {
  long index;
  real best;
} partial;

INLINE accumulator no_accumulator(void) { return (accumulator){(lanes)-INFINITY, (lanes)0}; }
INLINE partial no_partial(void) { return (partial){0, -INFINITY}; }

INLINE lanes merit_of(lanes x, int option) {
  lanes size = fabs(x);
#if IS_COMPLEX
  size.odd = size.even = size.even + size.odd;
#endif
  return (IS_COMPLEX || option & BY_MAGNITUDE ? size : x) * (option & SMALLEST ? -1 : 1);
}

INLINE void absorb(accumulator *t, lanes x, lanes y, int round, int option) {
  const lanes merit = merit_of(x, option);
  t->round = merit > t->best ? (lanes)round : t->round;
  t->best = merit > t->best ? merit : t->best;
}

INLINE partial lane_partial(accumulator t, int lane, long first, long round_length) {
  return (partial){first + (int)lane_of(t.round, lane) * round_length, lane_of(t.best, lane)};
}

INLINE partial merge(partial a, partial b) {
  const bool b_wins = b.best > a.best || (b.best == a.best && b.index < a.index);
  return (partial){b_wins ? b.index : a.index, b_wins ? b.best : a.best};
}

INLINE void carry(partial *total, partial *recent) {}

// As in Netlib, nothing displaces a NaN from first place.
INLINE void finish(view result, partial p, view x, long length, int option, number addend) {
  long index = 0;
  if (length > 0) {
    const bool stuck = isnan(merit_of(in_all_lanes(plain_element(x, 0, 0)), option).s0);
    index = (stuck ? 0 : p.index) + (option & ONE_BASED ? 1 : 0);
  }
  if (option & LONG_INDEX)
    *(global ulong *)result.base = index;
  else
    *(global uint *)result.base = (uint)index;
}

#endif
