// A candidate for the pivot. The bits of a magnitude order it as an integer, with NaN on top.

#if IS_DOUBLE
typedef ulong merit;
#define AS_MERIT as_ulong
#else
typedef uint merit;
#define AS_MERIT as_uint
#endif

typedef struct {
  merit merit;
  int index;
} candidate;

INLINE candidate no_candidate(void) { return (candidate){0, INT_MAX}; }

// LAPACK measures a complex pivot by the sum of its parts' magnitudes.
INLINE merit merit_of(number x) {
  return AS_MERIT(IS_COMPLEX ? fabs(fabs(part_of(x, 0)) + fabs(part_of(x, 1)))
                             : fabs(real_part(x)));
}

INLINE candidate better(candidate a, candidate b) {
  const bool b_wins = (b.merit > a.merit) | ((b.merit == a.merit) & (b.index < a.index));
  return (candidate){b_wins ? b.merit : a.merit, b_wins ? b.index : a.index};
}
