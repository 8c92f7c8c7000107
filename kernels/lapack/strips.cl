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

// If rows are contiguous, neighbouring work-items would each touch another line of memory. Instead
// STRIP of them share their rows, each taking one column of every strip, and swap in local memory.
#if BY_COLUMNS || TEAM % STRIP
#define STAGING_ROOM 1
#define STAGES_ROWS 0
#else
#define STAGING_ROOM GROUP_SIZE
#define STAGES_ROWS 1
#endif

typedef struct {
  number squares[STAGING_ROOM][STRIP + 1];
  int2 spans[STAGING_ROOM]; // a row and its end
} staging;

INLINE void transpose_strips(number *x, local staging *s) {
  const int lane = LOCAL_INDEX % STRIP;
  UNROLL
  for (int strip = 0; strip < WIDTH; strip += STRIP) {
    UNROLL
    for (int i = 0; i < STRIP; i++) s->squares[LOCAL_INDEX][i] = x[strip + i];
    TEAM_BARRIER;
    UNROLL
    for (int i = 0; i < STRIP; i++) x[strip + i] = s->squares[LOCAL_INDEX - lane + i][lane];
    TEAM_BARRIER;
  }
}

// Moves the elements before `end`. A load gives zeros after them.
INLINE void move_row(view a, int row, int end, number *x, bool stores, local staging *s) {
#if STAGES_ROWS
  s->spans[LOCAL_INDEX] = (int2)(row, end);
  TEAM_BARRIER;
  if (stores) transpose_strips(x, s);
#endif
  const int lane = LOCAL_INDEX % STRIP;
  UNROLL
  for (int i = 0; i < STRIP; i++) {
    const int2 span = STAGES_ROWS ? s->spans[LOCAL_INDEX - lane + i] : (int2)(row, end);
    UNROLL
    for (int strip = 0; strip < WIDTH; strip += STRIP) {
      const int c = strip + (STAGES_ROWS ? lane : i);
      if (!stores) x[strip + i] = c < span.y ? get(a, span.x, c) : from_real(0);
      if (stores && c < span.y) put(a, span.x, c, x[strip + i]);
    }
  }
#if STAGES_ROWS
  if (!stores) transpose_strips(x, s);
#endif
}

INLINE void load_row(view a, int row, int end, number *x, local staging *s) {
  move_row(a, row, end, x, false, s);
}

INLINE void store_row(view a, int row, int end, number *x, local staging *s) {
  move_row(a, row, end, x, true, s);
}

INLINE number line_element(local const real *line, int c) {
  local const real *at = line + c / PACKET * PACKET * PARTS + c % PACKET;
  return from_parts(at[0], at[(PARTS - 1) * PACKET]);
}

INLINE void set_line_element(local real *line, int c, number x) {
  store_in_local_packet(line + c / PACKET * PACKET * PARTS + c % PACKET, PACKET, x);
}

// x -= factor line, in one strip, after its column `step`.
INLINE void subtract_in_strip(number *x, number factor, local const real *line, int step) {
  UNROLL
  for (int c = 0; c < STRIP; c += PACKET) {
    if (c + PACKET <= step + 1) continue;
    number y[PACKET];
    load_local_packet(line + c * PARTS, PACKET, y);
    UNROLL
    for (int i = 0; i < PACKET; i++)
      if (c + i > step) x[c + i] = fused_multiply_add(-factor, y[i], x[c + i]);
  }
}
