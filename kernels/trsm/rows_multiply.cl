// trmm on a GPU. The group's part of B waits in local memory, so rows need not keep in step.

#define PITCH ((WIDTH + PACKET) * PARTS) // padded, to spread a column over the banks

// Moves the part in or out. Neighbouring work-items take neighbours in memory, whichever way B
// lies.
INLINE void move_part(const system *s, local real *part, bool inwards) {
  const bool by_rows = s->b.col_stride == 1;
  number x[WIDTH];
  UNROLL
  for (int pass = 0; pass < 2 * WIDTH; pass++) {
    // All loads come before the first store, so that they overlap.
    const uint i = pass % WIDTH, index = LOCAL_INDEX + i * GROUP_SIZE;
    const int row = by_rows ? index / WIDTH : LOCAL_INDEX, col = by_rows ? index % WIDTH : i;
    const bool exists = row < s->order && s->first_col + col < s->end_col;
    local real *place = part + row * PITCH + col / PACKET * PACKET * PARTS + col % PACKET;
    if (pass < WIDTH && inwards)
      x[i] = exists ? load_b(s, row, s->first_col + col) : from_real(0);
    else if (pass < WIDTH)
      x[i] = from_parts(place[0], place[(PARTS - 1) * PACKET]);
    else if (inwards)
      store_in_local_packet(place, PACKET, x[i]);
    else if (exists)
      store_b(s, row, s->first_col + col, x[i]);
  }
}

KERNEL(trmm_rows, triangle_params) {
  MASK_TRAPS;
  local real part[GROUP_SIZE * PITCH] __attribute__((aligned(16)));
  const system s = OPEN_SYSTEM();
  const int row = LOCAL_INDEX, end = row < s.order ? row + !has_unit_diagonal(&s) : 0;
  number sums[WIDTH], a[STRIP], next[STRIP];
  fetch_strip(&s, row, 0, next);
  move_part(&s, part, true);
  barrier(CLK_LOCAL_MEM_FENCE);

  read_row(part + row * PITCH, sums);
  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = has_unit_diagonal(&s) ? sums[c] : from_real(0);
  int first = 0;
  for (; first + STRIP <= end; first += STRIP) {
    UNROLL
    for (int p = 0; p < STRIP; p++) a[p] = conjugate_if(s.a.conjugated, next[p]);
    fetch_strip(&s, row, first + STRIP, next);
    UNROLL
    for (int p = 0; p < STRIP; p++) add_row(part + (first + p) * PITCH, a[p], sums);
  }
  UNROLL
  for (int p = 0; p < STRIP - 1; p++)
    if (first + p < end)
      add_row(part + (first + p) * PITCH, conjugate_if(s.a.conjugated, next[p]), sums);

  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = scaled(s.alpha, sums[c]);
  barrier(CLK_LOCAL_MEM_FENCE);
  write_row(part + row * PITCH, sums);
  barrier(CLK_LOCAL_MEM_FENCE);
  move_part(&s, part, false);
}
