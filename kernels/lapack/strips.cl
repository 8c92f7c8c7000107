// A row of a panel in one work-item's registers. Registers cannot be indexed at run time, and a
// fully unrolled elimination would be too long a program. So code is written out for a STRIP of
// columns, and the row is then rotated by as many. After the last strip it is back in place.

#define TEAMS (GROUP_SIZE / TEAM)
#define PACKET LONGEST_PACKET
// In reals. The padding keeps the lines of different teams in different banks.
#define LINE_PITCH ((WIDTH + PACKET) * PARTS)

INLINE void rotate_row(number *x) {
  number first[STRIP];
  UNROLL
  for (int c = 0; c < STRIP; c++) first[c] = x[c];
  UNROLL
  for (int c = 0; c < WIDTH; c++)
    x[c] = c + STRIP < WIDTH ? x[c + STRIP] : first[c + STRIP - WIDTH];
}

INLINE void finish_rotating(number *x, int done) {
#if STRIP < WIDTH
#pragma unroll 1
  for (; done < WIDTH; done += STRIP) rotate_row(x);
#endif
}

// The elements before `end`, and zeros after them.
INLINE void load_row(view a, index_t row, int end, number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c++) x[c] = c < end ? get(a, row, c) : from_real(0);
}

INLINE void store_row(view a, index_t row, int end, const number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c++)
    if (c < end) put(a, row, c, x[c]);
}

INLINE number line_element(local const real *line, int c) {
  local const real *at = line + c / PACKET * PACKET * PARTS + c % PACKET;
  return from_parts(at[0], at[(PARTS - 1) * PACKET]);
}

INLINE void set_line_element(local real *line, int c, number x) {
  store_in_local_packet(line + c / PACKET * PACKET * PARTS + c % PACKET, PACKET, x);
}

// x -= factor line, after column `step`, and in the strips that start before `end`.
INLINE void subtract_line(number *x, number factor, local const real *line, int step, int end) {
  UNROLL
  for (int strip = 0; strip < WIDTH; strip += STRIP) {
    if (strip > 0 && strip >= end) break;
    UNROLL
    for (int c = strip; c < strip + STRIP; c += PACKET) {
      if (c + PACKET <= step + 1) continue;
      number y[PACKET];
      load_local_packet(line + c * PARTS, PACKET, y);
      UNROLL
      for (int i = 0; i < PACKET; i++)
        if (c + i > step) x[c + i] = fused_multiply_add(-factor, y[i], x[c + i]);
    }
  }
}
